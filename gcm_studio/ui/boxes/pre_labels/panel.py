"""The choice of a run and a confidence, and Mark's panel of pre-labels."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.project.boxes.pre_labels import PreLabelSource
from gcm_studio.text import counted
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from gcm_studio.ui.boxes.pre_labels.mapping_dialog import ClassMappingDialog
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.confidence_slider import ConfidenceSlider
from gcm_studio.ui.widgets.controls import (
    button,
    icon_button,
    label,
    narrow_combo,
    row,
    set_entries,
    tooltip,
)
from gcm_studio.ui.widgets.panel import Panel

_NO_RUN = "No pre-labels"


class SourceFields(QWidget):
    """A run and a confidence, in one row."""

    run_chosen = Signal(str)  # its name; empty for none
    confidence_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self.run = narrow_combo()
        self.run.setAccessibleName("The run that gives pre-labels")
        self.run.setToolTip(tooltip("This run's detections are proposed, to accept or correct"))
        self.run.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.run.activated.connect(self._choose_run)
        self.slider = ConfidenceSlider()
        self.slider.chosen.connect(self.confidence_chosen)
        self.confidence = self.slider.number
        layout = row(self.run, self.slider)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_source(
        self, names: list[str], source: PreLabelSource | None, least: float | None = None
    ) -> None:
        self._names = ["", *names]
        set_entries(self.run, [_NO_RUN, *names])
        self.run.setCurrentIndex(self._names.index(source.run.name if source else ""))
        self.slider.setVisible(source is not None and source.run.scored)
        if source is not None:
            self.slider.show_confidence(source.confidence, source.run.scores, least)

    def _choose_run(self, index: int) -> None:
        self.run_chosen.emit(self._names[index])


class PreLabelPanel(Panel):
    """Absent unless there is a run to choose or a proposal to settle, and while marking blind."""

    def __init__(
        self, workspace: Workspace, accept: Callable[[], None], reject: Callable[[], None]
    ) -> None:
        super().__init__("Pre-labels")
        self._workspace, self._choice = workspace, workspace.shared(PreLabelChoice)
        self._shown: object = None
        self.fields = SourceFields()
        self.fields.run_chosen.connect(self._choice.choose)
        self.fields.confidence_chosen.connect(self._choose_confidence)
        tip = "Map classes: say which of the project's classes each of the run's stands for"
        self.map_button = icon_button("shuffle", tip, self._map_classes)
        tip = "Make boxes of the proposals on this image (Enter)"
        self.accept_button = button("", accept, role="primary", symbol="check", tip=tip)
        self.reject_button = icon_button("trash", "Delete every proposal on this image", reject)
        self.note = label(role="warning", wrap=True)
        self.header.addWidget(self.fields.run, 100)
        self.header.addWidget(self.map_button)
        self.header.setSpacing(6)
        self.body.addWidget(self.fields)
        self.body.addWidget(self.note)
        buttons = row(self.accept_button, self.reject_button)
        buttons.setStretch(0, 1)
        self.body.addLayout(buttons)

    def show_pending(self, count: int) -> None:
        workspace, choice = self._workspace, self._choice
        names, source = list(choice.runs), choice.source
        self.setVisible(bool(names or count) and not workspace.hides_hints)
        self.accept_button.setText(
            f"Accept {counted(count, 'proposal')}" if count else "No proposals here"
        )
        for control in (self.accept_button, self.reject_button):
            control.setEnabled(count > 0)
            control.setVisible(source is not None or count > 0)
        if self._shown == (names, source, workspace.study.catalogue):
            return
        self._shown = (names, source, workspace.study.catalogue)
        self.fields.show_source(names, source, choice.packed.confidence if choice.packed else None)
        self.fields.setVisible(source is not None and source.run.scored)
        self.map_button.setVisible(source is not None and not workspace.in_pack)
        unmapped = source.unmapped(workspace.study) if source else 0
        self.note.setText(f"Not shown: {counted(unmapped, 'detection')} of unknown classes.")
        self.note.setVisible(unmapped > 0)

    def _choose_confidence(self, confidence: float) -> None:
        if source := self._choice.source:
            self._choice.choose(source.run.name, confidence)

    def _map_classes(self) -> None:
        if source := self._choice.source:
            ClassMappingDialog(self.window(), self._workspace, source.run).open()
