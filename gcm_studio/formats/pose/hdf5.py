"""Other programs' HDF5 files: read within limits, with no link followed and nothing unpickled."""

import io
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import h5py
import msgspec
import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.parsing.table import normalised
from gcm_studio.formats.source import Source
from gcm_studio.tasks import check_cancelled
from gcm_studio.text import quoted

# What h5py raises for damage, NumPy for arrays that do not fit each other, and msgspec for JSON.
_FAULTS = (
    OSError,
    RuntimeError,
    LookupError,
    ValueError,
    TypeError,
    OverflowError,
    msgspec.MsgspecError,
)


class Hdf5Group:
    def __init__(self, source: Source, group: h5py.Group) -> None:
        self._source, self._group = source, group

    def names(self) -> list[str]:
        return list(self._group)

    def has(self, name: str) -> bool:
        return self._group.get(name, getlink=True) is not None

    def _member(self, name: str) -> Any:
        link = None if "/" in name else self._group.get(name, getlink=True)
        if link is None:
            raise self._source.error(f"it has no {quoted(name)}")
        if not isinstance(link, h5py.HardLink):
            raise self._source.error(f"{quoted(name)} is a link, and links are not followed")
        return self._group[name]

    def child(self, name: str) -> "Hdf5Group":
        """A group, or an array whose attributes are wanted."""
        return Hdf5Group(self._source, self._member(name))

    def attribute(self, name: str) -> str:
        """An attribute as text. Empty if there is none."""
        return _text(self._group.attrs.get(name, ""))

    def array(self, name: str) -> np.ndarray:
        check_cancelled()
        found, path, what = self._member(name), self._source.path, f"the array {quoted(name)}"
        if not isinstance(found, h5py.Dataset):
            raise self._source.error(f"{quoted(name)} is not an array")
        if found.external or found.is_virtual:
            raise self._source.error(f"{what} is stored in another file, which is not followed")
        if h5py.check_vlen_dtype(found.dtype) not in (None, str, bytes):
            raise self._source.error(f"{what} is pickled, and is not read. Import the CSV instead")
        values = max(math.prod(max(n, 1) for n in own or ()) for own in (found.shape, found.chunks))
        limits.HDF5_VALUES.check(values, path, what=what)
        limits.UNPACKED_SIZE.check(values * found.dtype.itemsize / limits.MEGABYTE, path, what=what)
        return np.asarray(found[()])

    def texts(self, name: str) -> list[str]:
        return [normalised(_text(each)) for each in self.array(name).ravel().tolist()]


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


@contextmanager
def open_hdf5(source: Source, title: str) -> Iterator[Hdf5Group]:
    """The file's root. Whatever is damaged, or does not fit `title`, raises InputError."""
    try:
        with h5py.File(source.path, "r", locking=False) as file:
            yield Hdf5Group(source, file)
    except _FAULTS as error:
        raise source.error(f"it is damaged, or is not {title} ({error})") from error


def is_hdf5(source: Source) -> bool:
    try:
        return bool(h5py.is_hdf5(source.path))
    except OSError as error:
        raise source.error("it cannot be read") from error


def encoded(texts: list[str]) -> np.ndarray:
    return np.array([text.encode() for text in texts], dtype=np.bytes_)


def hdf5_bytes(
    arrays: Mapping[str, np.ndarray], attributes: Mapping[str, Mapping[str, str | float]]
) -> bytes:
    """A file of arrays, and of the attributes of arrays and groups, each by its path."""
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        for path, array in arrays.items():
            file[path] = array
        for path, own in attributes.items():
            attrs = (file[path] if path in file else file.create_group(path)).attrs
            for name, value in own.items():
                if isinstance(value, str):  # of a fixed length, which PyTables and SLEAP expect
                    text = value.encode()
                    attrs.create(name, text, dtype=h5py.string_dtype(length=len(text)))
                else:
                    attrs[name] = value
    return content.getvalue()
