"""Propose, for boxes: finish a few images as in Mark, and then review the boxes on the rest."""

from collections.abc import Mapping
from typing import ClassVar

from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.boxes import pre_labels
from gcm_studio.project.boxes.box_changes import own_boxes
from gcm_studio.project.boxes.pre_labels import PreLabelSource
from gcm_studio.project.imported_marks.mark_sets import MarkSet
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.text import counted
from gcm_studio.ui.boxes.mark_view import MarkBoxes
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.proposals.boxes.boxes_panel import BoxesPanel, ProposedImage
from gcm_studio.ui.proposals.review_loop.review_route import ReviewRoute
from gcm_studio.ui.widgets.controls import column, frame, icon_button
from gcm_studio.ui.widgets.panel import stacked

_BOXES_AN_IMAGE = 20  # a guess, which only decides whether accepting gets a progress bar


class ProposeBoxes(MarkBoxes):
    """The image shown keeps its proposals while others are replaced, so no box shifts."""

    follows_own_list = False

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        **MarkBoxes.titles_of_commands,
        "confirm": "Go on, or accept the image",
        "propose": "Propose the other boxes",
        "accept_confident": "Accept the confident images",
        "next_flagged": "Next image to do",
        "previous_flagged": "Previous image to do",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.panel = panel = BoxesPanel(workspace)
        self._shown: tuple[str, PreLabelSource | None] = ("", None)
        self._route = ReviewRoute(self, panel)
        self._mark_side = self.side  # which holds the parts that Mark's methods still update
        self._imported = frame(column(self.imported))
        above = frame(column(self.tools, self._imported, self.classes, spacing=0))
        self.side = self._panels = stacked(above, self.box_list, panel, sizes=(5, 2, 6))
        self._sizes_with_classes: list[int] = []
        tip = "List the boxes in place of the classes"
        self.list_button = icon_button("list-dashes", tip, self._swap_lists)
        self.list_button.setCheckable(True)
        header = self.box_list.header
        header.insertWidget(header.indexOf(self.box_list.find_button), self.list_button)
        panel.changed.connect(self.refresh)
        panel.began.connect(self._show_latest)
        panel.queue.accepted.connect(self._accept_and_go_on)
        panel.queue.confident_accepted.connect(self._accept_confident)
        self.accepted.connect(self._go_on)
        panel.confidence.editingFinished.connect(self._leave_confidence)

    def enter(self) -> None:
        if not self.panel.open_step():
            self._route.suggest_seeds()
        super().enter()

    def source(self) -> PreLabelSource | None:
        """There is none while seeds are marked, to avoid bias."""
        latest, here = self.panel.source, self.workspace.item
        if latest is None or not self.panel.reviewing or here not in self.panel.waiting():
            return None
        item, shown = self._shown
        if item != here or shown is None:
            self._shown = (here, shown := latest)
        same_run = shown.run.id == latest.run.id
        is_chosen = latest.confidence != pre_labels.suggested_confidence(latest.run)
        return PreLabelSource(shown.run, latest.confidence) if same_run or is_chosen else shown

    def refresh(self) -> None:
        if self.active:
            self._imported.setVisible(bool(self.choice.shown("boxes").imported))
            self.panel.refresh()
            super().refresh()
            self.changed.emit()

    def handlers(self) -> Handlers:
        wrapped = self.tools.clicks.wrapped(own := self._route.handlers())
        return {**super().handlers(), **{command: wrapped[command] for command in own}}

    def following_item(self) -> str:
        return self._route.following_item()

    def prompt(self) -> Prompt:
        panel = self.panel
        if self.selected or self.pending_step():
            return super().prompt()
        if not panel.reviewing:
            return self._route.seeds_prompt() or super().prompt()
        if (image := panel.waiting().get(self.workspace.item)) is None:
            return self._route.idle_prompt("boxes" if panel.run else "")
        if image.flag:
            return Prompt(f"Flagged: {image.flag}", "Enter skips it.")
        if not self.states:
            return Prompt("No box is proposed", "Drag to add one. Enter: no objects here.")
        return super().prompt()

    def work_item_progress(self, work_item: WorkItem) -> ItemProgress:
        if self.panel.reviewing and (image := self.panel.waiting().get(work_item.item)):
            return self.panel.queue.progress(image)
        progress = super().work_item_progress(work_item)
        if work_item.item in self.panel.seed_list.seeds:
            return ItemProgress(f"seed, {progress.text}", progress.done)
        return progress

    def _count_pending(self, work_item: WorkItem, own: MarkSet, boxes: int) -> int:
        return 0  # the images that have proposals are in the queue, which words them

    def _confirm(self) -> None:
        panel, here = self.panel, self.workspace.item
        if not panel.reviewing:
            self._confirm_seed()
        elif (image := panel.waiting().get(here)) is None:
            self._route.go_to_first()
        elif image.flag:
            self._route.skip()
        else:
            self._accept_and_go_on()

    def _confirm_seed(self) -> None:
        """Enter finishes a seed and goes to the next. After the last, one more proposes."""
        panel, here = self.panel, self.workspace.item
        if here in panel.seed_list.unfinished or (self.states and not self.finished):
            super()._confirm()
            if self.finished:
                self._route.go_to_first()
        elif panel.seed_list.unfinished:
            self._route.go_to_first()
        elif not panel.job.running:
            panel.propose()

    def _accept_and_go_on(self) -> None:
        if self.pending_step():
            self.handlers()["confirm"]()
        elif self.canvas.marks_hidden and self.proposals:
            self.canvas.toggle_marks()  # nobody should accept what they cannot see
        elif self.proposals:
            self.accept()
        elif self.choice.may_mark("boxes"):
            self._set_finished(True)
            self._go_on()

    def _go_on(self) -> None:
        self._route.go_to_first()
        self.panel.relearn_if_due()

    def _swap_lists(self) -> None:
        """A low window has room for only one of them above the proposals."""
        self.classes.setVisible(not self.list_button.isChecked())
        if self.classes.isHidden():
            self._sizes_with_classes = above, boxes, proposals = self._panels.sizes()
            freed = self.classes.height()
            self._panels.setSizes([above - freed, boxes + freed, proposals])
        else:
            self._panels.setSizes(self._sizes_with_classes)

    def _leave_confidence(self) -> None:
        if self.panel.confidence.hasFocus():
            self.canvas.setFocus()

    def _show_latest(self) -> None:
        self._shown = ("", None)
        self.refresh()

    def _accept_confident(self) -> None:
        own, here = MarkSet(self.workspace.annotator, 1), self.workspace.item
        latest, shown = self.panel.source, self.source()

        def accept(study: Study, confident: Mapping[str, ProposedImage]) -> Change:
            changes = []
            for item in confident:
                source, there = shown if item == here else latest, own_boxes(study, item, *own)
                proposals = pre_labels.pending(study, item, own, there, source)
                changes.append(pre_labels.accept(study, item, own, own, proposals))
            return Change(
                f"accept {counted(len(changes), 'image')}",
                tuple(record for change in changes for record in change.put),
                tuple(record for change in changes for record in change.delete),
            )

        self._route.accept_confident(accept, lambda _: _BOXES_AN_IMAGE)
