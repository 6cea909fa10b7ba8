"""Learns, without starting Qt, whether a window can open.

On Linux Qt aborts the process if it cannot, and often blames the wrong library.
"""

import ctypes
import importlib.util
import os
import socket
import sys
from pathlib import Path

from gcm_studio.cli import qt_libraries
from gcm_studio.errors import StudioError

_PLATFORM_VARIABLE = "QT_QPA_PLATFORM"


class NoDisplayError(StudioError):
    """There is no screen to open a window on."""


def prepare_display() -> None:
    """Point Qt at a platform plugin that will start, or raise StudioError with one line."""
    if sys.platform != "linux":
        return
    chosen = os.environ.get(_PLATFORM_VARIABLE) or ";".join(offered_platforms())
    problems: list[StudioError] = []
    for platform in filter(None, chosen.split(";")):
        try:
            _check(platform.partition(":")[0].lower())
        except StudioError as problem:
            problems.append(problem)
        else:
            os.environ[_PLATFORM_VARIABLE] = platform
            return
    # A package to install is more use to hear of than a display that is not there.
    problems.sort(key=lambda problem: isinstance(problem, NoDisplayError))
    raise problems[0] if problems else NoDisplayError("There is no display to open a window on.")


def offered_platforms() -> list[str]:
    """The platform plugins for which the environment names a display, the preferred one first."""
    variables = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
    return [platform for platform, variable in variables.items() if os.environ.get(variable)]


def needs_of(platform: str) -> tuple[qt_libraries.Need, ...]:
    own = {"xcb": qt_libraries.X11, "wayland": qt_libraries.WAYLAND}
    return qt_libraries.BASE + own.get(platform.partition("-")[0], ())


def _check(platform: str) -> None:
    if platform == "xcb" and not _x11_answers():
        raise NoDisplayError(f"There is no display at DISPLAY={os.environ.get('DISPLAY', '')}.")
    if platform.startswith("wayland") and not _wayland_answers():
        name = os.environ.get("WAYLAND_DISPLAY", "")
        raise NoDisplayError(f"There is no display at WAYLAND_DISPLAY={name}.")
    if lacking := qt_libraries.missing(needs_of(platform)):
        raise StudioError(qt_libraries.advice(lacking))
    _load_plugin(platform)


def _x11_answers() -> bool:
    """Connects as Qt would, so that a display which refuses this user counts as none."""
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return bool(os.environ.get("DISPLAY"))  # the check of libraries will name it
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        xcb.xcb_disconnect(connection)
        return False
    # It stays open: an X server resets when its last client leaves, and would then refuse Qt.
    return True


def _wayland_answers() -> bool:
    if sys.platform != "linux":
        return False
    name = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), name)))
        except OSError:
            return False
    return True


def _load_plugin(platform: str) -> None:
    """Catches what the list of libraries does not foresee, such as a C library that is too old."""
    package = importlib.util.find_spec("PySide6")
    if package is None or package.origin is None:
        raise StudioError("The window needs the Python package PySide6-Essentials.")
    folder = Path(package.origin).parent / "Qt" / "plugins" / "platforms"
    if not folder.is_dir():
        return  # a distribution's own PySide6, whose packages bring what they need
    plugins = sorted(folder.glob(f"libq{platform}*.so"), key=lambda plugin: len(plugin.name))
    if not plugins:
        raise StudioError(f"Qt has no platform called {platform}. Unset {_PLATFORM_VARIABLE}.")
    try:
        ctypes.CDLL(str(plugins[0]))
    except OSError as error:
        raise StudioError(f"The window cannot open: {error}") from error
