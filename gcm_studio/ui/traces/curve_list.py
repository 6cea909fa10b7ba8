"""The protocol's curves as a list, and the choice between a spline and following the line."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gcm_studio.project.traces.protocol import describe_curve
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.traces.tracer import Tracer
from gcm_studio.ui.widgets.controls import tooltip
from gcm_studio.ui.widgets.segments import Segments


class ProtocolCurveList(QListWidget):
    def __init__(self, tracer: Tracer, *, most_rows: int = 0) -> None:
        """With `most_rows`, it is no higher than its rows, up to that many."""
        super().__init__()
        self._tracer, self._most_rows = tracer, most_rows
        self._icons = {
            "traced": icon("check-circle-fill", colours().good),
            "adopted": icon("check-circle", colours().good),
            "absent": icon("prohibit", colours().warning),
            "not traced yet": icon("circle", colours().muted),
        }
        self.setAccessibleName("Curves")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(16, 16))
        self.currentRowChanged.connect(self._choose)
        for signal in (tracer.changed, tracer.workspace.study_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._tracer.choose(list(self._tracer.workspace.study.protocol_curves)[row])

    def _refresh(self) -> None:
        study, current = self._tracer.workspace.study, self._tracer.curve
        entries = study.protocol_curves
        with QSignalBlocker(self):
            while self.count() > len(entries):
                self.takeItem(self.count() - 1)
            while self.count() < len(entries):
                self.addItem(QListWidgetItem())
            for row, entry in enumerate(entries.values()):
                line, state = self.item(row), self._tracer.tracing.states[entry.id]
                line.setText(f"{entry.name}, {describe_curve(study, entry)}")
                line.setIcon(self._icons[state])
                line.setToolTip(tooltip(f"{line.text()}: {state}\n{entry.instruction}".strip()))
            self.setCurrentRow(list(entries).index(current) if current in entries else -1)
        if self._most_rows and entries:
            self.ensurePolished()
            height = self.sizeHintForRow(0)
            self.setMinimumHeight(height)
            self.setMaximumHeight(min(len(entries), self._most_rows) * height)


class DrawingWay(Segments):
    def __init__(self, tracer: Tracer) -> None:
        super().__init__({"spline": "Spline", "follow": "Follow the line"})
        self._tracer = tracer
        tip = f"{key_of('follow_line')} changes it, and so does Shift for one click."
        self.buttons["spline"].setToolTip(tooltip(f"A smooth curve through your clicks. {tip}"))
        self.buttons["follow"].setToolTip(tooltip(f"Along the edge or ridge between clicks. {tip}"))
        self.chosen.connect(self._set)
        tracer.changed.connect(self._refresh)
        self._refresh()

    def _set(self, way: str) -> None:
        self._tracer.set_follows(way == "follow")

    def _refresh(self) -> None:
        self.choose("follow" if self._tracer.follows else "spline")
