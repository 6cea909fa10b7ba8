"""Click to outline: the object becomes the specimen's chosen curve."""

from functools import partial

from gcm_studio.project.outlines.changes import set_curves
from gcm_studio.project.segmenting.prompts import Gesture
from gcm_studio.project.segmenting.segmenter import ImagePart
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.core.view import View
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.segmenting.click_queue import ClickedObject
from gcm_studio.ui.segmenting.click_tool import ClickTool


class ClickToOutline(ClickTool):
    """A curve is one object, so every click is for it, and a rough box starts it afresh."""

    first_hint = "Or drag a rough box around it."
    next_hint = "Click adds a part, right click removes one. V: next mask. Esc drops it."

    def __init__(self, view: View, state: OutlineState) -> None:
        super().__init__(view)
        self._state, self._name = state, state.name
        state.changed.connect(self._keep_if_renamed)

    def new_object(self, part: ImagePart) -> ClickedObject:
        self.drop()
        self._name = self._state.name
        return ClickedObject(part, partial(self._store, self._name), wants_outline=True)

    def starts_next(self, clicked: ClickedObject, gesture: Gesture, pointer: Pointer) -> bool:
        return gesture.is_box

    def _keep_if_renamed(self) -> None:
        """Choosing another curve starts the next object."""
        if self._state.name != self._name:
            self.keep()

    def _store(self, name: str, clicked: ClickedObject) -> None:
        assert clicked.mask is not None
        curves, item = {name: clicked.outlines[clicked.mask]}, clicked.part.item.id
        self._state.apply(set_curves(self.workspace.study, item, "outline the object", curves))
        if len(clicked.mask.parts) > 1:
            self.workspace.warned.emit("An outline is one piece, so the largest was kept.")
