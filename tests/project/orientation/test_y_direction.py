import csv
import json

import h5py
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.io import loadmat

from gcm_studio import api
from gcm_studio.correspondence.registry import method_named
from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.landmarks import landmark_statistics
from gcm_studio.project.correspondences.corresponding import Request, correspond, remarks_on
from gcm_studio.project.exporting import export
from gcm_studio.project.proposals.propagation import propagate
from gcm_studio.project.review.outliers.finder import OutlierFinder
from tests.support.wings import HEIGHT, WIDTH, wing_records

PHOTOGRAPHS = ("w1", "w6")


def counting_down(records, items=PHOTOGRAPHS, **changes):
    """The same study, with these items stored as if marked on photographs."""

    def flipped(record):
        if isinstance(record, Item) and record.id in items:
            return replace(record, y_up=False, **changes)
        if isinstance(record, LandmarkMark) and record.item in items:
            return replace(record, y=HEIGHT - record.y)
        if isinstance(record, ItemCurve) and record.item in items:
            vertices = record.curve.vertices * (1, -1) + (0, HEIGHT)
            return replace(record, curve=Curve(vertices, closed=True))
        return record

    return Study.of(map(flipped, records))


def coordinates(path):
    if path.suffix == ".mat":
        return loadmat(path)["landmarks"]
    if path.suffix == ".h5":
        with h5py.File(path) as file:
            return np.concatenate([file[name]["y"][:] for name in ("landmark_marks", "curves")])
    if path.suffix == ".csv":
        rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
        return np.array([[float(row["x"]), float(row["y"])] for row in rows])
    lines = [line.split() for line in path.read_text().splitlines() if "=" not in line]
    return np.array([row[1:] for row in lines[1:]] if path.suffix == ".txt" else lines, float)


def leaves():
    """Symmetric outlines, on which shape cannot show a flip, with a landmark on the right."""
    turn = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    records = [Landmark("tip", "tip", 0, "outline"), Landmark("side", "side", 1, "outline")]
    for k in range(8):
        width = (30 + k) * (1 - 0.5 * np.cos(turn))
        points = np.c_[200 + width * np.sin(turn), 150 + 90 * np.cos(turn)]
        records += [Item(f"w{k}", f"w{k}", k, width=WIDTH, height=HEIGHT, y_up=True)]
        records += [ItemCurve(f"w{k}", "outline", Curve(points, closed=True))]
        for name, vertex in (("tip", 0), ("side", 25)) if k in (0, 2, 3) else ():
            records.append(LandmarkMark(f"w{k}", "ann", name, *points[vertex].tolist()))
    return records


def test_statistics_and_outliers_do_not_depend_on_how_each_specimen_counts_y():
    records = wing_records(y_up=True, paired=True)
    alike, mixed = (
        landmark_statistics(Study.of(records)),
        landmark_statistics(counting_down(records)),
    )
    assert mixed.anova.icc_agreement == pytest.approx(alike.anova.icc_agreement)
    biases = [{(b.annotator, b.landmark): b.y for b in one.biases} for one in (alike, mixed)]
    assert biases[1] == pytest.approx(biases[0])
    assert (mixed.y_up, mixed.mirrored) == (True, [])
    assert "Flipped 2 specimens on which it runs downward: w1, w6." in mixed.notes[0]
    found = [OutlierFinder().find(one) for one in (Study.of(records), counting_down(records))]
    assert [one.identity for one in found[1]] == [one.identity for one in found[0]]


@pytest.mark.parametrize(
    ("what", "name"),
    [("consensus", f"out.{suffix}") for suffix in ("csv", "txt", "mat", "tps")]
    + [("marks", "out.csv")],
)
def test_an_export_of_landmarks_counts_y_one_way(tmp_path, what, name):
    records, alike = wing_records(y_up=True), tmp_path / f"alike_{name}"
    assert "y runs" not in " ".join(export(Study.of(records), alike, what))
    assert (
        "y runs upward in this export" in export(counting_down(records), tmp_path / name, what)[0]
    )
    assert coordinates(tmp_path / name) == pytest.approx(coordinates(alike))


@pytest.mark.parametrize("what", ["curves", "semilandmarks", "run", "proposals", "consensus"])
def test_curves_and_all_that_follows_from_them_count_y_one_way(tmp_path, what):
    name, found = "out.h5" if what == "consensus" else "out.csv", []
    for k, study in enumerate((Study.of(leaves()), counting_down(leaves(), ("w1", "w2")))):
        proposed = study.with_runs(propagate(study)[1][:1])
        warnings = export(proposed, tmp_path / f"{k}{name}", what)
        assert not any("mirror" in line for line in warnings)
        found.append(coordinates(tmp_path / f"{k}{name}"))
    assert found[1] == pytest.approx(found[0], abs=1e-3)


def test_a_correspondence_names_flipped_specimens_and_takes_none_for_a_mirror_image():
    study = counting_down(leaves())
    (remark,) = remarks_on(study, correspond(study, Request(method_named("elastic"))))
    assert remark.startswith("y is taken to run upward")
    assert remark.endswith("w1, w6.")


@pytest.mark.parametrize("name", ["out.csv", "out.tps"])
def test_the_user_may_choose_the_direction(tmp_path, name):
    study = Study.of(wing_records(y_up=True))
    export(study, tmp_path / f"up_{name}")
    export(study, tmp_path / name, y_up=False)
    expected = coordinates(tmp_path / f"up_{name}") * (1, -1) + (0, HEIGHT)
    assert coordinates(tmp_path / name) == pytest.approx(expected)


def test_specimens_with_no_height_keep_their_direction_unless_told(tmp_path):
    records = [
        replace(one, width=None, height=None) if isinstance(one, Item) else one
        for one in wing_records(y_up=True)
    ]
    most = [f"w{k}" for k in range(1, 10)]
    study = counting_down(records, most, width=WIDTH, height=HEIGHT)
    export(Study.of(records), tmp_path / "alike.csv")
    export(study, tmp_path / "out.csv")
    assert coordinates(tmp_path / "out.csv") == pytest.approx(coordinates(tmp_path / "alike.csv"))
    warnings = export(study, tmp_path / "down.csv", y_up=False)
    assert "no image height to flip y by on w0." in warnings[1]
    up, down = (coordinates(tmp_path / name)[:6, 1] for name in ("out.csv", "down.csv"))
    assert np.ptp(up + down) == pytest.approx(0, abs=1e-9)


def test_a_table_with_no_image_that_counts_y_as_the_study_does_is_not_flipped(tmp_path):
    records = wing_records(y_up=True)
    unstated = [
        Item(one.id, one.name, one.order) if isinstance(one, Item) and one.order > 2 else one
        for one in records
    ]
    assert not export(Study.of(unstated), tmp_path / "out.csv")
    export(Study.of(records), tmp_path / "alike.csv")
    assert (coordinates(tmp_path / "out.csv") == coordinates(tmp_path / "alike.csv")).all()


def test_boxes_on_a_specimen_that_counts_y_upward_come_out_as_they_went_in(tmp_path):
    (tmp_path / "a.tps").write_text("LM=1\n10 85\nID=a\n")
    (tmp_path / "boxes.csv").write_text("image,class,xmin,ymin,xmax,ymax\na,eye,5,10,15,20\n")
    project = api.Project(tmp_path / "p.gcm")
    project.import_files(tmp_path / "a.tps")
    with pytest.raises(StudioError, match="no image height"):
        project.import_files(tmp_path / "boxes.csv")
    project.import_files(tmp_path / "boxes.csv", size=(50, 100))
    with pytest.warns(UserWarning, match="y runs downward in this export"):
        project.export(tmp_path / "out.json", kind="boxes")
    project.export(tmp_path / "out.h5")
    (box,) = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert box["bbox"] == [5, 10, 10, 10]
    with h5py.File(tmp_path / "out.h5") as file:
        assert file.attrs["y"] == "upward"
        assert (file["box_marks/ymin"][0], file["box_marks/ymax"][0]) == (80, 90)
