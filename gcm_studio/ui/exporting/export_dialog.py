"""Asks what to export, and where."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from gcm_studio.project.configurations.item_curves import digitised_count
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.exporting import ExportChoice, ExportOptions, export_choices, prepare_export
from gcm_studio.project.exporting.choices import COCO_SPLITS, DEEPLABCUT_PROJECT, KEYPOINT_FORMATS
from gcm_studio.project.exporting.data_sets.layouts import DATA_SETS
from gcm_studio.project.exporting.data_sets.poses import POSE_SETS
from gcm_studio.project.exporting.omissions import DISPUTED
from gcm_studio.project.exporting.semilandmarks import OWN_POINTS
from gcm_studio.project.exporting.writing import CLASSIFIERS
from gcm_studio.project.items.subsets import subset_notes
from gcm_studio.project.shape_space.options import MISSING, SLIDING, ShapeOptions
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.exporting.split_dialog import SplitRow
from gcm_studio.ui.exporting.writing_dialog import Writing, WritingDialog
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import boxed, column, label, tooltip
from gcm_studio.ui.widgets.dialogs.messages import show_message
from gcm_studio.ui.widgets.option_boxes import option_box

_ROW_HEIGHT = 32
_IMAGES = {
    "": "Leave them where they are",
    "copy": "Copy them into the export",
    "link": "Link to them from the export",
}
_SYMBOLS = {
    "consensus": "target",
    "marks": "users",
    "curves": "polygon",
    "run": "cpu",
    "measurements": "ruler",
    "procrustes": "intersect",
    "items": "table",
}
_WITH_PROPOSALS = "The consensus, with proposals standing in where nothing is accepted yet."
_MEANINGS = {
    ("consensus", "landmarks"): "Each landmark's mean on each specimen. CSV and HDF5 add SD and n.",
    ("consensus", "boxes"): "The ground truth: the consensus boxes, after corrections.",
    ("marks", "landmarks"): "Every annotator's landmarks, as they were placed.",
    ("marks", "boxes"): "Every annotator's boxes, as they were drawn.",
    ("curves", None): "The vertices of every curve.",
    ("proposals", None): "Each proposed landmark, with its uncertainty.",
    ("semilandmarks", None): (
        "Corresponding points for Procrustes analysis: the landmarks, and points spaced equally "
        "between them. A TPS file gets a table of sliders beside it."
    ),
    ("procrustes", None): "The points after Procrustes analysis: with no place, size or rotation.",
    ("measurements", None): "Centroid size and each measurement, with their SDs and the fields.",
    ("items", None): "A row for each, with its value of every field.",
    ("run", "landmarks"): "The run's numbered points on each curve.",
    ("run", "boxes"): "The run's boxes, with their classes and scores.",
}
_Y_CHOICES = {"As on most specimens; upward in TPS": None, "Upward": True, "Downward": False}
_UNITS = {"px": "Pixels", "mm": "Millimetres"}
_BY_ANNOTATOR = ("consensus", "marks", "semilandmarks", "procrustes", "measurements")
_IN_UNITS = ("consensus", "marks", "semilandmarks", "curves", "measurements", "run")
_ON_IMAGES = (*POSE_SETS, DEEPLABCUT_PROJECT.name, *(each.name for each in KEYPOINT_FORMATS))
_READ_BY_MORPHOJ = ("morphoj", "tps", "nts")
_ABOUT_CLASSIFIERS = "In a second file, for File > Import Classifier Variables in MorphoJ."
_ABOUT_Y = "Specimens that count y the other way are flipped by their image's height."
_ABOUT_ROUNDING = "Some readers of VOC files refuse decimals, or cut them off."
_ABOUT_REFLECTING = "From left to right, for Procrustes analysis. Otherwise they are only named."


class ExportDialog(WritingDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, choices: Sequence[ExportChoice]
    ) -> None:
        super().__init__(parent, "Export", workspace)
        self._choices = choices
        self.what = QListWidget()
        self.what.setAccessibleName("What to export")
        for choice in choices:
            symbol = icon(_SYMBOLS.get(choice.what, "file"), colours().accent)
            entry = QListWidgetItem(symbol, choice.title, self.what)
            entry.setSizeHint(QSize(0, _ROW_HEIGHT))
        self.what.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.what.setFixedHeight(min(max(len(choices), 3), 7) * _ROW_HEIGHT + 2)
        self._meaning = label("", "muted", wrap=True)
        self.curve, self.points = QComboBox(), option_box("points")
        self.points.setMinimum(OWN_POINTS)
        self.points.setSpecialValueText("Each curve's own number")
        study = self.study
        if study.protocol_curves or any(digitised_count(study, c) for c in study.curve_names):
            self.points.setValue(OWN_POINTS)
        self.curve.addItems(self.study.curve_names)
        self.form.insertRow(0, "Curve", self.curve)
        self.form.insertRow(1, "Points", self.points)
        self.y_runs, self.reflect = QComboBox(), QCheckBox("Reflect mirror images")
        for text, y_up in _Y_CHOICES.items():
            self.y_runs.addItem(text, y_up)
        self.y_runs.setToolTip(tooltip(_ABOUT_Y))
        self.reflect.setToolTip(tooltip(_ABOUT_REFLECTING))
        self.form.insertRow(2, "y runs", self.y_runs)
        self.form.insertRow(3, "", self.reflect)
        self.with_curves = QCheckBox("In TPS, write the curves too")
        self.with_curves.setChecked(True)
        self.with_curves.toggled.connect(self.choices_changed)
        self.form.insertRow(4, "", self.with_curves)
        self.y_runs.activated.connect(self.choices_changed)
        self.reflect.toggled.connect(self.choices_changed)
        self.points.valueChanged.connect(self.choices_changed)
        self.curve.activated.connect(self.choices_changed)
        self.disputed = Chooser("What becomes of boxes that too few annotators drew")
        self.disputed.offer_titled(DISPUTED)
        self.disputed.chosen.connect(self.choices_changed)
        self.form.insertRow(2, "Disputed boxes", self.disputed)
        self.images = Chooser("Whether the images go with the labels, under one root")
        self.images.offer_titled(_IMAGES)
        self.images.chosen.connect(self.choices_changed)
        self.splits = SplitRow(workspace.project)
        self.splits.changed.connect(self.choices_changed)
        below_format = self.form.rowCount() - 1
        self.form.insertRow(below_format, "Splits", self.splits)
        self.form.insertRow(below_format, "Images", self.images)
        self.whole_pixels = QCheckBox("Round the corners to whole pixels")
        self.whole_pixels.setToolTip(tooltip(_ABOUT_ROUNDING))
        self.whole_pixels.toggled.connect(self.choices_changed)
        self.form.insertRow(below_format, "", self.whole_pixels)
        self.annotator = Chooser("Whose marks to export. Repeats are averaged for a consensus.")
        self.annotator.offer(self.study.annotators, none="All annotators")
        self.units = Chooser("The unit of lengths and coordinates")
        self.units.offer_titled(_UNITS)
        self.classifiers = QCheckBox("Write the fields as MorphoJ classifiers too")
        self.classifiers.setToolTip(tooltip(_ABOUT_CLASSIFIERS))
        for signal in (self.annotator.chosen, self.units.chosen, self.classifiers.toggled):
            signal.connect(self.choices_changed)
        self.form.insertRow(self.form.rowCount() - 1, "", self.classifiers)
        self.form.insertRow(0, "Marks of", self.annotator)
        self.form.insertRow(1, "Units", self.units)
        self._add_procrustes_rows(workspace.shared(LiveShapeSpace).choices.options)
        self._units_chosen = False  # by the user
        self.units.chosen.connect(self._keep_units)
        self.format.currentIndexChanged.connect(self._show_data_set_rows)
        self.lay_out(column(boxed(self.what), self._meaning, None, spacing=12))
        self.setMinimumWidth(680)
        self.what.currentRowChanged.connect(self._follow_choice)
        self.what.setCurrentRow(0)
        self.what.setFocus()

    def _add_procrustes_rows(self, shown: ShapeOptions) -> None:
        """They start as in Shape space, so that the file holds what the plot shows."""
        self.use_curves = QCheckBox("Use curves")
        self.use_curves.setChecked(shown.curves)
        self.sliding = Chooser("How semilandmarks slide along their curves")
        self.sliding.offer_titled(SLIDING)
        self.sliding.choose(shown.sliding)
        self.sliding.setEnabled(shown.curves)
        self.missing = Chooser("What becomes of a specimen with absent landmarks")
        self.missing.offer_titled(MISSING)
        self.missing.choose(shown.missing)
        self.use_curves.toggled.connect(self.sliding.setEnabled)
        for signal in (self.use_curves.toggled, self.sliding.chosen, self.missing.chosen):
            signal.connect(self.choices_changed)
        self.form.insertRow(2, "", self.use_curves)
        self.form.insertRow(3, "Sliding", self.sliding)
        self.form.insertRow(4, "Absent landmarks", self.missing)

    def writing(self, out: Path, format_name: str) -> Writing:
        choice, study = self._choice, self.study
        curve = self.curve.currentText() if choice.run == ARCLENGTH else None
        options = ExportOptions(choice.what, choice.run, format_name, choice.kind, curve)
        if choice.what == "semilandmarks":
            options = replace(options, points=self.points.value())
        if self._has_points:
            options = replace(options, with_curves=self.with_curves.isChecked())
        if self.form.isRowVisible(self.y_runs):
            options = replace(
                options, y_up=self.y_runs.currentData(), reflect=self.reflect.isChecked()
            )
        if choice.what == "procrustes":
            curves = self.use_curves.isChecked()
            slides = curves and self.form.isRowVisible(self.sliding)
            options = replace(options, with_curves=curves, missing=self.missing.choice)
            options = replace(options, sliding=self.sliding.choice if slides else "none")
        if self.form.isRowVisible(self.disputed):
            options = replace(options, disputed=self.disputed.choice)
        if self.form.isRowVisible(self.images):
            options = replace(options, images=self.images.choice or None)
        if self.form.isRowVisible(self.whole_pixels):
            options = replace(options, whole_pixels=self.whole_pixels.isChecked())
        if self.form.isRowVisible(self.annotator):
            options = replace(options, annotator=self.annotator.choice or None)
        if self.form.isRowVisible(self.units):
            options = replace(options, units=self.units.choice)
        options = replace(options, classifiers=bool(self.companions(out)))
        return partial(prepare_export, study, out, options)

    def companions(self, out: Path) -> list[Path]:
        wanted = self.form.isRowVisible(self.classifiers) and self.classifiers.isChecked()
        return [out.with_suffix(CLASSIFIERS)] if wanted and out.name else []

    def choose(self, what: str) -> None:
        whats = [choice.what for choice in self._choices]
        self.what.setCurrentRow(whats.index(what) if what in whats else 0)

    def _keep_units(self) -> None:
        self._units_chosen = True

    @property
    def _choice(self) -> ExportChoice:
        return self._choices[self.what.currentRow()]

    @property
    def _has_points(self) -> bool:
        return self._choice.kind != "boxes" and self._choice.what not in ("items", "measurements")

    def _show_data_set_rows(self) -> None:
        choice = self._choice
        is_truth = (choice.what, choice.kind) == ("consensus", "boxes")
        name = self._format.name if self.format.currentIndex() >= 0 else ""
        self.form.setRowVisible(self.whole_pixels, name == "voc")
        for_morphoj = self._has_points and choice.what != "curves" and name in _READ_BY_MORPHOJ
        self.form.setRowVisible(self.classifiers, for_morphoj and bool(self.study.field_names))
        on_images = name in _ON_IMAGES  # so in pixels, and with the format's own y
        is_data_set = is_truth and name in (*DATA_SETS, COCO_SPLITS.name)
        for field in (self.images, self.splits):
            self.form.setRowVisible(field, is_data_set or (on_images and choice.what != "run"))
        is_shape = self._has_points and not on_images
        self.form.setRowVisible(self.y_runs, is_shape)
        # Procrustes coordinates are always on one side.
        self.form.setRowVisible(self.reflect, is_shape and choice.what != "procrustes")
        has_lengths = choice.kind != "boxes" and choice.what in _IN_UNITS and not on_images
        has_scale = any(item.scale for item in self.study.items.values())
        self.form.setRowVisible(self.units, has_lengths and has_scale)

    def _follow_choice(self) -> None:
        choice = self._choice
        curves = self.study.curve_names or self.study.protocol_curves
        only_free = choice.what == "semilandmarks" and not curves
        meaning = _WITH_PROPOSALS if only_free else _MEANINGS.get((choice.what, choice.kind), "")
        self._meaning.setText(meaning)
        self.form.setRowVisible(self.curve, choice.run == ARCLENGTH and self.curve.count() > 1)
        self.form.setRowVisible(
            self.points, choice.what == "semilandmarks" and bool(self.study.curve_names)
        )
        is_procrustes = choice.what == "procrustes"
        self.form.setRowVisible(self.missing, is_procrustes)
        for field in (self.use_curves, self.sliding):
            self.form.setRowVisible(field, is_procrustes and bool(curves))
        is_truth = (choice.what, choice.kind) == ("consensus", "boxes")
        self.form.setRowVisible(self.disputed, is_truth and len(self.study.annotators) > 1)
        has_curves = self._has_points and bool(self.study.curve_names)
        self.form.setRowVisible(
            self.with_curves, has_curves and choice.what in ("consensus", "marks")
        )
        has_several = len(self.study.annotators) > 1
        self.form.setRowVisible(self.annotator, has_several and choice.what in _BY_ANNOTATOR)
        if not self._units_chosen:
            self.units.choose("mm" if choice.what == "measurements" else "px")
        self.offer(choice.title, choice.formats)
        self._show_data_set_rows()


def show_export(parent: QWidget, workspace: Workspace, what: str = "") -> None:
    if choices := export_choices(workspace.subset_for(None)):
        dialog = ExportDialog(parent, workspace, choices)
        dialog.choose(what)
        dialog.open()
    elif notes := subset_notes(workspace.subset):
        show_message(parent, "This subset has nothing to export", f"{notes[0]} Choose another.")
    else:
        show_message(parent, "There is nothing to export yet", "Import curves, or mark something.")
