"""The project's blind setting, and how the project lead sees Review despite it."""

from PySide6.QtWidgets import QCheckBox

from gcm_studio.model.change import Change
from gcm_studio.model.settings import setting
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.messages import Message
from gcm_studio.ui.widgets.panel import Panel

_WHY = (
    "Hides other annotators' marks, the consensus, proposals and scores. "
    "In a shared folder this is a courtesy, not access control."
)
_WARNING = (
    "Review shows everyone's marks. If you still have marking to do, what you see there will "
    "pull your marks towards theirs, and the SD will come out too small.\n\n"
    "This opens the hidden tabs for you alone, on this computer. Mark stays blind."
)


class BlindPanel(Panel):
    def __init__(self, workspace: Workspace, review: str) -> None:
        super().__init__("Blind marking")
        self._workspace, self._review = workspace, review
        self.blind = QCheckBox("Everyone marks blind")
        self.review = button("Review as lead…", self._ask, symbol="eye")
        self.hide_review = button("Hide Review", self._hide_review, symbol="eye-slash")
        self.body.addLayout(row(self.blind, None, self.review, self.hide_review))
        self.body.addWidget(label(_WHY, "muted", wrap=True))
        self.blind.setMinimumHeight(self.review.sizeHint().height())
        self.blind.clicked.connect(self._set_blind)
        workspace.visibility_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._workspace
        self.blind.setChecked(workspace.study.settings.blind)
        self.review.setVisible(workspace.blinded)
        self.hide_review.setVisible(workspace.study.settings.blind and not workspace.blinded)

    def _set_blind(self, blind: bool) -> None:
        verb = "start" if blind else "end"
        self._workspace.apply(Change(f"{verb} blind marking", (setting("blind", blind),)))

    def _ask(self) -> None:
        question = Message(self, "See everyone's marks?", _WARNING)
        cancel = button("Cancel", question.reject, role="primary")
        question.body.addLayout(row(None, button("Open Review", question.accept), cancel))
        cancel.setDefault(True)
        cancel.setFocus()
        question.accepted.connect(self._open_review)
        question.open()

    def _open_review(self) -> None:
        self._workspace.set_unblinded(True)
        self._workspace.go_to(view=self._review)

    def _hide_review(self) -> None:
        self._workspace.set_unblinded(False)
