"""DeepLabCut's HDF5: a pandas table in the layout called fixed, which holds no pickle."""

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.pose.deeplabcut.frames import (
    LEVELS,
    frame_contents,
    frame_path,
    part_columns,
)
from gcm_studio.formats.pose.hdf5 import Hdf5Group, is_hdf5, open_hdf5
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats

_TITLE = "a DeepLabCut table"
_KEYS = ("df_with_missing", "tracks", "df")


def _table_in(source: Source, root: Hdf5Group) -> Hdf5Group | None:
    for name in sorted(root.names(), key=lambda name: name not in _KEYS):
        group = root.child(name)
        if group.attribute("pandas_type") == "frame":
            return group
        if group.attribute("pandas_type") == "frame_table":
            raise source.error(
                "its column names are pickled, and unpickling could run any code. Import its CSV "
                "instead, which DeepLabCut saves beside labels, and for predictions with "
                "save_as_csv=True or analyze_videos_converth5_to_csv"
            )
    return None


def is_hdf5_table(source: Source) -> bool:
    if not is_hdf5(source):
        return False
    with open_hdf5(source, _TITLE) as root:
        table = _table_in(source, root)
        return table is not None and "bodyparts" in _level_names(table, "axis0")


def _level_names(table: Hdf5Group, axis: str) -> list[str]:
    count = min(int(table.attribute(f"{axis}_nlevels") or 0), limits.NESTING.most)
    return [table.child(f"{axis}_level{level}").attribute("name") for level in range(count)]


def _labels(table: Hdf5Group, axis: str, source: Source) -> list[tuple[str, ...]]:
    """The cells that name each row or column."""
    levels = []
    for level in range(len(_level_names(table, axis))):
        codes = table.array(f"{axis}_label{level}")
        limits.MARKS.check(len(codes), source.path)
        texts = [*table.texts(f"{axis}_level{level}"), ""]  # a code of -1 is an empty cell
        levels.append([texts[code] for code in codes.tolist()])
    return list(zip(*(levels or [table.texts(axis)]), strict=True))


def read_hdf5_table(source: Source) -> Contents:
    with open_hdf5(source, _TITLE) as root:
        table = _table_in(source, root)
        levels = _level_names(table, "axis0") if table else []
        if table is None or not {"bodyparts", "coords"} <= {*levels}:
            raise source.error("it is neither a DeepLabCut table nor a SLEAP analysis file")
        columns = _labels(table, "axis0", source)
        frames = [frame_path(source, cells) for cells in _labels(table, "axis1", source)]
        limits.MARKS.check(len(frames) * len(columns) / 3, source.path)
        places = {cells: place for place, cells in enumerate(columns)}
        values = np.full((len(frames), len(columns)), np.nan)
        for block in range(int(table.attribute("nblocks"))):  # one for each type of number
            own = [places[cells] for cells in _labels(table, f"block{block}_items", source)]
            values[:, own] = table.array(f"block{block}_values").reshape(len(frames), len(own))
    if "" in frames:
        raise source.error(f"row {frames.index('') + 1} names no image")
    headers = {
        place: [cells[levels.index(level)] if level in levels else "" for level in LEVELS]
        for place, cells in enumerate(columns)
    }

    def read_part(axes: dict[str, int]) -> tuple[Floats, Floats]:
        points = values[:, [axes["x"], axes["y"]]]
        if "likelihood" not in axes:
            return points, np.full(len(frames), np.nan)
        return points, values[:, axes["likelihood"]]

    return frame_contents(source, part_columns(source, headers), frames, read_part)
