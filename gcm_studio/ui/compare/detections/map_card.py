"""The live mAP, always with its metric and threshold."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import ElidedLabel, column, icon_button, label, row, tooltip
from gcm_studio.ui.widgets.panel import Panel

_MEANING = "Mean average precision, from 0 to 1: the mean AP of the classes that have a true box."


def figure_text(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.4f}"


class MapFigure(QWidget):
    def __init__(self, live: LiveMap) -> None:
        super().__init__()
        self._live = live
        self.figure = label(role="figure", tip=_MEANING)
        self.rules, self.detail = ElidedLabel(), ElidedLabel(role="muted")
        layout = row(self.figure, column(self.rules, self.detail, spacing=0), spacing=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        live.changed.connect(self._refresh)
        live.edited.connect(self._show_first)
        self._refresh()

    def _show_first(self) -> None:
        if self.isVisible() and (scores := self._live.promptly()):
            self._show(scores)
            self.repaint()

    def _refresh(self) -> None:
        self._show(self._live.scores)

    def _show(self, scores: BoxScores | None) -> None:
        if scores is None:
            self.figure.setText("–")
            self.rules.setText("Scoring…" if self._live.run else "No detections yet")
            self.detail.setText("" if self._live.run else "File > Import adds a detector's boxes")
            return
        self.figure.setText(figure_text(scores.map))
        self.rules.setText(f"mAP, {scores.scoring.describe()}")
        if scores.map is None:
            self.detail.setText("There is no true box yet")
        elif scores.scoring.is_coco:
            self.detail.setText(f"{figure_text(scores.map_at_iou)} at IoU {scores.scoring.iou:.2f}")
        else:
            self.detail.setText(f"{scores.scored.sum():,} of {len(scores.scored):,} images scored")


class MapCard(Panel):
    """The figure alone, for views whose work is something else."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Live score")
        self._live = workspace.shared(LiveMap)
        self.value = MapFigure(self._live)
        self._run, self._notes = ElidedLabel(role="muted"), ElidedLabel(role="warning")
        self._run.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        more = icon_button("arrow-right", "Open Compare", lambda: workspace.go_to(view="evaluate"))
        self.header.addWidget(self._run)
        self.header.addWidget(more)
        self.body.addWidget(self.value)
        self.body.addWidget(self._notes)
        self._live.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        scores = self._live.scores
        notes = scores.notes() if scores else []
        self._run.setText(scores.joined.run.name if scores else "")
        self._notes.setText(" ".join(notes))
        self._notes.setToolTip(tooltip("\n".join(notes)))
        self._notes.setVisible(bool(notes))
