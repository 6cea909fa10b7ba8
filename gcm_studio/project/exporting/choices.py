"""What a study has to export, and the formats that can hold each part."""

from dataclasses import dataclass

from gcm_studio.formats.format import Format, Subject
from gcm_studio.formats.registry import FORMATS
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.data_sets.poses import POSE_SETS
from gcm_studio.project.exporting.runs import RUN_EXPORTERS
from gcm_studio.project.proposals.propagation import stored_proposals
from gcm_studio.project.review.landmark_corrections import overrides

KINDS = ("landmarks", "boxes")


@dataclass(frozen=True)
class ExportFormat:
    name: str
    title: str
    suffix: str  # empty if the export is a folder


@dataclass(frozen=True)
class ExportChoice:
    """Something that a study can export. `what`, `run` and `kind` are arguments of `export`."""

    title: str
    what: str
    formats: tuple[ExportFormat, ...]
    run: str | None = None
    kind: str | None = None


FLAT = ExportFormat("h5", "HDF5, with both consensus and marks", ".h5")
TABLE = ExportFormat("csv", "CSV table", ".csv")
CLASSIFIER_TABLE = ExportFormat("morphoj", "MorphoJ classifiers", ".txt")
COCO_SPLITS = ExportFormat("coco-splits", "COCO JSON, a file for each split", "")
DEEPLABCUT_PROJECT = ExportFormat("deeplabcut-project", "DeepLabCut project", "")
KEYPOINT_FORMATS = {
    ExportFormat("coco-keypoints", "COCO keypoints", ".json"): "coco",
    ExportFormat(
        "coco-keypoints-splits", "COCO keypoints, a file for each split", ""
    ): "coco-splits",
    ExportFormat("yolo-pose", "YOLO pose", ""): "yolo",
}
"""Formats of boxes that hold landmarks as keypoints, each with its name as a format of boxes."""


def export_choices(study: Study) -> list[ExportChoice]:
    points, boxes = formats_for("landmarks"), formats_for("boxes")
    choices = []
    for kind in marked_kinds(study):
        noun, formats = ("Landmark", points) if kind == "landmarks" else ("Box", boxes)
        others = (
            (COCO_SPLITS, FLAT)
            if kind == "boxes"
            else (DEEPLABCUT_PROJECT, *KEYPOINT_FORMATS, FLAT)
        )
        choices.append(
            ExportChoice(f"{noun} consensus", "consensus", (*formats, *others), kind=kind)
        )
        # Neither CVAT nor a folder of text files can say whose each box is.
        files = [each for each in formats if each.suffix and each.name != "cvat"]
        files += [each for each in KEYPOINT_FORMATS if each.suffix and kind == "landmarks"]
        if kind in marked_kinds(study, "marks"):
            choices.append(ExportChoice(f"{noun} marks", "marks", (*files, FLAT), kind=kind))
    if stored_proposals(study) is not None:
        choices.append(ExportChoice("Proposals", "proposals", formats_for("proposals")))
        if not study.curve_names and not study.protocol_curves:
            choices.append(ExportChoice("Landmarks with proposals", "semilandmarks", points))
    if study.protocol_curves or (study.curve_names and "landmarks" in marked_kinds(study)):
        choices.append(ExportChoice("Landmarks with semilandmarks", "semilandmarks", points))
    if len(study.items) > 2 and (study.curve_names or "landmarks" in marked_kinds(study)):
        shapes = tuple(each for each in points if each.name not in POSE_SETS)
        choices.append(ExportChoice("Procrustes coordinates", "procrustes", shapes))
    if study.curve_names or any(study.data(item).traces for item in study.items):
        choices.append(ExportChoice("Curves", "curves", formats_for("curves")))
    for exporter in RUN_EXPORTERS:
        task, formats = exporter.task, formats_for(exporter.task)
        formats = tuple(each for each in formats if each.name != "cvat")  # it has no scores
        if exporter.run_type is LandmarkPredictions:
            formats += tuple(f for f, name in KEYPOINT_FORMATS.items() if name != COCO_SPLITS.name)
        for name in exporter.names(study):
            choices.append(ExportChoice(f"{exporter.title}: {name}", "run", formats, name, task))
    if "landmarks" in marked_kinds(study) or study.catalogue.measurements:
        choices.append(ExportChoice("Measurements", "measurements", (TABLE,)))
    if study.field_names:
        title = f"{study.item_noun.capitalize()}s and their fields"
        tables = (TABLE, CLASSIFIER_TABLE) if study.landmarks else (TABLE,)
        choices.append(ExportChoice(title, "items", tables))
    return choices


def writers(subject: Subject) -> list[Format]:
    return [each for each in FORMATS if each.write and subject in each.subjects]


def formats_for(subject: Subject) -> tuple[ExportFormat, ...]:
    return tuple(
        ExportFormat(each.name, each.title, "" if each.file_per_image else each.suffixes[0])
        for each in writers(subject)
    )


def marked_kinds(study: Study, what: str = "consensus") -> list[str]:
    """The kinds that have marks. What a reviewer added counts for the consensus alone."""
    data = [study.data(item) for item in study.items]
    has_marks = any(mark.landmark in study.landmarks for each in data for mark in each.marks)
    has_boxes = any(each.boxes or each.finished for each in data)
    if what == "consensus":
        has_marks |= any(one in study.landmarks for each in data for one in overrides(each))
        has_boxes |= any(each.box_corrections for each in data)
    return [kind for kind, has in zip(KINDS, (has_marks, has_boxes), strict=True) if has]
