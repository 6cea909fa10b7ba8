"""Writes a .lnk file through the shell's IShellLinkW.

Managed computers often forbid PowerShell the COM objects that would do this.
"""

import ctypes
import sys
from pathlib import Path
from typing import Any
from uuid import UUID

_SHELL_LINK = UUID("00021401-0000-0000-c000-000000000046")
_ISHELL_LINK_W = UUID("000214f9-0000-0000-c000-000000000046")
_IPERSIST_FILE = UUID("0000010b-0000-0000-c000-000000000046")
_IN_PROCESS = 1
# The places of methods in their interfaces, from unknwn.h, shobjidl_core.h and objidl.h.
_QUERY_INTERFACE, _RELEASE = 0, 2
_SET_ARGUMENTS, _SET_ICON_LOCATION, _SET_PATH = 11, 17, 20
_SAVE = 6


def write_shortcut(path: Path, target: Path, arguments: str, icon: Path) -> None:
    """Raises OSError."""
    if sys.platform != "win32":
        raise OSError("Only Windows can write a shortcut.")

    def call(interface: ctypes.c_void_p, method: int, *values: Any) -> None:
        table = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
        function = ctypes.WINFUNCTYPE(ctypes.HRESULT, ctypes.c_void_p, *map(type, values))
        function(table[method])(interface, *values)

    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    com, text = ctypes.oledll.ole32, ctypes.c_wchar_p
    com.CoInitialize(None)
    try:
        com.CoCreateInstance(
            _SHELL_LINK.bytes_le, None, _IN_PROCESS, _ISHELL_LINK_W.bytes_le, ctypes.byref(link)
        )
        call(link, _SET_PATH, text(str(target)))
        call(link, _SET_ARGUMENTS, text(arguments))
        call(link, _SET_ICON_LOCATION, text(str(icon)), ctypes.c_int(0))
        call(link, _QUERY_INTERFACE, ctypes.c_char_p(_IPERSIST_FILE.bytes_le), ctypes.pointer(file))
        call(file, _SAVE, text(str(path)), ctypes.c_int(1))
    finally:
        for interface in filter(None, (file, link)):
            call(interface, _RELEASE)
        ctypes.windll.ole32.CoUninitialize()
