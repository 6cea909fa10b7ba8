"""Shows a project's splits, and makes new ones from shares and a seed."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.exporting.data_sets.splits import (
    DEFAULT_SHARES,
    NewSplit,
    known_splits,
    make_split,
    split_counts,
)
from gcm_studio.project.open_project import OpenProject
from gcm_studio.text import counted, listed
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import button, form, label, row, set_role, tooltip
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

_ABOUT_SHARES = "In percent, for train, val and test. For other names: train=70, holdout=30."


class SplitRow(QWidget):
    """The size of each split, and a button that makes a split."""

    changed = Signal()

    def __init__(self, project: OpenProject) -> None:
        super().__init__()
        self._project = project
        self.counts = label(tip="The project's images in each split. An export keeps the splits.")
        self.make = button("Make a split…", self._ask)
        self.setLayout(row(self.counts, None, self.make))
        self._show_counts()

    def _ask(self) -> None:
        dialog = SplitDialog(self.window(), self._project)
        dialog.accepted.connect(self._show_counts)
        dialog.accepted.connect(self.changed)
        dialog.open()

    def _show_counts(self) -> None:
        counts = split_counts(self._project.study)
        sizes = (f"{name or 'no split'} {number:,}" for name, number in counts.items())
        self.counts.setText(listed(sizes, 4) if any(counts) else "None yet")


class SplitDialog(Dialog):
    """Shows what a split would be before it is stored."""

    def __init__(self, parent: QWidget, project: OpenProject) -> None:
        super().__init__(parent, "Make a split")
        self._project = project
        self._made: NewSplit | None = None
        self._worker = Latest(self, catch=StudioError)
        self._worker.done.connect(self._show)
        self._worker.failed.connect(lambda error: self._tell(str(error), "error"))

        self.shares, self.seed = QLineEdit(DEFAULT_SHARES), QSpinBox(maximum=2**31 - 1)
        self.shares.selectAll()
        self.shares.setToolTip(tooltip(_ABOUT_SHARES))
        self.seed.setToolTip(tooltip("The same seed gives the same split."))
        study = project.study.for_task("boxes")
        assigned = len(known_splits(study))
        self.reassign = QCheckBox(
            f"Also reassign the {counted(assigned, study.item_noun)} with a split"
        )
        fields = form()
        fields.addRow("Train/val/test", self.shares)
        fields.addRow("Seed", self.seed)
        fields.addRow("", self.reassign)
        fields.setRowVisible(self.reassign, assigned > 0)
        self.status = label(wrap=True)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setMinimumHeight(3 * self.status.fontMetrics().lineSpacing())
        self.go = button("Assign", self._assign, role="primary")
        about = "It is stored as the field “split”. Identical images stay in one split."
        self.body.addWidget(label(about, "muted", wrap=True))
        self.body.addLayout(fields)
        self.body.addWidget(self.status, 1)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))
        self.setMinimumWidth(500)
        for signal in (self.shares.textChanged, self.seed.valueChanged, self.reassign.toggled):
            signal.connect(self._preview)
        self._preview()

    def _preview(self) -> None:
        self._tell("Comparing the images…", "muted")
        shares, seed, reassign = self.shares.text(), self.seed.value(), self.reassign.isChecked()
        self._worker.drop()
        self._worker.request(
            partial(make_split, self._project.study, shares, seed, reassign=reassign)
        )

    def _show(self, made: NewSplit) -> None:
        self._tell("\n".join([*made.summary, *made.warnings]), "warning" if made.warnings else "")
        self._made = made
        self.go.setEnabled(True)

    def _tell(self, text: str, role: str) -> None:
        self._made = None
        self.go.setEnabled(False)
        self.status.setText(text)
        set_role(self.status, role)

    def _assign(self) -> None:
        if self._made is not None:
            self._project.apply(self._made.change)
            self.accept()
