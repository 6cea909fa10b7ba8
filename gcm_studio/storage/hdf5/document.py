"""The one place where a project's HDF5 files are built, and where they are validated and read."""

import io
import math
import re
import stat
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import h5py
import numpy as np
from numpy.typing import NDArray

from gcm_studio.storage.hdf5.shutdown import uses_hdf5

FORMAT = 1  # raised only where an older reader would misread: see docs/storage.md
MAX_FILE_BYTES = 2**30
MAX_MEMBERS = 5_000  # groups and datasets in one file

Table = Mapping[str, NDArray[Any]]
"""The datasets of one group, by name."""

_Member: TypeAlias = h5py.h5g.GroupID | h5py.h5d.DatasetID | h5py.h5t.TypeID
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
            root = h5py.h5g.open(file.id, b"/")
            version = _attribute(root, b"format", kinds="iu")
            if version is not None and version > FORMAT:
                raise NewerFormat(f"is in format {version}, which needs a newer GCM Studio")
            project = _attribute(root, b"project", kinds="S") or b""
            kind = _attribute(root, b"content", kinds="S")
            if (version or 0) < 1 or not kind or not re.fullmatch(b"[0-9a-f]{8,64}", project):
                raise BadContent("is not a GCM Studio file")
            tables = _Reader(len(content)).tables(root)
            attachment = _attachment(file, len(content))
            return Document(project.decode(), kind.decode(), tables, attachment)
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise BadContent("is damaged or incomplete") from error


class _Reader:
    """Reads two levels of members, and never more bytes than the file itself has.

    It uses h5py's low-level calls, as a file has hundreds of small columns.
    """

    def __init__(self, size: int) -> None:
        self._bytes_left = size
        self._members_left = MAX_MEMBERS

    def tables(self, root: h5py.h5g.GroupID) -> dict[str, Table]:
        return {kind: self._table(member) for kind, member in self._members(root).items()}

    def _table(self, group: _Member) -> Table:
        if not isinstance(group, h5py.h5g.GroupID):
            return {"": _UNREAD}
        return {name: self._array(member) for name, member in self._members(group).items()}

    def _members(self, group: h5py.h5g.GroupID) -> dict[str, _Member]:
        self._members_left -= len(group)
        if self._members_left < 0:
            raise BadContent(f"has more than {MAX_MEMBERS:,} tables and columns")
        names: list[bytes] = []
        group.links.iterate(names.append)
        if any(group.links.get_info(name).type != h5py.h5l.TYPE_HARD for name in names):
            raise BadContent("links to data elsewhere")
        return {name.decode(): h5py.h5o.open(group, name) for name in names}

    def _array(self, dataset: _Member) -> NDArray[Any]:
        if not isinstance(dataset, h5py.h5d.DatasetID):
            return _UNREAD
        layout = dataset.get_create_plist()
        if layout.get_layout() == h5py.h5d.VIRTUAL or layout.get_external_count():
            raise BadContent("links to data elsewhere")
        filters = {layout.get_filter(index)[0] for index in range(layout.get_nfilters())}
        dtype, shape = dataset.dtype, dataset.shape
        if dtype.kind not in "biuf" or not filters <= {h5py.h5z.FILTER_FLETCHER32} or not shape:
            return _UNREAD
        size = math.prod(shape) * dtype.itemsize
        chunk = layout.get_chunk() if layout.get_layout() == h5py.h5d.CHUNKED else (0,)
        self._bytes_left -= max(size, math.prod(chunk) * dtype.itemsize)
        if self._bytes_left < 0 or dataset.get_storage_size() < size:
            raise BadContent("declares more data than it holds")
        array = np.zeros(shape, dtype)
        if size:
            dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, array)
        if _attribute(dataset, b"crc32", kinds="u") not in (None, _crc(array)):
            raise BadContent("is damaged or incomplete")
        return array


def _attribute(owner: _Member, name: bytes, *, kinds: str) -> Any:
    """The value of an attribute, or None unless it is a single value of these numpy kinds."""
    if not h5py.h5a.exists(owner, name):
        return None
    attribute = h5py.h5a.open(owner, name)
    dtype = attribute.dtype
    if attribute.shape != () or dtype.kind not in kinds:
        return None
    value = np.zeros((), dtype)
    attribute.read(value)
    return value.item()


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
