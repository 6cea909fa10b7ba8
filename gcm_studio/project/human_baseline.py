"""How well people themselves do by gcm: each one's `handmade` run, against the others' marks."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from gcm_studio.correspondence.alignment import align
from gcm_studio.correspondence.handmade import HANDMADE
from gcm_studio.correspondence.method import Problem
from gcm_studio.model.records import Annotator, Record
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences import curves_named, fixes_of, of_commoner_kind
from gcm_studio.project.corresponding import as_marked_by
from gcm_studio.project.gcm_scores import GcmScorer, RunScore
from gcm_studio.project.landmark_rulings import overrides
from gcm_studio.project.landmark_truth import LandmarkTruthCache


@dataclass(frozen=True)
class PersonScore:
    """On the shapes that they marked. NaN is undefined."""

    annotator: str
    shapes: int  # those that give terms
    terms: int
    geodesic_fraction: float
    mahalanobis: float
    percent_of_arclength: float


@dataclass
class BaselineCache:
    """Each annotator's own truth, and their scorer against the others. For one thread at a time."""

    own: defaultdict[str, LandmarkTruthCache] = field(
        default_factory=lambda: defaultdict(LandmarkTruthCache)
    )
    others: defaultdict[str, GcmScorer] = field(default_factory=lambda: defaultdict(GcmScorer))


def human_baseline(
    study: Study,
    curve: str,
    progress: Callable[[float], None] = lambda _: None,
    cache: BaselineCache | None = None,
) -> list[PersonScore]:
    """The best first, of those who count and share two shapes. `progress` may raise to stop."""
    people = [name for name in study.annotators if name not in study.catalogue.left_out]
    curves = of_commoner_kind(curves_named(study, curve))
    if len(people) < 2 or len(curves) < 2:
        return []
    items, shapes = tuple(curves), tuple(curves.values())
    problem = Problem(shapes, align(shapes, fixes_of(study, curve, curves)))
    by_hand = _by_hand(study)
    scores = []
    for number, name in enumerate(people):
        progress(number / len(people))
        if name not in by_hand.annotators:
            continue
        kept = cache or BaselineCache()
        own = kept.own[name].of(as_marked_by(by_hand, name), items)
        marks = own.position[:, [m.curve == curve for m in study.landmarks.values()]]
        progress((number + 0.3) / len(people))
        marked = (~np.isnan(marks)).sum(axis=1) > 0
        if marked.sum() < 2:
            continue
        positions = shapes[0].wrap(HANDMADE.solve(replace(problem, landmarks=marks)))
        run = Correspondence(
            name=HANDMADE.name,
            curve=curve,
            items=tuple(compress(items, marked)),
            curve_versions=tuple(shape.version for shape in compress(shapes, marked)),
            positions=positions[marked],
        )
        progress((number + 0.5) / len(people))
        without = Annotator(name, counted=False)
        others = replace(study.with_records({without.key: without}), stored_runs={run.id: run})
        score = kept.others[name].score(others, curve)[run.name]
        if score.terms:
            scores.append(plain_score(name, score))
    return sorted(scores, key=lambda one: one.geodesic_fraction)


def plain_score(name: str, score: RunScore) -> PersonScore:
    figures = (score.geodesic_fraction.value, score.mahalanobis.value, score.percent_of_arclength)
    known = (math.nan if figure is None else figure for figure in figures)
    scored = int(score.geodesic.counts.any(axis=1).sum())
    return PersonScore(name, scored, score.terms, *known)


def _by_hand(study: Study) -> Study:
    """Without reviewers' overrides and unmoved proposals, which are no annotator's work."""
    foreign: list[Record] = []
    for data in study.by_item.values():
        foreign += overrides(data).values()
        foreign += (mark for mark in data.marks if mark.origin == "proposal")
    return study.with_records({record.key: None for record in foreign})
