"""Run GCM Studio on a Windows Python under Wine. Needs Linux, Wine 8 or newer, and micromamba.

  python -m scripts.wine setup          make the Windows Python, or bring its libraries up to date
  python -m scripts.wine cli ARGS       a gcm-studio command
  python -m scripts.wine window [ARGS]  the window, by pythonw.exe as the Start menu starts it
  python -m scripts.wine test [ARGS]    the tests; ARGS go to pytest
  python -m scripts.wine python ARGS    python.exe itself, such as -m scripts.stress

All is kept in the folder that GCM_STUDIO_WINE names, by default in the user's cache. The Windows
Python runs this checkout, so a change to the code needs no new setup.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path, PureWindowsPath

import platformdirs

ROOT = Path(__file__).resolve().parents[1]
FOLDER = Path(
    os.environ.get("GCM_STUDIO_WINE") or platformdirs.user_cache_path("gcm-studio-wine")
).resolve()
PYTHON_FOLDER = FOLDER / "python"
PACKAGES = PYTHON_FOLDER / "Lib" / "site-packages"
PYTHON_VERSION = "3.11"

# Later versions need icuuc.dll (Qt) and bcryptprimitives.dll (typer), which Wine 8 lacks.
OLDER = {"pyside6-essentials": "6.8.3", "shiboken6": "6.8.3", "typer": "0.20.0", "click": "8.2.1"}
# pip judges "only on Windows" by the system that it runs on, and would leave these out.
WINDOWS_ONLY = ["colorama", "tzdata"]
STATIC_CHECKS = ("ruff", "mypy", "import-linter", "types-")
# Qt asks WinRT for the desktop's colours, and Wine 8 has no answer.
START_WINDOW = (
    "from PySide6.QtGui import QGuiApplication; QGuiApplication.setDesktopSettingsAware(False); "
    "from gcm_studio.cli.main import main; main()"
)


def on_drive_z(path: Path) -> str:
    return str(PureWindowsPath("Z:", path))


def environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | {
        "WINEPREFIX": str(FOLDER / "prefix"),
        "WINEDEBUG": "-all",
        # No offer to install Mono and Gecko, no debugger, and no entries in the Linux menu.
        # numpy calls crealf, which Wine's ucrtbase lacks and the one beside python.exe has.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d;ucrtbase=n,b",
        "WINEPATH": ";".join(map(on_drive_z, [PYTHON_FOLDER, PYTHON_FOLDER / "Library" / "bin"])),
        "LC_ALL": "C.UTF-8",  # how Wine reads the names of files
    }


def setup() -> None:
    for program in ("wine", "micromamba"):
        if not shutil.which(program):
            sys.exit(f"Install {program} first.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (PYTHON_FOLDER / "python.exe").exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--platform", "win-64"]
        create += ["--channel", "conda-forge", "--override-channels"]
        create += ["--root-prefix", str(FOLDER / "micromamba"), "--prefix", str(PYTHON_FOLDER)]
        windows = os.environ | {"CONDA_OVERRIDE_WIN": "10"}
        subprocess.run([*create, f"python={PYTHON_VERSION}"], env=windows, check=True)
    install_libraries()
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment(), check=True)
    # Wine links Documents and its like to the user's own, where real projects may be.
    for folder in (FOLDER / "prefix" / "drive_c" / "users").glob("*/*"):
        if folder.is_symlink():
            folder.unlink()
            folder.mkdir()


def install_libraries() -> None:
    tested = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [line for line in tested if line.partition("==")[0] not in OLDER]
    pins += [f"{name}=={version}" for name, version in OLDER.items()]
    constraints = FOLDER / "constraints.txt"
    constraints.write_text("\n".join(pins), encoding="utf-8")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    dev = project["optional-dependencies"]["dev"]
    tools = [name for name in dev if not name.startswith(STATIC_CHECKS)]
    shutil.rmtree(PACKAGES, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-warn-conflicts"]
    pip += ["--target", str(PACKAGES), "--platform", "win_amd64", "--only-binary", ":all:"]
    pip += ["--python-version", PYTHON_VERSION, "--constraint", str(constraints)]
    subprocess.run([*pip, str(ROOT), *tools, *WINDOWS_ONLY], check=True)
    shutil.rmtree(PACKAGES / "gcm_studio")
    (PACKAGES / "gcm_studio.pth").write_text(on_drive_z(ROOT), encoding="utf-8")


def python(*arguments: str, cwd: Path | None = None, **variables: str) -> int:
    """Through pipes, as Python under Wine cannot start on a Linux file for a standard stream."""
    command = ["wine", str(PYTHON_FOLDER / "python.exe"), "-u", *arguments]
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=environment() | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
    ) as process:
        assert process.stdout
        while printed := process.stdout.read(4096):
            sys.stdout.buffer.write(printed)
            sys.stdout.flush()
    return process.returncode


def main(arguments: list[str]) -> int:
    if arguments and arguments != ["setup"] and not PACKAGES.exists():
        sys.exit(f"There is no Windows Python in {FOLDER}. Run setup first.")
    match arguments:
        case ["setup"]:
            setup()
            return 0
        case ["cli", *rest]:
            return python("-m", "gcm_studio", *rest)
        case ["window", *rest]:
            # Wine's own desktop manages the windows, so a bare Xvfb is display enough.
            start = ["wine", "explorer", "/desktop=gcm-studio,1366x768"]
            start += ["start", "/wait", on_drive_z(PYTHON_FOLDER / "pythonw.exe")]
            return subprocess.call([*start, "-P", "-c", START_WINDOW, *rest], env=environment())
        case ["test", *rest]:
            return python(
                *("-m", "pytest", "-q", "-p", "no:cacheprovider", *rest),
                cwd=ROOT,
                OPENBLAS_NUM_THREADS="1",
                # Wine drops variables that start with QT_, and takes WINE off these.
                WINEQT_QPA_PLATFORM="offscreen",
                WINEQT_QPA_FONTDIR="Z:/usr/share/fonts/truetype/dejavu",
            )
        case ["python", *rest]:
            return python(*rest)
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
