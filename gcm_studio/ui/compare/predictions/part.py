"""What the view of predictions asks of each of its parts."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QLayout

from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import label
from gcm_studio.ui.widgets.table import Table

ALL_LANDMARKS = "All landmarks"


class ResultPart(QFrame):
    """Only the part in sight is refreshed. It works out its own result on a worker."""

    landmark_opened = Signal(str)  # its id, or "" for the worst specimen
    specimen_opened = Signal(str, str)  # the ids of the item and of a landmark

    prompt = Prompt("")

    def __init__(self, live: LivePredictions) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.live, self.workspace = live, live.workspace
        self._asked: object = None
        self._worker = Latest(self)
        self._worker.done.connect(self.show_result)

    def refresh(self) -> None:
        scored = self.live.scored
        if scored is not None and self._asked != (scored, self.live.unit):
            self._asked = (scored, self.live.unit)
            self._worker.request(self.work(scored))

    def work(self, scored: ScoredRun) -> Callable[[], object]:
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def lay_out(self, layout: QLayout) -> None:
        layout.setContentsMargins(18, 14, 18, 14)
        self.setLayout(layout)


def sentence_label() -> QLabel:
    """For a result in plain words, which users may want to copy."""
    sentence = label("Working…", wrap=True)
    sentence.setStyleSheet("font-size: 15px")
    sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return sentence


def show_remarks(remarks: QLabel, texts: Sequence[str]) -> None:
    remarks.setText(" ".join(filter(None, texts)))
    remarks.setVisible(bool(remarks.text()))


def on_opening(table: Table, act: Callable[[int], None]) -> None:
    """Call `act` with the row that is clicked, or that Enter is pressed on."""

    def opened(index: QModelIndex) -> None:
        if table.isVisible():  # some styles take one click for both signals
            act(table.rows_as_shown[index.row()])

    table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
    table.clicked.connect(opened)
    table.activated.connect(opened)
