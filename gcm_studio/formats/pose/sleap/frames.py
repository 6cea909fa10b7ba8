"""What SLEAP's files share: the names of frames, and a user's instances beside predicted ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.pose.poses import SpecimenPose, contents_of, frame_name
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.text import counted, listed


def frame_of(video: str, number: int) -> str:
    """The name of a video's frame. An image is a video of one frame."""
    path = PureWindowsPath(video)
    if path.suffix.lower() in IMAGE_SUFFIXES and not number:
        return path.name
    return frame_name(path.stem, number)


def sleap_contents(
    source: Source, poses: Sequence[SpecimenPose], links: Sequence[tuple[str, str]] = ()
) -> Contents:
    """Either the user's instances or the predicted ones, which are those with confidences."""
    predicted = [pose for pose in poses if pose.confidences is not None]
    marked = [pose for pose in poses if pose.confidences is None]
    if not poses:
        raise source.error("it has no instances")
    is_predicted = not marked or (bool(predicted) and source.choices.are_predictions)
    kept = predicted if is_predicted else marked
    on_frame = Counter(pose.image for pose in kept if not pose.is_empty)
    on_track = Counter((pose.image, pose.track) for pose in kept)
    kept = [replace(p, track="") if on_track[p.image, p.track] > 1 else p for p in kept]
    contents = contents_of(source, kept, several=max(on_frame.values(), default=0) > 1)
    warnings, name = list(contents.warnings), source.path.name
    if shared := [track for (_, track), n in on_track.items() if track and n > 1]:
        tracks = listed(dict.fromkeys(shared))
        warnings.append(f"{name}: instances that share a track on a frame are numbered: {tracks}.")
    if marked and is_predicted:
        warnings.append(
            f"{name}: left out {counted(len(marked), 'user instance')}, which a person placed. "
            "Import the file again as marks, with no --run, to get those."
        )
    elif predicted and marked:
        warnings.append(
            f"{name}: left out {counted(len(predicted), 'predicted instance')}. "
            "Import the file again as predictions (--run NAME) to get those."
        )
    return replace(
        contents,
        links=links,
        prediction_sign="its instances are predicted" if is_predicted else "",
        is_predicted=is_predicted,
        open_options=frozenset({"marks_are", "run"} if marked and predicted else ()),
        warnings=warnings,
    )
