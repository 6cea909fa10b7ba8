"""The observer error of a study's landmarks. NaN is undefined."""

import math
from dataclasses import dataclass, field

import numpy as np

from gcm_studio.metrics.landmarks.observer_error import (
    AnnotatorError,
    Places,
    annotator_error,
    average_repeats,
    landmark_error,
)
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.curves import CurveRow, curve_errors
from gcm_studio.project.analysis.observations import Observations, observe
from gcm_studio.project.analysis.shape_anova import ShapeAnova, shape_anova
from gcm_studio.text import counted


@dataclass(frozen=True)
class Spot:
    """An item, and perhaps a landmark on it, by id."""

    item: str
    landmark: str = ""


@dataclass(frozen=True)
class LandmarkRow:
    landmark: str
    along_curve: bool
    marks: int
    sd_between: float
    sd_within: float
    sd_people_alone: float
    worst: Spot | None


@dataclass(frozen=True)
class AnnotatorRow:
    annotator: str
    compared: int
    median_distance: float
    bias: float
    scatter: float
    own_sd: float
    sd_within: float
    worst: Spot | None


@dataclass(frozen=True)
class BiasRow:
    annotator: str
    landmark: str
    items: int
    size: float
    along: float
    x: float
    y: float


@dataclass(frozen=True)
class LandmarkStatistics:
    unit: str
    marks: int
    items: int
    by_landmark: list[LandmarkRow]  # the least reliable first
    by_annotator: list[AnnotatorRow]  # the farthest from the others first
    biases: list[BiasRow]  # the largest first
    anova: ShapeAnova
    notes: list[str]
    y_up: bool = False  # the direction of the biases' y
    mirrored: list[str] = field(default_factory=list)  # the specimens that were reflected, by name
    by_curve: list[CurveRow] = field(default_factory=list)  # the least reliable first


def landmark_statistics(study: Study) -> LandmarkStatistics | None:
    """Observer error by landmark and by annotator, or None if no mark counts."""
    seen = observe(study)
    if not seen.annotators:
        return None
    names = [landmark.name for landmark in study.landmarks.values()]
    shape = (len(study.items), len(names), len(seen.annotators))
    places = average_repeats(
        np.stack([seen.item, seen.landmark, seen.annotator]), seen.place, shape
    )
    errors = annotator_error(places)
    notes = [*seen.frame_remarks, *filter(None, [seen.unit_remark])]
    if not errors.compared.any():
        notes.append("Inter-observer error needs two annotators on one specimen and landmark.")
    elif np.isnan(errors.scatter).all():
        notes.append("Bias cannot be told from scatter until annotators share two specimens.")
    if places.repeats.max() < 2:
        notes.append(
            "Intra-observer error needs repeats: a specimen marked twice by one annotator."
        )
    if seen.proposals:
        notes.append(f"Left out: {counted(seen.proposals, 'proposal')} accepted unmoved.")
    return LandmarkStatistics(
        unit=seen.unit,
        marks=len(seen.item),
        items=len(np.unique(seen.item)),
        by_landmark=_by_landmark(study, seen, places),
        by_annotator=_by_annotator(study, seen, places, errors),
        biases=_biases(seen, names, errors),
        anova=shape_anova(seen, names),
        notes=notes,
        y_up=seen.y_up,
        mirrored=list(seen.mirrored),
        by_curve=curve_errors(study),
    )


def falling(value: float) -> float:
    """A sort key: the largest first, and the undefined last."""
    return math.inf if math.isnan(value) else -value


def _by_landmark(study: Study, seen: Observations, places: Places) -> list[LandmarkRow]:
    errors, items = landmark_error(places), list(study.items)
    marks = np.bincount(seen.landmark, minlength=len(study.landmarks))
    spread = np.nan_to_num(errors.by_item, nan=-1.0)
    rows = [
        LandmarkRow(
            landmark=landmark.name,
            along_curve=bool(seen.along[k]),
            marks=int(marks[k]),
            sd_between=float(errors.between[k]),
            sd_within=float(errors.within[k]),
            sd_people_alone=float(errors.between_alone[k]),
            worst=Spot(items[spread[:, k].argmax()], landmark.id) if marks[k] else None,
        )
        for k, landmark in enumerate(study.landmarks.values())
    ]
    return sorted(rows, key=lambda row: (falling(row.sd_between), falling(row.sd_within)))


def _by_annotator(
    study: Study, seen: Observations, places: Places, errors: AnnotatorError
) -> list[AnnotatorRow]:
    items, landmarks = list(study.items), list(study.landmarks)

    def spot(row: int) -> Spot | None:
        return None if row < 0 else Spot(items[places.item[row]], landmarks[places.landmark[row]])

    rows = [
        AnnotatorRow(
            annotator=name,
            compared=int(errors.compared[k]),
            median_distance=float(errors.median_distance[k]),
            bias=float(errors.bias[k]),
            scatter=float(errors.scatter[k]),
            own_sd=float(errors.own_sd[k]),
            sd_within=float(errors.within[k]),
            worst=spot(errors.farthest[k]),
        )
        for k, name in enumerate(seen.annotators)
    ]
    return sorted(rows, key=lambda row: falling(row.median_distance))


def _biases(seen: Observations, names: list[str], errors: AnnotatorError) -> list[BiasRow]:
    rows = []
    for annotator, landmark in np.argwhere(errors.counts).tolist():
        offset, along = complex(errors.offsets[annotator, landmark]), seen.along[landmark]
        rows.append(
            BiasRow(
                annotator=seen.annotators[annotator],
                landmark=names[landmark],
                items=int(errors.counts[annotator, landmark]),
                size=abs(offset),
                along=offset.real if along else math.nan,
                x=math.nan if along else offset.real,
                y=math.nan if along else offset.imag,
            )
        )
    return sorted(rows, key=lambda row: -row.size)
