"""Walks a .mat file before SciPy reads it.

SciPy's reader trusts a file's type codes and sizes: one wrong bit can crash the whole program,
and a few bytes can ask for all memory. A damaged file raises ValueError, struct.error or
zlib.error here instead.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from gcm_studio.formats import limits
from gcm_studio.tasks import check_cancelled

_Element = tuple[int, memoryview]  # a type code, and the data

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_COMPLEX_FLAG = 0x800


def validate_version_5(content: bytes, path: Path) -> None:
    """Check a file of version 5, 6 or 7, which share a layout. Raises InputError past a limit."""
    walk = _Walk(path, "<" if content[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">")
    for code, data in walk.elements(memoryview(content)[_HEADER_BYTES:], padded=False):
        walk.array(walk.unpacked(data) if code == _COMPRESSED else (code, data), depth=1)


class _Walk:
    def __init__(self, path: Path, order: str) -> None:
        self._path, self._order = path, order
        self._bytes = self._arrays = self._values = 0

    def elements(self, data: memoryview, *, padded: bool = True) -> Iterator[_Element]:
        at = 0
        while at < len(data):
            code, size = struct.unpack_from(f"{self._order}II", data, at)
            start, room = at + 8, size + -size % 8 * padded
            if padded and code >> 16:  # up to four bytes share their eight with the code and size
                code, size, start, room = code & 0xFFFF, code >> 16, at + 4, 4
            if size > min(room, len(data) - start):
                raise ValueError("an element is cut short")
            yield code, data[start : start + size]
            at = start + room

    def unpacked(self, packed: memoryview) -> _Element:
        room = limits.UNPACKED_SIZE.most * limits.MEGABYTE - self._bytes
        data = zlib.decompressobj().decompress(packed, room + 1)
        self._bytes += len(data)
        limits.UNPACKED_SIZE.check(self._bytes / limits.MEGABYTE, self._path)
        (element,) = self.elements(memoryview(data), padded=False)
        return element

    def array(self, element: _Element, depth: int) -> None:
        check_cancelled()
        limits.NESTING.check(depth, self._path)
        code, data = element
        if code != _MATRIX:
            raise ValueError("an array is missing")
        if not data:
            return
        parts = self.elements(data[16:])  # SciPy takes the flags from a fixed place
        children = self._read_head(self._numbers(data[8:12])[0], parts)
        self._arrays += children
        limits.MAT_ARRAYS.check(self._arrays, self._path)
        for _, child in zip(range(children), parts, strict=True):
            self.array(child, depth + 1)

    def _read_head(self, flags: int, parts: Iterator[_Element]) -> int:
        """Takes all but the arrays within from `parts`, and returns how many those must be."""
        kind, layers = flags & 0xFF, 2 if flags & _COMPLEX_FLAG else 1
        if kind == _OPAQUE:
            _plain(parts, 3)
            return 1
        sides = self._numbers(_plain(parts, 2)[0])
        if len(sides) < 2:
            raise ValueError("an array has no size")
        # Sides of 0 count as 1: an empty array's other sides still cost time and memory.
        self._values += 0 if kind == _SPARSE else math.prod(side or 1 for side in sides)
        limits.MAT_VALUES.check(self._values, self._path)
        if kind in (_STRUCT, _OBJECT):
            *_, width, names = _plain(parts, 3 if kind == _OBJECT else 2)
            (longest,) = self._numbers(width)
            return math.prod(sides) * (len(names) // max(longest, 1))
        if kind in (_CELL, _FUNCTION):
            return math.prod(sides) if kind == _CELL else 1
        _plain(parts, {_CHAR: 1, _SPARSE: 2 + layers}.get(kind, layers))
        return 0

    def _numbers(self, data: memoryview) -> tuple[int, ...]:
        if not 4 <= len(data) <= 4 * 32:
            raise ValueError("a header is of the wrong size")
        return struct.unpack(f"{self._order}{len(data) // 4}I", data)


def _plain(parts: Iterator[_Element], count: int) -> list[memoryview]:
    taken = (part for _, part in zip(range(count), parts, strict=False))
    found = [data for code, data in taken if code in _PLAIN_TYPES]
    if len(found) < count:
        raise ValueError("numbers are missing")
    return found
