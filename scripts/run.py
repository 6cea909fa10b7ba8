"""Set GCM Studio up in .venv, and run it. Needs only Python 3.11 or newer.

  python3 scripts/run.py demo [SAMPLE]    open a sample
  python3 scripts/run.py                  open the start page
  python3 scripts/run.py test [ARGS]      run the tests; ARGS go to pytest
  python3 scripts/run.py COMMAND ...      any other gcm-studio command

These options come first:
  --with-models           install PyTorch and transformers too, for the pretrained models
  --no-system-packages    missing Linux libraries are named and never installed
"""

# No import or annotation here may fail on an old Python before it is told that it is too old.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ADVISED_PYTHON = "3.13"  # every library has wheels for it
ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "gcm-studio-installed.txt"
OPTIONS = ("--with-models", "--no-system-packages")


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    # Standard output is kept for the program, whose --json may be read from it.
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return subprocess.call(command, stdout=output, stderr=output, cwd=ROOT) == 0
    except OSError:
        return False


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def fingerprint() -> str:
    """Changes when the requirements do, or when the folder is moved."""
    content = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    return hashlib.sha256(content + os.fsencode(ROOT)).hexdigest()


def find_pip() -> list[str | Path]:
    """Make .venv if need be, and return the command that installs into it."""
    own: list[str | Path] = [PYTHON, "-m", "pip"]
    if succeeds(*own, "--version", quiet=True):
        return own
    if not succeeds(PYTHON, "--version", quiet=True):
        say(f"Making {VENV}")
        if not succeeds(sys.executable, "-m", "venv", "--clear", "--without-pip", VENV):
            sys.exit(f"Cannot make {VENV}. Copy {ROOT} to a folder of your own.")
    if succeeds(PYTHON, "-m", "ensurepip", quiet=True):
        return own
    # Debian and Ubuntu keep ensurepip in a package of its own.
    outer: list[str | Path] = [sys.executable, "-m", "pip", "--python", PYTHON]
    if succeeds(*outer, "--version", quiet=True):
        return outer
    package = f"python3.{sys.version_info.minor}-venv"
    if "--no-system-packages" not in sys.argv and succeeds("apt-get", "update", quiet=True):
        succeeds("apt-get", "install", "-y", package)
        if succeeds(PYTHON, "-m", "ensurepip", quiet=True):
            return own
    sys.exit(f"This Python has no pip. On Debian or Ubuntu: sudo apt-get install {package}")


def install_failure() -> str:
    python = f"py -{ADVISED_PYTHON}" if os.name == "nt" else f"python{ADVISED_PYTHON}"
    return (
        "The libraries could not be installed; pip's reason is above.\n"
        "If the network works and pip finds no version of one, such as h5py, then that library has "
        f"no wheel for this Python. Install 64-bit Python {ADVISED_PYTHON}, delete {VENV}, "
        f"and run:\n    {python} scripts/run.py"
    )


def install(*, with_tools: bool, with_models: bool = False) -> None:
    extras = {name for name, wanted in (("dev", with_tools), ("models", with_models)) if wanted}
    if PYTHON.exists() and STAMP.exists():
        installed = STAMP.read_text(encoding="ascii").split()
        if {fingerprint(), *extras} <= set(installed):
            return
        extras |= set(installed[1:])  # so that they are kept up to date
    pip = [*find_pip(), "install", "--disable-pip-version-check", "--quiet"]
    pip += ["--only-binary", ":all:"]  # a source build takes long, and fails without a compiler
    pip += ["--editable", f".[{','.join(sorted(extras))}]" if extras else "."]
    wait = "several minutes with PyTorch" if "models" in extras else "a minute or two"
    say(f"Installing GCM Studio and its libraries. This takes {wait}, once.")
    if not succeeds(*pip, "--constraint", "constraints.txt"):
        say("The tested versions could not be installed. Trying the newest that suit this system.")
        if not succeeds(*pip):
            sys.exit(install_failure())
    STAMP.write_text(" ".join([fingerprint(), *sorted(extras)]), encoding="ascii")


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"GCM Studio needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    options = list(takewhile(OPTIONS.__contains__, arguments))
    arguments = arguments[len(options) :]
    testing = arguments[:1] == ["test"]
    install(with_tools=testing, with_models="--with-models" in options)
    if sys.platform == "linux":
        purpose = "test" if testing else "window"
        passed_on = [option for option in options if option != "--with-models"]
        if not succeeds(PYTHON, "-m", "scripts.system_packages", purpose, *passed_on):
            return 1
    if not testing:
        return subprocess.call([PYTHON, "-m", "gcm_studio", *arguments])
    # The tests already fill every core, and must not open windows on the desktop.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "QT_QPA_PLATFORM": "offscreen"}
    pytest = ["-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "8", *arguments[1:]]
    return subprocess.call([PYTHON, *pytest], cwd=ROOT, env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
