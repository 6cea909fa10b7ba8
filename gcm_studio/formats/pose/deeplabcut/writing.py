"""Writing DeepLabCut's table as CSV and as HDF5, and the config.yaml of a project."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gcm_studio.formats.contents import Contents, coded
from gcm_studio.formats.format import Written
from gcm_studio.formats.pose.deeplabcut.frames import LEVELS
from gcm_studio.formats.pose.hdf5 import encoded, hdf5_bytes
from gcm_studio.formats.pose.posed_images import (
    PosedImages,
    boxes_left_out,
    posed_images,
    scores_left_out,
)
from gcm_studio.formats.tables.table_writing import as_text_cell
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import unused

TITLE = "DeepLabCut"
LABELED_DATA = "labeled-data"
_KEY = "df_with_missing"


@dataclass(frozen=True, eq=False)
class FrameTable:
    levels: Sequence[str]
    columns: Sequence[Sequence[str]]  # each has a cell for each level
    rows: Sequence[Sequence[str]]  # each image's path, in one cell or three
    values: Floats


def individuals_of(posed: PosedImages) -> dict[str, list[str]]:
    """The individual of each pose, by its image's path. Those with no track are numbered."""
    found = {}
    for image in posed.images:
        tracks = [pose.track for pose in image.poses]
        numbered = (f"individual{n}" for n in range(1, 2 * len(tracks) + 1))
        free = (name for name in numbered if name not in tracks)
        names: list[str] = []
        for track in tracks:
            names.append(unused(track, names) if track else next(free))
        found[image.path] = names
    return found


def _individuals(posed: PosedImages) -> list[str]:
    """Empty for a single-animal table."""
    if all(len(image.poses) == 1 and not image.poses[0].track for image in posed.images):
        return []
    return list(dict.fromkeys(name for own in individuals_of(posed).values() for name in own))


def frame_table(posed: PosedImages, scorer: str, folder: str = "") -> FrameTable:
    """The images whose paths start with `folder`, under the columns of them all."""
    images = [image for image in posed.images if image.path.startswith(folder)]
    individuals, assigned = _individuals(posed), individuals_of(posed)
    is_rated = any(pose.confidences is not None for pose in posed.poses)
    axes = ("x", "y", "likelihood") if is_rated else ("x", "y")
    places = {name: place for place, name in enumerate(individuals)}
    values = np.full((len(images), len(places) or 1, len(posed.landmarks), len(axes)), np.nan)
    for row, image in enumerate(images):
        for pose, name in zip(image.poses, assigned[image.path], strict=True):
            values[row, places.get(name, 0), :, :2] = pose.points
            if pose.confidences is not None:
                values[row, places.get(name, 0), :, 2] = pose.confidences
    animals: list[tuple[str, ...]] = [(name,) for name in individuals] or [()]
    columns = [
        (scorer, *a, part, axis) for a in animals for part in posed.landmarks for axis in axes
    ]
    rows = [image.path.split("/") for image in images]
    if any(len(cells) != 3 or cells[0] != LABELED_DATA for cells in rows):
        rows = [[image.path] for image in images]
    levels = [level for level in LEVELS if individuals or level != "individuals"]
    return FrameTable(levels, columns, rows, values.reshape(len(images), -1))


def csv_bytes(table: FrameTable) -> bytes:
    writer = csv.writer(text := io.StringIO())
    gap = [""] * (len(table.rows[0]) - 1)
    for level, cells in zip(table.levels, zip(*table.columns, strict=True), strict=True):
        writer.writerow([level, *gap, *map(as_text_cell, cells)])
    for path, values in zip(table.rows, table.values.tolist(), strict=True):
        writer.writerow([*map(as_text_cell, path), *("" if math.isnan(v) else v for v in values)])
    return text.getvalue().encode()


def table_as_hdf5(table: FrameTable) -> bytes:
    """pandas' fixed layout. It would pickle the lack of a name, so here that is left unsaid."""
    arrays: dict[str, np.ndarray] = {f"{_KEY}/block0_values": table.values}
    about: dict[str, str | float] = {"pandas_type": "frame", "pandas_version": "0.15.2"}
    about |= {"encoding": "UTF-8", "errors": "strict", "ndim": 2, "nblocks": 1}
    attributes = {_KEY: about}
    attributes[f"{_KEY}/block0_values"] = {"transposed": 1}
    for axis in ("axis0", "block0_items", "axis1"):
        levels = list(zip(*(table.rows if axis == "axis1" else table.columns), strict=True))
        about[f"{axis}_variety"] = "multi" if levels[1:] else "regular"
        if not levels[1:]:
            arrays[f"{_KEY}/{axis}"] = encoded(list(levels[0]))
            attributes[f"{_KEY}/{axis}"] = {"kind": "string"}
            continue
        about[f"{axis}_nlevels"] = len(levels)
        for number, cells in enumerate(levels):
            names, arrays[f"{_KEY}/{axis}_label{number}"] = coded(cells)
            arrays[path := f"{_KEY}/{axis}_level{number}"] = encoded(names)
            attributes[path] = {"kind": "string"}
            if axis != "axis1":
                attributes[path]["name"] = table.levels[number]
    return hdf5_bytes(arrays, attributes)


def write_table(contents: Contents) -> Written:
    posed = posed_images(contents, TITLE)
    encode = table_as_hdf5 if contents.path.suffix.lower() in (".h5", ".hdf5") else csv_bytes
    content = encode(frame_table(posed, posed.annotator))
    return Written(content, warnings_of(posed))


def warnings_of(posed: PosedImages) -> list[str]:
    return [*posed.warnings, *boxes_left_out(posed, TITLE), *scores_left_out(posed, TITLE)]


def config_bytes(
    posed: PosedImages, scorer: str, project: Path, links: Sequence[tuple[str, str]]
) -> bytes:
    """DeepLabCut finds a folder of labels by the name of its video, which need not exist."""
    import yaml

    videos = {}
    for image in posed.images:
        crop = f"0, {image.entry.width or 0}, 0, {image.entry.height or 0}"
        videos[f"videos/{image.path.split('/')[1]}.mp4"] = {"crop": crop}
    parts: dict[str, object] = {"bodyparts": list(posed.landmarks)}
    if individuals := _individuals(posed):
        parts = {"individuals": individuals, "identity": False, "uniquebodyparts": []}
        parts |= {"multianimalbodyparts": list(posed.landmarks), "bodyparts": "MULTI!"}
    config = {
        "Task": project.name,
        "scorer": scorer,
        "date": "",
        "multianimalproject": bool(individuals),
        "project_path": str(project),
        "video_sets": videos,
        **parts,
        "skeleton": [list(link) for link in links],
        "skeleton_color": "black",
        "pcutoff": 0.6,
        "dotsize": 12,
        "alphavalue": 0.7,
        "colormap": "rainbow",
        "TrainingFraction": [0.95],
        "iteration": 0,
        "default_net_type": "resnet_50",
        "snapshotindex": -1,
        "batch_size": 8,
        "cropping": False,
    }
    return yaml.safe_dump(config, allow_unicode=True, sort_keys=False).encode()
