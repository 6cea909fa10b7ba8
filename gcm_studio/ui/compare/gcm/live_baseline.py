"""The human baseline, worked out only in the pauses between edits."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from gcm_studio.model.study import Study
from gcm_studio.project.gcm.human_baseline import AnnotatorScore, BaselineCache, human_baseline
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace

_PAUSE_MILLISECONDS = 700


class LiveBaseline(QObject):
    """Get it by `workspace.shared`. An edit stops its work, so the live score never waits."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.annotators: list[AnnotatorScore] = []
        self.fresh = False
        self._cache = BaselineCache()
        self._wanted: tuple[Study, str] | None = None
        self._arclength = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        self._worker = Latest(self)
        self._worker.done.connect(self._take)
        workspace.study_changed.connect(self._cancel)

    def follow(self, study: Study, curve: str, *, arclength: bool) -> None:
        """`arclength` is whether the percentages of it are shown."""
        is_same = self._wanted == (study, curve)
        if not is_same or (arclength and not self._arclength):
            self._cancel()
            self._wanted, self._arclength = (study, curve), arclength
            self._timer.start(0 if is_same else _PAUSE_MILLISECONDS)

    def _cancel(self) -> None:
        self.fresh, self._wanted = False, None
        self._timer.stop()
        self._worker.drop()

    def _start(self) -> None:
        assert self._wanted is not None
        work = partial(human_baseline, *self._wanted, cache=self._cache, arclength=self._arclength)
        self._worker.request(work)

    def _take(self, annotators: list[AnnotatorScore]) -> None:
        self.annotators, self.fresh = annotators, True
        self.changed.emit()
