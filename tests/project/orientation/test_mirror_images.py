import numpy as np
import pytest
from msgspec.structs import replace

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ItemCurve, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.landmarks import landmark_statistics
from gcm_studio.project.correspondences.curve_sets import curve_set
from gcm_studio.project.correspondences.orienting import fix_mirroring, orientation_of
from gcm_studio.project.exporting import export
from gcm_studio.project.orientation.mirror_images import mirror_images
from gcm_studio.project.review.correction_list import list_corrections
from gcm_studio.project.review.landmark_corrections import ItemCorrections
from gcm_studio.project.review.mirror_corrections import decide_mirroring
from gcm_studio.project.review.outliers.finder import OutlierFinder
from tests.support.wings import HEIGHT, wing_records


def after(study, change):
    updates = {one.key: one for one in change.put} | {one.key: None for one in change.delete}
    return study.with_records(updates)


def listed(study):
    return [one.item for one in OutlierFinder().find(study) if one.kind == "mirror"]


def outlined(records):
    marks = [one for one in records if isinstance(one, LandmarkMark) and one.annotator == "ann"]
    corners = {one.item: [m.point for m in marks if m.item == one.item] for one in marks}
    curves = (ItemCurve(id, "outline", Curve(own, closed=True)) for id, own in corners.items())
    return [*records, *curves]


@pytest.mark.parametrize("upside_down", [False, True])
def test_statistics_reflect_mirror_images_and_name_them(upside_down):
    records = wing_records(mirrored=() if upside_down else ("w2", "w5"))
    if upside_down:
        records = [
            replace(one, y=HEIGHT - one.y) if getattr(one, "item", "") in ("w2", "w5") else one
            for one in records
        ]
    plain, found = (landmark_statistics(Study.of(one)) for one in (wing_records(), records))
    assert found.anova.icc_agreement == pytest.approx(plain.anova.icc_agreement)
    biases = [
        {(b.annotator, b.landmark): complex(b.x, b.y) for b in one.biases} for one in (plain, found)
    ]
    assert biases[1] == pytest.approx(biases[0])
    assert (plain.mirrored, found.mirrored) == ([], ["w2", "w5"])
    assert found.notes[0] == "Reflected 2 mirror images: w2, w5."


def test_mirror_images_come_before_other_outliers():
    records = wing_records(mirrored=("w5",))
    records[-1] = replace(records[-1], x=records[-1].x + 60)
    found = OutlierFinder().find(Study.of(records))
    assert [(one.kind, one.item) for one in found] == [("mirror", "w5"), ("far", "w9")]


def test_an_export_names_mirror_images_and_reflects_them_if_asked(tmp_path):
    def numbers(name):
        lines = (tmp_path / name).read_text().splitlines()
        return np.array([line.split() for line in lines if "=" not in line], float)

    study = Study.of(wing_records(mirrored=("w2",)))
    assert "mirror" not in " ".join(export(Study.of(wing_records()), tmp_path / "plain.tps"))
    assert "1 mirror image, not reflected: w2." in export(study, tmp_path / "kept.tps")[0]
    assert export(study, tmp_path / "out.tps", reflect=True)[0].startswith("Reflected 1")
    assert numbers("out.tps") == pytest.approx(numbers("plain.tps"))
    assert numbers("kept.tps")[12:18, 0] == pytest.approx(400 - numbers("plain.tps")[12:18, 0])


@pytest.mark.parametrize("mirrored", [True, False])
def test_a_reviewers_decision_holds_for_landmarks_and_curves_until_withdrawn(mirrored):
    study = Study.of(outlined(wing_records(mirrored=("w2", "w5"))))
    decided = after(study, decide_mirroring(ItemCorrections(study, "w2", "rev"), mirrored=mirrored))
    expected = {"w2", "w5"} if mirrored else {"w5"}
    assert listed(decided) == ["w5"]
    assert mirror_images(decided).items == set(curve_set(decided, "outline").mirrored) == expected
    (correction,) = list_corrections(decided, "landmarks")
    assert listed(after(decided, correction.withdrawal())) == ["w2", "w5"]


def test_a_subset_of_one_side_is_not_split_by_a_decision_on_some_of_it():
    study = Study.of(wing_records(mirrored=("w2", "w5", "w7")))
    study = after(study, decide_mirroring(ItemCorrections(study, "w2", "rev"), mirrored=True))
    assert mirror_images(study.subset(["w2", "w5", "w7"])).items == set()


def test_a_kept_mirror_image_that_is_marked_again_does_not_turn_the_others_over():
    study = Study.of(wing_records(mirrored=("w2",)))
    study = after(study, decide_mirroring(ItemCorrections(study, "w2", "rev"), mirrored=True))
    assert not mirror_images(study.with_records({one.key: one for one in wing_records()})).items


def test_a_reviewers_side_stands_when_the_halves_are_close():
    lefts = ("w0", "w1", "w2", "w3", "w4", "w5")
    whole = Study.of(wing_records(mirrored=lefts))
    early = whole.subset(f"w{k}" for k in range(4, 10))
    kept = decide_mirroring(ItemCorrections(early, "w5", "rev"), mirrored=True)
    assert mirror_images(after(whole, kept)).items == set(lefts)


def test_landmarks_take_the_side_of_the_curves_and_yield_to_a_fixed_orientation():
    records = outlined(wing_records(mirrored=("w0", "w1", "w2")))
    few = Study.of(r for r in records if not isinstance(r, LandmarkMark) or r.item < "w4")
    assert mirror_images(few).items == {"w0", "w1", "w2"}
    fixed = after(few, fix_mirroring(orientation_of(few, "w1", "outline"), mirrored=False))
    assert mirror_images(fixed).items == {"w0", "w2"}


def test_one_annotators_mirrored_marks_are_named_and_not_reflected():
    records = [
        replace(one, y=HEIGHT - one.y) if one.key[:3] == ("landmark_mark", "w3", "bob") else one
        for one in wing_records()
    ]
    study = Study.of(records)
    first, found = OutlierFinder().find(study)[0], landmark_statistics(study)
    assert (first.kind, first.item, first.annotator) == ("mirror", "w3", "bob")
    assert not found.mirrored
    assert "w3 (bob)" in found.notes[0]
    assert not listed(after(study, ItemCorrections(study, "w3", "rev").exclude(first.slots)))


@pytest.mark.parametrize("chosen", [["w2", "w5"], ["w1", "w3"], ["w1", "w2", "w5", "w7"]])
def test_a_subset_is_reflected_to_the_side_of_the_whole_project(tmp_path, chosen):
    for name, mirrored in (("plain", ()), ("out", ("w2", "w5", "w7"))):
        subset = Study.of(wing_records(mirrored=mirrored)).subset(chosen)
        export(subset, tmp_path / f"{name}.csv", reflect=True)
    plain, out = (
        np.loadtxt(tmp_path / name, delimiter=",", skiprows=1, usecols=(3, 4))
        for name in ("plain.csv", "out.csv")
    )
    assert out == pytest.approx(plain)
