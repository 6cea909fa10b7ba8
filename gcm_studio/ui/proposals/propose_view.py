"""Propose: mark a few seeds as in Mark, and then review what the program makes of the rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.accepting import accept, proposed_traces
from gcm_studio.project.proposals.curve_proposer import untraced
from gcm_studio.project.proposals.propagation import stored_proposals
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.project.proposals.seed_choice import can_propose
from gcm_studio.project.samples.catalogue import is_proposing_sample
from gcm_studio.project.traces.tracing import ItemTracing
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.crops.landmark_sheet import LandmarkSheet
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.proposals.framing import Framing
from gcm_studio.ui.proposals.leave_one_out_panel import LeaveOneOutPanel
from gcm_studio.ui.proposals.live_proposals import LiveProposals
from gcm_studio.ui.proposals.proposal_layer import paint_proposals, paint_proposed_curves
from gcm_studio.ui.proposals.proposal_sheet import ProposalSheet
from gcm_studio.ui.proposals.propose_panel import ProposePanel
from gcm_studio.ui.proposals.review_loop.review_route import ReviewRoute
from gcm_studio.ui.proposals.review_order import needs_review
from gcm_studio.ui.proposals.wording import missing_prompt, review_prompt, uncertainty_text
from gcm_studio.ui.traces.mark_view import MarkWithCurves
from gcm_studio.ui.widgets.controls import column, frame
from gcm_studio.ui.widgets.panel import stacked


class ProposeView(MarkWithCurves):
    follows_own_list = False

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "confirm": "Go on, or accept the specimen",
        "next_flagged": "Next specimen to do",
        "previous_flagged": "Previous specimen to do",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.tracer.with_proposals = self._with_proposals

    def _with_proposals(self, tracing: ItemTracing) -> ItemTracing:
        if not (self.reviewing and tracing.entries and self.workspace.item):
            return tracing
        traces = proposed_traces(self.workspace.item, tracing.annotator, self.proposals)
        places = {id: (float(x), float(y)) for id, (x, y) in self.points().items()}
        return replace(tracing, proposed=traces, proposed_places=places)

    def _build_side(self) -> QWidget:
        workspace = self.workspace
        self.live = LiveProposals(workspace, lambda: self.active)
        self.expected = LeaveOneOutPanel(workspace)
        self.panel = ProposePanel(workspace, self.live)
        self.seed_list = self.panel.seed_list
        for signal in (
            self.live.changed,
            self.seed_list.changed,
            self.panel.steps.chosen,
            self.panel.began,
            self.panel.queue.limit_changed,
            workspace.item_changed,
            workspace.landmark_changed,
        ):
            signal.connect(self._refresh)
        self.panel.steps.chosen.connect(self._start_item)
        self.panel.steps.chosen.connect(self._suggest_seeds)
        self._route = ReviewRoute(self, self.panel)
        self._route.arrived.connect(self._start_item)
        self.seed_list.suggested.connect(self._propose_in_sample)
        self.panel.queue.accepted.connect(self._accept)
        self.panel.queue.confident_accepted.connect(self._accept_confident)
        self.panel.queue.rejected.connect(self._set_all_absent)
        self._framing = Framing(self.canvas)
        self._painted = ("", ItemProposals())
        workspace.item_changed.connect(self._frame)
        self.live.refitted.connect(self._follow_refit)
        self._sent_to_editor = False
        workspace.view_requested.connect(self._return_from_editor)
        self.sheet = LandmarkSheet(self, ProposalSheet(self))
        self._imported = frame(column(self.imported))
        above = frame(column(self._imported, self.protocol, self.expected, spacing=0))
        return stacked(above, self.panel, sizes=(2, 3))

    @property
    def reviewing(self) -> bool:
        return self.panel.reviewing

    @property
    def proposals(self) -> ItemProposals:
        """The proposals shown. There are none while seeds are marked, to avoid bias."""
        return self.live.of(self.workspace.item) if self.reviewing else ItemProposals()

    def enter(self) -> None:
        run = stored_proposals(self.workspace.study)
        if (run or self.live.choice.predictions) and not self.seed_list.seeds:
            self.panel.steps.choose("review")
        if run is not None and not self.seed_list.seeds:
            self.seed_list.method.setCurrentText(run.method)
            self.seed_list.choose(list(run.seeds))
        else:
            self._suggest_seeds()
        self.live.refresh()
        super().enter()
        self._frame()

    def _suggest_seeds(self) -> None:
        """A review of predictions needs none."""
        if not (self.reviewing and self.live.choice.predictions):
            self._route.suggest_seeds()

    def handlers(self) -> Handlers:
        return {**super().handlers(), **self._route.handlers(), "confirm": self._confirm}

    def prompt(self) -> Prompt:
        study, proposals = self.workspace.study, self.proposals
        if not can_propose(study) and self.live.predicted is None:
            return Prompt("Proposals need images or curves", "File > Import adds them.")
        if self.reviewing:
            return self._review_prompt(proposals)
        seed_list = self.seed_list
        is_marking = not study.landmarks or (
            (self.workspace.landmark or self.tracer.curve) and seed_list.unfinished
        )
        is_waiting = self.panel.job.running or (seed_list.choosing and not seed_list.seeds)
        if is_marking and not is_waiting:
            return super().prompt()
        return self._route.seeds_prompt() or super().prompt()

    def _review_prompt(self, proposals: ItemProposals) -> Prompt:
        if curve := self.workspace.study.protocol_curves.get(self.tracer.curve):
            hint = "Drag a knot; a click adds one; M if absent. Enter accepts the specimen."
            return self.tracer.prompt() if self.tracer.in_order else Prompt(curve.name, hint)
        if (target := self._target("")) in proposals.missing:
            return missing_prompt(proposals, self.workspace.study.landmarks[target].name)
        if needs_review(proposals):
            chosen = self.workspace.study.landmarks.get(self.workspace.landmark)
            name, begun = chosen.name if chosen else "", bool(self.marking.marks)
            return review_prompt(proposals, self.panel.queue.limit, name, begun=begun)
        predicted = self.live.predicted
        if predicted and self.panel.make.isVisible() and not self.panel.waiting():
            hint = "Make specimens from them, with the button on the right."
            return Prompt("Some predicted instances have no specimen", hint)
        return self._route.idle_prompt("landmarks" if self.live.run or predicted else "")

    def progress(self, item: str) -> ItemProgress:
        proposals = self.live.of(item)
        if self.reviewing and needs_review(proposals):
            return self.panel.queue.progress(proposals)
        study = self.workspace.study
        marked = {mark.landmark for mark in study.data(item).marks}
        total, done = len(study.landmarks), len(marked & study.landmarks.keys())
        if curves := len(study.protocol_curves):
            total, done = total + curves, done + curves - len(untraced(study, item))
        text = "not marked"
        if done:
            text = "marked" if done == total else f"{done} of {total}"
        if item in self.seed_list.seeds:
            text = f"seed, {text}"
        return ItemProgress(text, done / max(total, 1))

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        workspace, proposals, limit = self.workspace, self.proposals, self.panel.queue.limit
        if not workspace.item:
            return
        landmarks, item = workspace.study.landmarks, workspace.study.items[workspace.item]
        self._painted = (item.id, proposals)
        if self._has_curves:
            self.knots.paint_curves(painter, viewport, but=proposals.curves)
            paint_proposed_curves(painter, viewport, self.tracer.tracing.curves, proposals, limit)
        paint_proposals(painter, viewport, landmarks, workspace.data.curves, proposals, limit)
        remarks = {
            landmark: f"  {uncertainty_text(each, item)}" if each.uncertainty > limit else ""
            for landmark, each in proposals.landmarks.items()
        }
        points = self.points()
        paint_landmarks(
            painter,
            viewport,
            landmarks,
            points,
            workspace.landmark,
            remarks=remarks,
            occluded=self.marking.occluded,
        )

    @property
    def must_place(self) -> bool:
        return not self.reviewing and super().must_place

    def points(self) -> dict[str, Floats]:
        """Colleagues' marks show where the user has none, since they constrain the fit too."""
        points, own = super().points(), self.marking.marks
        if self.workspace.item:
            truth = landmark_truth(self.workspace.study, [self.workspace.item])
            for landmark, x, y in zip(truth.landmarks, truth.x[0], truth.y[0], strict=True):
                if not np.isnan(x) and landmark not in own:
                    points[landmark] = np.array([x, y])
            points |= {id: np.array([p.x, p.y]) for id, p in self.proposals.landmarks.items()}
        return self._current_first(points)

    def put(self, pointer: Pointer, grabbed: str) -> None:
        if self.reviewing and not self._target(grabbed):
            self.workspace.warned.emit(
                "Drag a point to correct it, or click it and then its place."
            )
        else:
            super().put(pointer, grabbed)

    def _target(self, grabbed: str) -> str:
        if self.reviewing:
            return grabbed or self.workspace.landmark or next(iter(self.proposals.missing), "")
        return super()._target(grabbed)

    def _move_on(self, marked: str) -> None:
        if self.reviewing:
            self.workspace.choose_landmark("")
            self._just_placed = marked
        else:
            super()._move_on(marked)

    def _start_item(self) -> None:
        self.tracer.goes_on = not self.reviewing
        if self.active and self.reviewing and self.tracer.curve:
            self.tracer.choose("")
        if self.active and (self.reviewing or self.workspace.item not in self.seed_list.unfinished):
            self.workspace.choose_landmark("")
        else:
            super()._start_item()

    def _nudge(self, right: int, down: int) -> None:
        landmark = self.workspace.landmark
        if landmark in self.proposals.landmarks:
            self.workspace.apply(self.marking.place(landmark, self.points()[landmark]))
        super()._nudge(right, down)

    def _delete(self) -> None:
        if self.tracer.curve in self.proposals.curves and self.tracer.knot is None:
            self.workspace.warned.emit("It is only proposed. Press M if the curve is absent.")
        else:
            super()._delete()

    def _edit_protocol(self) -> None:
        super()._edit_protocol()
        self._sent_to_editor = True

    def _return_from_editor(self, view: str) -> None:
        """The protocol's editor ends by asking for Mark, but the user came from here."""
        sent, self._sent_to_editor = self._sent_to_editor, False
        if sent and view == "mark_landmarks":
            self.workspace.go_to(view="propose")

    def _confirm(self) -> None:
        """A flagged image is accepted only by its button, or once a point has been corrected."""
        if self._learning:
            return
        if self.tracer.curve and self.tracer.in_order:
            self.tracer.finish()
        elif not self.reviewing and not self.seed_list.unfinished:
            self.panel.propose()
        elif (self.proposals.flag and not self.marking.marks) or (
            self.proposals.missing and not self.proposals.count
        ):
            self._route.skip()
        else:
            self._accept()

    @property
    def _learning(self) -> bool:
        """Whether the proposals shown are about to be replaced."""
        return self.panel.job.running and not self.live.arriving

    def _accept(self) -> None:
        """Accept what was last drawn, even if a refit has come in since."""
        workspace, (item, painted) = self.workspace, self._painted
        if self._learning:
            return
        if self.canvas.marks_hidden and self.proposals.count:
            self.canvas.toggle_marks()  # nobody should accept what they cannot see
            return
        on_screen = item == workspace.item and self.reviewing and self.canvas.isVisible()
        shown = painted if on_screen else self.proposals
        change = accept(workspace.study, workspace.annotator, {workspace.item: shown})
        if change.put:
            workspace.apply(change)
        if self.proposals.missing:  # the user places those next
            workspace.choose_landmark("")
            self.canvas.setFocus()
        else:
            self._route.go_to_first()

    def _set_all_absent(self) -> None:
        marking, item = self.marking, self.workspace.item
        marks = (marking.set_absent(landmark).put[0] for landmark in self.proposals.landmarks)
        self.workspace.apply(Change("set all absent", tuple(marks), item=item))
        self._route.go_to_first()

    def _accept_confident(self) -> None:
        annotator = self.workspace.annotator
        self._route.accept_confident(
            lambda study, confident: accept(study, annotator, confident),
            lambda own: own.count,
            self.live.read_ahead,
        )

    def _propose_in_sample(self) -> None:
        """A sample that comes with its seeds shows its first proposals unasked."""
        is_ready = not self.seed_list.unfinished and stored_proposals(self.workspace.study) is None
        if is_ready and is_proposing_sample(self.workspace.project.folder):
            self.panel.propose()

    def _frame(self) -> None:
        if self.active and self.reviewing:
            self._framing.show(self.points().values(), self.proposals)

    def _follow_refit(self, item: str) -> None:
        if self.active and self.reviewing and item == self.workspace.item:
            self._framing.follow(self.points().values())

    def _refresh(self) -> None:
        if not self.active:
            return
        run = self.live.run if self.reviewing else None
        self._imported.setVisible(run is None or bool(self.choice.shown("landmarks").imported))
        self.protocol.setVisible(run is None)
        self.expected.setVisible(run is not None)
        if run is not None:
            self.expected.show_run(run)
        self.panel.refresh()
        self.canvas.redraw()
        self.changed.emit()
