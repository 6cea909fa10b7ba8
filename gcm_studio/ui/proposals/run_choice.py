"""Which run Propose reviews: the proposals from the seeds, or a model's predicted landmarks."""

from PySide6.QtCore import QObject, Signal

from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workspace import Workspace


class ReviewedRun(QObject):
    """Get it by `workspace.shared`. The choice is there again when the project is reopened."""

    chosen = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._key = project_key(workspace.project.folder, "", "reviewed_run")
        self._name = workspace.preferences.text(self._key)

    @property
    def predictions(self) -> LandmarkPredictions | None:
        return self._workspace.study.runs(LandmarkPredictions).get(self._name)

    def choose(self, name: str) -> None:
        """Any name but that of predicted landmarks stands for the proposals from the seeds."""
        self._name = name
        self._workspace.preferences.set(self._key, name)
        self.chosen.emit()


def review_run(workspace: Workspace, name: str) -> None:
    """Open Propose on a run."""
    workspace.go_to(view="propose")
    workspace.shared(ReviewedRun).choose(name)
