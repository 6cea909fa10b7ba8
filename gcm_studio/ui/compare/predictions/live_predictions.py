"""Keeps the chosen run's errors up to date, off the window's thread."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.errors import ErrorUnit, LandmarkErrors, landmark_errors
from gcm_studio.project.predictions.gross_errors import GrossErrors, gross_errors_of
from gcm_studio.project.predictions.pairing import (
    PairedLandmarks,
    ScorableRun,
    paired,
    scorable_runs,
)
from gcm_studio.project.predictions.sigmas import given_sigmas
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.numbers import number_style


@dataclass(frozen=True, eq=False)
class ScoredRun:
    study: Study  # the subset
    run: ScorableRun
    errors: LandmarkErrors
    gross: GrossErrors
    sigmas_refusal: str  # why the chosen sigmas cannot be used
    second_name: str
    second: PairedLandmarks | None  # of the run that it is compared with

    @property
    def pairs(self) -> PairedLandmarks:
        return self.errors.pairs

    @cached_property
    def row(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.pairs.items)}

    @cached_property
    def flagged(self) -> set[str]:
        """The specimens with a gross error or swapped landmarks."""
        return {one.item for one in self.gross.rows}

    def extras_beside(self, item: str) -> Floats:
        """(m, k, 2): the predictions on a specimen's image that match no specimen."""
        region = self.study.data(item).region
        on_image = self.pairs.extras.get(region.image if region else item)
        return self.pairs.extras.get(item, np.empty((0, 0, 2)) if on_image is None else on_image)

    def specimen_means(self, unit: ErrorUnit, rows: slice = slice(None)) -> Floats:
        """Of each specimen's errors, and NaN where it has none in that unit."""
        distances = self.errors.distances.get(unit, self.pairs.distances)[rows]
        counts = np.count_nonzero(~np.isnan(distances), axis=1)
        return np.asarray(np.nansum(distances, axis=1) / np.where(counts, counts, np.nan))

    def text(self, error: float, unit: ErrorUnit) -> str:
        name = self.errors.label(unit)
        return number_style(error).format(error) + ("" if name.startswith("%") else " ") + name


class LivePredictions(QObject):
    """The user's choices are kept for each project. The active view calls `refresh`."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.scored: ScoredRun | None = None
        self._asked: object = None
        self._known = {run.id for run in workspace.study.runs(LandmarkPredictions).values()}
        self._worker = Latest(self)
        self._worker.done.connect(self._deliver)

    @property
    def runs(self) -> dict[str, ScorableRun]:
        return scorable_runs(self.workspace.study)

    @property
    def run(self) -> ScorableRun | None:
        """The chosen run, or else the newest, where imported ones come before proposals."""
        runs = self.runs
        return runs.get(self.choice("run")) or max(
            runs.values(),
            key=lambda run: (isinstance(run, LandmarkPredictions), run.created),
            default=None,
        )

    @property
    def second_run(self) -> ScorableRun | None:
        second = self.runs.get(self.choice("second"))
        return None if second is self.run else second

    @property
    def unit(self) -> ErrorUnit:
        """The chosen one if it has figures, or else mm if all have a scale, or else their own."""
        units = self.scored.errors.units if self.scored else ()
        all_scaled = self.scored is not None and not np.isnan(self.scored.pairs.mm_per_unit).any()
        usual = ErrorUnit.MM if all_scaled and ErrorUnit.MM in units else ErrorUnit.OWN
        return next((one for one in units if one.value == self.choice("unit")), usual)

    def choice(self, what: str) -> str:
        return self.workspace.preferences.text(self._key(what))

    def choose(self, what: str, choice: str) -> None:
        """`what` is "run", "second", "unit" or "sigmas"."""
        self.workspace.preferences.set(self._key(what), choice)
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        for stored in self.workspace.study.runs(LandmarkPredictions).values():
            if stored.id not in self._known:  # it has just been imported
                self._known.add(stored.id)
                self.workspace.preferences.set(self._key("run"), stored.name)
        question = (self.workspace.subset, self.run, self.second_run, self.choice("sigmas"))
        if question == self._asked:
            return
        self._asked = study, run, second, sigmas = question
        if run is None or (self.scored and self.scored.run.name != run.name):
            self._worker.drop()
            self._deliver(None)
        if run is not None:
            self._worker.request(partial(_score, study, run, second, sigmas))

    def _key(self, what: str) -> str:
        return project_key(self.workspace.project.folder, "", f"predictions_{what}")

    def _deliver(self, scored: ScoredRun | None) -> None:
        self.scored = scored
        self.changed.emit()


def _score(study: Study, run: ScorableRun, second: ScorableRun | None, choice: str) -> ScoredRun:
    sigmas, refusal = None, ""
    try:
        sigmas = given_sigmas(study, choice) if choice else None
    except StudioError as error:
        refusal = str(error)
    errors = landmark_errors(study, run, sigmas)
    gross = gross_errors_of(study, errors.pairs)
    name, pairs = (second.name, paired(study, second)) if second else ("", None)
    return ScoredRun(study, run, errors, gross, refusal, name, pairs)
