"""The Mark tab for boxes, where an annotator draws them, or corrects imported or proposed ones."""

from collections.abc import Mapping
from functools import cache, partial
from typing import ClassVar

from PySide6.QtCore import Qt, Signal

from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.change import Change
from gcm_studio.model.records import Box, PreLabel
from gcm_studio.project.boxes import box_changes, pre_labels
from gcm_studio.project.boxes.box_changes import BoxState, EditableBox
from gcm_studio.project.boxes.pre_labels import PreLabelSource
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.imported_marks.boxes import shown_boxes
from gcm_studio.project.imported_marks.mark_sets import MarkSet
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.text import counted
from gcm_studio.ui.boxes.box_batch import BoxStyle, DrawnBox
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.boxes.class_list import ClassList, class_colours
from gcm_studio.ui.boxes.editing.box_table import BoxesOfImage, dialog_handlers
from gcm_studio.ui.boxes.editing.clipboard import BoxClipboard
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from gcm_studio.ui.boxes.pre_labels.panel import PreLabelPanel
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.detections.map_card import MapCard
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.imported_marks.choice import CHOOSE_PROMPT, MarksChoice, unchosen_progress
from gcm_studio.ui.imported_marks.panel import ImportedMarksPanel
from gcm_studio.ui.segmenting.click_to_box import BoxToolPanel
from gcm_studio.ui.team.hidden_scores import HiddenWhileBlind
from gcm_studio.ui.widgets.controls import button, column, frame, label
from gcm_studio.ui.widgets.panel import Panel, stacked

_FINISH = "You have drawn every box on this image, even if that is none (Enter)"


class MarkBoxes(BoxView):
    accepted = Signal()  # the proposals on the present image

    follows_own_list = True

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        **BoxView.titles_of_commands,
        "confirm": "Accept the proposals, or finish this image",
        "next_flagged": "Next unfinished image",
        "previous_flagged": "Previous unfinished image",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self._own: dict[str, Box | TrueBox] = {}
        self.proposals: dict[str, PreLabel] = {}  # those that are pending here, by id
        self._counted = 0  # the proposals that the prompt tells of
        self._asked: WorkItem | None = None  # where Enter was last pressed with nothing drawn
        self.choice = workspace.shared(MarksChoice)
        self.imported = ImportedMarksPanel(workspace, "boxes")
        self.pre_labels = PreLabelPanel(workspace, self.accept, self.reject)
        self._colours: dict[str, str] = {}
        self.classes, self.box_list = ClassList(self), BoxesOfImage(self)
        self.inspector = self.box_list.inspector
        self._clipboard = BoxClipboard(self, self._boxes_on)
        self.finish_button = button("", self._toggle_finished, symbol="check", tip=_FINISH)
        self.finish_button.setCheckable(True)
        self._status = label(role="muted", wrap=True)
        self._finishing = image = Panel("This image")
        image.header.addWidget(self.finish_button)
        image.body.addWidget(self._status)
        self.score = MapCard(workspace)
        self.scores = HiddenWhileBlind(workspace, self.score)
        self.tools = BoxToolPanel(self, self._add_clicked)
        above = frame(column(self.tools, self.imported, self.pre_labels, self.classes, spacing=0))
        self.side = stacked(above, self.box_list, image, self.scores, sizes=(10, 8, 0, 0))
        self.foot = frame(column(self.classes.guide))
        self.imported.refresh()
        if workspace.in_pack:  # which holds no run
            self.scores.hide()
        self.refreshed.connect(self._show_status)
        workspace.shared(PreLabelChoice).changed.connect(self._follow_source)
        workspace.visibility_changed.connect(self.refresh)
        workspace.leaving_item.connect(self._finish_if_drawn_on)

    @property
    def finished(self) -> bool:
        return self._is_finished(self.workspace.work_item)

    def source(self) -> PreLabelSource | None:
        return self.workspace.shared(PreLabelChoice).source

    def pending(self, work_item: WorkItem) -> list[PreLabel]:
        """The proposals on a work item. One that the user has finished has none."""
        workspace, shown = self.workspace, self.choice.shown("boxes", work_item)
        if shown.chosen is None or (not shown.correcting and self._is_finished(work_item)):
            return []
        source = None if workspace.hides_hints else self.source()
        there = self._boxes_on(work_item)
        found = pre_labels.pending(workspace.study, work_item.item, shown.own, there, source)
        return [one for one in found if not one.run] if workspace.hides_hints else found

    def accept(self) -> None:
        workspace, shown = self.workspace, self.choice.shown("boxes")
        if self.proposals and self.canvas.marks_hidden:
            self.canvas.toggle_marks()  # nobody should accept what they cannot see
        elif self.proposals and shown.chosen:
            proposals, item = list(self.proposals.values()), workspace.item
            self.selected = ""
            workspace.apply(
                pre_labels.accept(workspace.study, item, shown.own, shown.chosen, proposals)
            )
            workspace.confirmed.emit(f"Accepted {counted(len(proposals), 'proposal')}.")
            self.accepted.emit()

    def reject(self) -> None:
        self.workspace.apply(pre_labels.reject(self.workspace.item, list(self.proposals.values())))

    def read_boxes(self) -> Mapping[str, EditableBox]:
        self.proposals = {one.id: one for one in self.pending(self.workspace.work_item)}
        self._own = {box.id: box for box in self._boxes_on(self.workspace.work_item)}
        self._colours = class_colours(self.workspace.study)
        return {**self._own, **self.proposals}

    def make_layer(self) -> BoxLayer:
        legend = {"Proposal": _proposal_style(None), "Box": _style(None, False)}
        return BoxLayer([self.batch()], legend if self.proposals else None)

    def drawn(self, box: str) -> DrawnBox:
        drawn = super().drawn(box)
        if (proposal := self.proposals.get(box)) is None:
            return drawn
        score = "" if proposal.score is None else f"{proposal.score:.2f}"
        detail = "added" if not proposal.run else "edited" if proposal.edited else score
        return drawn._replace(tag=f"{drawn.tag}? {detail}".strip())

    def style(self, box: str) -> BoxStyle:
        if proposal := self.proposals.get(box):
            return _proposal_style(self._colours.get(proposal.label))
        if (own := self._own.get(box)) is None:
            return _style(self._colours.get(self.label), False)
        return _style(self._colours.get(own.label), own.difficult or own.crowd)

    def draw(self, corners: Corners) -> None:
        if self.choice.may_mark("boxes"):
            super().draw(corners)

    def adding(self, state: BoxState) -> Change:
        return self._adding_on(self.workspace.work_item, state)

    def _adding_on(self, work_item: WorkItem, state: BoxState) -> Change:
        shown = self.choice.shown("boxes", work_item)
        annotator, repeat = shown.chosen or shown.own
        # A box of their own would make this image's truth before the rest was accepted.
        is_read = self.active and work_item == self.workspace.work_item
        waits = (
            bool(self.proposals if is_read else self.pending(work_item)) and not shown.correcting
        )
        draw = box_changes.draw_pre_label if waits else box_changes.draw_box
        return draw(self.workspace.study, work_item.item, annotator, state, repeat)

    def _add_clicked(self, work_item: WorkItem, state: BoxState) -> None:
        """The answer may come after the user has moved on, which finishes an image with boxes."""
        workspace, change = self.workspace, self._adding_on(work_item, state)
        is_here = workspace.work_item == work_item
        if is_here and not (self.tools.clicks.queue.objects or self.selected):
            self.store(change)  # so that the keys act on it
        else:
            workspace.apply(change)
        if not (is_here or self._is_finished(work_item) or self.pending(work_item)):
            item, repeat = work_item
            workspace.apply(box_changes.set_finished(item, workspace.annotator, True, repeat))

    def editing(self, box: str, state: BoxState) -> Change:
        if box in self.proposals:
            return box_changes.edit_pre_label(self.proposals[box], state)
        at, shown = self.workspace, self._own[box]
        if isinstance(shown, TrueBox):
            return box_changes.correct_true_box(at.study, at.item, at.annotator, shown, state)
        return box_changes.edit_box(shown, state)

    def deleting(self, box: str) -> Change:
        if box in self.proposals:
            return pre_labels.reject(self.workspace.item, [self.proposals[box]])
        at, shown = self.workspace, self._own[box]
        if isinstance(shown, TrueBox):
            return box_changes.reject_true_box(at.study, at.item, at.annotator, shown)
        if shown.proposed_by:
            return pre_labels.delete_accepted(shown, self.choice.shown("boxes").own)
        return box_changes.delete_box(shown)

    def enter(self) -> None:
        super().enter()
        self.tools.use()

    def pending_step(self) -> str:
        return self.tools.clicks.pending_step()

    def handlers(self) -> Handlers:
        handlers: Handlers = {
            **super().handlers(),
            **self._clipboard.handlers(),
            **dialog_handlers(self),
            "confirm": self._confirm,
            "next_flagged": partial(self._go_to_unfinished, 1),
            "previous_flagged": partial(self._go_to_unfinished, -1),
        }
        return {**self.tools.clicks.wrapped(handlers), "click_to_box": self.tools.toggle}

    def prompt(self) -> Prompt:
        shown = self.choice.shown("boxes")
        if shown.chosen is None:
            return CHOOSE_PROMPT
        clicks = self.tools.clicks
        if clicks.in_use and (clicks.has_news or not (self.selected or self.proposals)):
            return clicks.prompt(f"Click an object: {self.class_name(self.label)}")
        if several := self.selection_prompt():
            return several
        if self.selected:
            hint = "Drag it or its handles. Arrows nudge, digits relabel, Delete removes."
            return Prompt(f"Selected: {self.drawn(self.selected).tag}", hint)
        if self.proposals:
            hint = "Enter accepts them all. Before that, click one to change it, or drag to add."
            return Prompt(f"Check {counted(len(self.proposals), 'proposal')}", hint)
        hint = (
            "Drag, or click two corners. Click a box to change it. Enter, or moving on, finishes."
        )
        if shown.correcting:
            hint = "Drag to add a missing box. Click a box to move, relabel or delete it."
        elif not self.states:
            hint = "Drag, or click two corners. Digits choose the class. Enter: no objects here."
        return Prompt(f"Draw a box: {self.class_name(self.label)}", hint)

    def progress(self, item: str) -> ItemProgress:
        return self.work_item_progress(WorkItem(item))

    def work_item_progress(self, work_item: WorkItem) -> ItemProgress:
        if (shown := self.choice.shown("boxes", work_item)).chosen is None:
            return unchosen_progress(shown)
        count = len(self._boxes_on(work_item))
        boxes = counted(count, "box")
        if waiting := self._count_pending(work_item, shown.own, count):
            text = f"{count:,} + {waiting:,} proposed" if count else f"{waiting:,} proposed"
            return ItemProgress(text, 0.5 if count else 0.0)
        if self._is_finished(work_item):
            return ItemProgress(boxes if count else "no objects", 1.0)
        return ItemProgress(f"{boxes} so far", 0.5) if count else ItemProgress("not marked")

    def _count_pending(self, work_item: WorkItem, own: MarkSet, boxes: int) -> int:
        """An untouched image needs no comparing of boxes, which keeps a long list quick."""
        study, source = self.workspace.study, None if self.workspace.hides_hints else self.source()
        edits = pre_labels.stored_edits(study, work_item.item, own)
        detected = len(source.rows(study, work_item.item)) if source else 0
        if edits or (detected and (boxes or self._is_finished(work_item))):
            return len(self.pending(work_item))
        return detected

    def _follow_source(self) -> None:
        self.refresh()
        self.workspace.worklist_changed.emit()  # other images now have proposals
        self.changed.emit()

    def _boxes_on(self, work_item: WorkItem) -> list[Box | TrueBox]:
        shown = self.choice.shown("boxes", work_item)
        return shown_boxes(self.workspace.study, work_item.item, shown)

    def _is_finished(self, work_item: WorkItem) -> bool:
        shown = self.choice.shown("boxes", work_item)
        return shown.correcting or box_changes.is_finished(
            self.workspace.study, work_item.item, *shown.own
        )

    def _confirm(self) -> None:
        """Finishing with no boxes disputes everyone else's, so one Enter is not enough for that."""
        workspace = self.workspace
        if not self.choice.may_mark("boxes"):
            return
        if self.proposals:
            self.accept()
        elif self.choice.shown("boxes").correcting:
            workspace.confirmed.emit("Imported images are finished already. Press D for the next.")
        elif self.states or self.finished or workspace.in_pack:
            self._set_finished(True)
        elif workspace.hides_hints:  # every image asks, or asking would tell of others' boxes
            if self._asked == workspace.work_item:
                self._set_finished(True)
            else:
                self._asked = workspace.work_item
                workspace.warned.emit("Nothing is drawn. Press Enter again for no objects.")
        elif box_truth(workspace.study, workspace.item).boxes:
            workspace.warned.emit("Others have boxes here. If you see none, click Finish.")
        else:
            self._set_finished(True)

    def _set_finished(self, finished: bool) -> None:
        workspace = self.workspace
        if workspace.item and finished != self.finished:
            item, repeat = workspace.work_item
            workspace.apply(box_changes.set_finished(item, workspace.annotator, finished, repeat))

    def _toggle_finished(self) -> None:
        if self.proposals:
            self.accept()
        else:
            self._set_finished(not self.finished)

    def _finish_if_drawn_on(self) -> None:
        if self.active and self.states and not self.proposals:
            self._set_finished(True)

    def _go_to_unfinished(self, step: int) -> None:
        if not self.go_to_unfinished(step):
            self.workspace.confirmed.emit("No other image is left to mark.")

    def _show_status(self) -> None:
        finished = self.finished
        self.pre_labels.show_pending(len(self.proposals))
        if self._counted != len(self.proposals):
            self._counted = len(self.proposals)
            self.changed.emit()  # the page words its prompt before this view has read an edit
        verb = "Finished" if finished else "Accept and finish" if self.proposals else "Finish"
        self.finish_button.setText(verb if self.states else f"{verb}, no objects")
        self.finish_button.setChecked(finished)
        shown = self.choice.shown("boxes")
        is_afresh = shown.chosen is not None and not shown.correcting
        self.finish_button.setEnabled(bool(self.workspace.item) and is_afresh)
        self._finishing.setVisible(is_afresh)  # an imported image is finished already
        if self.proposals:
            self._status.setText("Nothing counts until you accept.")
        elif self.workspace.hides_hints:
            self._status.setText("You have finished it." if finished else "It is still to do.")
        elif finished:
            self._status.setText("You count in this image's consensus.")
        elif any(done.repeat == 1 for done in self.workspace.data.finished):
            self._status.setText("Your boxes join the others' once you finish.")
        else:
            self._status.setText("Nobody has finished this image yet.")


@cache
def _proposal_style(colour: str | None) -> BoxStyle:
    return _style(colour, False)._replace(line=Qt.PenStyle.DashLine, proposed=True)


@cache
def _style(colour: str | None, flagged: bool) -> BoxStyle:
    line = Qt.PenStyle.DashLine if flagged else Qt.PenStyle.SolidLine
    return BoxStyle(colour or series_colour(0).name(), line=line)
