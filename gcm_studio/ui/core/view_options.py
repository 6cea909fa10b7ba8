"""How one annotator likes to mark one project: the ticked entries of the View menu."""

from PySide6.QtCore import QObject, Signal

from gcm_studio.project.orientation.sides import is_on_reflected_side
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workspace import Workspace

DEFAULTS = {  # by the id of the command that turns it on and off
    "keep_zoom": False,
    "follow_landmark": False,
    "one_landmark": False,
    "wireframe": True,
    "measurements": True,
    "flip": False,
}


class ViewOptions(QObject):
    changed = Signal(str)  # the option

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        stored = {name: workspace.preferences.text(self._key(name)) for name in DEFAULTS}
        self._on = {name: text == "on" if text else DEFAULTS[name] for name, text in stored.items()}

    def __getitem__(self, option: str) -> bool:
        return self._on[option]

    def toggle(self, option: str) -> None:
        self._on[option] = not self._on[option]
        self._workspace.preferences.set(self._key(option), "on" if self._on[option] else "off")
        self.changed.emit(option)

    def flips(self, item: str) -> bool:
        """Only a side that was set counts, since a detected one could change with a click."""
        return self["flip"] and is_on_reflected_side(self._workspace.study, item)

    def _key(self, option: str) -> str:
        return project_key(self._workspace.project.folder, self._workspace.annotator, option)
