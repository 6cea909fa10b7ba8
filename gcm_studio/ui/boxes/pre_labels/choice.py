"""Which run gives Mark its pre-labels, and each run's confidence in every view. Remembered."""

import msgspec
from PySide6.QtCore import QObject, Signal

from gcm_studio.model.runs import Detections
from gcm_studio.project.boxes.pre_labels import PreLabelSource, suggested_confidence
from gcm_studio.project.team.packs.packed_run import packed_source
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workspace import Workspace


class _Remembered(msgspec.Struct):
    run: str | None = None  # a name; empty for no run, and None until the user has chosen
    confidences: dict[str, float] = {}  # by the run's name


class PreLabelChoice(QObject):
    """Get it by `workspace.shared`. A pack's pre-labels are on from the start."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._key = project_key(workspace.project.folder, workspace.annotator, "pre_labels")
        try:
            stored = workspace.preferences.text(self._key)
            self._chosen = msgspec.json.decode(stored, type=_Remembered)
        except msgspec.DecodeError:
            self._chosen = _Remembered()

    @property
    def runs(self) -> dict[str, Detections]:
        """Those on offer, by name."""
        packed = self.packed
        return {packed.run.name: packed.run} if packed else self._workspace.study.runs(Detections)

    @property
    def packed(self) -> PreLabelSource | None:
        workspace = self._workspace
        return packed_source(workspace.study.catalogue) if workspace.in_pack else None

    @property
    def source(self) -> PreLabelSource | None:
        name, packed = self._chosen.run, self.packed
        run = packed.run if packed and name != "" else self.runs.get(name or "")
        return PreLabelSource(run, self.confidence_for(run)) if run else None

    def confidence_for(self, run: Detections) -> float:
        if packed := self.packed:
            return max(self._chosen.confidences.get(run.name, packed.confidence), packed.confidence)
        return self._chosen.confidences.get(run.name, suggested_confidence(run))

    def chosen_confidence(self, run: Detections) -> float | None:
        return self._chosen.confidences.get(run.name)

    def choose_confidence(self, run: Detections, confidence: float | None) -> None:
        """None forgets the choice. It turns no pre-labels on."""
        self._chosen.confidences.pop(run.name, None)
        if confidence is not None:
            self._chosen.confidences[run.name] = confidence
        self._remember()

    def choose(self, run: str, confidence: float | None = None) -> None:
        """An empty name turns pre-labels off. With no confidence, the run keeps its last."""
        self._chosen.run = run
        if confidence is not None:
            self._chosen.confidences[run] = confidence
        self._remember()

    def _remember(self) -> None:
        self._workspace.preferences.set(self._key, msgspec.json.encode(self._chosen).decode())
        self.changed.emit()
