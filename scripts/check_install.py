"""Install GCM Studio as a user would, outside the repository, and open each sample.

  python -m scripts.check_install                  from a wheel built here, on this Python
  python -m scripts.check_install --git --python python3.13

`--git` installs the last commit, through the repository's URL. `--with uv` and `--with pipx` use
the manual's commands, and need that tool in this Python. Their files stay in a temporary folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
Command = list[str | Path]


def build_wheel(folder: Path) -> str:
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return str(next(folder.glob("*.whl")))


def install(installer: str, python: str, source: str, folder: Path) -> tuple[Path, Path]:
    """Returns the new environment's Python, and the folder that `gcm-studio` is put in."""
    programs, from_git = folder / "programs", not source.endswith(".whl")
    command: Command = [sys.executable, "-m", installer]
    if installer == "uv":
        environment = folder / "uv" / "gcm-studio"
        command += ["tool", "install", "--python", python, "--no-build"]
        command += ["--no-binary-package", "gcm-studio"] if from_git else []
    elif installer == "pipx":
        environment = folder / "pipx" / "venvs" / "gcm-studio"
        wheels = "--only-binary=:all:" + (" --no-binary=gcm-studio" if from_git else "")
        command += ["install", "--python", python, f"--pip-args={wheels}"]
    else:
        environment = folder / "venv"
        programs = environment / PROGRAMS
        subprocess.run([python, "-m", "venv", "--without-pip", environment], check=True)
        command = [*PIP, "--python", environment, "install", "--no-compile"]
        command += ["--only-binary=:all:", "--constraint", ROOT / "constraints.txt"]
    places = {
        "UV_TOOL_DIR": folder / "uv",
        "UV_TOOL_BIN_DIR": programs,
        "PIPX_HOME": folder / "pipx",
        "PIPX_BIN_DIR": programs,
        "PIPX_MAN_DIR": folder / "man",
    }
    own = {name: str(place) for name, place in places.items()}
    subprocess.run([*command, source], env=os.environ | own, check=True)
    return environment / PROGRAMS / "python", programs


def faults_of(python: Path, programs: Path, folder: Path) -> list[str]:
    def output(*command: str | Path) -> str:
        own = {"GCM_STUDIO_HOME": str(folder), "QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": ""}
        return subprocess.check_output(command, cwd=folder, env=os.environ | own, encoding="utf-8")

    faults = []
    for about in sorted((ROOT / "sample_projects").glob("*/about.json")):
        sample, title = about.parent.name, json.loads(about.read_bytes())["title"]
        window = json.loads(output(python, ROOT / "scripts" / "first_window.py", "demo", sample))
        faults += [f"{sample}: {fault}" for fault in window["faults"]]
        if not window["title"].startswith(title):
            faults.append(f"{sample}: the window is called {window['title']}")
        if not Path(window["package"]).is_relative_to(folder):
            faults.append(f"{sample}: the package came from {window['package']}")
        print(f"Opened {window['title']}")
    sharks = next(folder.glob("projects/Samples/Sharks*"))
    print(output(programs / "gcm-studio", "report", sharks, folder / "report.html"), end="")
    print(output(programs / "gcm-studio-window", "--version"), end="")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    parser.add_argument("--with", dest="installer", choices=["pip", "uv", "pipx"], default="pip")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        source = f"gcm-studio @ git+{ROOT.as_uri()}" if options.git else build_wheel(folder)
        faults = faults_of(*install(options.installer, options.python, source, folder), folder)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
