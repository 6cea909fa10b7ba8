import csv
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image

from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.locations import bundled
from scripts.make_samples.__main__ import FAMILIES, write_sample
from scripts.make_samples.detectors import DETECTORS
from scripts.make_samples.wings import wing_photograph

SAMPLES = bundled("sample_projects")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def points_by(path, *columns):
    found = defaultdict(list)
    for row in rows(path):
        found[tuple(row[c] for c in columns)].append((float(row["x"]), float(row["y"])))
    return {key: np.array(points) for key, points in found.items()}


def side(a, b, c):
    return (b - a)[..., 0] * (c - a)[..., 1] - (b - a)[..., 1] * (c - a)[..., 0]


def test_the_samples_stay_under_four_megabytes():
    assert sum(path.stat().st_size for path in SAMPLES.rglob("*") if path.is_file()) < 4_000_000


@pytest.mark.parametrize("name", FAMILIES)
def test_the_generator_gives_the_shipped_outlines(name, tmp_path):
    write_sample(name, tmp_path)
    for table in ("curves.csv", "marks.csv"):
        made, shipped = (points_by(root / name / table, "shape") for root in (tmp_path, SAMPLES))
        assert made.keys() == shipped.keys()
        for shape in made:
            np.testing.assert_allclose(made[shape], shipped[shape], atol=0.011)


@pytest.mark.parametrize("name", FAMILIES)
def test_no_outline_crosses_itself(name):
    for shape, vertices in points_by(SAMPLES / name / "curves.csv", "shape").items():
        path = Curve(vertices, closed=FAMILIES[name].closed).path
        start, end = path[:-1], path[1:]
        a, b = start[:, None], end[:, None]
        straddles = side(a, b, start) * side(a, b, end) < -1e-9
        assert not (straddles & straddles.T).any(), shape


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.closed])
def test_closed_outlines_run_both_ways(name):
    outlines = points_by(SAMPLES / name / "curves.csv", "shape").values()
    assert {np.sign(side(v[0], v[1:-1], v[2:]).sum()) for v in outlines} == {-1, 1}


def test_every_box_bump_has_61_points_and_its_bump_on_top():
    truth = points_by(SAMPLES / "box-bumps" / "truth.csv", "shape")
    assert [len(points) for points in truth.values()] == [61] * 24
    assert {points[:, 1].argmin() for points in truth.values()} == {15}  # "bump 7/14"


def test_simulated_annotators_scatter_more_on_a_vague_landmark():
    curves = points_by(SAMPLES / "sharks" / "curves.csv", "shape")
    truth = points_by(SAMPLES / "sharks" / "truth.csv", "shape", "landmark")
    errors = defaultdict(list)
    for key, clicks in points_by(SAMPLES / "sharks" / "marks.csv", "shape", "landmark").items():
        curve = Curve(curves[key[:1]], closed=True)
        assert len(clicks) == 11
        true = curve.project(truth[key])
        errors[key[1]].extend(geodesic_offset(curve.project(clicks), true, closed=True))
    assert np.std(errors["tail root"]) > 4 * np.std(errors["upper tail tip"]) > 0


@pytest.mark.parametrize("run", DETECTORS)
def test_the_shipped_detections_come_from_the_pixels(run):
    table = rows(SAMPLES / "fruit" / f"{run.replace(' ', '_')}.csv")
    shipped = [row for row in table if row["image"] == "table_01.jpg"]
    with Image.open(SAMPLES / "fruit" / "images" / "table_01.jpg") as picture:
        found = DETECTORS[run](picture)
    assert [detection.label for detection in found] == [row["class"] for row in shipped]
    corners = [[float(row[edge]) for edge in ("xmin", "ymin", "xmax", "ymax")] for row in shipped]
    np.testing.assert_allclose([detection.corners for detection in found], corners, atol=1)


@pytest.mark.parametrize(("size", "mirrored"), [((640, 480), False), ((1000, 1500), True)])
def test_a_wings_landmarks_lie_on_its_veins(size, mirrored):
    wing = wing_photograph(3, size, mirrored=mirrored, turn=180)
    assert wing.pixels.shape == (size[1], size[0], 3)
    x, y = wing.points[:-1].astype(int).T  # the last is a notch in the margin
    assert wing.pixels[y, x, 1].max() < 0.6 * np.median(wing.pixels[..., 1])
    assert (side(*wing.points[[0, 2, 4]]) < 0) == mirrored


def test_the_shipped_wings_have_their_true_landmarks_on_veins():
    truth = points_by(SAMPLES / "wings" / "truth.csv", "shape")
    for (name,), points in truth.items():
        with Image.open(SAMPLES / "wings" / "images" / name) as photograph:
            grey = np.asarray(photograph.convert("L"))
        x, y = points[:-1].astype(int).T
        assert grey[y, x].max() < 0.75 * np.median(grey), name  # a tip is half on its vein
    assert sum(side(*points[[0, 2, 4]]) < 0 for points in truth.values()) == 3
