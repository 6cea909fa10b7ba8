"""An entry in the user's menu of applications, which starts this installation with no console."""

import os
import plistlib
import re
import shlex
import sys
from pathlib import Path

import platformdirs

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data, bundled
from gcm_studio.windows_shortcut import write_shortcut

NAME = "GCM Studio"
APP_ID = "gcm-studio"

_ARGUMENTS = ("-P", "-m", "gcm_studio")  # -P: a file in the working folder is never imported


def add_launcher(platform: str = sys.platform, python: Path = Path(sys.executable)) -> Path:
    """Write the launcher, or write it again, and return where it is."""
    add = {"win32": _add_shortcut, "darwin": _add_bundle}.get(platform, _add_desktop_entry)
    try:
        return add(python)
    except OSError as error:
        raise StudioError(f"The launcher cannot be written: {error}") from error


def _add_desktop_entry(python: Path) -> Path:
    command = " ".join([_desktop_argument(str(python)), *_ARGUMENTS, "%f"])
    fields = {
        "Type": "Application",
        "Name": NAME,
        "Comment": "Mark landmarks and boxes, and score correspondences and detectors",
        "Exec": command,
        "Icon": str(_save_icon(app_data() / "app.png")),
        "Terminal": "false",
        "Categories": "Science;",
        "StartupWMClass": NAME,
    }
    lines = [key + "=" + value.replace("\\", "\\\\") for key, value in fields.items()]
    entry = platformdirs.user_data_path() / "applications" / f"{APP_ID}.desktop"
    return _write(entry, "\n".join(["[Desktop Entry]", *lines, ""]).encode())


def _desktop_argument(text: str) -> str:
    """Quoted as the Desktop Entry Specification asks, which is not as a shell does."""
    return '"' + re.sub(r'(["`$\\])', r"\\\1", text).replace("%", "%%") + '"'


def _add_bundle(python: Path) -> Path:
    bundle = Path.home() / "Applications" / f"{NAME}.app"
    contents = bundle / "Contents"
    about = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": f"local.{APP_ID}",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": APP_ID,
        "CFBundleIconFile": "app.icns",
        # Without it, macOS takes a script for an Intel program, and asks for Rosetta.
        "LSArchitecturePriority": ["arm64", "x86_64"],
    }
    _write(contents / "Info.plist", plistlib.dumps(about))
    _save_icon(contents / "Resources" / "app.icns")
    script = f"#!/bin/sh\nexec {shlex.join([str(python), *_ARGUMENTS])}\n"
    _write(contents / "MacOS" / APP_ID, script.encode()).chmod(0o755)
    return bundle


def _add_shortcut(python: Path) -> Path:
    programs = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
    link = programs / f"{NAME}.lnk"
    programs.mkdir(parents=True, exist_ok=True)
    icon = _save_icon(app_data() / "app.ico")
    write_shortcut(link, python.with_name("pythonw.exe"), " ".join(_ARGUMENTS), icon)
    return link


def _save_icon(path: Path) -> Path:
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    with Image.open(bundled("resources") / "icons" / "app.png") as icon:
        icon.save(path)
    return path


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
