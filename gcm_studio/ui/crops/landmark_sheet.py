"""The sheet of crops: one landmark across all specimens, worst first, to check and drag."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QSize, Signal

from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted
from gcm_studio.ui.core.actions import Handlers, key_of
from gcm_studio.ui.core.view import Prompt, Sheet, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.crops.crop import TurnedViewport
from gcm_studio.ui.crops.crop_grid import Tile, TileLayout
from gcm_studio.ui.crops.point_drag import PointGrid
from gcm_studio.ui.crops.point_tile import PointTile
from gcm_studio.ui.crops.sheet_bar import LARGEST_TILE, SMALLEST_TILE, SheetBar
from gcm_studio.ui.crops.sheet_points import PointRanking, SheetPoints, SheetSource
from gcm_studio.ui.images.contrast import Contrast
from gcm_studio.ui.images.contrast_popup import ContrastPopup
from gcm_studio.ui.widgets.controls import column, set_entries

_AT_A_GLANCE = 100  # tiles
_USUAL_SHARE, _LEAST_PIXELS = 0.18, 48  # of the span and of the image, that a tile shows at first
_SHARE_WITH_NO_IMAGE = 0.6
_CENTRED_AGAIN_FROM = 0.45  # of a tile's width, from its middle


class LandmarkSheet(Sheet):
    """Tiles keep their order and their view through edits, so that nothing moves under the mouse.

    Specimens that gain the landmark meanwhile are added at the end.
    """

    specimen_opened = Signal()

    def __init__(self, view: View, source: SheetSource) -> None:
        super().__init__()
        workspace = self._workspace = view.workspace
        self._canvas, self._source = view.canvas, source
        self.landmark = ""
        self.items: list[str] = []  # of the tiles
        self.shown: SheetPoints | None = None
        self._views: dict[str, TurnedViewport] = {}
        self._just_placed: dict[str, Floats] = {}  # until `shown` has caught up
        self._contents: dict[int, object] = {}  # by row, of the tiles that have been drawn
        self._fitted = False
        self.bar = bar = SheetBar(self._step_landmark, self._sort, self._accept)
        size = QSize(SMALLEST_TILE, SMALLEST_TILE)
        self.grid = grid = PointGrid(workspace.project.folder, size, self._tile)
        self.setLayout(column(bar, grid, spacing=0))
        self.setFocusProxy(grid)
        self._reader = Latest(self)
        self._reader.done.connect(self._take)
        bar.accept.setVisible(source.accepts)
        bar.landmarks.activated.connect(self._choose_landmark)
        bar.rankings.activated.connect(self._sort)
        bar.zoom.valueChanged.connect(grid.redraw)
        bar.tile_size.valueChanged.connect(self._resize_tiles)
        grid.zoomed.connect(self._zoom)
        grid.placed.connect(self._place)
        grid.doubleClicked.connect(self._open_specimen)
        grid.painted.connect(self._offer_accepting)
        source.changed.connect(self._read)
        workspace.landmark_changed.connect(self._follow_landmark)
        workspace.history_moved.connect(self._follow_history)

    def set_open(self, is_open: bool) -> None:
        if is_open and (refusal := self._source.refusal()):
            self._workspace.warned.emit(refusal)
            return
        self._reader.drop()
        if not is_open:
            self.shown = None
            self._sort()
            self.grid.loader.clear()
        elif not self.items:  # or else the user is back from a specimen, and goes on from there
            self.landmark = self._workspace.landmark or self.landmark
        if is_open != self.is_open:
            super().set_open(is_open)
        self._read()

    def handlers(self) -> Handlers:
        return {
            "next_landmark": partial(self._step_landmark, 1),
            "previous_landmark": partial(self._step_landmark, -1),
            "next_flagged": partial(self._scroll, 1),
            "previous_flagged": partial(self._scroll, -1),
            "zoom_in": partial(self._zoom, 2),
            "zoom_out": partial(self._zoom, -2),
            "fit": self._fit,
            "contrast": self._adjust_contrast,
            "absent": self._set_absent,
            "confirm": self._accept if self._source.accepts else self._open_current,
            "cancel": self._cancel,
        }

    @property
    def titles_of_commands(self) -> dict[str, str]:
        return {
            "next_flagged": "Next tiles",
            "previous_flagged": "Previous tiles",
            "confirm": "Accept the tiles in sight" if self._source.accepts else "Open the specimen",
            "cancel": "Close the sheet of crops",
        }

    def prompt(self) -> Prompt:
        if self.shown is None:
            return Prompt("Reading the landmarks…")
        truth, name = self.shown.truth, self.shown.study.landmarks[self.landmark].name
        title = f"{truth.column[self.landmark] + 1} of {len(truth.landmarks)}: {name}"
        keys = f"{key_of('next_landmark')}: next landmark. Esc closes the sheet."
        if not self.items:
            return Prompt(f"{title}, on no specimen yet", keys)
        title += f", on {len(self.items):,} of {counted(len(truth.items), 'specimen')}"
        return Prompt(title, f"{self._source.hint()} Double-click opens a specimen. {keys}")

    def _cancel(self) -> None:
        if not self.grid.abandon_drag():
            self.set_open(False)

    def _read(self) -> None:
        if self.is_open:
            if self._source.refusal():
                self.set_open(False)
            else:
                self._reader.request(self._source.reader())

    def _take(self, shown: SheetPoints) -> None:
        before, self.shown = self.shown, shown
        if not shown.truth.landmarks:  # read before the first was added
            self.shown = None
            self._sort()
            return
        if shown.study is self._workspace.subset:
            self._just_placed = {}
        set_entries(self.bar.landmarks, [one.name for one in shown.study.landmarks.values()])
        set_entries(self.bar.rankings, [one.title for one in shown.rankings])
        same = before is not None and before.truth.items == shown.truth.items
        if not (same and self.items and self.landmark in shown.truth.column):
            self._sort()
            if not self._fitted and self.items:
                self._fit()
            return
        order, listed = shown.order(self.landmark, self._ranking), set(self.items)
        arrived = [item for item in order if item not in listed]
        self.items += arrived
        self.bar.sort.setEnabled(order != self.items or self.bar.sort.isEnabled())
        self.grid.add_tiles(len(arrived))
        assert before is not None
        if before.study.catalogue is not shown.study.catalogue:
            self.grid.redraw()
        self._redraw_changed()
        self.changed.emit()

    def _content(self, row: int) -> object:
        """What a tile shows, as far as an edit may change it."""
        shown, item = self.shown, self.items[row]
        assert shown is not None
        at = shown.truth.row[item], shown.truth.column[self.landmark]
        figures = f"{shown.points[at]} {self._ranking.lengths[at]:.2g}"
        remarks = (shown.flags.get(item), shown.alignment.mirrored[at[0]])
        return shown.study.data(item), figures, remarks, item in self._just_placed

    def _redraw_changed(self) -> None:
        self._contents = {row: self._contents.get(row) for row in self.grid.kept_rows}
        for row, content in self._contents.items():
            if content != self._content(row):
                self.grid.redraw_row(row)

    @property
    def _ranking(self) -> PointRanking:
        assert self.shown is not None
        return self.shown.rankings[self.bar.rankings.currentIndex()]

    def _sort(self) -> None:
        self.items, self._views, self._just_placed, self._contents = [], {}, {}, {}
        if shown := self.shown:
            if self.landmark not in shown.truth.column:
                self.landmark = shown.truth.landmarks[0]
            self.items = shown.order(self.landmark, self._ranking)
            self.bar.landmarks.setCurrentIndex(shown.truth.column[self.landmark])
        self.bar.sort.setEnabled(False)
        self.grid.abandon_drag()
        self.grid.show_tiles(len(self.items))
        self.changed.emit()

    def _tile(self, row: int) -> Tile:
        shown, item, landmark, source = self.shown, self.items[row], self.landmark, self._source
        assert shown is not None
        point = self._just_placed.get(item, shown.point(item, landmark))
        viewport = self._viewport(item, point, may_move=row != self.grid.held)
        if row == self.grid.held and self.grid.dragged_to is not None:
            point = source.aim(item, landmark, self.grid.dragged_to)
        self._contents[row] = self._content(row)
        state = source.state(shown, item, landmark)
        content = PointTile(source, shown, item, landmark, point, state)
        return content.tile(viewport, self._ranking, self._canvas.display_contrast)

    def _viewport(self, item: str, point: Floats | None, *, may_move: bool) -> TurnedViewport:
        assert self.shown is not None
        view, share, side = self._views.get(item), self.bar.share, self.grid.tiles.crop.width()
        if point is None:
            view = view or TurnedViewport(1, 1, (0.0, 0.0), 1 / self.shown.usual_span)
        elif view is None or (
            may_move and np.abs(view.to_screen(point) - 0.5).max() > _CENTRED_AGAIN_FROM * share
        ):
            known = not np.isnan(self.shown.alignment.span[self.shown.truth.row[item]])
            view = self._views[item] = self.shown.view(item, point) if known or not view else view
        return replace(view, width=side, height=side, scale=view.scale * side / share)

    def _fit(self) -> None:
        """The usual zoom, and the largest tiles of which all, or a hundred, are in sight."""
        if self.shown is None:
            return
        share = max(_USUAL_SHARE, _LEAST_PIXELS / self.shown.usual_span)
        on_images = any(item.image for item in self.shown.study.items.values())
        self.bar.set_share(share if on_images else _SHARE_WITH_NO_IMAGE)
        room, wanted = self.grid.viewport().size(), min(len(self.shown.truth.items), _AT_A_GLANCE)
        for side in range(LARGEST_TILE, SMALLEST_TILE - 1, -1):
            tile = TileLayout(QSize(side, side)).size
            if ((room.width() - 1) // tile.width()) * (room.height() // tile.height()) >= wanted:
                break
        self.bar.tile_size.setValue(side)
        self._fitted = True

    def _zoom(self, steps: float) -> None:
        whole = int(np.sign(steps) * np.ceil(abs(steps)))
        self.bar.zoom.setValue(self.bar.zoom.value() + whole)

    def _adjust_contrast(self) -> None:
        ContrastPopup(self, self._canvas.display_contrast, self._set_contrast).show()

    def _set_contrast(self, contrast: Contrast) -> None:
        self._canvas.set_contrast(contrast)
        self.grid.redraw()

    def _resize_tiles(self, side: int) -> None:
        self.grid.set_crop_size(QSize(side, side))

    def _scroll(self, pages: int) -> None:
        rows = self.grid.rows_in_sight()
        if rows and 0 <= (row := rows[-1] + 1 if pages > 0 else rows[0] - 1) < len(self.items):
            self.grid.scroll_to(row, top=pages > 0)

    def _choose_landmark(self, index: int) -> None:
        if self.shown is not None:
            self._workspace.choose_landmark(self.shown.truth.landmarks[index])

    def _step_landmark(self, step: int) -> None:
        if self.shown is not None:
            truth = self.shown.truth
            self._choose_landmark((truth.column[self.landmark] + step) % len(truth.landmarks))

    def _follow_landmark(self) -> None:
        if self.is_open and self._workspace.landmark not in ("", self.landmark):
            self.landmark = self._workspace.landmark
            self._sort()

    def _follow_history(self) -> None:
        self._just_placed = {}
        if self.is_open and self._workspace.item in self.items:
            self.grid.go_to(self.items.index(self._workspace.item))

    def _place(self, row: int, point: Floats | None) -> None:
        item, before = self.items[row], self._workspace.study
        self._workspace.go_to(item)
        if self._workspace.item != item:
            return
        aimed = None if point is None else self._source.aim(item, self.landmark, point)
        self._source.place(item, self.landmark, point)
        if aimed is not None and self._workspace.study is not before:
            self._just_placed[item] = aimed
            self.grid.redraw_row(row)
        self.bar.sort.setEnabled(True)

    def _set_absent(self) -> None:
        if (row := self.grid.currentIndex().row()) < 0:
            self._workspace.warned.emit("Click a tile first.")
        else:
            self._place(row, None)

    def _open_current(self) -> None:
        self._open_specimen(self.grid.currentIndex())

    def _open_specimen(self, index: QModelIndex) -> None:
        if not index.isValid():
            self._workspace.warned.emit("Click a tile first.")
            return
        item = self.items[index.row()]
        super().set_open(False)  # the tiles stay as they are, for the way back
        self._workspace.go_to(item, self.landmark)
        self.specimen_opened.emit()

    def _seen(self) -> list[str]:
        """The open proposals in sight, less flagged ones and those whose image is not drawn."""
        shown = self.shown
        if shown is None or not self._source.accepts:
            return []
        proposed = shown.proposed[:, shown.truth.column[self.landmark]]
        drawn = (self.items[row] for row in self.grid.rows_in_sight() if row in self.grid.drawn)
        held_back = shown.flags.keys() | self._just_placed.keys()
        return [item for item in drawn if proposed[shown.truth.row[item]] and item not in held_back]

    def _offer_accepting(self) -> None:
        count = len(self._seen())
        self.bar.accept.setText(f"Accept {count:,} in sight")
        self.bar.accept.setEnabled(count > 0)

    def _accept(self) -> None:
        if self.shown is None or not (items := self._seen()):
            keys = f"Space shows the next tiles, and {key_of('next_landmark')} the next landmark."
            self._workspace.warned.emit(f"No proposal in sight is left to accept. {keys}")
            return
        complete = self.grid.complete
        self._source.accept(self.shown, items, self.landmark)
        if complete:
            self._scroll(1)
