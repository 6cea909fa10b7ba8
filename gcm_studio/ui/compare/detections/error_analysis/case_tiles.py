"""Cases as a grid of crops."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt

from gcm_studio.metrics.detections.error_kinds import Outcome
from gcm_studio.project.detections.error_analysis.cases import Case, Cases
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.detections.box_styles import case_boxes
from gcm_studio.ui.compare.detections.error_analysis.page import OUTCOME_WORDS
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.crops.crop import Crop
from gcm_studio.ui.crops.crop_grid import CropGrid, Tile

_WIDTH, _HEIGHT, _MARGIN = 112, 106, 12


def captions(cases: Cases, case: Case) -> tuple[str, str]:
    """What was detected, and what is wrong with it."""
    classes = cases.scores.study.classes
    name, words = classes[case.label].name, OUTCOME_WORDS[case.outcome]
    if case.true_label and case.outcome == Outcome.WRONG_CLASS:
        words = f"Truth: {classes[case.true_label].name}"
    return name if case.score is None else f"{case.score:.2f} {name}", words


class CaseTiles(CropGrid):
    def __init__(self, workspace: Workspace, status: Callable[[Case], str]) -> None:
        super().__init__(workspace.project.folder, QSize(_WIDTH, _HEIGHT), self._tile)
        self._status = status
        self._cases: Cases | None = None
        self.setMinimumHeight(self.tiles.size.height() + 2)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_cases(self, cases: Cases | None) -> None:
        self._cases = cases
        self.show_tiles(len(cases or ()))

    def _tile(self, row: int) -> Tile:
        assert self._cases is not None
        case = self._cases.at(row)
        item, status = self._cases.scores.study.items[case.item], self._status(case)
        points = np.reshape([case.corners, case.true_corners or case.corners], (-1, 2))
        viewport = Viewport.fitting(points, _WIDTH, _HEIGHT, margin=_MARGIN, y_up=item.y_up)
        detected, wrong = captions(self._cases, case)
        return Tile(
            Crop(item, viewport),
            BoxLayer.of(case_boxes(case)),
            title=detected,
            remark=status or wrong,
            remark_colour=colours().good if status else "",
            tip=f"{detected}\n{wrong}\n{item.name}",
            faded=bool(status),
        )
