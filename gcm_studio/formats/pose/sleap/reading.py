"""SLEAP's two formats."""

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.pose.sleap import analysis
from gcm_studio.formats.pose.sleap.labels import read_labels
from gcm_studio.formats.pose.sleap.writing import write_labels
from gcm_studio.formats.source import Source

_HDF5 = (".h5", ".hdf5")


def _is_analysis(source: Source) -> bool:
    if source.suffix in _HDF5:
        return analysis.is_analysis_hdf5(source)
    return analysis.is_analysis_csv(source)


def _read_analysis(source: Source) -> Contents:
    if source.suffix in _HDF5:
        return analysis.read_analysis_hdf5(source)
    return analysis.read_analysis_csv(source)


SLEAP = Format(
    name="sleap",
    title="SLEAP labels",
    suffixes=(".slp",),
    recognises=lambda _: True,
    read=one_by_one(read_labels),
    write=write_labels,
    subjects=("landmarks",),
    holds=("names", "instances"),
)
SLEAP_ANALYSIS = Format(
    name="sleap-analysis",
    title="SLEAP analysis file",
    suffixes=(".csv", ".tsv", ".txt", *_HDF5),
    recognises=_is_analysis,
    read=one_by_one(_read_analysis),
)
