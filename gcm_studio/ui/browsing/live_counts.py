"""Counts the subset's true boxes off the window's thread, for the pages that show them."""

from PySide6.QtCore import QObject, Signal

from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import TruthCache
from gcm_studio.project.browsing.counts import BoxCounts, BoxGroup, count_boxes
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace


class LiveCounts(QObject):
    """Get it by `workspace.shared`. The active view calls `refresh`."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.counts: BoxCounts | None = None
        self.group: BoxGroup | None = None  # whose crops are shown; None until one is chosen
        self._cache, self._worker = TruthCache(), Latest(self)
        self._worker.done.connect(self._take)

    def refresh(self) -> None:
        """`changed` follows, even if nothing has."""
        study = self._workspace.subset
        if self.counts and self.counts.study is study and not self._worker.busy:
            self.changed.emit()
        else:
            self._worker.request(lambda: self._count(study))

    def _count(self, study: Study) -> BoxCounts:
        counts = count_boxes(study, self._cache)
        _ = counts.by_class, counts.by_split  # they are kept
        return counts

    def _take(self, counts: BoxCounts) -> None:
        if not self._worker.superseded:
            self.counts = counts
            self.changed.emit()
