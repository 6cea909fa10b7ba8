"""SLEAP's labels and analysis files."""

import pytest

from gcm_studio.errors import InputError
from gcm_studio.model.runs import LandmarkPredictions
from tests.support.pose_files import SLEAP_CSV, marks_in, read, sleap_analysis, slp

FRAME = "clip frame 7"


def test_nodes_are_in_the_skeletons_order_and_a_hidden_one_is_absent(tmp_path):
    contents = read(tmp_path / "a.slp", slp())
    assert marks_in(contents) == [(FRAME, "head", (1, 2), None), (FRAME, "tail", None, None)]
    assert contents.links == [("head", "tail")]
    assert "1 point not visible" in contents.warnings[0]


def test_the_oldest_format_counts_from_a_pixels_corner(tmp_path):
    assert read(tmp_path / "a.slp", slp(format_id=1.0)).marks[0].point == (0.5, 1.5)


def test_an_image_keeps_its_name(tmp_path):
    (item,) = read(tmp_path / "a.slp", slp(video="C:\\photos\\a.jpg", frame=0)).items
    assert (item.name, item.image_name) == ("a.jpg", "C:\\photos\\a.jpg")


def test_a_users_instances_and_predicted_ones_never_mix(importer):
    (importer.folder / "a.slp").write_bytes(slp(predicted=True))
    assert "left out 1 predicted instance" in importer.files("a.slp").warnings[0]
    assert "left out 1 user instance" in importer.files("a.slp", run="net").warnings[0]
    assert [mark.point for mark in importer.study.data(FRAME).marks] == [(1, 2), None]
    run = importer.study.runs(LandmarkPredictions)["net"]
    assert run.points.tolist() == [[[5, 6], [7, 8]]]
    assert run.confidences.tolist() == [[0.75, 0.25]]


def test_analysis_arrays_run_by_track_axis_node_and_frame(tmp_path):
    contents = read(tmp_path / "a.h5", sleap_analysis())
    frame = "clip frame 1"
    assert marks_in(contents) == [(frame, "head", (1, 2), 0.75), (frame, "tail", (3, 4), 0.25)]
    assert contents.is_predicted


@pytest.mark.parametrize("text", [SLEAP_CSV, SLEAP_CSV.replace(",", ";").replace("1.5", "1,5")])
def test_an_analysis_table_names_frames_after_its_video(tmp_path, text):
    contents = read(tmp_path / "labels.v1.000_clip.analysis.csv", text)
    assert [item.name for item in contents.items] == [f"clip frame 0{t}" for t in ("", " m", " n")]
    assert [mark.point for mark in contents.marks] == [(1.5, 2), (3, 4), (5, 6), None]
    assert not contents.is_predicted


def test_a_frame_that_is_no_number_is_named(tmp_path):
    with pytest.raises(InputError, match=r"line 3.*frame_idx"):
        read(tmp_path / "a.csv", SLEAP_CSV.replace("n,0,", "n,x,"))


def test_a_row_of_totals_is_skipped_and_named(tmp_path):
    contents = read(tmp_path / "a.csv", f"{SLEAP_CSV} / Total,0,,6.5,8,,3,4,")
    assert len(contents.marks) == 4
    assert "skipped as a summary" in contents.warnings[0]
