"""The error maps, and the pair of shapes behind a cell."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest

import numpy as np
from PySide6.QtWidgets import QCheckBox

from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.pair_errors import landing, pair_errors
from gcm_studio.project.gcm_terms import Term, largest_term, ranked_term, term_error
from gcm_studio.ui.actions import Handlers
from gcm_studio.ui.compare.comparison import Comparison, ShownRun
from gcm_studio.ui.compare.error_map import ErrorMap, Matrix
from gcm_studio.ui.compare.page import Page
from gcm_studio.ui.compare.pair_picture import PairPicture, Side
from gcm_studio.ui.views.view import Prompt
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, row, tooltip
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.workers import Latest

_LANES = 2
_LEAST_REACH = 0.04  # of the length, shown on either side of a landmark in a close-up


class ErrorsPage(Page):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.term: Term | None = None
        self._rank: int | None = None  # of the term, while stepping through the worst
        self._toured = False  # whether the user has begun to
        self._runs: Sequence[ShownRun] = ()
        self._by_pair: list[Floats] = []  # of each run, once the worker has them
        self.by_shape = [ErrorMap() for _ in range(_LANES)]
        self.by_landmark = [ErrorMap() for _ in range(_LANES)]
        self.source, *self.targets = (PairPicture() for _ in range(_LANES + 1))
        for lane in range(_LANES):
            self.by_shape[lane].clicked.connect(partial(self._open_pair, lane))
            self.by_landmark[lane].clicked.connect(partial(self._open_landmark, lane))
        maps, pair = row(spacing=12), row()
        for one in (*self.by_shape, *self.by_landmark):
            one.hovered.connect(self.changed)
            maps.addWidget(one, 1)
        for picture in (self.source, *self.targets):
            picture.landmark_clicked.connect(self._choose_landmark)
            pair.addWidget(picture, 1)
        key = "Dot: the carried landmark. Cross: its true place. Band: the error between them."
        self.marks = button("Show the marks", self._show_marks, role="flat", symbol="users")
        self.close_up = QCheckBox("Close up")
        self.close_up.toggled.connect(self._show_again)
        self.one_scale = QCheckBox("One colour scale")
        self.one_scale.setChecked(True)
        self.one_scale.setToolTip(tooltip("Untick it to see the pattern of the better run."))
        self.one_scale.toggled.connect(self._show_maps)
        footer = row(
            ElidedLabel(key, "muted"), None, self.one_scale, self.close_up, self.marks, spacing=14
        )
        layout = column(maps, pair, footer, spacing=4)
        layout.setContentsMargins(12, 6, 12, 4)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self._content = frame(layout)
        self.empty = EmptyState("chart-bar", "Mark the same landmark on two shapes, in Mark.")
        self.setLayout(column(self._content, self.empty))
        self._pair_errors = lru_cache(maxsize=4)(pair_errors)
        self._worker = Latest(self)
        self._worker.done.connect(self._take_by_pair)

    def refresh(self) -> None:
        if self.comparison.shown == self._runs:
            if self._toured:
                self.follow_item()
            return
        before, runs = self._runs, self.comparison.shown
        self._runs = runs
        scored = runs[0].score.terms > 0
        self._content.setVisible(scored)
        self.empty.setVisible(not scored)
        self._worker.drop()
        if not scored:
            self.term = None
            return
        self.one_scale.setVisible(len(runs) > 1)
        self._by_pair, measure = [], self._pair_errors
        self._show_maps()
        self._worker.request(lambda: [measure(run.carried) for run in runs])
        if self._toured and self.term and term_error(runs[0].score, self.term) is not None:
            self._rank = self._rank if before[0] is runs[0] else None
            self._show(self.term)
            self.follow_item()
        else:
            self._toured = False
            self._show_ranked(0)

    def follow_item(self) -> None:
        if self.term and self.term.target != self.workspace.item:
            run = self._runs[0]
            target = run.aligned.row.get(self.workspace.item)
            if target is not None and run.score.geodesic_fraction.counts[target].any():
                errors = run.score.geodesic_fraction.by_both[target]
                self._open_landmark(0, target, int(np.nanargmax(errors)))

    def handlers(self) -> Handlers:
        return {
            "zoom_in": partial(self.close_up.setChecked, True),
            "zoom_out": partial(self.close_up.setChecked, False),
            "fit": partial(self.close_up.setChecked, False),
            "next_landmark": partial(self._step_landmark, 1),
            "previous_landmark": partial(self._step_landmark, -1),
        }

    def step(self, step: int) -> None:
        """Go through the cells of the first run's shape-by-landmark map, from the worst down."""
        if self.term is None:
            return
        begun = self._toured and self._rank is not None
        self._toured = True
        self._show_ranked((self._rank or 0) + step if begun else 0)
        self.workspace.go_to(self.term.target)

    def prompt(self) -> Prompt:
        if self.term is None:
            return Prompt("No errors to show yet", "They need a landmark marked on two shapes.")
        run = self._runs[0]
        name = run.landmark_names[run.score.landmarks.index(self.term.landmark)]
        errors = ((one.name, term_error(one.score, self.term)) for one in self._runs)
        sizes = [f"{error:.2%} in {of}" for of, error in errors if error is not None]
        title = f"{name} lands off by {', '.join(sizes)}"
        if self._rank is not None:
            cells = np.count_nonzero(run.score.geodesic_fraction.counts)
            title = f"Worst {self._rank + 1:,} of {cells:,}: {title}"
        hint = "Click a cell to open its pair. Space goes to the next worst; N and P, by landmark."
        return Prompt(title, self._hover_text() or hint)

    def _hover_text(self) -> str:
        for lane, run in enumerate(self._runs):
            sources = [f"Carried from {name}" for name in run.shape_names]
            for one, columns in ((self.by_shape, sources), (self.by_landmark, run.landmark_names)):
                place, matrix = one[lane].hover, one[lane].matrix
                if place and matrix and not np.isnan(error := matrix.errors[place]):
                    where = f"{columns[place[1]]}, on {run.shape_names[place[0]]}"
                    return f"{where}: a mean error of {error:.2%} of the outline."
        return ""

    def _fill(self, maps: list[ErrorMap], errors: list[Floats], title: str, word: str) -> None:
        largest = [float(np.nanmax(one, initial=0.0)) for one in errors]
        for lane, one in enumerate(maps):
            one.setVisible(lane < len(self._runs))
            if lane < len(errors):
                run = self._runs[lane]
                heading = f"{title}: {run.name}" if len(errors) > 1 else title
                top = max(largest) if self.one_scale.isChecked() else largest[lane]
                one.show_matrix(Matrix(heading, errors[lane], run.shape_names, word, top or 1.0))
            else:
                one.show_matrix(None)

    def _take_by_pair(self, errors: list[Floats]) -> None:
        self._by_pair = errors
        self._show_maps()

    def _show_maps(self) -> None:
        by_landmark = [run.score.geodesic_fraction.by_both for run in self._runs]
        self._fill(self.by_landmark, by_landmark, "Shape by landmark", "landmark")
        self._fill(self.by_shape, self._by_pair, "Shape by shape", "carried from")

    def _show_again(self) -> None:
        if self.term:
            self._show(self.term)

    def _show_ranked(self, rank: int) -> None:
        figure = self._runs[0].score.geodesic_fraction
        self._rank = rank % int(np.count_nonzero(figure.counts))
        term = ranked_term(self._runs[0].score, self._rank)
        assert term is not None
        self._show(term)

    def _open_pair(self, lane: int, target: int, source: int) -> None:
        self._open(largest_term(self._runs[lane].score, target, source=source))

    def _open_landmark(self, lane: int, target: int, landmark: int) -> None:
        self._open(largest_term(self._runs[lane].score, target, landmark=landmark))

    def _choose_landmark(self, landmark: int) -> None:
        if self.term:
            self._open(replace(self.term, landmark=self._runs[0].score.landmarks[landmark]))

    def _step_landmark(self, step: int) -> None:
        if term := self.term:
            order = self._runs[0].score.landmarks
            here = order.index(term.landmark)
            onward = (order[(here + step * k) % len(order)] for k in range(1, len(order) + 1))
            terms = (replace(term, landmark=landmark) for landmark in onward)
            self._open(
                next(one for one in terms if term_error(self._runs[0].score, one) is not None)
            )

    def _open(self, term: Term | None) -> None:
        if term is None or term_error(self._runs[0].score, term) is None:
            self.workspace.told.emit("Nothing is carried there: it takes a mark on two shapes.")
        else:
            self._rank, self._toured = None, True
            self._show(term)
            self.workspace.go_to(term.target)

    def _show(self, term: Term) -> None:
        self.term = term
        errors = [term_error(run.score, term) for run in self._runs]
        reach = max(_LEAST_REACH, *(1.5 * (error or 0.0) for error in errors))
        sight = min(reach, 0.5) if self.close_up.isChecked() else None
        for lane, (picture, error) in enumerate(zip_longest(self.targets, errors)):
            if error is None:
                picture.show_side(None)
                self.by_shape[lane].choose(None)
                self.by_landmark[lane].choose(None)
                continue
            run = self._runs[lane]
            source, target = run.aligned.row[term.source], run.aligned.row[term.target]
            landmark = run.score.landmarks.index(term.landmark)
            title = f"To {run.shape_names[target]} by {run.name}: {error:.2%}"
            offsets = landing(run.carried, target)[source]
            picture.show_side(Side(title, run, target, landmark, sight, offsets))
            self.by_shape[lane].choose((target, source))
            self.by_landmark[lane].choose((target, landmark))
            if not lane:
                self.source.show_side(
                    Side(f"From {run.shape_names[source]}", run, source, landmark, sight)
                )
        self.changed.emit()

    def _show_marks(self) -> None:
        if self.term:
            self.comparison.live.lead_to(self.term.target, self.term.landmark)
