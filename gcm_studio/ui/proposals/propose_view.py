"""Propose: mark a few seeds as in Mark, and then review what the program makes of the rest."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.accepting import accept, is_confident
from gcm_studio.project.proposals.propagation import stored_proposals
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.project.proposals.seed_choice import can_propose
from gcm_studio.project.samples.catalogue import is_proposing_sample
from gcm_studio.text import counted
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.crops.landmark_sheet import LandmarkSheet
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.landmarks.mark_view import MarkLandmarks
from gcm_studio.ui.proposals.framing import Framing
from gcm_studio.ui.proposals.leave_one_out_panel import LeaveOneOutPanel
from gcm_studio.ui.proposals.live_proposals import LiveProposals
from gcm_studio.ui.proposals.proposal_layer import paint_proposals
from gcm_studio.ui.proposals.proposal_sheet import ProposalSheet
from gcm_studio.ui.proposals.propose_panel import ProposePanel
from gcm_studio.ui.proposals.review_order import needs_review
from gcm_studio.ui.proposals.review_route import ReviewRoute
from gcm_studio.ui.proposals.wording import proposal_progress, review_prompt, uncertainty_text
from gcm_studio.ui.widgets.controls import column, frame
from gcm_studio.ui.widgets.panel import stacked


class ProposeView(MarkLandmarks):
    follows_own_list = False

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "confirm": "Go on, or accept the specimen",
        "next_flagged": "Next specimen to do",
        "previous_flagged": "Previous specimen to do",
    }

    def _build_side(self) -> QWidget:
        workspace = self.workspace
        self.live = LiveProposals(workspace, lambda: self.active)
        self.expected = LeaveOneOutPanel(workspace)
        self.panel = ProposePanel(workspace, self.live, self._accept, self._accept_confident)
        self.seed_list = self.panel.seed_list
        for signal in (
            self.live.changed,
            self.seed_list.changed,
            self.panel.steps.chosen,
            self.panel.queue.limit_changed,
            workspace.item_changed,
            workspace.landmark_changed,
        ):
            signal.connect(self._refresh)
        self.panel.steps.chosen.connect(self._start_item)
        self.seed_list.suggested.connect(self._go_to_first_seed)
        self.seed_list.suggested.connect(self._propose_in_sample)
        self.panel.began.connect(self._begin_review)
        self.panel.job.finished.connect(self._end_wait)
        self.panel.queue.all_absent.connect(self._set_all_absent)
        self._framing = Framing(self.canvas)
        self._route = ReviewRoute(workspace, self._to_do)
        self._painted = ("", ItemProposals())
        self._waiting_at = self._choosing_at = self._place()
        workspace.item_changed.connect(self._frame)
        self.live.refitted.connect(self._follow_refit)
        self.panel.queue.limit_box.editingFinished.connect(self._leave_limit)
        self._sent_to_editor = False
        workspace.view_requested.connect(self._return_from_editor)
        self.sheet = LandmarkSheet(self, ProposalSheet(self))
        self._imported = frame(column(self.imported))
        above = frame(column(self._imported, self.protocol, self.expected, spacing=0))
        return stacked(above, self.panel, sizes=(2, 3))

    @property
    def reviewing(self) -> bool:
        return self.panel.steps.choice == "review"

    @property
    def proposals(self) -> ItemProposals:
        """The proposals shown. There are none while seeds are marked, to avoid bias."""
        return self.live.of(self.workspace.item) if self.reviewing else ItemProposals()

    def enter(self) -> None:
        run = stored_proposals(self.workspace.study)
        if run is not None and not self.seed_list.seeds:
            self.panel.steps.choose("review")
            self.seed_list.method.setCurrentText(run.method)
            self.seed_list.choose(list(run.seeds))
        elif not (self.seed_list.seeds or self.seed_list.choosing or self.panel.job.running):
            self._choosing_at = self._place()
            self.seed_list.suggest()
        self.live.refresh()
        super().enter()
        self._frame()

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "confirm": self._confirm,
            "propose": self.panel.propose,
            "accept_confident": self._accept_confident,
            "next_flagged": partial(self._route.step, 1),
            "previous_flagged": partial(self._route.step, -1),
        }

    def prompt(self) -> Prompt:
        study, item, proposals = self.workspace.study, self.workspace.item, self.proposals
        if not can_propose(study):
            return Prompt("Proposals need images or curves", "File > Import adds them.")
        if self.reviewing:
            return self._review_prompt(proposals)
        if self.panel.job.running:
            return Prompt("Learning from the seeds", "The review opens by itself.")
        seeds, left = self.seed_list.seeds, self.seed_list.unfinished
        if self.seed_list.choosing and not seeds:
            return Prompt("Choosing the seeds", "They will be the first to mark.")
        if study.landmarks and seeds and not left:
            return Prompt("The seeds are marked", "Press Enter to propose the rest.")
        if item in left or not study.landmarks or self.workspace.landmark:
            return super().prompt()
        if not seeds:
            return Prompt("There are no seeds", "Add this specimen, or choose a number of seeds.")
        title = "This seed is marked" if item in seeds else "This specimen is not a seed"
        return Prompt(title, "Press Enter for the next seed.")

    def _review_prompt(self, proposals: ItemProposals) -> Prompt:
        if needs_review(proposals):
            chosen = self.workspace.study.landmarks.get(self.workspace.landmark)
            name, begun = chosen.name if chosen else "", bool(self.marking.marks)
            return review_prompt(proposals, self.panel.queue.limit, name, begun=begun)
        ready = len(self.live.queue())
        if self.live.arriving:
            more = "Press Enter for the most uncertain so far." if ready else ""
            return Prompt(f"Proposing: {ready:,} ready to review", more)
        if not ready and self.live.run is not None:
            return Prompt("The review is finished", "File > Export writes the landmarks.")
        more = "Press Enter for the most uncertain specimen." if ready else ""
        return Prompt("Nothing is proposed on this specimen", more)

    def progress(self, item: str) -> ItemProgress:
        proposals = self.live.of(item)
        if self.reviewing and needs_review(proposals):
            return proposal_progress(proposals, self.panel.queue.limit)
        marked = {mark.landmark for mark in self.workspace.study.data(item).marks}
        total = len(self.workspace.study.landmarks)
        done = len(marked & self.workspace.study.landmarks.keys())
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
        paint_proposals(painter, viewport, landmarks, workspace.data.curves, proposals, limit)
        remarks = {
            landmark: f"  {uncertainty_text(each, item)}" if each.uncertainty > limit else ""
            for landmark, each in proposals.landmarks.items()
        }
        points = self.points()
        paint_landmarks(painter, viewport, landmarks, points, workspace.landmark, remarks=remarks)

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
            return grabbed or self.workspace.landmark
        return super()._target(grabbed)

    def _move_on(self, marked: str) -> None:
        if self.reviewing:
            self.workspace.choose_landmark("")
            self._just_placed = marked
        else:
            super()._move_on(marked)

    def _start_item(self) -> None:
        if self.active and (self.reviewing or self.workspace.item not in self.seed_list.unfinished):
            self.workspace.choose_landmark("")
        else:
            super()._start_item()

    def _nudge(self, right: int, down: int) -> None:
        landmark = self.workspace.landmark
        if landmark in self.proposals.landmarks:
            self.workspace.apply(self.marking.place(landmark, self.points()[landmark]))
        super()._nudge(right, down)

    def _edit_protocol(self) -> None:
        super()._edit_protocol()
        self._sent_to_editor = True

    def _return_from_editor(self, view: str) -> None:
        """The protocol's editor ends by asking for Mark, but the user came from here."""
        sent, self._sent_to_editor = self._sent_to_editor, False
        if sent and view == "mark_landmarks":
            self.workspace.go_to(view="propose")

    def _leave_limit(self) -> None:
        """Enter in the box ends the typing, so that the next Enter accepts."""
        if self.panel.queue.limit_box.hasFocus():
            self.canvas.setFocus()

    def _confirm(self) -> None:
        """A flagged image is accepted only by its button, or once a point has been corrected."""
        if self._learning:
            return
        if not self.reviewing and not self.seed_list.unfinished:
            self.panel.propose()
        elif self.proposals.flag and not self.marking.marks:
            self._route.skipped.add(self.workspace.item)
            self._go_to_first()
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
        if self.canvas.marks_hidden and self.proposals.landmarks:
            self.canvas.toggle_marks()  # nobody should accept what they cannot see
            return
        on_screen = item == workspace.item and self.reviewing and self.canvas.isVisible()
        shown = painted if on_screen else self.proposals
        change = accept(workspace.study, workspace.annotator, {workspace.item: shown})
        if change.put:
            workspace.apply(change)
        self._go_to_first()

    def _set_all_absent(self) -> None:
        marking, item = self.marking, self.workspace.item
        marks = (marking.set_absent(landmark).put[0] for landmark in self.proposals.landmarks)
        self.workspace.apply(Change("set all absent", tuple(marks), item=item))
        self._go_to_first()

    def _accept_confident(self) -> None:
        workspace, limit = self.workspace, self.panel.queue.limit
        queue = self.live.queue() if self.reviewing else {}
        confident = {item: own for item, own in queue.items() if is_confident(own, limit)}
        if not confident:
            workspace.warned.emit("No specimen has confident proposals.")
            return
        self.panel.accepting.apply(
            "Accepting",
            partial(accept, annotator=workspace.annotator, proposals=confident),
            records=sum(len(own.landmarks) for own in confident.values()),
            then=partial(self._move_past, set(confident)),
            read_ahead=self.live.read_ahead,
        )

    def _move_past(self, accepted: set[str]) -> None:
        if self.workspace.item in accepted:
            self._go_to_first()
        self.workspace.confirmed.emit(f"Accepted {counted(len(accepted), 'specimen')}.")

    def _to_do(self) -> list[str]:
        if not self.active:
            return []
        return list(self.live.queue()) if self.reviewing else self.seed_list.unfinished

    def _go_to_first(self) -> None:
        if self.active:
            self._route.go_to_first()
            self._start_item()
            self.canvas.setFocus()

    def _place(self) -> tuple[str, object]:
        """Changes when the user moves on, or marks."""
        return self.workspace.item, self.workspace.data

    def _go_to_first_seed(self) -> None:
        """Unless the user has begun on this specimen while the seeds were being chosen."""
        if self._choosing_at[0] != self.workspace.item or self._choosing_at == self._place():
            self._go_to_first()
        self._choosing_at = ("", None)

    def _propose_in_sample(self) -> None:
        """A sample that comes with its seeds shows its first proposals unasked."""
        is_ready = not self.seed_list.unfinished and stored_proposals(self.workspace.study) is None
        if is_ready and is_proposing_sample(self.workspace.project.folder):
            self.panel.propose()

    def _begin_review(self) -> None:
        self._route.skipped.clear()
        self._waiting_at = self._place()
        self._start_item()
        self._refresh()
        if not self.live.arriving:
            self._go_to_first()

    def _end_wait(self) -> None:
        """Start with the most uncertain, unless the user has started without waiting."""
        waiting = self._waiting_at == self._place() and not needs_review(self.proposals)
        if self.reviewing and waiting:
            self._go_to_first()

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
