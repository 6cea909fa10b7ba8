"""Install the Linux packages that Qt lacks, if that needs no password. `run.py` calls this.

What stays missing is named by the program itself before it opens a window, or here for tests.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence

from gcm_studio.cli import qt_libraries
from gcm_studio.cli.display import needs_of, offered_platforms


def _as_root() -> list[str] | None:
    """The words to put before a command to run it as root, or None if that is not permitted."""
    if sys.platform != "win32" and os.geteuid() == 0:
        return []
    if shutil.which("sudo"):
        trial = subprocess.run(["sudo", "-n", "true"], capture_output=True)
        return ["sudo", "-n"] if trial.returncode == 0 else None
    return None


def install(needs: Sequence[qt_libraries.Need]) -> bool:
    command, prefix = qt_libraries.install_command(needs), _as_root()
    if not command or prefix is None:
        return False
    print(f"Installing system packages for the window: {' '.join(command)}", flush=True)
    prefix += ["env", "DEBIAN_FRONTEND=noninteractive"]
    if command[0] == "apt-get":
        subprocess.run([*prefix, "apt-get", "update"], stdout=subprocess.DEVNULL)
    return subprocess.run([*prefix, *command], stdout=subprocess.DEVNULL).returncode == 0


def main(purpose: str, *options: str) -> int:
    platforms = ["offscreen"] if purpose == "test" else offered_platforms()[:1]
    lacking = qt_libraries.missing(need for name in platforms for need in needs_of(name))
    if not lacking or ("--no-system-packages" not in options and install(lacking)):
        return 0
    if purpose == "test":
        print(qt_libraries.advice(lacking), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
