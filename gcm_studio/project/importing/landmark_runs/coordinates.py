"""Brings predicted points into their items' coordinates: the direction of y, and the scale."""

import math
from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.landmark_runs.specimens import PredictedSpecimen
from gcm_studio.project.importing.shapes.y_direction import no_height_error
from gcm_studio.text import counted, listed, quoted

_SAME_SCALE = 0.1  # relative: two readings of one ruler differ by less
_CLEARLY = 4  # how many times as well the flipped points must fit


def in_item_coordinates(
    draft: Draft, specimens: Sequence[PredictedSpecimen], landmarks: Sequence[str], points: Floats
) -> Floats:
    """`points` is (n, k + 2, 2): each specimen's landmarks, and then the corners of its box."""
    study, points = draft.study, points.copy()
    flipped, rescaled = set(), set()
    for each, own in zip(specimens, points, strict=True):
        if (item := study.items.get(each.item)) is None:
            continue
        if item.scale and each.entry.scale:
            ratio = each.entry.scale / item.scale
            if not math.isclose(ratio, 1, rel_tol=_SAME_SCALE):
                # Either the units differ, or only the ruler's were given differently.
                grown = _size_ratio(_marks(study, item.id, landmarks), own[:-2])
                if abs(math.log(grown / ratio)) < abs(math.log(grown)):
                    own *= ratio
                    rescaled.add(item.name)
        y_up = each.entry.y_up if draft.options.y_up is None else draft.options.y_up
        if y_up is None and each.instance.corners:
            y_up = False
        if y_up not in (None, item.y_up):
            height = item.height or each.entry.height or (draft.options.size or (0, 0))[1]
            if not height:
                raise no_height_error(each.file, item)
            own[:, 1] = height - own[:, 1]
            flipped.add(item.name)
    if rescaled:
        draft.warnings.append(
            f"The predictions have another scale on {counted(len(rescaled), 'specimen')}, and "
            f"were converted to the project's: {listed(sorted(rescaled))}."
        )
    if flipped:
        draft.summary.append(
            f"Flipped the predictions on {counted(len(flipped), 'specimen')} by the image's "
            "height, to count y as the project does there."
        )
    return points


def warn_if_upside_down(
    draft: Draft, run: str, items: Sequence[str], landmarks: Sequence[str], points: Floats
) -> None:
    """A table does not say which way y runs, so its shapes may be the marks' mirror images."""
    votes = []
    for item, own in zip(items, points, strict=True):
        true, predicted = _centred(_marks(draft.study, item, landmarks), own)
        if len(true) > 2:
            as_given, mirrored = (
                np.abs(true[:, 1] - way * predicted[:, 1]).sum() for way in (1, -1)
            )
            votes.append(as_given > _CLEARLY * mirrored)
    if 2 * sum(votes) > len(votes):
        draft.warnings.append(
            f"The run {quoted(run)} lies upside down on the marks. Say which way y runs in its "
            "file (--y-up or --y-down)."
        )


def _marks(study: Study, item: str, landmarks: Sequence[str]) -> Floats:
    """(k, 2): a mark of each landmark, by any annotator, or NaN."""
    placed = {mark.landmark: mark.point for mark in study.data(item).marks if mark.point}
    return np.array([placed.get(id, (np.nan, np.nan)) for id in landmarks]).reshape(-1, 2)


def _centred(true: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    both = ~np.isnan(true[:, 0] + predicted[:, 0])
    true, predicted = true[both], predicted[both]
    if not both.any():
        return true, predicted
    return true - true.mean(axis=0), predicted - predicted.mean(axis=0)


def _size_ratio(true: Floats, predicted: Floats) -> float:
    """The true centroid size over the predicted one, or 1 where either has none."""
    sizes = [float(np.linalg.norm(points)) for points in _centred(true, predicted)]
    return sizes[0] / sizes[1] if all(sizes) else 1.0
