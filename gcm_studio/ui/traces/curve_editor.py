"""The fields of the protocol's curves."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QSpinBox, QWidget

from gcm_studio.formats import limits
from gcm_studio.model.records import ProtocolCurve
from gcm_studio.project.traces.protocol import add_curve, edit_curve, reorder_curve, retying_warning
from gcm_studio.ui.traces.curve_list import DrawingWay, ProtocolCurveList
from gcm_studio.ui.traces.tracer import Tracer
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import (
    button,
    form,
    frame,
    icon_button,
    label,
    menu_text,
    row,
    tooltip,
)
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments


class CurveEditor(Panel):
    typed = Signal()  # Enter was pressed in a field

    def __init__(self, tracer: Tracer, finish: Callable[[], object]) -> None:
        super().__init__("Edit curves")
        self._tracer, self._workspace = tracer, tracer.workspace
        self._shown: ProtocolCurve | None = None
        self.earlier = icon_button("arrow-up", "Move earlier", partial(self._reorder, -1))
        self.later = icon_button("arrow-down", "Move later", partial(self._reorder, 1))
        self.remove = icon_button("trash", "Retire this curve. Its traces are kept.", self.retire)
        self.restore = icon_button("clock-counter-clockwise", "Bring one back", self._offer_retired)
        for one in (self.earlier, self.later, self.remove, self.restore):
            self.header.addWidget(one)
        self.list = ProtocolCurveList(tracer)
        self.add = button("Add a curve", self._add, symbol="plus")
        tip = "Make a curve that the specimens already have, such as an imported one, an entry"
        self.adopt = button("Adopt…", self._offer_imported, tip=tip)
        self.done = button("Done", finish, role="primary", tip="Start marking")
        self._build_fields()
        self.body.addWidget(self.list, 1)
        self.body.addWidget(self._fields)
        self.body.addLayout(row(self.add, self.adopt, None, self.done))
        for signal in (self._workspace.study_changed, tracer.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _build_fields(self) -> None:
        self.name = QLineEdit(maxLength=200)
        self.instruction = QLineEdit(placeholderText="One sentence for the annotators")
        self.shape = Segments({"open": "Open", "closed": "Closed"})
        self.start = Chooser("The landmark that its start is tied to")
        self.end = Chooser("The landmark that its end is tied to")
        self.points = QSpinBox(minimum=1, maximum=limits.SEMILANDMARKS.most)
        self.points.setKeyboardTracking(False)
        self.points.setToolTip(tooltip("Not counting the landmarks at its ends"))
        self._form = form()
        rows = {
            "Name": self.name,
            "Instruction": self.instruction,
            "Shape": self.shape,
            "From": self.start,
            "To": self.end,
            "Semilandmarks": self.points,
            "Draw": DrawingWay(self._tracer),
        }
        for title, field in rows.items():
            self._form.addRow(label(title, "muted"), field)
        self._fields = frame(self._form)
        for line in (self.name, self.instruction):
            line.editingFinished.connect(self.keep_typing)
            line.returnPressed.connect(self.typed)
        self.shape.chosen.connect(lambda shape: self._retie(closed=shape == "closed"))
        self.start.chosen.connect(lambda landmark: self._retie(start=landmark))
        self.end.chosen.connect(lambda landmark: self._retie(end=landmark))
        self.points.valueChanged.connect(lambda points: self._edit(points=points))

    def keep_typing(self) -> None:
        """Turn what has been typed into an edit."""
        lines = {"instruction": self.instruction, "name": self.name}
        typed = {key: line.text().strip() for key, line in lines.items() if line.isModified()}
        shown = self._shown
        for line in lines.values():
            line.setModified(False)
        for key, text in typed.items():
            if shown is not None and text != getattr(shown, key):
                is_done = self._apply(shown.id, {key: text})
                if is_done and key == "name" and shown.name in self._workspace.study.curve_names:
                    lost = f"The specimens' own “{shown.name}” no longer stands for this curve."
                    self._workspace.warned.emit(lost)

    def retire(self) -> None:
        self._edit(retired=True)

    def _edit(self, **fields: object) -> bool:
        self.keep_typing()
        return self._shown is not None and self._apply(self._shown.id, fields)

    def _apply(self, curve: str, fields: dict[str, object]) -> bool:
        is_done = self._workspace.try_apply(lambda study: edit_curve(study, curve, **fields))
        if not is_done:
            self._show(self._shown)
        return is_done

    def _retie(self, **fields: object) -> None:
        shown = self._shown
        if shown is None or all(getattr(shown, key) == value for key, value in fields.items()):
            return
        if self._edit(**fields) and (warning := retying_warning(self._workspace.study, shown.id)):
            self._workspace.warned.emit(warning)

    def _add(self, adopting: str = "") -> None:
        self.keep_typing()
        curve, change = add_curve(self._workspace.study, adopting)
        self._workspace.apply(change)
        self._tracer.choose(curve)
        if not adopting:
            self.name.setFocus()
            self.name.selectAll()

    def _reorder(self, step: int) -> None:
        self.keep_typing()
        self._workspace.apply(reorder_curve(self._workspace.study, self._tracer.curve, step))

    def _retired(self) -> list[ProtocolCurve]:
        return [one for one in self._workspace.study.catalogue.all(ProtocolCurve) if one.retired]

    def _adoptable(self) -> list[str]:
        study = self._workspace.study
        taken = {one.name for one in study.protocol_curves.values()}
        return [name for name in study.curve_names if name not in taken]

    def _offer_retired(self) -> None:
        back: dict[str, object] = {"retired": False}
        offers = [(one.name, partial(self._apply, one.id, back)) for one in self._retired()]
        self._offer(self.restore, offers)

    def _offer_imported(self) -> None:
        self._offer(self.adopt, [(name, partial(self._add, name)) for name in self._adoptable()])

    def _offer(self, under: QWidget, offers: Sequence[tuple[str, Callable[[], object]]]) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for title, act in offers:
            menu.addAction(menu_text(title), act)
        menu.popup(under.mapToGlobal(under.rect().bottomLeft()))

    def _refresh(self) -> None:
        if self._shown is not None and self._shown.id != self._tracer.curve:
            self.keep_typing()
        study = self._workspace.study
        entry = study.protocol_curves.get(self._tracer.curve)
        self.restore.setEnabled(bool(self._retired()))
        self.adopt.setVisible(bool(self._adoptable()))
        for part in (self._fields, self.earlier, self.later, self.remove):
            part.setEnabled(entry is not None)
        numbered = enumerate(study.landmarks.values(), start=1)
        ends = {"": "No landmark", **{one.id: f"{n}  {one.name}" for n, one in numbered}}
        for chooser in (self.start, self.end):
            chooser.offer_titled(ends)
        if entry != self._shown:
            self._show(entry)

    def _show(self, entry: ProtocolCurve | None) -> None:
        self._shown, entry = entry, entry or ProtocolCurve("", "")
        self.name.setText(entry.name)
        self.instruction.setText(entry.instruction)
        self.instruction.setCursorPosition(0)
        self.shape.choose("closed" if entry.closed else "open")
        self.start.choose(entry.start)
        self.end.choose(entry.end)
        self.end.setEnabled(not entry.closed)
        with QSignalBlocker(self.points):
            self.points.setValue(entry.points)
