"""The right-hand column of Compare: what is scored and how, the mAP, and its audit."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSlider, QTabWidget, QWidget

from gcm_studio.metrics.detections.ap_metrics import ApMetric
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.error_analysis.cases import Selection
from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.ui.boxes.pre_labels.mapping_dialog import ClassMappingDialog
from gcm_studio.ui.compare.detections.error_analysis.confusion_page import ConfusionPage
from gcm_studio.ui.compare.detections.error_analysis.errors_page import ErrorKindsPage
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.error_analysis.original_line import OriginalLine
from gcm_studio.ui.compare.detections.error_analysis.page import COUNTED, CountTable, count_columns
from gcm_studio.ui.compare.detections.error_analysis.runs_page import RunsPage
from gcm_studio.ui.compare.detections.error_analysis.threshold_page import ThresholdPage
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.compare.detections.map_by_field import map_rows
from gcm_studio.ui.compare.detections.map_card import MapFigure
from gcm_studio.ui.compare.detections.precision_recall import PrecisionRecall
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.by_field import ByField
from gcm_studio.ui.widgets.controls import (
    button,
    column,
    frame,
    icon_button,
    label,
    narrow_combo,
    row,
    set_entries,
    tooltip,
)
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column, Table

_METRICS = {
    ApMetric.VOC07: "Pascal VOC 2007: the mean interpolated precision at 11 recalls",
    ApMetric.VOC12: "Pascal VOC 2010 to 2012: the area under the interpolated curve",
    ApMetric.COCO: "COCO: 101 recalls, and the mean over ten IoU thresholds",
}
_COCO_MEANINGS = {
    "AP": "Mean over IoU 0.50:0.95",
    "AP50": "At IoU 0.50",
    "AP75": "At IoU 0.75",
    "APs": "Small: to 32² px",
    "APm": "Medium: 32² to 96² px",
    "APl": "Large: from 96² px",
    "AR1": "Recall, best detection",
    "AR10": "Recall, best 10",
    "AR100": "Recall, best 100",
    "ARs": "Recall, small",
    "ARm": "Recall, medium",
    "ARl": "Recall, large",
}


class MapPanel(Panel):
    class_chosen = Signal(str)
    ranking_asked = Signal()  # by a click on a class, and not on one of its counts

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Run")
        self._workspace, self._live = workspace, workspace.shared(LiveMap)
        self._audits = workspace.shared(LiveAudit)
        self.label = ""  # the class whose curve is shown
        self._labels: list[str] = []
        self._build_controls()
        self.value = MapFigure(self._live)
        self.notes = label(role="warning", wrap=True)
        self.classes, self.figures, self.curve = CountTable(), Table(), PrecisionRecall()
        self.classes.row_chosen.connect(self._choose_class)
        self.classes.cell_clicked.connect(self._open_count)
        self.only_class = QCheckBox("Draw this class only")
        self.only_class.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self.classes, "Classes")
        self.tabs.addTab(self.figures, "COCO's 12")
        self.tabs.setCornerWidget(frame(row(self.only_class, margin=5)))
        self.body.addWidget(self.value)
        self.original = OriginalLine(self._audits)
        self.body.addWidget(self.original)
        self.body.addWidget(self.notes)
        tip = "Say which of the project's classes each of the run's stands for"
        self.map_button = button("Map classes…", self._map_classes, tip=tip)
        self.map_button.hide()
        self.body.addWidget(self.map_button)
        self._build_pages()
        # Under the pages, or their counts would move as the first detection is accepted.
        self.accepted_note = label(role="warning", wrap=True)
        self.body.addWidget(self.accepted_note)
        self.accepted_note.hide()

    @property
    def page(self) -> QWidget:
        return self.pages.currentWidget()

    def _build_pages(self) -> None:
        layout = column(self.tabs, self.curve, spacing=6)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.ap, audits = frame(layout), self._audits
        self.errors, self.confusion = ErrorKindsPage(audits), ConfusionPage(audits)
        self.threshold, self.two_runs = ThresholdPage(audits), RunsPage(audits)
        self.by_field = ByField(self._workspace, lambda: partial(map_rows, self._live.scores))
        pages = {
            "AP": self.ap,
            "Errors": self.errors,
            "Confusion": self.confusion,
            "Threshold": self.threshold,
            "Runs": self.two_runs,
            "Fields": self.by_field,
        }
        self.pages = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.pages.tabBar().setDrawBase(False)
        self.pages.tabBar().setExpanding(True)
        self.pages.tabBar().setStyleSheet("QTabBar::tab { padding: 6px 5px; margin: 0; }")
        self.pages.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in pages.items():
            page.setContentsMargins(0, 6, 0, 0)
            self.pages.addTab(page, title)
        self.pages.currentChanged.connect(self._want_audit)
        preferences = self._workspace.preferences
        self.pages.setCurrentWidget(pages.get(preferences.text("map_page"), self.ap))
        self.pages.currentChanged.connect(self._remember_page)
        self.two_runs.all_runs_asked.connect(partial(self._workspace.go_to, view="compare_runs"))
        self.body.addWidget(self.pages, 1)

    def _remember_page(self, index: int) -> None:
        self._workspace.preferences.set("map_page", self.pages.tabText(index))

    def _want_audit(self) -> None:
        audit = self.page not in (self.ap, self.by_field)
        self._audits.want(audit=audit, other_run=self.page is self.two_runs)

    def _open_count(self, index: int, title: str) -> None:
        if title in COUNTED:
            count = COUNTED[title]
            name = self._workspace.study.classes[self._labels[index]].name
            self._audits.open_cases(f"{count.words}: {name}", Selection(count.group, index))
        else:
            self.ranking_asked.emit()

    def _build_controls(self) -> None:
        live = self._live
        self.runs = narrow_combo()
        self.runs.setPlaceholderText("None yet")
        self.runs.setAccessibleName("Run")
        self.runs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.runs.textActivated.connect(live.choose_run)
        self.header.addWidget(self.runs, 8)
        self.map_icon = icon_button("shuffle", "Map the run's classes…", self._map_classes)
        self.header.addWidget(self.map_icon)
        self.metrics = Segments({str(metric): str(metric) for metric in _METRICS})
        for metric, meaning in _METRICS.items():
            self.metrics.buttons[metric].setToolTip(tooltip(meaning))
        self.metrics.choose(live.scoring.metric)
        self.metrics.chosen.connect(live.choose_metric)
        self.iou = QSlider(Qt.Orientation.Horizontal)
        self.iou.setAccessibleName("IoU")
        self.iou.setRange(5, 100)
        self.iou.setPageStep(5)
        self.iou.setValue(round(100 * live.scoring.iou))
        self.iou.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.iou.setToolTip(tooltip("The intersection over union that a match needs"))
        self.iou.valueChanged.connect(self._choose_iou)
        self._iou_text = label(f"IoU {live.scoring.iou:.2f}")
        self.body.addWidget(self.metrics)
        self.body.addLayout(row(self._iou_text, self.iou))

    def show_scores(self) -> None:
        scores, run = self._live.scores, self._live.run
        names = list(self._workspace.study.runs(Detections))
        set_entries(self.runs, names)
        self.runs.setCurrentIndex(names.index(run.name) if run else -1)
        has_fields = bool(self._workspace.field_names)
        if self.page is self.by_field and not has_fields:
            self.pages.setCurrentWidget(self.ap)
        self.pages.setTabVisible(self.pages.indexOf(self.by_field), has_fields)
        self.by_field.refresh()
        accepted = scores.accepted.notes() if scores else []
        others = [note for note in scores.notes() if note not in accepted] if scores else []
        for shown, notes in ((self.notes, others), (self.accepted_note, accepted)):
            shown.setText("\n".join(notes))
            shown.setVisible(bool(notes))
        classless = scores and (scores.joined.unmatched_classes or scores.joined.left_out_classes)
        self.map_button.setVisible(bool(classless))
        self.map_icon.setEnabled(scores is not None)
        self.tabs.setTabVisible(1, scores is not None and scores.scoring.is_coco)
        self._labels = list(scores.per_class) if scores else []
        aps = [score.ap for score in scores.per_class.values()] if scores else []
        self.classes.show_bars(_class_columns(scores) if scores else (), np.array(aps, dtype=float))
        if scores and self._labels:
            if self.label not in self._labels:
                truths = [score.truths for score in scores.per_class.values()]
                self._choose_class(truths.index(max(truths)))
            if self.classes.chosen_row != self._labels.index(self.label):
                self.classes.choose_row(self._labels.index(self.label))
            self.figures.show_columns(_figure_columns(scores.figures))

    def _map_classes(self) -> None:
        if run := self._live.run:
            whole = self._workspace.study.stored_runs[run.id]  # with its classes outside the subset
            assert isinstance(whole, Detections)
            ClassMappingDialog(self.window(), self._workspace, whole).open()

    def _choose_iou(self, percent: int) -> None:
        self._iou_text.setText(f"IoU {percent / 100:.2f}")
        self._live.choose_iou(percent / 100)

    def _choose_class(self, index: int) -> None:
        self.label = self._labels[index]
        self.class_chosen.emit(self.label)


def _class_columns(scores: BoxScores) -> list[Column]:
    each = scores.per_class.values()
    at_iou = f"at IoU {scores.scoring.iou:.2f}"
    meaning = f"Average precision ({scores.scoring.describe()}). A class with no truth has none."
    at_one = np.array([score.ap_at_iou for score in each], dtype=float)
    one_iou = Column(f"at {scores.scoring.iou:.2f}", at_one, "{:.3f}", f"AP {at_iou} alone")
    return [
        Column("Class", [scores.study.classes[one].name for one in scores.per_class]),
        Column("AP", np.array([score.ap for score in each], dtype=float), "{:.3f}", meaning),
        *([one_iou] if scores.scoring.is_coco else []),
        *count_columns(each, at_iou),
    ]


def _figure_columns(figures: dict[str, float | None]) -> list[Column]:
    values = np.array(list(figures.values()), dtype=float)
    return [
        Column("Figure", [f"{name}  ·  {_COCO_MEANINGS[name]}" for name in figures]),
        Column(
            "Value", values, "{:.4f}", "As pycocotools gives it. A size with no truth has none."
        ),
    ]
