"""The way from Mark to Propose, for photographs."""

from functools import partial

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.views import tabs_of
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.panel import Panel

_FEW = 5  # specimens, which are as soon marked by hand


class ProposeHint(Panel):
    """Shown where there are landmarks and photographs, and no curves."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Mark five, and review the rest")
        self._workspace = workspace
        text = "Propose suggests five photographs to mark, and places the landmarks on the others."
        go = partial(workspace.go_to, view="propose")
        self.go = button("Go to Propose", go, symbol="magic-wand")
        self.body.addWidget(label(text, "muted", wrap=True))
        self.body.addLayout(row(None, self.go))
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
            and any(item.image for item in study.items.values())
            and "Propose" in tabs_of("landmarks", workspace)
        )
