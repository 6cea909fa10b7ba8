"""The Analyse tab for boxes: how well the annotators agree."""

from gcm_studio.model.study import Study
from gcm_studio.project.analysis.boxes import box_statistics
from gcm_studio.project.analysis.landmarks import Spot
from gcm_studio.report.agreement_tables import Findings, box_findings
from gcm_studio.ui.analysis.landmarks_view import AnalyseLandmarks


class AnalyseBoxes(AnalyseLandmarks):
    titles = ("By pair", "By annotator", "Edges", "Class disagreements")

    @staticmethod
    def measure(study: Study) -> Findings | None:
        found = box_statistics(study)
        return box_findings(found) if found else None

    def show_marks_at(self, spot: Spot) -> None:
        self.workspace.go_to(spot.item, view="review_boxes")
