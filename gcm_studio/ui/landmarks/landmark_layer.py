"""Numbered and named landmark points."""

from collections.abc import Container, Iterable, Mapping

from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import Landmark
from gcm_studio.ui.canvas import loupe
from gcm_studio.ui.canvas.drawing import Captions, draw_dot, draw_ring
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours


def paint_landmarks(
    painter: QPainter,
    viewport: Viewport,
    landmarks: Mapping[str, Landmark],
    points: Mapping[str, Floats],
    chosen: str = "",
    *,
    named: bool = True,
    remarks: Mapping[str, str] | None = None,
    occluded: Container[str] = (),
    clear_of: Iterable[Floats] = (),
) -> None:
    """A name gives way to the bare number where there is no room for it.

    A point in `remarks` is drawn by another layer. It gets only a caption, which ends so.
    One that is `occluded` is hollow.
    No caption covers the pixels in `clear_of`.
    """
    remarks = remarks or {}
    pixels = {landmark: viewport.to_screen(point) for landmark, point in points.items()}
    radius = 4.5 if named else 3.0
    for landmark, pixel in pixels.items():
        if landmark in occluded:
            draw_ring(painter, pixel, radius, colours().accent, 2)
        elif landmark not in remarks:
            draw_dot(painter, pixel, radius, colours().accent)
        if landmark == chosen:
            draw_ring(
                painter, pixel, radius + (6 if landmark in remarks else 4), colours().accent, 2
            )
    if viewport.width <= loupe.SIDE:
        return
    font = painter.font()
    font.setPixelSize(12 if named else 10)
    painter.setFont(font)
    captions = Captions(painter, viewport.rect, [*pixels.values(), *clear_of])
    numbers = {landmark: str(number) for number, landmark in enumerate(landmarks, start=1)}
    # In a small view, the numbers of the others would only hide the shape.
    captioned = [chosen] if not named and chosen in pixels else list(pixels)
    for landmark in sorted(captioned, key=lambda landmark: landmark != chosen):
        number = numbers[landmark]
        remark = remarks.get(landmark, " (occluded)" if landmark in occluded else "")
        full = f"{number}  {landmarks[landmark].name[:40]}{remark}"
        texts = (full, number + remark, number) if named else (number,)
        captions.draw(pixels[landmark], *texts, fill=colours().accent if landmark == chosen else "")
