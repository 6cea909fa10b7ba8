"""The one place where a project's HDF5 files are built, and where they are validated and read."""

import io
import re
import stat
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from gcm_studio.storage.hdf5.shutdown import uses_hdf5

FORMAT = 1  # raised only where an older reader would misread: see docs/storage.md
MAX_FILE_BYTES = 2**30
MAX_MEMBERS = 5_000  # groups and datasets in one file

Table = Mapping[str, NDArray[Any]]
"""The datasets of one group, by name."""

_UNREAD: NDArray[Any] = np.empty(0, dtype=object)  # stands for a member that is not plain numbers


class BadContent(Exception):
    """Content that cannot be read or stored. The message can follow the name of its file."""


class NewerFormat(BadContent):
    """A file that is sound for all we know, but that needs a later version of the program."""


@dataclass(frozen=True, eq=False)
class Document:
    """What one file holds."""

    project: str  # the project's id
    content: str  # "project", "edits" or "run"
    tables: Mapping[str, Table] = field(default_factory=dict)
    attachment: bytes = b""  # a root attribute, which a reader is free to ignore


@uses_hdf5()
def to_bytes(document: Document) -> bytes:
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", libver=("v110", "v110")) as file:
        # Attributes of fixed length lie in the checksummed header; those of variable length do not.
        file.attrs["format"] = np.int64(FORMAT)
        file.attrs["project"] = np.bytes_(document.project)
        file.attrs["content"] = np.bytes_(document.content)
        if document.attachment:
            file.attrs["attachment"] = np.frombuffer(document.attachment, np.uint8)
        for kind, table in document.tables.items():
            group = file.create_group(kind)
            for name, array in table.items():
                _write_column(group, name, array)
    _require_size(buffer.getbuffer().nbytes)
    return buffer.getvalue()


def _write_column(group: h5py.Group, name: str, array: NDArray[Any]) -> None:
    """One chunk with two checksums. Every save writes dozens, and `create_dataset` is slower."""
    array = np.ascontiguousarray(array)
    layout = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    layout.set_obj_track_times(False)
    if array.size:
        layout.set_chunk(array.shape)
        layout.set_fletcher32()
    kind, space = h5py.h5t.py_create(array.dtype), h5py.h5s.create_simple(array.shape)
    dataset = h5py.h5d.create(group.id, name.encode(), kind, space, dcpl=layout)
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, array, kind)
    crc = h5py.h5a.create(dataset, b"crc32", h5py.h5t.STD_U32LE, h5py.h5s.create(h5py.h5s.SCALAR))
    crc.write(np.array(_crc(array), dtype="<u4"), h5py.h5t.STD_U32LE)


def read_bytes(path: Path) -> bytes:
    """A file's content, taken in one go so that its writer is free to replace it."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise BadContent("is not an ordinary file")
    _require_size(status.st_size)
    return path.read_bytes()


@uses_hdf5()
def from_bytes(content: bytes) -> Document:
    """Raises BadContent for all that is damaged, too large or not self-contained."""
    try:
        with h5py.File(io.BytesIO(content), "r") as file:
            version = _attribute(file, "format", kinds="iu")
            if version is not None and version > FORMAT:
                raise NewerFormat(f"is in format {version}, which needs a newer GCM Studio")
            project = _attribute(file, "project", kinds="S") or b""
            kind = _attribute(file, "content", kinds="S")
            if (version or 0) < 1 or not kind or not re.fullmatch(b"[0-9a-f]{8,64}", project):
                raise BadContent("is not a GCM Studio file")
            tables = _Reader(len(content)).tables(file)
            attachment = _attachment(file, len(content))
            return Document(project.decode(), kind.decode(), tables, attachment)
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise BadContent("is damaged or incomplete") from error


class _Reader:
    """Reads two levels of members, and never more bytes than the file itself has."""

    def __init__(self, size: int) -> None:
        self._bytes_left = size
        self._members_left = MAX_MEMBERS

    def tables(self, file: h5py.File) -> dict[str, Table]:
        return {kind: self._table(member) for kind, member in self._members(file).items()}

    def _table(self, group: h5py.HLObject) -> Table:
        if not isinstance(group, h5py.Group):
            return {"": _UNREAD}
        return {name: self._array(member) for name, member in self._members(group).items()}

    def _members(self, group: h5py.Group) -> dict[str, h5py.HLObject]:
        self._members_left -= len(group)
        if self._members_left < 0:
            raise BadContent(f"has more than {MAX_MEMBERS:,} tables and columns")
        if not all(isinstance(group.get(name, getlink=True), h5py.HardLink) for name in group):
            raise BadContent("links to data elsewhere")
        return {name: group[name] for name in group}

    def _array(self, dataset: h5py.HLObject) -> NDArray[Any]:
        if not isinstance(dataset, h5py.Dataset):
            return _UNREAD
        if dataset.is_virtual or dataset.external:
            raise BadContent("links to data elsewhere")
        layout = dataset.id.get_create_plist()
        filters = {layout.get_filter(index)[0] for index in range(layout.get_nfilters())}
        plain = dataset.dtype.kind in "biuf" and filters <= {h5py.h5z.FILTER_FLETCHER32}
        if not plain or not dataset.shape:
            return _UNREAD
        chunk_bytes = np.prod(dataset.chunks or 0, dtype=float) * dataset.dtype.itemsize
        self._bytes_left -= max(dataset.nbytes, int(chunk_bytes))
        if self._bytes_left < 0 or dataset.id.get_storage_size() < dataset.nbytes:
            raise BadContent("declares more data than it holds")
        array: NDArray[Any] = dataset[()]
        if _attribute(dataset, "crc32", kinds="u") not in (None, _crc(array)):
            raise BadContent("is damaged or incomplete")
        return array


def _attribute(owner: h5py.HLObject, name: str, *, kinds: str) -> Any:
    """The value of an attribute, or None unless it is a single value of these numpy kinds."""
    if name not in owner.attrs:
        return None
    described = owner.attrs.get_id(name)
    single = described.shape == () and described.dtype.kind in kinds
    return owner.attrs[name].item() if single else None


def _attachment(file: h5py.File, file_size: int) -> bytes:
    if "attachment" not in file.attrs:
        return b""
    described = file.attrs.get_id("attachment")
    if described.dtype != np.uint8 or len(described.shape) != 1 or described.shape[0] > file_size:
        raise BadContent("is damaged or incomplete")
    return bytes(file.attrs["attachment"])


def _crc(array: NDArray[Any]) -> int:
    # Fletcher32 passes a chunk that was zeroed along with its checksum, as failing disks do.
    return zlib.crc32(np.ascontiguousarray(array).data)


def _require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BadContent(f"is over the limit of {MAX_FILE_BYTES / 2**30:g} GiB a file")
