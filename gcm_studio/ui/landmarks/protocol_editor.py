"""The fields of the protocol's landmarks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QMenu

from gcm_studio.model.records import Landmark
from gcm_studio.project.landmarks.protocol import (
    choose_guide,
    edit_landmark,
    find_guide,
    reorder,
    set_pair,
)
from gcm_studio.project.landmarks.wireframe import clear_links
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.landmark_list import LandmarkList
from gcm_studio.ui.landmarks.protocol_files import ProtocolFileButtons
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import (
    button,
    frame,
    icon_button,
    label,
    menu_text,
    row,
)
from gcm_studio.ui.widgets.panel import Panel


class ProtocolEditor(Panel):
    typed = Signal()  # Enter was pressed in a field

    def __init__(self, workspace: Workspace, finish: Callable[[], None]) -> None:
        super().__init__("Edit protocol")
        self._workspace = workspace
        self._shown: Landmark | None = None
        self.earlier = icon_button("arrow-up", "Move earlier", partial(self._reorder, -1))
        self.later = icon_button("arrow-down", "Move later", partial(self._reorder, 1))
        self.remove = icon_button("trash", "Retire this landmark. Its marks are kept.", self.retire)
        self.restore = icon_button("clock-counter-clockwise", "Bring one back", self._offer_retired)
        for one in (self.earlier, self.later, self.remove, self.restore):
            self.header.addWidget(one)
        self.list = LandmarkList(workspace, with_states=False)
        self.name = QLineEdit(maxLength=200)
        self.instruction = QLineEdit(placeholderText="One sentence for the annotators")
        self.curve = Chooser("The curve that marks snap to. A free landmark takes no part in gcm.")
        self.pair = Chooser(
            "Its left-right partner. Review looks for swaps, and reflecting relabels."
        )
        self.form = QFormLayout()
        self.form.setContentsMargins(0, 6, 0, 6)
        self.form.addRow(label("Name", "muted"), self.name)
        self.form.addRow(label("Instruction", "muted"), self.instruction)
        self.form.addRow(label("Lies on", "muted"), self.curve)
        self.form.addRow(label("Mirror of", "muted"), self.pair)
        self._fields = frame(self.form)
        self.use_as_guide = button("Use this specimen as guide", self._choose_guide, symbol="image")
        self.done = button("Done", finish, role="primary", tip="Start marking")
        self.body.addWidget(self.list, 1)
        self.body.addWidget(self._fields)
        self.draw_links = button(
            "Draw wireframe", self.keep_typing, symbol="polygon", tip="Link landmarks with lines"
        )
        self.draw_links.setCheckable(True)
        self.clear_links = button(
            "Clear", lambda: workspace.apply(clear_links(workspace.study)), role="flat"
        )
        self.body.addLayout(row(self.draw_links, self.clear_links, None))
        self.files = ProtocolFileButtons(workspace)
        self.body.addWidget(self.files)
        self.body.addLayout(row(self.use_as_guide, None, self.done))
        for field in (self.name, self.instruction):
            field.editingFinished.connect(self.keep_typing)
            field.returnPressed.connect(self.typed)
        self.curve.chosen.connect(self._set_curve)
        self.pair.chosen.connect(self._set_pair)
        for signal in (workspace.study_changed, workspace.item_changed, workspace.landmark_changed):
            signal.connect(self._refresh)
        self._refresh()

    def start_naming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def keep_typing(self) -> None:
        """Turn what has been typed into an edit."""
        landmarks = self._workspace.study.landmarks
        landmark = landmarks.get(self._shown.id) if self._shown else None
        if landmark is None or not (self.name.isModified() or self.instruction.isModified()):
            return
        name, instruction = self.name.text().strip(), self.instruction.text().strip()
        self.name.setModified(False)
        self.instruction.setModified(False)
        taken = any(other.name == name and other is not landmark for other in landmarks.values())
        if taken or not name:
            name = landmark.name
            self.name.setText(name)
        if (name, instruction) != (landmark.name, landmark.instruction):
            change = edit_landmark(landmark, f"edit {name}", name=name, instruction=instruction)
            self._workspace.apply(change)
        if taken:
            self._workspace.warned.emit("Another landmark has that name.")

    def retire(self) -> None:
        if landmark := self._current():
            self._workspace.apply(edit_landmark(landmark, f"retire {landmark.name}", retired=True))

    def _current(self) -> Landmark | None:
        self.keep_typing()
        return self._workspace.study.landmarks.get(self._workspace.landmark)

    def _retired(self) -> list[Landmark]:
        return [one for one in self._workspace.study.catalogue.all(Landmark) if one.retired]

    def _offer_retired(self) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for landmark in self._retired():
            change = edit_landmark(landmark, f"bring back {landmark.name}", retired=False)
            menu.addAction(menu_text(landmark.name), partial(self._workspace.apply, change))
        menu.popup(self.restore.mapToGlobal(self.restore.rect().bottomLeft()))

    def _reorder(self, step: int) -> None:
        if landmark := self._current():
            self._workspace.apply(reorder(self._workspace.study, landmark.id, step))

    def _set_curve(self, curve: str) -> None:
        if landmark := self._current():
            self._workspace.apply(edit_landmark(landmark, f"edit {landmark.name}", curve=curve))

    def _set_pair(self, partner: str) -> None:
        if landmark := self._current():
            self._workspace.apply(set_pair(self._workspace.study, landmark.id, partner))

    def _offer_partners(self, landmark: Landmark | None) -> None:
        partners = {"": "No other landmark"}
        for other in self._workspace.study.landmarks.values():
            if other is not landmark:
                partners[other.id] = other.name
        self.pair.offer_titled(partners)
        self.pair.choose(landmark.pair if landmark else "")

    def _offer_curves(self, landmark: Landmark | None) -> None:
        has_choice = self._workspace.study.curve_names or (landmark and landmark.curve)
        self.form.setRowVisible(self.curve, bool(has_choice))
        if landmark is None:
            self.curve.offer(())
            return
        names = sorted({*self._workspace.study.curve_names, landmark.curve} - {""})
        curves = {name: f"The curve “{name}”" for name in names}
        self.curve.offer_titled({**curves, "": "No curve: it is free"})
        self.curve.choose(landmark.curve)

    def _choose_guide(self) -> None:
        self._workspace.apply(choose_guide(self._workspace.study, self._workspace.item))

    def _refresh(self) -> None:
        if self._shown is not None and self._shown.id != self._workspace.landmark:
            self.keep_typing()
        study = self._workspace.study
        guide, landmark = find_guide(study), study.landmarks.get(self._workspace.landmark)
        self.use_as_guide.setEnabled(guide is not None and guide.item != self._workspace.item)
        self.draw_links.setEnabled(len(study.landmarks) > 1 or self.draw_links.isChecked())
        self.clear_links.setEnabled(bool(study.catalogue.links))
        self.restore.setEnabled(bool(self._retired()))
        for part in (self._fields, self.earlier, self.later, self.remove):
            part.setEnabled(landmark is not None)
        self._offer_partners(landmark)
        self._offer_curves(landmark)
        if landmark == self._shown:
            return
        self._shown = landmark
        self.name.setText(landmark.name if landmark else "")
        self.instruction.setText(landmark.instruction if landmark else "")
        self.instruction.setCursorPosition(0)
