"""SLEAP's `.slp`: HDF5 tables of frames, instances and points, and JSON for all the rest."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

import msgspec
import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.parsing.table import normalised
from gcm_studio.formats.pose.hdf5 import Hdf5Group, open_hdf5
from gcm_studio.formats.pose.poses import SpecimenPose, finite_or_none
from gcm_studio.formats.pose.sleap.frames import frame_of, sleap_contents
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, distinct

_PREDICTED = 1  # an instance's type
EDGE, SYMMETRY = 1, 2  # a link's types; the second pairs left with right
_PIXEL_CENTRES = 1.1  # the first format that has 0, 0 at the first pixel's centre


class _SkeletonLink(msgspec.Struct):
    source: int
    target: int
    type: dict[str, Any] = {}


class _SkeletonGraph(msgspec.Struct):
    nodes: list[dict[str, int]] = []
    links: list[_SkeletonLink] = []
    nx_graph: "_SkeletonGraph | None" = None  # where later versions have the two above


class _NamedNode(msgspec.Struct):
    name: str


class _LabelsMetadata(msgspec.Struct):
    skeletons: list[_SkeletonGraph]
    nodes: list[_NamedNode]


class _VideoBackend(msgspec.Struct):
    filename: str | list[str] = ""
    filenames: list[str] | None = None
    dataset: str | None = None


class _VideoRecord(msgspec.Struct):
    backend: _VideoBackend = msgspec.field(default_factory=_VideoBackend)


@dataclass(frozen=True)
class _SleapVideo:
    files: Sequence[str]  # one video, or an image for each frame
    is_embedded: bool

    def file_and_frame(self, number: int) -> tuple[str, int]:
        return (self.files[number], 0) if self.files[1:] else (self.files[0], number)


def _video(source: Source, root: Hdf5Group, text: str) -> _SleapVideo:
    backend = msgspec.json.decode(text, type=_VideoRecord).backend
    is_embedded = backend.filename == "."
    if is_embedded:
        name = (backend.dataset or "").partition("/")[0]
        backend = _VideoBackend(f"{source.path.stem} {name}.slp")
        if root.child(name).has("source_video"):
            origin = root.child(name).child("source_video").attribute("json")
            backend = msgspec.json.decode(origin or "{}", type=_VideoRecord).backend
    files = backend.filenames or backend.filename
    return _SleapVideo([files] if isinstance(files, str) else files, is_embedded)


def _links(graph: _SkeletonGraph, nodes: Sequence[str], wanted: int) -> list[tuple[str, str]]:
    """The links of one type. Each type is spelt out once, and is then referred to by its turn."""
    links, types = [], []
    for link in graph.links:
        if "py/reduce" in link.type:
            types.append(kind := link.type["py/reduce"][1]["py/tuple"][0])
        else:
            turn = link.type.get("py/id", 1)
            kind = types[turn - 1] if turn <= len(types) else turn
        if kind == wanted:
            links.append((nodes[link.source], nodes[link.target]))
    return links


def _frame_names(places: Sequence[tuple[str, int]]) -> list[str]:
    """Names for files' frames, with their folders where two files have one name."""
    by_name = defaultdict(set)
    for file, _ in places:
        by_name[frame_of(file, 0)].add(file)
    names = []
    for file, number in places:
        has_twin = len(by_name[frame_of(file, 0)]) > 1
        folders = PureWindowsPath(file).parent.as_posix()
        names.append(f"{folders}/" * has_twin + frame_of(file, number))
    return names


def read_labels(source: Source) -> Contents:
    with open_hdf5(source, "a SLEAP file") as root:
        about = root.child("metadata")
        text = about.texts("json")[0] if about.has("json") else about.attribute("json")
        metadata = msgspec.convert(json.loads(text), _LabelsMetadata)
        nodes = [normalised(node.name) for node in metadata.nodes]
        graphs = [graph.nx_graph or graph for graph in metadata.skeletons]
        skeletons = [distinct(nodes[node["id"]] for node in graph.nodes) for graph in graphs]
        links, pairs = (
            [link for graph in graphs for link in _links(graph, nodes, kind)]
            for kind in (EDGE, SYMMETRY)
        )
        videos = [_video(source, root, each) for each in root.texts("videos_json")]
        shift = 0.5 if float(about.attribute("format_id") or 1) < _PIXEL_CENTRES else 0.0
        poses, hidden = _poses(source, root, skeletons, videos, shift)
    contents = sleap_contents(source, poses, links)
    warnings = list(contents.warnings)
    if hidden and not contents.is_predicted:
        warnings.append(
            f"{source.path.name}: {counted(hidden, 'point')} not visible, and so read as absent."
        )
    if any(video.is_embedded for video in videos):
        warnings.append(f"The frames that are embedded in {source.path.name} were not read.")
    pairs = list({frozenset(pair): pair for pair in pairs}.values())  # each is stored both ways
    return replace(contents, pairs=pairs, warnings=warnings)


def _poses(
    source: Source,
    root: Hdf5Group,
    skeletons: Sequence[Sequence[str]],
    videos: Sequence[_SleapVideo],
    shift: float,
) -> tuple[list[SpecimenPose], int]:
    """Every instance, and how many of the user's points have a place but are not visible."""
    frames, instances = root.array("frames"), root.array("instances")
    limits.MARKS.check(max(len(frames), len(instances)), source.path)
    sizes = np.array([len(names) for names in skeletons])
    limits.MARKS.check(sizes[instances["skeleton"]].sum(), source.path)
    tracks = [normalised(str(json.loads(each)[1])) for each in root.texts("tracks_json")]
    tables = {False: root.array("points"), True: root.array("pred_points")}
    places = [videos[each["video"]].file_and_frame(int(each["frame_idx"])) for each in frames]
    ids = frames["frame_id"].tolist()
    named = dict(zip(ids, zip(_frame_names(places), places, strict=True), strict=True))
    poses, hidden = [], 0
    for instance in cancellable(instances):
        is_predicted = bool(instance["instance_type"] == _PREDICTED)
        rows = tables[is_predicted][instance["point_id_start"] : instance["point_id_end"]]
        landmarks = skeletons[instance["skeleton"]]
        image, (file, _) = named[int(instance["frame_id"])]
        if len(rows) != len(landmarks):
            raise source.error(
                f"an instance on {image} has {counted(len(rows), 'point')}, "
                f"but its skeleton has {counted(len(landmarks), 'node')}"
            )
        points = np.column_stack([rows["x"], rows["y"]]).astype(np.float64) - shift
        is_hidden = ~rows["visible"].astype(bool)
        hidden += 0 if is_predicted else int(np.isfinite(points[is_hidden, 0]).sum())
        points[is_hidden] = np.nan
        poses.append(
            SpecimenPose(
                image,
                landmarks,
                points,
                rows["score"].astype(np.float64) if is_predicted else None,
                track=tracks[instance["track"]] if instance["track"] >= 0 else "",
                score=finite_or_none(instance["score"]) if is_predicted else None,
                path=file if PureWindowsPath(image).suffix.lower() in IMAGE_SUFFIXES else "",
            )
        )
    return poses, hidden
