"""What the canvas asks of the layers that it draws and of the tool that it feeds."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.viewport import Viewport

_DRAG_PIXELS = 4.0


class Layer(Protocol):
    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        """Draw in pixels. The loupe calls this too, with a small and closer viewport."""


@dataclass(frozen=True)
class Pointer:
    """Where the mouse is."""

    pixel: Floats
    viewport: Viewport
    modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier

    @property
    def point(self) -> Floats:
        """In the item's coordinates."""
        return self.viewport.to_item(self.pixel)

    def dragged_from(self, start: "Pointer") -> bool:
        """Whether it has moved further than a hand shakes during a click."""
        return float(np.hypot(*(self.pixel - start.pixel))) > _DRAG_PIXELS


class Tool:
    """Gets the left button and the hover. The canvas paints it on top after each event."""

    cursor = Qt.CursorShape.ArrowCursor
    magnified: Floats | None = None  # the item's point for the loupe to show; none hides it

    def press(self, pointer: Pointer) -> None:
        pass

    def move(self, pointer: Pointer) -> None:
        """With the button down or not."""

    def release(self, pointer: Pointer) -> None:
        pass

    def right_click(self, pointer: Pointer) -> None:
        """The right button went down and up in one place. A drag with it pans."""

    def reset(self) -> None:
        """Abandon a gesture: the item or the view has changed."""

    def leave(self) -> None:
        """The mouse has left the canvas."""

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        pass
