"""The row of error maps: specimen by specimen, and specimen by landmark, for each run shown."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.pair_errors import pair_errors
from gcm_studio.project.gcm.terms import largest_term
from gcm_studio.ui.compare.correspondences.comparison import MOST_SHOWN, ShownRun
from gcm_studio.ui.compare.correspondences.drawing.error_map import ErrorMap, Matrix, Place
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import row

_LEAST_TOP = 0.001  # of the colour scale, or a perfect run's rounding errors would look alarming


class ErrorMaps(QWidget):
    opened = Signal(object)  # the largest Term of a clicked cell, or None if it has none
    hovered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._runs: Sequence[ShownRun] = ()
        self._by_pair: list[Floats] = []  # of each run, once the worker has them
        self._one_scale = True
        self.by_shape = [ErrorMap() for _ in range(MOST_SHOWN)]
        self.by_landmark = [ErrorMap() for _ in range(MOST_SHOWN)]
        for lane in range(MOST_SHOWN):
            self.by_shape[lane].clicked.connect(partial(self._open_pair, lane))
            self.by_landmark[lane].clicked.connect(partial(self._open_landmark, lane))
        layout = row(spacing=12)
        for one in (*self.by_shape, *self.by_landmark):
            one.hovered.connect(self.hovered)
            layout.addWidget(one, 1)
        self.setLayout(layout)
        self._pair_errors = lru_cache(maxsize=4)(pair_errors)
        self._worker = Latest(self)
        self._worker.done.connect(self._take_by_pair)

    def show_runs(self, runs: Sequence[ShownRun]) -> None:
        self._runs, self._by_pair, measure = runs, [], self._pair_errors
        self._show_maps()
        self._worker.drop()
        self._worker.request(lambda: [measure(run.carried) for run in runs])

    def set_one_scale(self, one_scale: bool) -> None:
        self._one_scale = one_scale
        self._show_maps()

    def choose(self, lane: int, pair: Place | None, landmark: Place | None) -> None:
        self.by_shape[lane].choose(pair)
        self.by_landmark[lane].choose(landmark)

    def hover_text(self) -> str:
        for lane, run in enumerate(self._runs):
            for one in (self.by_shape[lane], self.by_landmark[lane]):
                if (
                    one.hover is None
                    or one.matrix is None
                    or np.isnan(one.matrix.errors[one.hover])
                ):
                    continue
                error, (target, column) = one.matrix.errors[one.hover], one.hover
                if one is self.by_shape[lane]:
                    what = f"Carried from {run.specimen_names[column]}"
                else:
                    what = run.landmark_names[column]
                where = f"{what}, on {run.specimen_names[target]}"
                return f"{where}: a mean error of {error:.2%} of the outline."
        return ""

    def _take_by_pair(self, errors: list[Floats]) -> None:
        self._by_pair = errors
        self._show_maps()

    def _show_maps(self) -> None:
        by_landmark = [run.score.geodesic_fraction.by_both for run in self._runs]
        self._fill(self.by_landmark, by_landmark, "Specimen by landmark", "landmark")
        self._fill(self.by_shape, self._by_pair, "Specimen by specimen", "carried from")

    def _fill(self, maps: list[ErrorMap], errors: list[Floats], title: str, word: str) -> None:
        tops = [float(np.nanmax(one, initial=_LEAST_TOP)) for one in errors]
        for lane, one in enumerate(maps):
            one.setVisible(lane < len(self._runs))
            if lane < len(errors):
                run = self._runs[lane]
                name = run.name if len(errors) > 1 else ""
                top = max(tops) if self._one_scale else tops[lane]
                one.show_matrix(Matrix(title, name, errors[lane], run.specimen_names, word, top))
            else:
                one.show_matrix(None)

    def _open_pair(self, lane: int, target: int, source: int) -> None:
        self.opened.emit(largest_term(self._runs[lane].score, target, source=source))

    def _open_landmark(self, lane: int, target: int, landmark: int) -> None:
        self.opened.emit(largest_term(self._runs[lane].score, target, landmark=landmark))
