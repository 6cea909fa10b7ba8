"""Comments on the present item: written in Review, and read and marked done in Mark."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QScrollArea, QWidget

from gcm_studio.model.change import Change
from gcm_studio.model.records import Comment
from gcm_studio.project.team import comments
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.project.team.comments import Addressee, CommentSubject
from gcm_studio.text import counted, listed
from gcm_studio.ui.core.view import ItemProgress, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import (
    button,
    column,
    frame,
    icon_button,
    label,
    narrow_combo,
    row,
)
from gcm_studio.ui.widgets.panel import Panel

_READING_HEIGHT, _REVIEWING_HEIGHT = 76, 112  # of the list, in pixels


class CommentsPanel(Panel):
    """Its height does not depend on the item in Mark, so that the canvas stays where it is."""

    def __init__(self, workspace: Workspace, *, reviewing: bool) -> None:
        super().__init__("Comments")
        self._workspace, self._reviewing = workspace, reviewing
        self._view: View | None = None
        self._task, self._subject = "", CommentSubject()
        self._choices: list[list[Addressee]] = []
        self._shown: object = None
        self._study = workspace.study
        self._commented = {item for item, data in self._study.by_item.items() if data.comments}
        self._is_for_me = False
        self.next = button("", self._go_to_next, role="flat", tip="Go to the next open comment.")
        self.list = QScrollArea(widgetResizable=True)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setFixedHeight(_REVIEWING_HEIGHT if reviewing else _READING_HEIGHT)
        self.to, self.text = narrow_combo(), QLineEdit(maxLength=comments.LONGEST)
        self.to.setAccessibleName("Whom the comment is for")
        self.text.setAccessibleName("Comment")
        self.text.returnPressed.connect(self._add)
        self.add = button("Add", self._add, tip="The annotator sees it in Mark (Enter).")
        if reviewing:
            self.header.addWidget(self.to, 100)
            self.body.addLayout(row(self.text, self.add))
        self.header.addWidget(self.next)
        self.body.addWidget(self.list)
        self.hide()
        workspace.study_changed.connect(self.refresh)
        workspace.item_changed.connect(self.refresh)
        workspace.worklist_changed.connect(self.refresh)

    @property
    def _reader(self) -> str:
        return "" if self._reviewing else self._workspace.annotator

    def follow(self, view: View | None, task: str) -> None:
        """Serve this view, or none."""
        self._view, self._task = view, task
        self.refresh()

    def with_count(self, work_item: WorkItem, progress: ItemProgress) -> ItemProgress:
        """An item's line in the list. An open comment leaves its annotator something to do."""
        if self._view is None or not (count := len(self._open(work_item))):
            return progress
        text = " · ".join(filter(None, (counted(count, "comment"), progress.text)))
        done = progress.done if self._reviewing else min(progress.done, 0.99)
        return replace(progress, text=text, done=done, flagged=True)

    def refresh(self) -> None:
        workspace, study = self._workspace, self._workspace.study
        if self._view is None:
            self.hide()
            return
        touched, self._study = study.touched_since(self._study), study
        self._commented -= touched
        self._commented |= {item for item in touched if study.data(item).comments}
        here = comments.comments_on(workspace.data, self._task, workspace.work_item, self._reader)
        waiting = sum(len(self._open(one)) for one in self._with_comments())
        self._is_for_me |= bool(waiting or here)
        self.setVisible(self._reviewing or self._is_for_me)
        self.next.setText(f"Next ({waiting:,})")
        self.next.setVisible(waiting > 0)
        self.list.setVisible(bool(here) or not self._reviewing)
        rows = [(c, comments.about(study, c), comments.done_by(workspace.data, c)) for c in here]
        if rows != self._shown:
            self._shown = rows
            lines = [self._line(*one) for one in rows] or [label("None here.", "muted")]
            if (old := self.list.takeWidget()) is not None:
                old.deleteLater()  # one of its buttons may be answering a click
            self.list.setWidget(frame(column(*lines, None, spacing=2), "panel"))
        if self._reviewing:
            self._offer(self._view.comment_subject())

    def _open(self, work_item: WorkItem) -> list[Comment]:
        data = self._workspace.study.data(work_item.item)
        return comments.open_comments(data, self._task, work_item, self._reader)

    def _with_comments(self) -> list[WorkItem]:
        worklist = self._workspace.worklist if self._commented else ()
        return [one for one in worklist if one.item in self._commented]

    def _line(self, comment: Comment, about: str, done_by: list[str]) -> QWidget:
        me = self._workspace.annotator
        to = f" to {comment.to or 'everyone'}" if self._reviewing else ""
        text = f"{comment.author}{to}{f', on {about}' if about else ''}: {comment.text}"
        is_done = bool(done_by) if self._reviewing else me in done_by
        if self._reviewing and done_by:
            text += f" (done by {listed(done_by)})"
        words = label(text, "muted" if is_done else "", wrap=True)
        words.setMinimumWidth(1)
        parts = row(spacing=4)
        parts.addWidget(words, 1)
        if about:
            parts.addWidget(icon_button("crosshair", "Show it", partial(self._show, comment)))
        if self._reviewing:
            gone = Change("delete comment", delete=(comment,), item=comment.item)
            parts.addWidget(icon_button("trash", "Delete it", partial(self._workspace.apply, gone)))
        else:
            done = QCheckBox("Done")
            done.setChecked(is_done)
            done.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            done.clicked.connect(
                lambda: self._workspace.apply(comments.set_done(comment, me, not is_done))
            )
            parts.addWidget(done)
        line = QWidget()
        line.setLayout(parts)
        return line

    def _offer(self, subject: CommentSubject) -> None:
        workspace = self._workspace
        each = comments.addressees(workspace.data, self._task, subject)
        everyone = each if subject.boxes else [Addressee()]
        choices = [everyone, *([one] for one in each)]
        if (choices, subject) != (self._choices, self._subject):
            self._choices, self._subject = choices, subject
            self.to.clear()
            self.to.addItem("To all who drew it" if subject.boxes else "To everyone")
            for name, repeat, _ in each:
                self.to.addItem(f"To {name}" + f", repeat {repeat}" * (repeat > 1))
            if subject.chosen in each:
                self.to.setCurrentIndex(choices.index([subject.chosen], 1))
        landmark = workspace.study.landmarks.get(subject.landmark)
        about = "the chosen box" if subject.boxes else f"this {workspace.item_noun}"
        self.text.setPlaceholderText(f"Comment on {landmark.name if landmark else about}")

    def _add(self) -> None:
        at, to, text = self._workspace, self._choices[self.to.currentIndex()], self.text.text()
        if at.item and at.try_apply(
            lambda study: comments.leave_comment(
                study, at.item, self._task, at.annotator, text, to, self._subject.landmark
            )
        ):
            self.text.clear()
            self.text.clearFocus()

    def _show(self, comment: Comment) -> None:
        if comment.landmark:
            self._workspace.choose_landmark(comment.landmark)
        elif comment.box and self._view is not None:
            self._view.show_box(comment.box)

    def _go_to_next(self) -> None:
        if self._view is not None:
            order, here = self._workspace.worklist, self._workspace.work_item
            at = order.index(here) + 1 if here in order else 0
            for work_item in order[at:] + order[:at]:
                if found := self._open(work_item):
                    self._workspace.go_to_work_item(work_item)
                    self._show(found[0])
                    return
