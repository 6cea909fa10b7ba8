"""A run's rows and the true specimens on the same images, as arrays that OKS is computed from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import areas
from gcm_studio.metrics.landmarks.consensus import plain_mean
from gcm_studio.metrics.predictions.oks import COCO_SIGMAS, PredictedInstances
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.runs import LandmarkPredictions, Proposals
from gcm_studio.model.study import Catalogue, Study


def as_predictions(run: LandmarkPredictions | Proposals) -> LandmarkPredictions:
    """The run with a row for each specimen. Proposals lose those that they were learnt from."""
    if isinstance(run, LandmarkPredictions):
        return run
    items = tuple(dict.fromkeys((*run.items, *run.held_out)))
    xy = np.zeros((len(items), len(run.landmarks), 2))
    found = np.zeros(xy.shape[:2], np.int64)
    xy[run.item_index, run.landmark_index] = run.points
    found[run.item_index, run.landmark_index] = 1
    return LandmarkPredictions(
        name=run.name,
        items=items,
        landmarks=run.landmarks,
        item_index=np.arange(len(items)),
        xy=xy.reshape(len(items), 2 * len(run.landmarks)),
        found=found,
    ).without({*run.seeds, *run.image_seeds})


def joined_by_name(run: LandmarkPredictions, catalogue: Catalogue) -> LandmarkPredictions:
    """A run that came before its truth holds names, where it would otherwise hold ids."""
    items = list(catalogue.items.values())
    numbers = zip(run.items, match_items(run.items, items).tolist(), strict=True)
    ids = {landmark.name: landmark.id for landmark in catalogue.landmarks.values()}
    ids |= {id: id for id in catalogue.landmarks}
    joined = replace(
        run,
        items=tuple(name if number < 0 else items[number].id for name, number in numbers),
        landmarks=tuple(ids.get(name, name) for name in run.landmarks),
    )
    return run if (joined.items, joined.landmarks) == (run.items, run.landmarks) else joined


def coco_sigmas(study: Study) -> dict[str, float]:
    """By landmark id. It is empty unless the protocol has all of COCO's 17 names."""
    names = {id: "_".join(one.name.lower().split()) for id, one in study.landmarks.items()}
    if not COCO_SIGMAS.keys() <= set(names.values()):
        return {}
    return {id: COCO_SIGMAS[name] for id, name in names.items() if name in COCO_SIGMAS}


def class_numbers(
    study: Study, run: LandmarkPredictions, specimens: Sequence[str]
) -> tuple[Ints, Ints]:
    """The classes of the run's rows and of the specimens. All are one, unless both name theirs."""
    merges = study.catalogue.class_merges
    regions = (study.data(item).region for item in specimens)
    true = [merges.get(r.label, r.label) if r else "" for r in regions]
    predicted = [merges.get(label, label) for label in run.labels]
    unnamed = any(
        study.data(s).marks for s, label in zip(specimens, true, strict=True) if not label
    )
    if unnamed or study.classes.keys().isdisjoint(predicted):
        return np.zeros(len(run.item_index), np.int64), np.zeros(len(true), np.int64)
    numbers = np.unique([*predicted, *true], return_inverse=True)[1]
    return numbers[: len(predicted)], numbers[len(predicted) :]


def boxes_of(
    study: Study, specimens: Sequence[str], points: Floats
) -> tuple[Floats, Floats, Bools]:
    """Corners, areas and crowds. A specimen with no box has the one round its true landmarks."""
    corners = _bounds(points)
    area, crowd = np.full(len(points), np.nan), np.zeros(len(points), np.bool_)
    for row, item in enumerate(specimens):
        if region := study.data(item).region:
            corners[row], crowd[row] = region.corners, region.crowd
            area[row] = np.nan if region.area is None else region.area
    return corners, np.where(np.isnan(area), areas(corners), area), crowd


def predicted_instances(
    run: LandmarkPredictions, columns: Ints, image: Ints, label: Ints
) -> PredictedInstances:
    """A row with no score of its own has the mean of its landmarks' confidences, or else 0."""
    # As in pycocotools, the area of a row with no box is that round its numbers as written.
    written = run.xy.reshape(*run.found.shape, 2)
    area = areas(run.corners if run.corners.size else _bounds(written))
    score = run.scores if run.scores.size else np.nan_to_num(plain_mean(confidences_of(run)))
    return PredictedInstances(image, label, run.points[:, columns], area, score)


def confidences_of(run: LandmarkPredictions) -> Floats:
    """(rows, landmarks), and NaN where there is none."""
    if not run.confidences.size:
        return np.full(run.found.shape, np.nan)
    return np.where((run.confidences >= 0) & (run.found > 0), run.confidences, np.nan)


def _bounds(points: Floats) -> Floats:
    axes = np.ascontiguousarray(points.transpose(2, 0, 1))
    ends = [extreme.reduce(axes, axis=2, initial=np.nan) for extreme in (np.fmin, np.fmax)]
    return np.asarray(np.nan_to_num(np.concatenate(ends).T))
