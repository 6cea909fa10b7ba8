"""Swapped landmarks and gross errors as crops, worst first, where the truth can be corrected."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QHideEvent

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.predictions.gross_errors import GrossError
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.part import ResultPart, sentence_label, show_remarks
from gcm_studio.ui.compare.predictions.prediction_sheet import PairedPoints, PredictionSheet
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.crops.crop_grid import Tile
from gcm_studio.ui.crops.point_drag import PointGrid
from gcm_studio.ui.crops.point_tile import PointTile
from gcm_studio.ui.widgets.controls import column, label

_SIDE = 178  # pixels
_LEAST_SHARE, _ROOM = 0.18, 1.7  # a tile's width: of the specimen's span, and of the error


class GrossErrorsPart(ResultPart):
    """Tiles keep their places through edits, so that nothing moves under the mouse."""

    prompt = Prompt(
        "Swapped landmarks and gross errors, worst first",
        "✛ true, ◇ predicted. If the truth is wrong, drag it right. Double-click opens a specimen.",
    )

    def __init__(self, live: LivePredictions, canvas: Canvas) -> None:
        super().__init__(live)
        self._canvas, self._source = canvas, PredictionSheet(live)
        self._shown: PairedPoints | None = None
        self.rows: list[GrossError] = []  # of the tiles, as first listed
        self._present: dict[tuple[str, str], GrossError] = {}
        self.sentence, self.remarks = sentence_label(), label(role="muted", wrap=True)
        self.grid = PointGrid(self.workspace.project.folder, QSize(_SIDE, _SIDE), self._tile)
        self.setFocusProxy(self.grid)
        self.lay_out(column(self.sentence, self.remarks, self.grid, spacing=10))
        self.grid.placed.connect(self._place)
        self.grid.doubleClicked.connect(self._open)
        self.grid.activated.connect(self._open)

    def hideEvent(self, event: QHideEvent) -> None:
        self.grid.loader.clear()

    def work(self, scored: ScoredRun) -> Callable[[], PairedPoints]:
        return self._source.reader()

    def show_result(self, shown: PairedPoints) -> None:
        before, self._shown, scored = self._shown, shown, shown.scored
        assert scored is not None
        self.sentence.setText(scored.gross.sentence)
        show_remarks(self.remarks, scored.gross.remarks)
        self._present = {(one.item, one.landmark): one for one in scored.gross.rows}
        if before and before.scored and _subject(before.scored) == _subject(scored):
            listed = {(one.item, one.landmark) for one in self.rows}
            arrived = [one for key, one in self._present.items() if key not in listed]
            self.rows += arrived
            self.grid.add_tiles(len(arrived))
            self.grid.redraw()
        else:
            self.rows = list(scored.gross.rows)
            self.grid.abandon_drag()
            self.grid.show_tiles(len(self.rows))

    def _tile(self, row: int) -> Tile:
        shown, first = self._shown, self.rows[row]
        assert shown is not None
        item, landmark = first.item, first.landmark
        view = shown.view(item, np.mean([first.truth, first.predicted], axis=0))
        share = max(_LEAST_SHARE, _ROOM * first.distance * view.scale)
        view = replace(view, width=_SIDE, height=_SIDE, scale=view.scale * _SIDE / share)
        point = shown.point(item, landmark)
        if row == self.grid.held and self.grid.dragged_to is not None:
            point = self.grid.dragged_to
        state = self._source.state(shown, item, landmark)
        content = PointTile(self._source, shown, item, landmark, point, state)
        tile = content.tile(view, shown.rankings[0], self._canvas.display_contrast)
        landmarks, now = shown.study.landmarks, self._present.get((item, landmark))
        tile = replace(tile, title=f"{landmarks[landmark].name} · {tile.title}")
        if now and now.other and not state:
            tile = replace(tile, remark=now.caption, remark_colour=colours().warning)
        return replace(tile, tip=f"{tile.tip}\n{now.caption}") if now else tile

    def _place(self, row: int, point: Floats) -> None:
        self._source.place(self.rows[row].item, self.rows[row].landmark, point)

    def _open(self, index: QModelIndex) -> None:
        self.specimen_opened.emit(self.rows[index.row()].item, self.rows[index.row()].landmark)


def _subject(scored: ScoredRun) -> object:
    return scored.run.id, scored.pairs.items, scored.pairs.landmarks
