"""Lets Qt load under a conda Python on Windows.

From 6.10, Qt imports `ucnv_open` and the like from Windows' own icuuc.dll. Conda has a file of that
name which is found first, and whose functions carry a version, as in `ucnv_open_73`.
"""

import ctypes
import sys
from contextlib import suppress

_SEARCH_SYSTEM32 = 0x800  # LOAD_LIBRARY_SEARCH_SYSTEM32


def load_system_icu() -> None:
    """Call it before Qt loads: Windows takes a library that is loaded before any that it finds."""
    if sys.platform == "win32":
        with suppress(OSError):  # Wine 8 has none, and an earlier Qt needs none
            ctypes.WinDLL("icuuc.dll", winmode=_SEARCH_SYSTEM32)
