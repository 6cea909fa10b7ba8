"""Install GCM Studio as a user would, outside the repository, and open each sample.

  python -m scripts.check_install                  from a wheel built here, on this Python
  python -m scripts.check_install --git --python python3.13

`--git` installs the last commit, through the repository's URL.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def install(python: str, folder: Path, *, from_git: bool) -> Path:
    """Returns the new environment's folder of programs."""
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    source = f"git+{ROOT.as_uri()}"
    if not from_git:
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        source = str(next(folder.glob("*.whl")))
    options = ["--no-compile", "--prefer-binary", "--constraint", str(ROOT / "constraints.txt")]
    target = programs / ("python.exe" if os.name == "nt" else "python")
    subprocess.run([*pip, "--python", target, "install", *options, source], check=True)
    return programs


def faults_of(programs: Path, folder: Path) -> list[str]:
    def output(program: str, *arguments: str | Path) -> str:
        own = {"GCM_STUDIO_HOME": str(folder), "QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": ""}
        command = [programs / program, *arguments]
        return subprocess.check_output(command, cwd=folder, env=os.environ | own, encoding="utf-8")

    faults = []
    for about in sorted((ROOT / "sample_projects").glob("*/about.json")):
        sample, title = about.parent.name, json.loads(about.read_bytes())["title"]
        window = json.loads(output("python", ROOT / "scripts" / "first_window.py", "demo", sample))
        faults += [f"{sample}: {fault}" for fault in window["faults"]]
        if not window["title"].startswith(title):
            faults.append(f"{sample}: the window is called {window['title']}")
        if not Path(window["package"]).is_relative_to(folder):
            faults.append(f"{sample}: the package came from {window['package']}")
        print(f"Opened {window['title']}")
    sharks = next(folder.glob("projects/Samples/Sharks*"))
    print(output("gcm-studio", "report", sharks, folder / "report.html"), end="")
    print(output("gcm-studio-window", "--version"), end="")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        faults = faults_of(install(options.python, folder, from_git=options.git), folder)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
