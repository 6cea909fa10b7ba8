"""The gcm scores of a study's correspondences, kept up to date through its edits."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.metrics.gcm import geodesic
from gcm_studio.metrics.gcm.euclidean import Carried, ChordSums, chord_sums
from gcm_studio.metrics.gcm.geodesic import GcmFigure
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.runs import ARCLENGTH, SEMI_AUTOMATIC
from gcm_studio.project.gcm.coverage import RunFits
from gcm_studio.project.landmarks.truth import LandmarkTruth, LandmarkTruthCache, counted_marks
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import counted

FIGURES = ("geodesic_fraction", "geodesic", "euclidean", "mahalanobis", "percent_of_arclength")


@dataclass(frozen=True, eq=False)
class RunScore:
    """One run's figures. Their rows are `items`, and their columns `landmarks`.

    The Euclidean figure is slower, and comes from `EuclideanScorer`.
    """

    run: Correspondence
    items: tuple[str, ...]  # ids
    landmarks: tuple[str, ...]
    geodesic_fraction: GcmFigure
    geodesic: GcmFigure
    mahalanobis: GcmFigure
    floored_terms: int  # Mahalanobis terms whose σ was raised to the floor
    percent_of_arclength: float | None
    undefined: dict[str, str]  # the reason for each figure that has no value, by its name
    notes: tuple[str, ...]  # what a reader of these figures must know
    carried: Carried | None  # None if the run fits no specimen
    seeds: tuple[str, ...] = ()  # the items on which it was built from marks that also score it
    without_seeds: "RunScore | None" = None  # among the other marked specimens, if they give terms

    @property
    def terms(self) -> int:
        return self.geodesic.terms

    @property
    def terms_without_sigma(self) -> int:
        return self.terms - self.mahalanobis.terms


class GcmScorer:
    """Scores successive states of a study, and recomputes only the landmarks that moved.

    Use it from one thread at a time.
    """

    def __init__(self, truth: LandmarkTruthCache | None = None) -> None:
        self.truth = truth or LandmarkTruthCache()
        self._sums: dict[tuple[Correspondence, tuple[str, ...]], _RunSums] = {}
        self._fits: RunFits | None = None

    def score(self, study: Study, curve: str, *, arclength: bool = True) -> dict[str, RunScore]:
        """The score of every run on one curve name, by the run's name.

        Without `arclength` that run is not scored, so no other has a percentage of it.
        """
        if self._fits is None or not self._fits.hold_for(study, curve):
            self._fits = RunFits.of(study, curve)
        self._fits = fits = replace(self._fits, study=study)
        truth, runs = self.truth.of(study), fits.runs
        if ARCLENGTH not in runs:  # no specimen has this curve
            return {}
        landmarks = tuple(m.id for m in study.landmarks.values() if m.curve == curve)
        kept, self._sums = self._sums, {}

        def sums_of(run: Correspondence, items: tuple[str, ...]) -> _RunSums:
            key = (run, items)
            if key not in self._sums:
                self._sums[key] = kept.get(key) or _RunSums(study, run, items)
                self._sums[key].update(truth, landmarks)
            return self._sums[key]

        def score_of(sums: _RunSums, notes: list[str]) -> RunScore:
            # Like with like: on the same specimens.
            baseline = sums_of(runs[ARCLENGTH], sums.items if arclength else ())
            return _run_score(study, truth, sums, baseline.fraction, notes)

        scores = {}
        for name, run in runs.items():
            if name == ARCLENGTH and not arclength:
                continue
            items, notes = fits.items[name], list(fits.notes[name])
            try:
                sums = sums_of(run, items)
            except ValueError as error:  # a run file from elsewhere must not stop the other scores
                notes.append(f"It cannot be scored: on one specimen it {error}.")
                sums = sums_of(run, ())
            seeds, others = _seeds_and_others(study, truth, sums)
            fair = None
            if seeds:
                fair = score_of(sums_of(run, others), [])
                fair = fair if fair.terms else None
                which = f"marks on {counted(len(seeds), 'specimen')}" if fair else "marks"
                notes.append(f"Built from {which} that also score it, so this is not a fair test.")
            scores[name] = replace(score_of(sums, notes), seeds=seeds, without_seeds=fair)
        return scores


class EuclideanScorer:
    """The Euclidean figure of successive scores. It may run on a thread apart from `GcmScorer`."""

    def __init__(self) -> None:
        self._last: dict[tuple[str, str], ChordSums] = {}

    def score(self, score: RunScore, progress: Progress = no_progress) -> GcmFigure:
        """`progress` is told the share done, and may raise to stop the work."""
        if score.carried is None:
            return score.geodesic
        key = (score.run.curve, score.run.name)
        self._last[key] = chord_sums(score.carried, self._last.get(key), progress)
        return GcmFigure(self._last[key].sums, score.geodesic.counts)


def figures_by_name(score: RunScore, euclidean: GcmFigure | None) -> dict[str, GcmFigure | None]:
    """The figures that are means of terms, under the names of `FIGURES`."""
    return {
        "geodesic_fraction": score.geodesic_fraction,
        "geodesic": score.geodesic,
        "euclidean": euclidean,
        "mahalanobis": score.mahalanobis,
    }


class _RunSums:
    """One run on some of its specimens, with the geodesic sums of the truth last seen."""

    def __init__(self, study: Study, run: Correspondence, items: tuple[str, ...]) -> None:
        self.run, self.items = run, items
        self.landmarks: tuple[str, ...] = ()
        self.carried: Carried | None = None
        self._rows: tuple[tuple[str, ...] | None, Ints] = (None, np.arange(0))  # of those items
        curves = tuple(study.data(item).curves[run.curve] for item in items)
        self.lengths = np.array([curve.length for curve in curves])
        none = np.empty((len(items), 0))
        self.fraction = GcmFigure(none, geodesic.count_terms(none))
        if items:
            rows = {item: row for row, item in enumerate(run.items)}
            positions = run.positions[[rows[item] for item in items]]
            self.carried = Carried(
                curves, Parameterisation.of(positions, curves[0].closed), none, none
            )

    def cells(self, truth: LandmarkTruth) -> tuple[Ints, Ints]:
        """The index of this run's specimens and landmarks in the truth's arrays."""
        if self._rows[0] != truth.items:
            rows = np.array([truth.row[item] for item in self.items], dtype=np.int64)
            self._rows = (truth.items, rows[:, None])
        return self._rows[1], np.array([truth.column[m] for m in self.landmarks], dtype=np.int64)

    def update(self, truth: LandmarkTruth, landmarks: tuple[str, ...]) -> None:
        known = {landmark: column for column, landmark in enumerate(self.landmarks)}
        self.landmarks = landmarks
        positions = truth.position[self.cells(truth)]
        t, sums = np.empty_like(positions), np.empty_like(positions)
        if (old := self.carried) is not None:
            moved = []
            for column, landmark in enumerate(landmarks):
                now, was = positions[:, column], known.get(landmark)
                if was is not None and np.array_equal(old.truth[:, was], now, equal_nan=True):
                    t[:, column], sums[:, column] = old.t[:, was], self.fraction.sums[:, was]
                else:
                    moved.append(column)
            t[:, moved], sums[:, moved] = geodesic.carry_landmarks(old.gamma, positions[:, moved])
            self.carried = Carried(old.curves, old.gamma, positions, t)
        self.fraction = GcmFigure(sums, geodesic.count_terms(positions))


def _run_score(
    study: Study, truth: LandmarkTruth, sums: _RunSums, baseline: GcmFigure, notes: list[str]
) -> RunScore:
    settings, fraction = study.settings, sums.fraction
    sigma: Floats = truth.sd_fraction
    if settings.pooled_sigma:
        sigma = geodesic.pooled_sigma(sigma, truth.sd_count)
    sigma = sigma[sums.cells(truth)]
    mahalanobis = geodesic.mahalanobis(fraction, sigma, settings.sigma_floor)
    undefined: dict[str, str] = {}
    percent = None
    if fraction.value is None:
        reason = "No landmark is marked on two of its specimens yet."
        undefined = dict.fromkeys(FIGURES, reason if sums.items else "It fits none of the curves.")
    else:
        if mahalanobis.value is None:
            undefined["mahalanobis"] = "It needs two annotators on the same landmark and specimen."
        if baseline.value:
            percent = 100 * (fraction.value / baseline.value)
        else:
            undefined["percent_of_arclength"] = "The arclength run has no error to compare with."
    return RunScore(
        run=sums.run,
        items=sums.items,
        landmarks=sums.landmarks,
        geodesic_fraction=fraction,
        geodesic=geodesic.geodesic(fraction, sums.lengths),
        mahalanobis=mahalanobis,
        floored_terms=int(fraction.counts[sigma < settings.sigma_floor].sum()),
        percent_of_arclength=percent,
        undefined=undefined,
        notes=tuple(notes),
        carried=sums.carried,
    )


def _seeds_and_others(
    study: Study, truth: LandmarkTruth, sums: _RunSums
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The marked specimens, split in two. Both are empty for a run that used no marks."""
    used, annotators = set(sums.run.used_items), set(sums.run.used_annotators)
    if not used:
        return (), ()

    def marked_by_them(item: str) -> bool:
        marks = counted_marks(study.data(item), study.catalogue)
        return any(m.annotator in annotators and m.landmark in sums.landmarks for m in marks)

    has_truth = (~np.isnan(truth.position[sums.cells(truth)])).sum(axis=1)
    marked = list(compress(sums.items, has_truth))
    seeds = {item for item in used.intersection(marked) if not annotators or marked_by_them(item)}
    if sums.run.method == SEMI_AUTOMATIC:  # proposals accepted unmoved are its own output
        accepted = ((truth.n > truth.sd_count) & ~truth.overridden)[sums.cells(truth)]
        seeds.update(compress(sums.items, accepted.sum(axis=1)))
    return tuple(i for i in marked if i in seeds), tuple(i for i in marked if i not in seeds)
