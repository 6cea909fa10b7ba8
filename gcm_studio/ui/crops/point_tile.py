"""One specimen's tile on a sheet of crops: its point, captions and tooltip."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import draw_dot, pen
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import DARK, colours
from gcm_studio.ui.crops.crop import Crop
from gcm_studio.ui.crops.crop_grid import Tile
from gcm_studio.ui.crops.sheet_points import PointRanking, SheetPoints, SheetSource
from gcm_studio.ui.images.contrast import Contrast
from gcm_studio.ui.widgets.numbers import number_style

# A cross with an open middle, which leaves the pixels under the point in sight.
_ARMS = [QLineF(3 * x, 3 * y, 8 * x, 8 * y) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))]
_OPEN, _SETTLED = "#ff4fa3", DARK.good  # on images, so the same in both themes


@dataclass(frozen=True, eq=False)
class PointTile:
    source: SheetSource
    shown: SheetPoints
    item: str
    landmark: str
    point: Floats | None  # which may be ahead of `shown`, during and just after a drag
    state: str

    def tile(self, viewport: Viewport, ranking: PointRanking, contrast: Contrast) -> Tile:
        shown, item = self.shown, self.shown.study.items[self.item]
        row, column = shown.truth.row[item.id], shown.truth.column[self.landmark]
        tips = [item.name]
        remark, colour = ranking.undefined, ""
        length = ranking.lengths[row, column]
        if ranking.is_share and not np.isnan(length):
            remark = ranking.caption.format(f"{length:.0%}")
            tips.append(f"{ranking.meaning}: {length:.0%}")
        elif not np.isnan(length):
            unit = "mm" if item.scale else "px" if item.image or item.width else ranking.unit
            size = length * (item.scale or 1.0)
            text = f"{number_style(size, 2).format(size)} {unit}"
            remark = ranking.caption.format(text)
            share = length / shown.alignment.span[row]
            tips.append(f"{ranking.meaning}: {text}, or {share:.1%} of the specimen's span")
        if self.point is None:
            remark = "Absent" if shown.truth.absent[row, column] else "Not marked"
        elif self.state:
            remark, colour = f"✓ {self.state}", colours().good
        elif item.id in shown.flags:
            remark, colour = f"! {remark}", colours().warning
            tips.append(f"Flagged: {shown.flags[item.id]}")
        if shown.alignment.mirrored[row]:
            remark += " ↔"
            tips.append("↔ A mirror image, shown reflected")
        crop = Crop(item, viewport, tuple(shown.study.data(item.id).curves.values()), contrast)
        return Tile(crop, self, item.name, remark, colour, "\n".join(tips), self.point is None)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        shown = self.shown
        if not shown.study.items[self.item].image:  # the other landmarks are what there is to go by
            others = np.delete(
                shown.points[shown.truth.row[self.item]], shown.truth.column[self.landmark]
            )
            others = others[~np.isnan(others)]
            for pixel in viewport.to_screen(np.column_stack([others.real, others.imag])):
                if viewport.rect.contains(QPointF(*pixel)):
                    draw_dot(painter, pixel, 2.5, colours().muted)
        self.source.paint_under(painter, viewport, shown, self.item, self.landmark)
        if self.point is not None:
            painter.save()
            painter.translate(*viewport.to_screen(self.point).tolist())
            for colour, width in ((DARK.canvas, 3.0), (_SETTLED if self.state else _OPEN, 1.5)):
                painter.setPen(pen(colour, width))
                painter.drawLines(_ARMS)
            painter.restore()
