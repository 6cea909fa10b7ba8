"""How true boxes and detections are drawn, on the canvas and in thumbnails."""

from PySide6.QtCore import Qt

from gcm_studio.metrics.detections.error_kinds import Outcome
from gcm_studio.project.detections.error_analysis.cases import Case
from gcm_studio.project.detections.findings import Verdict
from gcm_studio.ui.boxes.box_batch import BoxStyle, DrawnBox

TRUTH = BoxStyle("#ffffff", width=1, tag_below=True, quiet=True)
MISSED = BoxStyle("#e879c6", line=Qt.PenStyle.DotLine, tag_below=True, quiet=True)
_UNCOUNTED = BoxStyle("#9aa3b4", line=Qt.PenStyle.DashDotLine, quiet=True)
STYLES = {
    Verdict.TRUE: BoxStyle("#1fc2a0", quiet=True),
    Verdict.FALSE: BoxStyle("#ff7a45", line=Qt.PenStyle.DashLine, quiet=True),
    Verdict.IGNORED: _UNCOUNTED,
    Verdict.UNSCORED: _UNCOUNTED,
}
LEGEND = {
    "Truth": TRUTH,
    "True positive": STYLES[Verdict.TRUE],
    "False positive": STYLES[Verdict.FALSE],
    "Missed": MISSED,
    "Not counted": _UNCOUNTED,
}
RUN_STYLES = (
    BoxStyle("#56b4e9", quiet=True),
    BoxStyle("#f0c93a", line=Qt.PenStyle.DashLine, tag_below=True, quiet=True),
)
RUN_LEGEND = {"Truth": TRUTH, "Run A": RUN_STYLES[0], "Run B": RUN_STYLES[1]}


def case_boxes(case: Case) -> list[DrawnBox]:
    """The case's own box comes last, so that it lies on top."""
    if case.detection < 0:
        return [DrawnBox(case.corners, MISSED)]
    style = STYLES[Verdict.TRUE if case.outcome == Outcome.TRUE else Verdict.FALSE]
    truth = [DrawnBox(case.true_corners, TRUTH)] if case.true_corners else []
    return [*truth, DrawnBox(case.corners, style)]
