"""DeepLabCut's format, in either of its two kinds of file."""

from collections.abc import Iterator, Sequence

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format
from gcm_studio.formats.pose.deeplabcut.csv_table import is_csv_table, read_csv_table
from gcm_studio.formats.pose.deeplabcut.hdf5_table import is_hdf5_table, read_hdf5_table
from gcm_studio.formats.pose.deeplabcut.writing import write_table
from gcm_studio.formats.source import Source

_HDF5 = (".h5", ".hdf5")


def _recognises(source: Source) -> bool:
    return is_hdf5_table(source) if source.suffix in _HDF5 else is_csv_table(source)


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    """DeepLabCut saves each table twice. The CSV is the one that people correct by hand."""
    as_text = {each.path.stem: each.path.name for each in sources if each.suffix not in _HDF5}
    for source in sources:
        if source.suffix not in _HDF5:
            yield read_csv_table(source)
        elif twin := as_text.get(source.path.stem):
            note = f"Skipped {source.path.name}, and read {twin} in its place."
            yield Contents(path=source.path, warnings=[note])
        else:
            yield read_hdf5_table(source)


DEEPLABCUT = Format(
    name="deeplabcut",
    title="DeepLabCut table",
    suffixes=(".csv", ".tsv", ".txt", *_HDF5),
    recognises=_recognises,
    read=_read,
    write=write_table,
    subjects=("landmarks",),
    holds=("names", "instances"),
)
