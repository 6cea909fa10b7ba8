"""Writing a `.slp`. Each image is a video of one frame, so that their sizes may differ."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Written
from gcm_studio.formats.pose.hdf5 import encoded, hdf5_bytes
from gcm_studio.formats.pose.posed_images import PosedImage, boxes_left_out, posed_images
from gcm_studio.formats.pose.sleap.labels import EDGE, SYMMETRY
from gcm_studio.model.name_matching import IMAGE_SUFFIXES

_TITLE = "SLEAP"
_FORMAT_ID = 1.2
_OF_VIDEO = re.compile(r"(.+) frame ([0-9]{1,9})")
_POINT = [("x", "f8"), ("y", "f8"), ("visible", "?"), ("complete", "?")]
_FRAME = [
    ("frame_id", "u8"),
    ("video", "u4"),
    ("frame_idx", "u8"),
    ("instance_id_start", "u8"),
    ("instance_id_end", "u8"),
]
_INSTANCE = [
    ("instance_id", "i8"),
    ("instance_type", "u1"),
    ("frame_id", "u8"),
    ("skeleton", "u4"),
    ("track", "i4"),
    ("from_predicted", "i8"),
    ("score", "f4"),
    ("point_id_start", "u8"),
    ("point_id_end", "u8"),
    ("tracking_score", "f4"),
]


def _metadata(landmarks: Sequence[str], contents: Contents) -> str:
    places = {name: place for place, name in enumerate(landmarks)}
    mirrored = [link for one, other in contents.pairs for link in ((one, other), (other, one))]
    links: list[dict[str, object]] = []
    types: list[int] = []
    for kind, own in ((EDGE, contents.links), (SYMMETRY, mirrored)):
        for one, other in (link for link in own if {*link} <= places.keys()):
            spelt = [{"py/type": "sleap.skeleton.EdgeType"}, {"py/tuple": [kind]}]
            named = {"py/id": types.index(kind) + 1} if kind in types else {"py/reduce": spelt}
            types += [kind] * (kind not in types)
            order = {"edge_insert_idx": len(links)} if kind == EDGE else {}
            ends = {"source": places[one], "target": places[other]}
            links.append({**order, "key": 0, **ends, "type": named})
    skeleton = {
        "directed": True,
        "graph": {"name": "Skeleton-0", "num_edges_inserted": len(links)},
        "links": links,
        "multigraph": True,
        "nodes": [{"id": place} for place in places.values()],
    }
    nodes = [{"name": name, "weight": 1.0} for name in landmarks]
    unused: dict[str, object] = {
        "videos": [],
        "tracks": [],
        "suggestions": [],
        "negative_anchors": {},
    }
    return json.dumps(
        {"version": "2.0.0", "skeletons": [skeleton], "nodes": nodes, **unused, "provenance": {}}
    )


def _video_and_frame(image: PosedImage) -> tuple[str, int]:
    """The project keeps only the stem of a video's name, so SLEAP will ask where it is."""
    found = _OF_VIDEO.fullmatch(image.path)
    return (f"{found[1]}.mp4", int(found[2])) if found else (image.path, 0)


def _video_json(file: str) -> str:
    backend: dict[str, object] = {"filename": file, "grayscale": None}
    if PurePosixPath(file).suffix.lower() in IMAGE_SUFFIXES:
        backend |= {"filenames": [file], "height_": None, "width_": None, "channels_": None}
    else:
        backend |= {"bgr": True, "dataset": "", "input_format": ""}
    return json.dumps({"backend": backend})


def write_labels(contents: Contents) -> Written:
    posed, is_predicted = posed_images(contents, _TITLE), contents.is_predicted
    poses, count = posed.poses, len(posed.landmarks)
    videos: dict[str, int] = {}
    tracks: dict[str, int] = {}
    frames, instances = [], list[tuple[float, ...]]()
    for number, image in enumerate(posed.images):
        (file, frame), first = _video_and_frame(image), len(instances)
        video = videos.setdefault(file, len(videos))
        frames.append((number, video, frame, first, first + len(image.poses)))
        for id, pose in enumerate(image.poses, first):
            track = tracks.setdefault(pose.track, len(tracks)) if pose.track else -1
            score = np.nan if pose.score is None else pose.score
            span = (id * count, (id + 1) * count)
            instances.append((id, is_predicted, number, 0, track, -1, score, *span, 0))
    tables = {"points": _POINT, "pred_points": [*_POINT, ("score", "f8")]}
    arrays = {name: np.zeros(0, columns) for name, columns in tables.items()}
    name = "pred_points" if is_predicted else "points"
    points = arrays[name] = np.zeros(len(poses) * count, tables[name])
    points["x"], points["y"] = np.concatenate([pose.points for pose in poses]).T
    points["visible"] = points["complete"] = ~np.isnan(points["x"])
    if is_predicted:
        points["score"] = np.ravel([p.confidences for p in poses if p.confidences is not None])
    arrays |= {
        "frames": np.array(frames, _FRAME),
        "instances": np.array(instances, _INSTANCE),
        "videos_json": encoded([_video_json(file) for file in videos]),
        "tracks_json": encoded([json.dumps([0, track]) for track in tracks]),
        "suggestions_json": encoded([]),
    }
    about: dict[str, str | float] = {"format_id": _FORMAT_ID}
    about["json"] = _metadata(posed.landmarks, contents)
    content = hdf5_bytes(arrays, {"metadata": about})
    return Written(content, [*posed.warnings, *boxes_left_out(posed, _TITLE)])
