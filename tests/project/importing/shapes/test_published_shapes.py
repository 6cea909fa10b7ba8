"""Files of shapes as other tools wrote them, against the readings in their INDEX.md."""

import numpy as np
import pytest

from gcm_studio.errors import InputError
from gcm_studio.formats.images.reading import read_image
from gcm_studio.model.records import ItemCurve
from gcm_studio.project.importing import ChoiceNeeded
from gcm_studio.project.importing.files import read_files
from gcm_studio.vision.outlines.silhouette import find_silhouette
from gcm_studio.vision.outlines.thresholding import Foreground, Threshold

# Specimens, landmarks of each, the first specimen's curves, the first point, scales.
TPS = {
    "tps/data1.tps": (2, {12}, [15, 30, 20, 30], (1404, 707), 2),
    "tps/data2.tps": (2, {10, 12}, [15, 30, 20, 30], (1316, 604), 2),
    "tps/allo1.tps": (2, {12}, [15, 30, 20, 30], (1404, 707), 2),
    "tps/data.TPS": (3, {0}, [64], (271, 730), 3),
    "tps/Alberti_1983-7.87_C.tps": (1, {16}, [30, 30, 30, 30], (2521, 1697), 1),
    "tps/UA13384_VB.tps": (1, {16}, [30, 30, 30, 28], (310, 661), 1),
    "tps/Landmarks_CN.TPS": (20, {11}, [], (357, 899), 20),
    "tps/bee_wings.TPS": (444, {8, 9}, [], (5184, 363), 325),
    "tps/orthetrum_forewing.tps": (120, {20}, [], (558, 536), 0),
    "tps/Rhinella.TPS": (18, {11}, [30, 10, 30, 20], (125, 275), 18),
    "tps/17spp_World_raw_coords.tps": (17, {55}, [], (123, 161), 0),
    "tps/sample_curve_data.tps": (1, {1}, [50], (150, 250), 1),
    "tps_excerpts/error_data.tps": (3, {0}, [3577], (817, 1205), 3),
    "tps_excerpts/SacculiferLandmarks.tps": (4, {12}, [], None, 3),  # one has SCALE=0
    "tps_excerpts/digitized_aligned.tps": (3, {73}, [], (-0.04037473, 0.06459897), 0),
}
OTHERS = {
    "nts/RohlfSlice1990Mosq.nts": (127, {18}, [], (-0.4933, 0.013), 0),
    "nts/Belemnite_RawOutline.nts": (174, {0}, [70], (314, 1067), 0),
    "stereomorph/UA13384_DB.txt": (1, {16}, [255, 462, 448, 830], (312, 47), 1),
    "stereomorph/AMF_124725_C.txt": (1, {12}, [144], (195, 14), 1),
    "stereomorph/11373-2.20.txt": (1, {7}, [301, 738, 471, 564, 60, 316, 247], (501, 401), 1),
    "pts/takeo.pts": (1, {68}, [], (32.310345, 99.612347), 0),
    "pts/tongue.pts": (1, {19}, [], (324.77, 673.85), 0),
    "mat/KIMIA99.mat": (99, {0}, [200], (81, 86), 0),
    "mat/Example_FindFace_Landmarks_standard.mat": (50, {20}, [], (242, 233), 0),
    "imagej/polygon.roi": (1, {0}, [11], (69, 93), 0),
    "imagej/freeline.roi": (1, {0}, [168], (65, 29), 0),
    "imagej/multipoint.roi": (1, {14}, [], (149.666672, 36), 0),
    "imagej/elmo_RoiSet.zip": (7, {0}, [35], (87, 187), 0),
    "imagej/EduROIs.zip": (4, {0}, [1780], (400, 296), 0),
    "xy_text/out_AM15_3_8_4a_5.txt": (1, {0}, [9848], (1689, 586), 0),
    "xy_text/land_AM15_3_8_4a_5.txt": (1, {16}, [], (1153.8334, 245.1667), 0),
    "labelme/2011_000003.json": (1, {0}, [41, 41, 4, 9], (250.814229, 107.335968), 0),
    "labelme/primitives.json": (1, {1}, [4, 2, 3], (345, 174), 0),
}
REFUSED = {
    "tps/Phacops_flat_20230619.tps": "3D",
    "nts/RohlfArchieWingOutlines.nts": "25,400 values, but there are 25,320.*truncated in row 127",
    "nts/digitized_centroid.NTS": "no coordinates",
    "nts/Electrorana_limoae_NAs.dta": "3D",
    "morphologika/Rovinsky_etal Morphologika.txt": "is a Morphologika file.*3D",
    "morphoj/FW_Csize.txt": "no coordinates",
    "stereomorph/1,0X_JLGF_20_01_003.txt": "no coordinates",
    "asf/01-1m.asf": "no known kind",
}
MASKS = {"mask/bird-1.gif": ((423, 296), 50363), "mask/fork-1.gif": ((297, 650), 42517)}


@pytest.fixture
def shapes(real_data):
    return real_data / "formats" / "shapes"


def test_no_file_is_left_out(shapes):
    present = {path.relative_to(shapes).as_posix() for path in shapes.glob("*/*")}
    assert present == {*TPS, *OTHERS, *REFUSED, *MASKS}


def lengths_as_written(path):
    """A project's curves have lost their repeated vertices, so these come from the reader."""
    files, _ = read_files([path], None)
    lists = [(curve.item, curve.vertices) for file in files for curve in file.curves]
    lists += [(each.item, each.points) for file in files for each in file.point_sets]
    return [len(points) for item, points in lists if item == lists[0][0]]


@pytest.mark.parametrize("name", TPS | OTHERS)
def test_each_file_is_read_as_its_index_says(importer, shapes, name):
    specimens, landmarks, curves, first_point, scales = (TPS | OTHERS)[name]
    plan = importer.files(shapes / name, closed=True if "KIMIA" in name else None)
    study = importer.study
    data = [study.data(item) for item in study.items]
    assert len(data) == specimens
    assert {len(each.marks) for each in data} == landmarks
    assert sum(bool(item.scale) for item in study.items.values()) == scales
    assert {item.y_up for item in study.items.values()} == {name in TPS}
    assert len(data[0].curves) == len(curves)
    if curves:
        assert lengths_as_written(shapes / name) == curves
    if data[0].marks:
        first = next(m.point for m in data[0].marks if m.landmark == next(iter(study.landmarks)))
    else:
        first = next(tuple(r.curve.vertices[0]) for r in plan.records if isinstance(r, ItemCurve))
    assert first == pytest.approx(first_point, abs=1e-6)
    assert importer.files(shapes / name).records == ()


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_the_others_are_refused_with_their_true_cause(importer, shapes, name, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        importer.files(shapes / name)
    assert not isinstance(refusal.value, ChoiceNeeded)


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("tps/allo1.tps", "(3 of 4)"),
        ("tps/data2.tps", "12 landmarks, but not nhm-11684R-4.jpg (10)"),
        ("tps/bee_wings.TPS", "9 landmarks, but not UCSB_IZC00055354_L.JPG (8)"),
        ("labelme/primitives.json", "circle (1), mask (1)"),
        ("labelme/2011_000003.json", "__ignore__ (1)"),
    ],
)
def test_oddities_are_pointed_out(importer, shapes, name, warning):
    assert warning in " ".join(importer.files(shapes / name).warnings)


def test_skipped_landmarks_are_absent(importer, shapes):
    importer.files(shapes / "tps/Alberti_1983-7.87_C.tps")
    (data,) = importer.study.by_item.values()
    assert {mark.landmark for mark in data.marks if mark.point is None} == {"LM8", "LM9", "LM14"}


def test_tps_and_stereomorph_meet_on_one_photograph(importer, shapes):
    names = ("tps/UA13384_VB.tps", "stereomorph/UA13384_DB.txt")
    importer.files(*(shapes / name for name in names), annotator_from="ending", size=(999, 705))
    (data,) = importer.study.by_item.values()
    places = {mark.annotator: mark.point for mark in data.marks if mark.landmark == "LM1"}
    assert places == {"VB": (310, 661), "DB": (312, 705 - 47)}


def test_an_outline_and_its_landmarks_are_one_leaf(importer, shapes):
    importer.files(shapes / "xy_text")
    assert list(importer.study.items) == ["AM15_3_8_4a_5"]
    assert [each.curve for each in importer.study.landmarks.values()].count("outline") >= 15


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_gives_an_outline_with_the_area_of_its_pixels(importer, shapes, name):
    size, pixels = MASKS[name]
    importer.files(shapes / name)
    (item,) = importer.study.items.values()
    assert (item.width, item.height) == size
    shades = Foreground.of(read_image(shapes / name))
    x, y = find_silhouette(shades, Threshold()).vertices.T
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(pixels, rel=0.005)
