"""The way from Mark to Propose, for photographs."""

from functools import partial

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.views import tabs_of
from gcm_studio.ui.widgets.controls import button
from gcm_studio.ui.widgets.panel import Panel

_FEW = 5  # specimens, which are as soon marked by hand


class ProposeHint(Panel):
    """Shown where there are landmarks and unmarked photographs, and no curves."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Mark five, and review the rest")
        self._workspace = workspace
        text = "Propose suggests five photographs to mark, and places the landmarks on the others."
        go = partial(workspace.go_to, view="propose")
        self.go = button("Propose", go, symbol="magic-wand", tip=text)
        self.header.addWidget(self.go)
        self.body.setContentsMargins(14, 0, 14, 8)
        self.hide()
        workspace.study_changed.connect(self.refresh)
        workspace.visibility_changed.connect(self.refresh)

    def refresh(self) -> None:
        workspace, study = self._workspace, self._workspace.study
        self.setVisible(
            bool(study.landmarks)
            and not study.curve_names
            and not workspace.hides_hints
            and len(study.items) > _FEW
            and any(item.image and not study.data(id_).marks for id_, item in study.items.items())
            and "Propose" in tabs_of("landmarks", workspace)
        )
