"""The tables that break gcm down: by landmark, by specimen, by run and by annotator."""

from collections.abc import Collection, Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.project.gcm.human_baseline import AnnotatorScore
from gcm_studio.project.gcm.scores import RunScore
from gcm_studio.ui.compare.gcm.gcm_figures import MEANINGS, figure_style
from gcm_studio.ui.widgets.table import Column, Worded

ABOUT_ANNOTATORS = (
    "The human baseline: each annotator's handmade run, on the specimens that they marked, scored "
    "against the consensus of the others."
)
_ABOUT_STARS = "Click a run to show it. One with * has a note, which then appears."
_ABOUT_TERMS = "How many errors this row is the mean of."
_LEAD = " Click a row to see the marks where the error is largest."


def landmark_columns(study: Study, score: RunScore) -> list[Column]:
    fraction = score.geodesic_fraction
    return [
        Column("Landmark", [study.landmarks[one].name for one in score.landmarks]),
        _gcm(fraction.by_landmark, MEANINGS["geodesic_fraction"] + _LEAD),
        _mahalanobis(score.mahalanobis.by_landmark, _LEAD),
        Column("Terms", fraction.counts.sum(axis=0), "{:,.0f}", _ABOUT_TERMS),
    ]


def specimen_columns(study: Study, score: RunScore) -> list[Column]:
    fraction = score.geodesic_fraction
    return [
        Column("Specimen", Worded(score.items, lambda item: study.items[item].name)),
        _gcm(fraction.by_shape, MEANINGS["geodesic_fraction"] + _LEAD),
        _mahalanobis(score.mahalanobis.by_shape, _LEAD),
        Column("Terms", fraction.counts.sum(axis=1), "{:,.0f}", _ABOUT_TERMS),
    ]


def run_columns(scores: Collection[RunScore]) -> list[Column]:
    return [
        run_names(scores),
        run_gcm(scores),
        _mahalanobis(_numbers([score.mahalanobis.value for score in scores])),
        run_percents(scores),
    ]


def annotator_columns(annotators: Sequence[AnnotatorScore]) -> list[Column]:
    return [
        Column("Annotator", [one.annotator for one in annotators], tip=ABOUT_ANNOTATORS),
        _gcm(_numbers([one.geodesic_fraction for one in annotators]), ABOUT_ANNOTATORS),
        _mahalanobis(_numbers([one.mahalanobis for one in annotators])),
        _of_arclength([one.percent_of_arclength for one in annotators]),
    ]


def run_names(scores: Collection[RunScore]) -> Column:
    names = [f"{score.run.name} *" if score.notes else score.run.name for score in scores]
    return Column("Run", names, tip=_ABOUT_STARS)


def run_gcm(scores: Collection[RunScore]) -> Column:
    fractions = _numbers([score.geodesic_fraction.value for score in scores])
    return _gcm(fractions, MEANINGS["geodesic_fraction"])


def run_percents(scores: Collection[RunScore]) -> Column:
    return _of_arclength([score.percent_of_arclength for score in scores])


def bars_of(gcm: Column) -> Floats:
    """An error too small to be written gets no bar either."""
    return np.asarray(gcm.values, dtype=np.float64).round(3)


def _numbers(values: Sequence[float | None]) -> Floats:
    """None becomes NaN."""
    return np.array(values, dtype=np.float64)


def _gcm(fractions: Floats, tip: str) -> Column:
    return Column("gcm", 100 * fractions, figure_style(100 * fractions) + "%", tip)


def _mahalanobis(values: Floats, more: str = "") -> Column:
    return Column("Mahal.", values, figure_style(values) + " σ", MEANINGS["mahalanobis"] + more)


def _of_arclength(percents: Sequence[float | None]) -> Column:
    return Column("Of arcl.", _numbers(percents), "{:,.1f}%", MEANINGS["percent_of_arclength"])
