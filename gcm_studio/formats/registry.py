"""Every format. A new one is a module with a `Format`, and a line here."""

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes import (
    class_names,
    cvat,
    label_studio,
    labelme,
    open_images,
    split_lists,
    text_boxes,
    voc,
    yolo,
)
from gcm_studio.formats.boxes.coco import reading as coco
from gcm_studio.formats.format import Format
from gcm_studio.formats.images import image_files
from gcm_studio.formats.pose import dlib, mlmorph
from gcm_studio.formats.pose.deeplabcut import reading as deeplabcut
from gcm_studio.formats.pose.sleap import reading as sleap
from gcm_studio.formats.shapes import imagej, morphoj, nts, point_files, stereomorph, tps
from gcm_studio.formats.shapes.matlab import reading as matlab
from gcm_studio.formats.tables import csv_tables, field_tables, wide_tables

FORMATS: tuple[Format, ...] = (
    csv_tables.CSV,
    deeplabcut.DEEPLABCUT,
    sleap.SLEAP_ANALYSIS,
    sleap.SLEAP,
    wide_tables.WIDE,
    mlmorph.ML_MORPH,  # a wide table too, so it is read only when asked for
    split_lists.SPLIT_LIST,
    tps.TPS,
    morphoj.MORPHOJ,
    nts.NTS,
    stereomorph.STEREOMORPH,
    imagej.IMAGEJ,
    matlab.MAT,
    point_files.PTS,
    point_files.XY,
    coco.COCO,
    labelme.LABELME,
    label_studio.LABEL_STUDIO,
    voc.VOC,
    cvat.CVAT,
    dlib.DLIB,
    open_images.OPEN_IMAGES,
    yolo.YOLO,
    class_names.CLASS_NAMES,
    text_boxes.XYXY,
    text_boxes.XYWH,
    image_files.IMAGES,
    field_tables.FIELDS,  # last, since it takes any table that no other format does
)

SUFFIXES = tuple(dict.fromkeys(suffix for each in FORMATS for suffix in each.suffixes))


def format_named(name: str) -> Format:
    for each in FORMATS:
        if each.name == name.lower():
            return each
    names = ", ".join(each.name for each in FORMATS)
    raise StudioError(f"There is no format named {name!r}. The formats are {names}.")
