"""The annotators' own gcm: each one's `handmade` run, against the others' marks."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from gcm_studio.correspondence.handmade import HANDMADE
from gcm_studio.correspondence.method import Problem
from gcm_studio.model.records import Annotator, LandmarkMark
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.corresponding import as_marked_by
from gcm_studio.project.correspondences.curve_sets import columns_on, curve_set
from gcm_studio.project.gcm.scores import GcmScorer, RunScore
from gcm_studio.project.landmarks.truth import LandmarkTruthCache
from gcm_studio.tasks import Progress, no_progress


@dataclass(frozen=True)
class AnnotatorScore:
    """An annotator's gcm on the specimens that they marked. NaN is undefined."""

    annotator: str
    shapes: int  # those that give terms
    terms: int
    geodesic_fraction: float
    mahalanobis: float
    percent_of_arclength: float


def _positions_only() -> LandmarkTruthCache:
    return LandmarkTruthCache(positions_only=True)


@dataclass
class BaselineCache:
    """Each annotator's own truth, and their scorer against the others. For one thread at a time."""

    own: defaultdict[str, LandmarkTruthCache] = field(
        default_factory=lambda: defaultdict(_positions_only)
    )
    others: defaultdict[str, GcmScorer] = field(
        default_factory=lambda: defaultdict(lambda: GcmScorer(_positions_only()))
    )


def human_baseline(
    study: Study,
    curve: str,
    progress: Progress = no_progress,
    cache: BaselineCache | None = None,
    *,
    arclength: bool = True,
) -> list[AnnotatorScore]:
    """The scores of the counted annotators who share two specimens, the best first.

    Without `arclength`, their `percent_of_arclength` is undefined.
    """
    annotators = [name for name in study.annotators if name not in study.catalogue.left_out]
    if len(annotators) < 2 or curve not in study.curve_names:
        return []
    shapes = curve_set(study, curve)
    items, problem = shapes.items, Problem(shapes.curves, shapes.alignment)
    by_hand = _by_hand(study)
    scores = []
    for number, name in enumerate(annotators):
        progress(number / len(annotators))
        if name not in by_hand.annotators:
            continue
        kept = cache or BaselineCache()
        own = kept.own[name].of(as_marked_by(by_hand, name), items)
        marks = own.position[:, columns_on(study, curve)]
        progress((number + 0.3) / len(annotators))
        marked = (~np.isnan(marks)).sum(axis=1) > 0
        if marked.sum() < 2:
            continue
        positions = shapes.curves[0].wrap(HANDMADE.solve(replace(problem, landmarks=marks)))
        run = Correspondence(
            name=HANDMADE.name,
            curve=curve,
            items=tuple(compress(items, marked)),
            curve_versions=tuple(compress(shapes.versions, marked)),
            positions=positions[marked],
        )
        progress((number + 0.5) / len(annotators))
        without = Annotator(name, counted=False)
        others = replace(study.with_records({without.key: without}), stored_runs={run.id: run})
        score = kept.others[name].score(others, curve, arclength=arclength)[run.name]
        if score.terms:
            scores.append(plain_score(name, score))
    return sorted(scores, key=lambda one: one.geodesic_fraction)


def plain_score(name: str, score: RunScore) -> AnnotatorScore:
    def or_nan(figure: float | None) -> float:
        return math.nan if figure is None else figure

    return AnnotatorScore(
        annotator=name,
        shapes=int(score.geodesic.counts.any(axis=1).sum()),
        terms=score.terms,
        geodesic_fraction=or_nan(score.geodesic_fraction.value),
        mahalanobis=or_nan(score.mahalanobis.value),
        percent_of_arclength=or_nan(score.percent_of_arclength),
    )


def _by_hand(study: Study) -> Study:
    """The study without proposals accepted unmoved, which are no annotator's work."""
    marks = (mark for data in study.by_item.values() for mark in data.all(LandmarkMark))
    return study.with_records({mark.key: None for mark in marks if mark.origin == "proposal"})
