"""Keeping or excluding many disputed boxes at once."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtWidgets import QAbstractItemView, QComboBox, QLineEdit, QWidget

from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.project.review.disputes import Dispute, find_disputes, settle_disputes
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import boxed, button, label, narrow_combo, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.table import Column, EditableTable

_ADVICE = (
    "Too few annotators drew these boxes, so they are not in the consensus. Narrow the list, or "
    "select rows with Ctrl and Shift. One Undo takes all of it back."
)


class DisputesDialog(Dialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, truth_of: Callable[[str], BoxTruth]
    ) -> None:
        super().__init__(parent, "Settle disputed boxes")
        self._workspace, self._truth_of = workspace, truth_of
        self._disputes: list[Dispute] = []
        self._listed: list[Dispute] = []
        self.image, self.label, self.annotator = narrow_combo(), narrow_combo(), narrow_combo()
        self.table = EditableTable("No box is disputed here.")
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setMinimumSize(660, 280)
        self.reason = QLineEdit(placeholderText="Reason (optional)")
        self.keep = button("", partial(self._settle, keep=True), tip="Make them true boxes.")
        self.exclude = button("", partial(self._settle, keep=False), tip="They are not objects.")
        filters = row()
        combos = {"Image": self.image, "Class": self.label, "Drawn by": self.annotator}
        for title, combo in combos.items():
            combo.setAccessibleName(title)
            filters.addWidget(label(title))
            filters.addWidget(combo, 1)
            combo.activated.connect(self._list)
        self.body.addWidget(label(_ADVICE, "muted", wrap=True))
        self.body.addLayout(filters)
        self.body.addWidget(boxed(self.table), 1)
        cancel = button("Cancel", self.reject, role="primary")
        self.body.addLayout(row(self.reason, self.keep, self.exclude, cancel))
        self.table.selectionModel().selectionChanged.connect(self._count)
        workspace.study_changed.connect(self._read)
        self._read()

    @property
    def chosen(self) -> list[Dispute]:
        """The selected rows or, with none, all that are listed."""
        return [self._listed[at] for at in self.table.selected_rows] or self._listed

    def _read(self) -> None:
        study = self._workspace.subset
        found = find_disputes(study, self._truth_of)
        if found == self._disputes and self.image.count():
            return
        self._disputes = found
        here = {self._workspace.item: "This image"}
        _offer(self.image, here | {one.item: study.items[one.item].name for one in found} | here)
        _offer(self.label, {one.box.label: self._class_name(one) for one in found})
        names: Iterable[str] = sorted({name for one in found for name in one.drawn_by})
        _offer(self.annotator, {name: name for name in names})
        self._list()

    def _class_name(self, dispute: Dispute) -> str:
        known = self._workspace.study.classes.get(dispute.box.label)
        return known.name if known else "unknown class"

    def _list(self) -> None:
        image, kind, name = (one.currentData() for one in (self.image, self.label, self.annotator))
        self.table.clearSelection()
        self._listed = rows = [
            one
            for one in self._disputes
            if image in ("", one.item) and kind in ("", one.box.label)
            if name in ("", *one.drawn_by)
        ]
        items, corners = self._workspace.study.items, [one.box.corners for one in rows]
        self.table.show_columns(
            [
                Column("Image", [items[one.item].name for one in rows]),
                Column("Class", [self._class_name(one) for one in rows]),
                Column("Drawn by", [", ".join(one.drawn_by) for one in rows]),
                Column("Votes", [f"{one.box.n} of {one.annotators}" for one in rows]),
                Column("Area", [(c[2] - c[0]) * (c[3] - c[1]) for c in corners], "{:,.0f} px²"),
            ]
        )
        self._count()

    def _count(self) -> None:
        count = len(self.chosen)
        for verb, control in (("Keep", self.keep), ("Exclude", self.exclude)):
            control.setText(f"{verb} {counted(count, 'box')}")
            control.setEnabled(count > 0)

    def _settle(self, *, keep: bool) -> None:
        at, chosen, reason = self._workspace, self.chosen, self.reason.text().strip()
        at.study_changed.disconnect(self._read)
        self.accept()
        at.apply(settle_disputes(at.study, chosen, at.annotator, keep=keep, reason=reason))
        verb = "Kept" if keep else "Excluded"
        at.confirmed.emit(f"{verb} {counted(len(chosen), 'disputed box')}.")


def _offer(combo: QComboBox, titles: Mapping[str, str]) -> None:
    """The choice stays, even if nothing is left of it: it must never widen by itself."""
    chosen = {combo.currentData(): combo.currentText()} if combo.currentData() else {}
    combo.clear()
    for key, title in {"": "All", **titles, **chosen}.items():
        combo.addItem(title, key)
    combo.setCurrentIndex(combo.findData(next(iter(chosen), "")))
