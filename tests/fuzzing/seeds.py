"""Small, sound files of every format, for the fuzzer to damage."""

import base64
import io
import json
import zipfile
from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from roifile import ROI_TYPE, ImagejRoi
from scipy.io import savemat

from gcm_studio.formats.protocol_file import SUFFIX
from tests.support.pose_files import (
    DLIB_XML,
    ML_MORPH_CSV,
    SLEAP_CSV,
    deeplabcut_hdf5,
    sleap_analysis,
    slp,
)


@dataclass(frozen=True)
class Seed:
    format: str
    files: dict[str, bytes]  # one of these is damaged
    beside: dict[str, bytes] = field(default_factory=dict)  # imported with them, so scores follow
    options: dict[str, object] = field(default_factory=dict)


def lines(text):
    return text.replace(" / ", "\n").encode() + b"\n"


def as_json(value):
    return json.dumps(value, indent=1).encode()


def image_bytes(kind, mode="RGB", **how):
    pixels = np.arange(30 * 40, dtype=np.uint16).reshape(30, 40)
    image = Image.fromarray(pixels if mode == "I;16" else pixels.astype(np.uint8)).convert(mode)
    image.save(file := io.BytesIO(), kind, **how)
    return file.getvalue()


def rotated():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


def mat(compressed=False, **variables):
    savemat(file := io.BytesIO(), variables, do_compression=compressed)
    return b"MATLAB 5.0".ljust(116) + file.getvalue()[116:]  # in place of the date


def roi(points, kind):
    region = ImagejRoi.frompoints(points, name="region")
    region.roitype = kind
    return region.tobytes()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


SQUARE = np.array([[0.0, 0], [9, 0], [9, 8.5], [0, 8]])
CELLS = np.array([SQUARE, SQUARE[:3] * 2], dtype=object)
STRUCTS = np.array(
    [("a", *SQUARE.T), ("b", *SQUARE.T * 2)], dtype=[("name", "O"), ("x", "O"), ("y", "O")]
)
CURVES = lines(
    "shape,x,y,closed / a,0,0,1 / a,9,0,1 / a,9,8.5,1 / a,0,8,1 / "
    "b,0,0,1 / b,7,1,1 / b,8,9,1 / b,1,7,1"
)
MARKS = lines(
    "shape;annotator;landmark;x;y;repeat / a;Al;tip;4;0;1 / a;Bo;tip;4,5;0;1 / a;Al;heel;0;4;1 / "
    "a;Bo;heel;0;5;1 / b;Al;tip;7;1;1 / b;Al;tip;7;2;2 / b;Bo;tip;6;1;1 / b;Bo;heel;NA;NA;1"
)
RUN = lines("shape,point,position / a,0,0 / a,1,0.3 / a,2,0.6 / b,0,0.1 / b,1,0.5 / b,2,0.7")
TRUTH = lines(
    "image,class,xmin,ymin,xmax,ymax,annotator,difficult,crowd,area,width,height / "
    "a,cat,1,2,20,22,Al,0,0,300,40,30 / a,cat,2,2,21,22.5,Bo,0,0,,40,30 / "
    "b,dog,5,5,9,9,Al,1,0,,40,30"
)
FOUND = lines("image,class,left,top,width,height,score / a,cat,1,2,19,20,0.9 / b,dog,0,0,9,9,0.5")
SIZES = {"images/a.png": image_bytes("PNG"), "images/b.png": image_bytes("PNG")}
A_RUN = {"found.csv": FOUND}
OUTLINES = {"curves.csv": CURVES}

TPS = lines(
    "LM=2 / 9 0 / -1 -1 / OUTLINES=1 / POINTS=4 / 0 0 / 9 0 / 9 8.5 / 0 8 / IMAGE=a.png / ID=0 / "
    "SCALE=0.5 / LM=2 / 7 1 / 1 7 / CURVES=1 / POINTS=3 / 7 1 / 8 9 / 1 7 / ID=b / SCALE=0.25"
)
STEREOMORPH = lines(
    "<shapes type=list > / <scaling type=vector >0.5</scaling> / "
    "<scaling.units type=vector >cm</scaling.units> / "
    "<landmarks.pixel type=matrix rownames=TRUE nrow=2 ncol=2 > / tip\t1\t2 / heel\t5\t6 / "
    "</landmarks.pixel> / <curves.pixel type=list > / <back type=matrix nrow=3 ncol=2 > / "
    "1\t2 / 3\t3 / 5\t6 / </back> / </curves.pixel> / </shapes>"
)
_BOX = {"image_id": 1, "category_id": 3, "bbox": [1, 2, 19, 20.5]}
COCO = {
    "images": [
        {"id": 1, "file_name": "a.png", "width": 40, "height": 30, "rater_list": ["Al", 7]},
        {"id": "2", "file_name": "b.png"},
    ],
    "categories": [{"id": 3, "name": "cat"}, {"id": 4, "name": "dog"}],
    "annotations": [
        _BOX | {"area": 300, "iscrowd": 0, "rater_id": "Al", "repeat": 1},
        _BOX | {"difficult": False, "rater_id": 7, "segmentation": [[1, 2, 3, 4]]},
    ],
}
LABELME = {
    "imagePath": "a.png",
    "imageWidth": 40,
    "imageHeight": 30,
    "shapes": [
        {"label": "cat", "shape_type": "rectangle", "points": [[20, 22], [1, 2]], "flags": {}},
        {"label": "rim", "shape_type": "polygon", "points": SQUARE.tolist(), "group_id": 1},
        {"label": "tip", "shape_type": "point", "points": [[9, 0]], "group_id": None},
    ],
}
_VALUE = {"x": 5, "y": 5, "width": 40, "height": 60, "rotation": 10, "rectanglelabels": ["cat"]}
_SIDES = {"original_width": 40, "original_height": 30}
_REGIONS = [{"type": "rectanglelabels", "id": "r", "from_name": "l", "value": _VALUE, **_SIDES}]
LABEL_STUDIO = {
    "data": {"image": "/data/upload/1/0123abcd-a.png"},
    "annotations": [{"completed_by": {"id": 1, "email": "al"}, "result": _REGIONS}],
    "predictions": [{"model_version": "v1", "score": 0.5, "result": _REGIONS}],
}
VOC = lines(
    '<?xml version="1.0" encoding="utf-8"?> / <annotation> / <filename>a.png</filename> / '
    "<size><width>40</width><height>30</height></size> / <object> / <name>cat</name> / "
    "<difficult>0</difficult> / <bndbox> / <xmin>1</xmin> / <ymin>2.5</ymin> / <xmax>20</xmax> / "
    "<ymax>22</ymax> / </bndbox> / </object> / </annotation>"
)
CVAT = lines(
    "<annotations> / <meta><task><labels><label><name>cat</name></label></labels></task></meta> / "
    '<image name="a.png" width="40" height="30"> / '
    '<box label="cat" xtl="1" ytl="2" xbr="20" ybr="22" rotation="5"> / '
    '<attribute name="crowd">false</attribute> / </box> / </image> / <track label="dog"> / '
    '<box frame="7" outside="0" xtl="1" ytl="2" xbr="3" ybr="4"/> / </track> / </annotations>'
)
OPEN_IMAGES = lines(
    "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf / "
    "a,/m/01,1,0.1,0.5,0.1,0.7,0 / b,/m/02,1,0,1,0,0.5,1"
)
YOLO = {"labels/a.txt": lines("0 0.3 0.4 0.5 0.6 / 1 0.1 0.1 0.5 0.1 0.5 0.9"), "labels/b.txt": b""}
YAML = {"data.yaml": lines("train: &all images / val: *all / names: /   0: cat /   1: 'dog'")}
PROTOCOL = {
    "gcm_studio_protocol": 1,
    "landmarks": [
        {"name": "left", "curve": "rim", "pair": "right", "guide": [0, 4]},
        {"name": "right", "instruction": "The far side", "pair": "left", "guide": [9, 4]},
    ],
    "classes": ["cat"],
    "guide": {
        "name": "a",
        "curves": [{"name": "rim", "closed": True, "vertices": SQUARE.tolist()}],
        "image_suffix": ".png",
        "image": base64.b64encode(image_bytes("PNG", "L")).decode(),
    },
}

SEEDS = {
    "curves": Seed("csv", OUTLINES, {"marks.csv": MARKS, "run.csv": RUN}),
    "marks": Seed("csv", {"marks.csv": MARKS}, OUTLINES | {"run.csv": RUN}),
    "correspondence": Seed("csv", {"run.csv": RUN}, OUTLINES | {"marks.csv": MARKS}),
    "boxes": Seed("csv", {"truth.csv": TRUTH} | A_RUN),
    "wide": Seed("wide", {"w.csv": lines("id,x1,y1,x2,y2,x3,y3 / a,0,0,9,0,9,8 / b,0,0,7,1,,")}),
    "morphoj": Seed("morphoj", {"m.txt": lines("ID\tx1\ty1\tx2\ty2 / a\t0\t0\t9999\t9999")}),
    "no header": Seed("wide", {"m.txt": lines("a,f,0,0,9,0,9,8,1,5 / b,m,0,0,7,1,6,6,2,4")}),
    "deeplabcut": Seed(
        "deeplabcut",
        {"d.csv": lines("scorer,an,an / bodyparts,tip,tip / coords,x,y / a.png,1,2 / b.png,3,4")},
    ),
    "deeplabcut h5": Seed("deeplabcut", {"d.h5": deeplabcut_hdf5()}),
    "sleap": Seed("sleap", {"s.slp": slp()}),
    "sleap analysis": Seed(
        "sleap-analysis", {"s.h5": sleap_analysis()}, options={"marks_are": "truth"}
    ),
    "sleap csv": Seed("sleap-analysis", {"s.csv": lines(SLEAP_CSV)}),
    "dlib": Seed("dlib", {"train.xml": DLIB_XML.encode()}),
    "mlmorph": Seed("mlmorph", {"output.csv": lines(ML_MORPH_CSV)}),
    "imagej results": Seed(
        "csv", {"r.csv": lines(" ,Label,Area,X,Y / 1,a.png,0,1,2 / 2,a.png,0,3,4")}
    ),
    "tps": Seed("tps", {"wings.tps": TPS}, SIZES),
    "nts": Seed("nts", {"n.nts": lines('"x / 1 2L 4 1 -9 dim=2 / a b / 0 0 9 0 / 7 1.5 -9 -9')}),
    "stereomorph": Seed("stereomorph", {"a.txt": STEREOMORPH}),
    "roi": Seed("imagej", {"a.roi": roi(SQUARE, ROI_TYPE.POLYGON)}),
    "roi set": Seed(
        "imagej",
        {
            "a_RoiSet.zip": zipped(
                {"1.roi": roi(SQUARE, ROI_TYPE.FREEHAND), "2.roi": roi(SQUARE[:2], ROI_TYPE.POINT)}
            )
        },
    ),
    "mat cells": Seed("mat", {"s.mat": mat(curves=CELLS, closed=[1, 0], names=["a", "b"])}),
    "mat structs": Seed("mat", {"s.mat": mat(shapes=STRUCTS, scale=[0.5, 2])}),
    "mat stack": Seed("mat", {"s.mat": mat(True, landmarks=np.dstack([SQUARE, SQUARE + 1]))}),
    "mat rows": Seed("mat", {"s.mat": mat(all=np.outer([1, 1.1, 1.2, 1.3], SQUARE))}),
    "pts": Seed(
        "pts", {"a.pts": lines("version: 1 / n_points: 2 / { / 4 0 / 0 4.5 / }")}, OUTLINES
    ),
    "xy": Seed("xy", {"a.xy": lines("Leaf / 0 0 / 9 0 / 9 8.5 / 0 8")}, {}, {"closed": True}),
    "coco": Seed("coco", {"t.json": as_json(COCO), "r.json": as_json([_BOX | {"score": 0.5}])}),
    "labelme": Seed("labelme", {"a.json": as_json(LABELME)}, A_RUN),
    "label studio": Seed("label-studio", {"tasks.json": as_json([LABEL_STUDIO])}),
    "json-min": Seed(
        "label-studio",
        {"tasks.json": as_json([{"image": "a.png", "annotator": 1, "label": [_VALUE | _SIDES]}])},
    ),
    "voc": Seed("voc", {"a.xml": VOC}, A_RUN),
    "cvat": Seed("cvat", {"task.xml": CVAT}, A_RUN),
    "open images": Seed(
        "open-images",
        {"o.csv": OPEN_IMAGES, "n.csv": lines("/m/01,cat / /m/02,dog")},
        SIZES | A_RUN,
    ),
    "yolo": Seed("yolo", YOLO, YAML | SIZES | A_RUN),
    "yolo run": Seed("yolo", {"v1/a.txt": lines("0 0.3 0.4 0.5 0.6 0.9")}, YAML | YOLO | SIZES),
    "data.yaml": Seed("class-names", YAML, YOLO | SIZES | A_RUN),
    "split list": Seed("split-list", {"val.txt": lines("./images/a.png / ./images/b.png")}, SIZES),
    "fields": Seed("fields", {"f.csv": lines("specimen,species,sex / a,cod,f / b,eel,m")}, SIZES),
    "names": Seed("class-names", {"classes.txt": lines("cat / dog")}, YOLO | SIZES),
    "xyxy": Seed("text-xyxy", {"a.txt": lines("cat 1 2 20 22 / big dog 5 5 9 9 difficult")}, A_RUN),
    "xywh": Seed("text-xywh", {"v1/a.txt": lines("cat 0.9 1 2 19 20")}, {"truth.csv": TRUTH}),
    "png": Seed("images", {"a.png": image_bytes("PNG", "I;16"), "b.png": image_bytes("PNG", "P")}),
    "jpeg": Seed("images", {"a.jpg": image_bytes("JPEG", exif=rotated())}),
    "tiff": Seed(
        "images",
        {"a.tif": image_bytes("TIFF", "F"), "b.tif": image_bytes("TIFF", compression="tiff_lzw")},
    ),
    "other images": Seed(
        "images", {f"{kind}.{kind}": image_bytes(kind) for kind in ("bmp", "gif", "webp")}
    ),
    "protocol": Seed("protocol", {f"p{SUFFIX}": as_json(PROTOCOL)}),
}
