"""The error maps, and the pair of specimens behind a cell."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

import numpy as np
from PySide6.QtWidgets import QCheckBox

from gcm_studio.metrics.gcm.pair_errors import landing
from gcm_studio.project.gcm.terms import Term, largest_term, ranked_term, term_error
from gcm_studio.ui.compare.correspondences.comparison import MOST_SHOWN, Comparison, ShownRun
from gcm_studio.ui.compare.correspondences.drawing.error_maps import ErrorMaps
from gcm_studio.ui.compare.correspondences.drawing.pair_picture import PairPicture, Side
from gcm_studio.ui.compare.correspondences.page import Page, onward
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, row, tooltip
from gcm_studio.ui.widgets.panel import EmptyState

_LEAST_REACH = 0.04  # of the length, shown on either side of a landmark in a close-up


class ErrorsPage(Page):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.term: Term | None = None
        self._rank: int | None = None  # of the term, while stepping through the worst
        self._stepping = False  # whether the user has begun to step through them
        self._runs: Sequence[ShownRun] = ()
        self.maps = ErrorMaps()
        self.maps.opened.connect(self._open)
        self.maps.hovered.connect(self.changed)
        self.source, *self.targets = (PairPicture() for _ in range(MOST_SHOWN + 1))
        pair = row()
        for drawing in (self.source, *self.targets):
            drawing.landmark_clicked.connect(self._choose_landmark)
            pair.addWidget(drawing, 1)
        key = "Dot: the carried landmark. Cross: its true place. Band: the error between them."
        self.marks = button("Show the marks", self._show_marks, role="flat", symbol="users")
        self.close_up = QCheckBox("Close-up")
        self.close_up.setToolTip(tooltip("Enlarge the error (+), or show the whole specimens (-)."))
        self.close_up.toggled.connect(self._show_again)
        self.one_scale = QCheckBox("One colour scale")
        self.one_scale.setChecked(True)
        self.one_scale.setToolTip(tooltip("Untick it to see the pattern of the better run."))
        self.one_scale.toggled.connect(self.maps.set_one_scale)
        footer = row(
            ElidedLabel(key, "muted"), None, self.one_scale, self.close_up, self.marks, spacing=14
        )
        layout = column(self.maps, pair, footer, spacing=4)
        layout.setContentsMargins(12, 6, 12, 4)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self._content = frame(layout)
        self.empty = EmptyState("chart-bar", "Mark the same landmark on two specimens, in Mark.")
        self.setLayout(column(self._content, self.empty))

    def refresh(self) -> None:
        if self.comparison.shown == self._runs:
            if self._stepping:
                self.follow_item()
            return
        before, runs = self._runs, self.comparison.shown
        self._runs = runs
        scored = runs[0].score.terms > 0
        self._content.setVisible(scored)
        self.empty.setVisible(not scored)
        if not scored:
            self.term = None
            return
        self.one_scale.setVisible(len(runs) > 1)
        self.maps.show_runs(runs)
        if self._stepping and self.term and term_error(runs[0].score, self.term) is not None:
            self._rank = self._rank if before[0] is runs[0] else None
            self._show(self.term)
            self.follow_item()
        else:
            self._stepping = False
            self._show_ranked(0)

    def follow_item(self) -> None:
        if self.term and self.term.target != self.workspace.item:
            run = self._runs[0]
            target = run.aligned.row.get(self.workspace.item)
            if target is not None and run.score.geodesic_fraction.counts[target].any():
                errors = run.score.geodesic_fraction.by_both[target]
                self._open(largest_term(run.score, target, landmark=int(np.nanargmax(errors))))

    def handlers(self) -> Handlers:
        return {
            "zoom_in": partial(self.close_up.setChecked, True),
            "zoom_out": partial(self.close_up.setChecked, False),
            "fit": partial(self.close_up.setChecked, False),
            "next_landmark": partial(self._step_landmark, 1),
            "previous_landmark": partial(self._step_landmark, -1),
        }

    def step(self, step: int) -> None:
        """Go through the cells of the first run's specimen-by-landmark map, from the worst down."""
        if self.term is None:
            return
        self._stepping = True
        self._show_ranked(0 if self._rank is None else self._rank + step)
        self.workspace.go_to(self.term.target)

    def prompt(self) -> Prompt:
        if self.term is None:
            return Prompt("No errors to show yet", "They need a landmark marked on two specimens.")
        run = self._runs[0]
        name = run.landmark_names[run.score.landmarks.index(self.term.landmark)]
        errors = ((one.name, term_error(one.score, self.term)) for one in self._runs)
        sizes = [f"{error:.2%} in {of}" for of, error in errors if error is not None]
        title = f"{name} lands off by {', '.join(sizes)}"
        if self._rank is not None:
            cells = np.count_nonzero(run.score.geodesic_fraction.counts)
            title = f"Worst {self._rank + 1:,} of {cells:,}: {title}"
        hint = "Click a cell to open its pair. Space goes to the next worst; N and P, by landmark."
        return Prompt(title, self.maps.hover_text() or hint)

    def _show_again(self) -> None:
        if self.term:
            self._show(self.term)

    def _show_ranked(self, rank: int) -> None:
        figure = self._runs[0].score.geodesic_fraction
        self._rank = rank % int(np.count_nonzero(figure.counts))
        term = ranked_term(self._runs[0].score, self._rank)
        assert term is not None
        self._show(term)

    def _choose_landmark(self, landmark: int) -> None:
        if self.term:
            self._open(replace(self.term, landmark=self._runs[0].score.landmarks[landmark]))

    def _step_landmark(self, step: int) -> None:
        if self.term is None:
            return
        score = self._runs[0].score
        for landmark in onward(score.landmarks, score.landmarks.index(self.term.landmark), step):
            term = replace(self.term, landmark=landmark)
            if term_error(score, term) is not None:
                self._open(term)
                return

    def _open(self, term: Term | None) -> None:
        if term is None or term_error(self._runs[0].score, term) is None:
            self.workspace.warned.emit(
                "Nothing is carried there: it takes a mark on two specimens."
            )
        else:
            self._rank, self._stepping = None, True
            self._show(term)
            self.workspace.go_to(term.target)

    def _show(self, term: Term) -> None:
        self.term = term
        errors = [term_error(run.score, term) for run in self._runs]
        reach = max(_LEAST_REACH, *(1.5 * (error or 0.0) for error in errors))
        sight = min(reach, 0.5) if self.close_up.isChecked() else None
        for lane, (drawing, error) in enumerate(zip_longest(self.targets, errors)):
            if error is None:
                drawing.show_side(None)
                self.maps.choose(lane, None, None)
                continue
            run = self._runs[lane]
            source, target = run.aligned.row[term.source], run.aligned.row[term.target]
            landmark = run.score.landmarks.index(term.landmark)
            title = f"To {run.specimen_names[target]} by {run.name}: {error:.2%}"
            offsets = landing(run.carried, target)[source]
            drawing.show_side(Side(title, run, target, landmark, sight, offsets))
            self.maps.choose(lane, (target, source), (target, landmark))
            if not lane:
                self.source.show_side(
                    Side(f"From {run.specimen_names[source]}", run, source, landmark, sight)
                )
        self.changed.emit()

    def _show_marks(self) -> None:
        if self.term:
            self.comparison.live.show_marks_at(self.term.target, self.term.landmark)
