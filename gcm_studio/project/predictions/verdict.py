"""Whether a run of landmarks is as good as the annotators, overall and on each landmark."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks.consensus import plain_mean
from gcm_studio.metrics.landmarks.robust import NO_POINT
from gcm_studio.metrics.predictions.difference import fewest_specimens
from gcm_studio.metrics.predictions.verdict import equal_terms
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import counted_marks
from gcm_studio.project.predictions.comparison import (
    ErrorComparison,
    claim,
    compare_errors,
    compare_landmarks,
    compare_overall,
    landmarks_sentence,
    unit_of,
)
from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.text import counted, listed, quoted

ENOUGH_SPECIMENS = 20  # to find a run with twice the error: see benchmarks/verdict_rates.py

Basis = Literal["annotators", "repeats", "none"]
_Marks = dict[tuple[int, int], dict[str, complex]]  # by row and column, and then by who made it


@dataclass(frozen=True, eq=False)
class AnnotatorVerdict:
    """Each `baseline` is the annotators' error. Both errors are from the mean of the others."""

    basis: Basis
    unit: str
    overall: ErrorComparison
    by_landmark: Mapping[str, ErrorComparison]  # by id
    by_annotator: Sequence[ErrorComparison]  # or by repeat
    missing: int  # of the points compared
    to_mark_again: tuple[str, ...]  # ids
    sentence: str
    advice: str
    remarks: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "basis": self.basis,
            "unit": self.unit,
            **self.overall.as_json(),
            "missing": self.missing,
            "per_landmark": {one.name: one.as_json() for one in self.by_landmark.values()},
            "per_annotator": {one.name: one.as_json() for one in self.by_annotator},
            "finding": self.sentence,
            "advice": self.advice,
            "notes": self.remarks,
        }


def verdict_of(
    study: Study, pairs: PairedLandmarks, run_name: str, wanted: ErrorUnit | None = None
) -> AnnotatorVerdict:
    """Against the annotators or, if too few specimens have two, against their repeats."""
    predicted, unit = as_complex(pairs.predicted), unit_of(pairs, wanted)
    offered = np.asarray(~np.isnan(predicted).all(axis=0))
    names = [study.landmarks[one].name for one in pairs.landmarks]
    between, within, proposals = _marks(pairs, offered.tolist())
    twice, repeated = ({row for row, _ in marks} for marks in (between, within))
    basis: Basis = "annotators" if twice else "none"
    if len(twice) < min(len(repeated), fewest_specimens(int(offered.sum()))):
        basis, between, twice = "repeats", within, repeated
    makers, marks = _as_array(between, predicted.shape)
    terms = equal_terms(marks * unit.factors[:, None, None], predicted * unit.factors[:, None])
    overall = compare_overall(plain_mean(terms.model), plain_mean(terms.annotator))
    by_landmark = compare_landmarks(names, terms.model, terms.annotator)

    missing, remarks = int(terms.missing.sum()), [unit.remark] if unit.remark else []
    if basis == "repeats":
        remarks.append(
            "Too few specimens have two annotators, so this is against intra-observer error, which "
            "is usually the smaller and so the harder to match."
        )
    if missing:
        remarks.append(
            f"{counted(missing, 'prediction')} missing. Each counts as the largest error that "
            "the run or an annotator has on its landmark."
        )
    if basis != "none" and not offered.all():
        never = listed(name for name, is_in in zip(names, offered, strict=True) if not is_in)
        remarks.append(f"Left out {never}, which the run never predicts.")
    if proposals:
        remarks.append(f"Left out {counted(proposals, 'proposal')} accepted unmoved.")
    again = _to_mark_again(pairs.items, twice)
    return AnnotatorVerdict(
        basis=basis,
        unit=unit.name,
        overall=overall,
        by_landmark=dict(zip(pairs.landmarks, by_landmark, strict=True)),
        by_annotator=compare_errors(makers, terms.model, terms.annotator),
        missing=missing,
        to_mark_again=again,
        sentence=_sentence(run_name, basis, overall, by_landmark, unit.name),
        advice=_advice(study, again, basis, len(twice)),
        remarks=remarks,
    )


def _marks(pairs: PairedLandmarks, offered: list[bool]) -> tuple[_Marks, _Marks, int]:
    """The points with several annotators, those with repeats, and the count of unmoved proposals.

    An annotator enters with their first mark, for a mean of repeats is better than any one mark.
    """
    study = pairs.study
    columns = {one: n for n, one in enumerate(pairs.landmarks) if offered[n]}
    is_true = (~np.isnan(pairs.truth[..., 0])).tolist()
    between: _Marks = {}
    within: _Marks = {}
    proposals = 0
    for row, item in enumerate(yielding_to_gui(pairs.items)):
        data = study.data(item)
        if len({(mark.annotator, mark.repeat) for mark in data.marks}) < 2:
            continue
        made: dict[int, dict[str, dict[int, complex]]] = defaultdict(lambda: defaultdict(dict))
        for mark in counted_marks(data, study.catalogue):
            column = columns.get(mark.landmark)
            place = mark.place(data.curves.get(study.landmarks[mark.landmark].curve))
            if column is None or place is None or not is_true[row][column]:
                continue
            if mark.origin == "proposal":
                proposals += 1
            else:
                made[column][mark.annotator][mark.repeat] = complex(*place)
        for column, by_name in made.items():
            if len(by_name) > 1:
                between[row, column] = {name: own[min(own)] for name, own in by_name.items()}
            name, own = max(by_name.items(), key=lambda entry: len(entry[1]))
            if len(own) > 1:
                within[row, column] = {f"{name}, repeat {n}": point for n, point in own.items()}
    return between, within, proposals


def _as_array(marks: _Marks, shape: tuple[int, ...]) -> tuple[list[str], Complexes]:
    makers = sorted({name for made in marks.values() for name in made})
    layers = {name: n for n, name in enumerate(makers)}
    points = np.full((*shape, len(makers)), NO_POINT)
    for (row, column), made in marks.items():
        for name, point in made.items():
            points[row, column, layers[name]] = point
    return makers, points


def _to_mark_again(items: Sequence[str], done: set[int]) -> tuple[str, ...]:
    """At equal steps through the specimens: a choice by their errors would decide the verdict."""
    rest = [item for row, item in enumerate(items) if row not in done]
    count = min(max(ENOUGH_SPECIMENS - len(done), 0), len(rest))
    return tuple(rest[n * len(rest) // count] for n in range(count))


def _sentence(
    run: str, basis: Basis, overall: ErrorComparison, rows: list[ErrorComparison], unit: str
) -> str:
    if basis == "none":
        return f"No verdict yet: no specimen that {quoted(run)} predicts is marked twice."
    other = "the annotators" if basis == "annotators" else "an annotator's repeats"
    said = claim(overall.difference.verdict, f"the run {quoted(run)}", other)
    return (
        f"{said[0].upper()}{said[1:]}: {overall.figures(unit)}, on "
        f"{counted(overall.specimens, 'specimen')}, with each measured from the mean of the other "
        f"{basis}. {landmarks_sentence(rows)}"
    ).strip()


def _advice(study: Study, again: Sequence[str], basis: Basis, done: int) -> str:
    if done >= ENOUGH_SPECIMENS:
        return ""
    how = {
        "none": "by a second annotator, or by the same one as a repeat",
        "annotators": "by a second annotator",
        "repeats": "as a repeat",
    }[basis]
    parts = [
        f"A verdict takes about {ENOUGH_SPECIMENS} specimens marked twice, and 50 or more to tell "
        "single landmarks apart."
    ]
    if again:
        names = listed((study.items[item].name for item in again), ENOUGH_SPECIMENS)
        parts.append(f"Have {counted(len(again), 'specimen')} marked again, {how}: {names}.")
    if (more := ENOUGH_SPECIMENS - done - len(again)) > 0:
        parts.append(f"Mark {more} more twice, and have the run predict them.")
    return " ".join(parts)
