"""A TPS export gives back what came in, in a form that geomorph reads rightly."""

import re

import numpy as np
import pytest
from ktch.io import read_tps

from gcm_studio.model.records import TpsLines
from gcm_studio.project.exporting import export

FILE = (
    r"LM=3 / 10.123456789012 20.5 / -1 -1 / 90 21 / CURVES=2 / POINTS=2 / 10 20 / 90 20 / "
    r"POINTS=3 / 0 70 / 40 90 / 80 70 / ID=7 / IMAGE=C:\fish\CICHLID_3.jpg / SCALE=0.00389 / "
    "COMMENT=torn fin / VARIABLES=Area=25.750 / "
    "LM=3 / 11 21 / 50 50 / 91 22 / CURVES=2 / POINTS=2 / 11 20 / 92 20 / "
    "POINTS=3 / 0 71 / 40 95 / 80 72 / ID=0 / IMAGE=n=2/b.jpg / SCALE=0.5"
)
RING = [f"{50 + 40 * np.cos(t):.1f} {50 + 40 * np.sin(t):.1f}" for t in np.arange(12) * np.pi / 6]


def written(study, folder, *arguments, **options):
    said = export(study, folder / "out.tps", *arguments, **options)
    return " / ".join((folder / "out.tps").read_text().splitlines()), " ".join(said)


@pytest.mark.parametrize("what", ["consensus", "marks"])
def test_landmarks_curves_and_lines_come_back_as_they_came(importer, tmp_path, what):
    importer(FILE, "in.tps")
    assert written(importer.study, tmp_path, what)[0] == FILE
    assert not importer.files("in.tps").records


def test_a_project_with_no_record_of_the_lines_keeps_ids_and_points(importer, tmp_path):
    importer(FILE, "in.tps")
    study = importer.study.with_records({TpsLines(id).key: None for id in importer.study.items})
    text, _ = written(study, tmp_path)
    assert text == re.sub(r"C:\\fish\\|n=2/|COMMENT=.*?25.750 / ", "", FILE)


@pytest.mark.parametrize("keyword", ["CURVES", "OUTLINES"])
def test_a_closed_curve_keeps_its_keyword_with_or_without_landmarks(importer, tmp_path, keyword):
    for landmarks in ("LM=0", "LM=1 / 3 4"):
        text = " / ".join([landmarks, f"{keyword}=1", "POINTS=12", *RING, "ID=a"]).replace(".0", "")
        other = importer.fresh()
        other(text, "in.tps")
        assert other.study.data("a").curves["outline"].closed
        assert written(other.study, tmp_path)[0] == text


def test_ktch_reads_landmarks_beside_an_outline(importer, tmp_path):
    importer(
        " / ".join(["shape,x,y", *(f"a,{row.replace(' ', ',')}" for row in RING)]), closed=True
    )
    importer("shape,landmark,x,y / a,tip,91,50")
    written(importer.study, tmp_path)
    read = read_tps(tmp_path / "out.tps")
    assert (read.landmarks.tolist(), len(read.curves[0])) == ([[91, 50]], 12)


def test_curves_keep_their_numbers_past_nine_and_past_a_gap(importer, tmp_path):
    curves = ["POINTS=0" if k == 2 else f"POINTS=2 / {k} 1 / {k} 9" for k in range(11)]
    text = " / ".join(["LM=1 / 50 50 / CURVES=11", *curves, "ID=a"])
    importer(text, "in.tps")
    assert written(importer.study, tmp_path)[0] == text


def test_unequal_curves_are_named_and_can_be_left_out(importer, tmp_path):
    importer("LM=1 / 5 5 / CURVES=1 / POINTS=2 / 0 0 / 1 1 / ID=a / LM=1 / 6 6 / ID=b", "in.tps")
    assert "but not b. For geomorph" in written(importer.study, tmp_path)[1]
    text, _ = written(importer.study, tmp_path, with_curves=False)
    assert text == "LM=1 / 5 5 / ID=a / LM=1 / 6 6 / ID=b"


def test_what_geomorph_would_misread_is_named(importer, tmp_path):
    importer("LM=1 / 5 5 / ID=SCALE_4 / SCALE=2 / LM=1 / 6 6 / ID=b / LM=0 / ID=c", "in.tps")
    _, said = written(importer.study, tmp_path)
    assert "NA coordinates. Rename SCALE_4" in said
    assert "sizes cannot be compared. These have none: b." in said
    assert "1 specimen with no landmarks: c." in said


def test_another_format_names_the_lines_that_it_cannot_hold(importer, tmp_path):
    importer(FILE, "in.tps")
    assert "COMMENT= lines; VARIABLES= lines" in " ".join(
        export(importer.study, tmp_path / "a.csv")
    )


def test_semilandmarks_cover_a_curve_with_no_landmark_on_it(importer, tmp_path):
    importer(FILE, "in.tps")
    export(importer.study, tmp_path / "dense.csv", "semilandmarks", points=8)
    text = (tmp_path / "dense.csv").read_text()
    assert (text.count("curve 1"), text.count("curve 2")) == (16, 16)
    assert "10.123456789012,20.5" in text


@pytest.mark.parametrize("name", ["UA13384_VB.tps", "data1.tps", "Rhinella.TPS", "data.TPS"])
def test_published_files_come_back_unchanged(importer, tmp_path, real_data, name):
    def parts(path):
        lines = [line.strip() for line in path.read_text().splitlines() if line.strip()]
        scales = [float(line[6:]) for line in lines if line.startswith("SCALE=")]
        keys = sorted(line for line in lines if "=" in line and not line.startswith("SCALE="))
        return scales, keys, [list(map(float, line.split())) for line in lines if "=" not in line]

    source = real_data / "formats" / "shapes" / "tps" / name
    importer.files(source)
    export(importer.study, tmp_path / "out.tps")
    assert parts(tmp_path / "out.tps") == parts(source)
