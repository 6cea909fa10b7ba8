"""SLEAP's analysis files: the tracks of one video, as HDF5 arrays or as a CSV table."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.parsing.grid import EarlyRow
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader, early_rows, normalised
from gcm_studio.formats.pose.hdf5 import Hdf5Group, is_hdf5, open_hdf5
from gcm_studio.formats.pose.poses import SpecimenPose, finite_or_none, frame_name
from gcm_studio.formats.pose.sleap.frames import frame_of, sleap_contents
from gcm_studio.formats.shapes.point_rows import THREE_D, check_landmarks
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import distinct, listed, quoted

_TITLE = "a SLEAP analysis file"
_STORED = ("track", "xy", "node", "frame")  # the order of the axes, unless the file gives one
_WANTED = ("frame", "track", "node", "xy")
_VIDEO = re.compile(r"(?:.*?\.[0-9]{3}_)?(.*?)(?:\.analysis)?\Z", re.DOTALL)  # labels.000_video
_NODE_COLUMN = re.compile(r"(.+)\.(x|y|z|score)", re.IGNORECASE)
_FRAME, _TRACK, _SCORE = "frame_idx", "track", "instance.score"


def _pose(
    image: str, nodes: Sequence[str], points: Floats, scores: Floats, track: str, score: float
) -> SpecimenPose:
    """An instance with no score of any kind is the user's."""
    is_predicted = np.isfinite(score) or np.isfinite(scores).any()
    confidences = scores if is_predicted else None
    return SpecimenPose(image, nodes, points, confidences, track=track, score=finite_or_none(score))


def is_analysis_hdf5(source: Source) -> bool:
    if not is_hdf5(source):
        return False
    with open_hdf5(source, _TITLE) as root:
        return root.has("tracks") and root.has("node_names")


def _by_frame(root: Hdf5Group, name: str, axes: int) -> Floats:
    """An array with the first `axes` of frame, track, node and xy."""
    wanted, stated = _WANTED[:axes], root.child(name).attribute("dims")
    stored = json.loads(stated) if stated else [axis for axis in _STORED if axis in wanted]
    return root.array(name).astype(np.float64).transpose([stored.index(axis) for axis in wanted])


def read_analysis_hdf5(source: Source) -> Contents:
    with open_hdf5(source, _TITLE) as root:
        nodes, points = distinct(root.texts("node_names")), _by_frame(root, "tracks", 4)
        if points.shape[3] == 3:
            raise source.error(THREE_D)
        if points.shape[2:] != (len(nodes), 2):
            raise source.error("its tracks do not have an x and a y for each of its nodes")
        present = np.argwhere(~np.isnan(points).all(axis=(2, 3)))
        check_landmarks([len(nodes)] * len(present), source.path)
        scores, totals = (
            _by_frame(root, name, axes).reshape(points.shape[:axes])
            if root.has(name)
            else np.broadcast_to(np.nan, points.shape[:axes])
            for name, axes in (("point_scores", 3), ("instance_scores", 2))
        )
        tracks = dict(enumerate(root.texts("track_names") if root.has("track_names") else ()))
        ends = root.texts("edge_names") if root.has("edge_names") else []
        links = list(zip(ends[::2], ends[1::2], strict=True))
        video = "".join(root.texts("video_path")) if root.has("video_path") else ""
    poses = [
        _pose(
            frame_of(video, frame) if video else frame_name(_video_in_name(source), frame),
            nodes,
            points[frame, track],
            scores[frame, track],
            tracks.get(track, ""),
            totals[frame, track],
        )
        for frame, track in cancellable(present.tolist())
    ]
    return sleap_contents(source, poses, links)


def _video_in_name(source: Source) -> str:
    return _VIDEO.sub(r"\1", source.path.stem, count=1)


def _header_row(source: Source) -> EarlyRow | None:
    if _FRAME not in source.text[:10_000].lower():
        return None
    wanted = {_FRAME, _TRACK, _SCORE}
    return next((r for r in early_rows(source) if wanted <= {c.lower() for c in r.cells}), None)


def is_analysis_csv(source: Source) -> bool:
    return _header_row(source) is not None


def read_analysis_csv(source: Source) -> Contents:
    row = _header_row(source)
    if row is None:
        raise source.error(f"it has no columns {_TRACK}, {_FRAME} and {_SCORE}, as SLEAP writes")
    columns: dict[str, int] = {}
    names: dict[str, None] = {}
    for place, cell in enumerate(map(normalised, row.cells)):
        key = cell.lower()
        if key not in (_FRAME, _TRACK, _SCORE):
            if not (found := _NODE_COLUMN.fullmatch(cell)):
                continue
            if found[2].lower() == "z":
                raise source.error(THREE_D, row.line)
            names[found[1]], key = None, f"{found[1]}.{found[2].lower()}"
        if columns.setdefault(key, place) != place:
            raise source.error(f"two columns are named {quoted(cell)}", row.line)
    nodes = list(names)
    for node in nodes:
        if not {f"{node}.x", f"{node}.y"} <= columns.keys():
            raise source.error(f"{quoted(node)} needs an x and a y column", row.line)
    # "y" is there so that a short row is refused.
    stated, last = dict.fromkeys(columns.values(), "coordinate"), max(columns.values())
    columns |= {"y": last, "item": columns[_TRACK]}  # a row of totals is known by its "item"
    header = TableHeader(row.line, row.delimiter, row.cells, columns, stated)
    table = ParsedTable(source, header)
    if not nodes or not len(table):
        raise table.header_error("it has no points")
    contents = sleap_contents(source, _rows(table, nodes))
    contents = replace(contents, warnings=[*table.warnings, *contents.warnings])
    if others := [cell for place, cell in enumerate(row.cells) if cell and place not in stated]:
        unread = f"Columns of {source.path.name} that were not read: {listed(others)}."
        return replace(contents, warnings=[*contents.warnings, unread])
    return contents


def _rows(table: ParsedTable, nodes: Sequence[str]) -> list[SpecimenPose]:
    check_landmarks([len(nodes)] * len(table), table.source.path)
    frames, totals = table.numbers(_FRAME)[:, 0], table.values(_SCORE)[:, 0]
    table.refuse(frames % 1 != 0, f"{_FRAME} is not a whole number")
    points = np.stack([table.numbers(f"{n}.x", f"{n}.y", optional=True) for n in nodes], axis=1)
    scores = np.full(points.shape[:2], np.nan)
    for column, node in enumerate(nodes):
        if table.has(f"{node}.score"):
            scores[:, column] = table.values(f"{node}.score")[:, 0]
    video, tracks = _video_in_name(table.source), map(normalised, table.peek(_TRACK))
    return [
        _pose(frame_name(video, int(frames[n])), nodes, points[n], scores[n], track, totals[n])
        for n, track in enumerate(cancellable(list(tracks)))
    ]
