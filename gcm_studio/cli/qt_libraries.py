"""The system libraries and fonts that Qt needs on Linux, and the packages that hold them."""

import ctypes
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Need:
    name: str  # a library's file name
    debian: str
    fedora: str


FONT = Need("a font", "fonts-dejavu-core", "dejavu-sans-fonts")
_FONTCONFIG = Need("libfontconfig.so.1", "libfontconfig1", "fontconfig")

BASE = (
    Need("libEGL.so.1", "libegl1", "libglvnd-egl"),
    Need("libGL.so.1", "libgl1", "libglvnd-glx"),
    Need("libX11.so.6", "libx11-6", "libX11"),
    Need("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    Need("libfreetype.so.6", "libfreetype6", "freetype"),
    Need("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    Need("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
    Need("libzstd.so.1", "libzstd1", "libzstd"),
    _FONTCONFIG,
    FONT,
)
"""Needed with any platform plugin, even the offscreen one of the tests."""

X11 = (
    Need("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
    Need("libxcb.so.1", "libxcb1", "libxcb"),
    Need("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    Need("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    Need("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    Need("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    Need("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    Need("libxcb-render.so.0", "libxcb-render0", "libxcb"),
    Need("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    Need("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    Need("libxcb-shm.so.0", "libxcb-shm0", "libxcb"),
    Need("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    Need("libxcb-util.so.1", "libxcb-util1", "xcb-util"),
    Need("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
    Need("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
    Need("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
)

WAYLAND = (
    Need("libwayland-client.so.0", "libwayland-client0", "libwayland-client"),
    Need("libwayland-cursor.so.0", "libwayland-cursor0", "libwayland-cursor"),
)


def missing(needs: Iterable[Need]) -> list[Need]:
    return [need for need in needs if not (_has_font() if need == FONT else _loads(need.name))]


def install_command(needs: Sequence[Need]) -> list[str]:
    """What installs them, run as root; empty on a system whose package names are not known."""
    if shutil.which("apt-get"):
        return ["apt-get", "install", "-y", *dict.fromkeys(need.debian for need in needs)]
    if shutil.which("dnf"):
        return ["dnf", "install", "-y", *dict.fromkeys(need.fedora for need in needs)]
    return []


def advice(needs: Sequence[Need]) -> str:
    """One line that says what to install."""
    if command := install_command(needs):
        return f"The window needs system packages that are missing: sudo {' '.join(command)}"
    return f"The window needs these installed: {', '.join(need.name for need in needs)}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    """With no font, Qt starts but draws no text."""
    if not _loads(_FONTCONFIG.name):
        return False
    fonts_of = ctypes.CDLL(_FONTCONFIG.name).FcConfigGetFonts
    fonts_of.argtypes = (ctypes.c_void_p, ctypes.c_int)
    fonts_of.restype = ctypes.POINTER(ctypes.c_int)  # an FcFontSet starts with its count
    system_fonts = fonts_of(None, 0)
    return bool(system_fonts and system_fonts[0])
