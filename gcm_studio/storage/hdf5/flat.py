"""The flat HDF5 export: a group for each table and a dataset for each column."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.folder import reason
from gcm_studio.storage.hdf5.shutdown import uses_hdf5

Column = Sequence[Any] | NDArray[Any]


def write_flat(
    path: Path, tables: Mapping[str, Mapping[str, Column]], attributes: Mapping[str, str]
) -> None:
    """Write tables, all at once, in types that h5py, R and MATLAB read alike.

    Text becomes UTF-8 strings, truth values become bytes of 0 or 1, and None becomes "" among
    text and NaN among numbers. An empty column is of floats unless it is a typed array.
    """
    content = _to_bytes(tables, attributes)
    try:
        replace_file(path, content)
    except OSError as error:
        raise StudioError(f"{path} cannot be written: {reason(error)}.") from error


@uses_hdf5()
def _to_bytes(tables: Mapping[str, Mapping[str, Column]], attributes: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    # The HDF5 1.8 file format is the newest that every MATLAB release reads.
    with h5py.File(buffer, "w", libver=("earliest", "v108")) as file:
        for name, text in attributes.items():
            file.attrs[name] = _printable(text)
        for table, columns in tables.items():
            if len({len(values) for values in columns.values()}) > 1:
                raise ValueError(f"The columns of {table} differ in length.")
            group = file.create_group(table)
            for name, values in columns.items():
                group.create_dataset(name, data=_plain(values))
    return buffer.getvalue()


def _plain(values: Column) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind in "UT" or (array.dtype == object and str in map(type, values)):
        texts = ["" if value is None else _printable(str(value)) for value in values]
        return np.array(texts, dtype=h5py.string_dtype())
    if array.dtype == object:
        return array.astype(np.float64)
    return array.astype(np.uint8) if array.dtype == np.bool_ else array


def _printable(text: str) -> str:
    # HDF5 strings hold neither a NUL nor the undecodable bytes of a file name.
    return text.encode(errors="replace").decode().replace("\0", "?")
