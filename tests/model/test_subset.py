"""A subset against a study that was built from those items alone."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.model.edits import EditLog
from gcm_studio.model.records import Item, Landmark
from gcm_studio.model.runs import RUN_TYPES, Proposals, Run
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.summary import as_plain, statistics_of
from gcm_studio.project.detections.joining import join_run
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.exporting import export
from gcm_studio.project.gcm.summary import gcm_summary
from gcm_studio.project.landmarks.protocol import find_guide
from tests.support.box_studies import A, B, box, run_of, study_of
from tests.support.landmark_studies import blob, changed, mark, run_on, shapes

CURVES = [blob(np.random.default_rng(k), closed=True) for k in range(6)]
POSITIONS = np.sort(np.random.default_rng(0).random((6, 8)))
CHOSEN = ["s4", "s1", "s3", "s2"]
TIPS = {"tip": 0.1, "notch": 0.4, "base": 0.7}


def specimens(*numbers):
    """Simulated marks. The guide is s0, which a third annotator has marked too."""
    ids = [f"s{k}" for k in numbers]
    records = [r for r in shapes(CURVES, TIPS) if isinstance(r, Landmark) or r.key[1] in ids]
    for k in numbers:
        for n, annotator in enumerate(["ana", "ben", "cy"][: 2 if k else 3]):
            offsets = np.random.default_rng([k, n]).normal(0, 0.01, 3)
            for (name, position), offset in zip(TIPS.items(), offsets, strict=True):
                records.append(mark(CURVES, k, annotator, position + offset, name))
    run = run_on([CURVES[k] for k in numbers], POSITIONS[list(numbers)])
    return Study.of([*records, setting("guide_item", "s0")], [replace(run, items=tuple(ids))])


def images(*names):
    """The run calls one image by its file's name, and has a class that only "a" shows."""
    rows = {
        "a": [(B, 0.95, "a"), (A, 0.5, "a", "weed")],
        "b": [(A, 0.9, "b"), (B, 0.8, "b")],
        "c": [(B, 0.99, "photos/C.jpg", "dog")],
        "d": [(A, 0.7, "d")],
    }
    run = run_of(*(row for name in names for row in rows[name]))
    return study_of(*(box(A, item=name) for name in names), items=names, runs=[run])


def exported(study, path, *what):
    path.parent.mkdir()
    return export(study, path, *what), path.read_bytes()


def test_gcm_and_statistics_are_those_of_the_specimens_alone():
    whole, alone = specimens(*range(6)), specimens(1, 2, 3, 4)
    part = whole.subset(CHOSEN)
    covered = {"notes": ["Covers 4 of 6 specimens: shape 1, shape 2, shape 3 and 1 more."]}
    assert gcm_summary(part, "given", None) == gcm_summary(alone, "given", None) | covered
    assert gcm_summary(part, "given", None) != gcm_summary(whole, "given", None)
    assert as_plain(statistics_of(part)) == as_plain(statistics_of(alone))


@pytest.mark.parametrize("metric", ["coco", "voc12"])
def test_map_is_that_of_the_images_alone(metric):
    whole = images(*"abcd")
    part, alone, everything = (
        asdict(summarise_map(study, None, metric, None))
        for study in (whole.subset("bd"), images(*"bd"), whole)
    )
    assert part == alone | {"notes": ["Covers 2 of 4 images: b, d."]}
    assert alone != everything


@pytest.mark.parametrize("what", [("consensus",), ("marks",), ("curves",), (None, "given")])
def test_an_export_of_specimens_holds_them_alone(tmp_path, what):
    part = exported(specimens(*range(6)).subset(CHOSEN), tmp_path / "part" / "out.csv", *what)
    assert part == exported(specimens(1, 2, 3, 4), tmp_path / "alone" / "out.csv", *what)


@pytest.mark.parametrize("what", [("consensus",), (None, "model")])
def test_an_export_of_images_holds_them_alone(tmp_path, what):
    part = exported(images(*"abcd").subset("bd"), tmp_path / "part" / "out.csv", *what)
    assert part == exported(images(*"bd"), tmp_path / "alone" / "out.csv", *what)


def test_a_run_with_nothing_in_the_subset_gets_a_message(tmp_path):
    nothing = specimens(0, 1).subset([])
    with pytest.raises(StudioError, match="no specimen has"):
        gcm_summary(nothing, "given", None)
    with pytest.raises(StudioError, match="none of these specimens"):
        export(nothing, tmp_path / "out.csv", None, "given")


def test_only_names_that_match_no_image_of_the_project_count_as_unmatched():
    run = run_of((A, 0.9, "a"), (A, 0.8, "B.png"), (A, 0.7, "lost.png"))
    part = study_of(items="abc", runs=[run]).subset("c")
    assert join_run(part, part.stored_runs[run.id]).unmatched_images == {"lost.png": 1}


def test_the_guide_is_still_shown_but_counts_for_nothing():
    whole = specimens(*range(6))
    assert whole.annotators == ["ana", "ben", "cy"]
    part = whole.subset(CHOSEN)
    assert list(part.items) == sorted(part.by_item) == ["s1", "s2", "s3", "s4"]
    assert (part.annotators, whole.annotators) == (["ana", "ben"], ["ana", "ben", "cy"])
    assert (find_guide(part).item, set(find_guide(part).points)) == ("s0", set(TIPS))


def test_after_an_edit_a_subset_shares_all_that_is_untouched():
    whole = specimens(*range(6))
    before = whole.subset(CHOSEN)
    edited = changed(whole, [mark(CURVES, 2, "dee", 0.2), mark(CURVES, 5, "eve", 0.2)])
    after = edited.subset(CHOSEN)
    assert after.catalogue is before.catalogue
    assert after.stored_runs is before.stored_runs
    assert after.touched_since(before) == {"s2"}
    assert after.annotators == ["ana", "ben", "dee"]
    assert whole.subset(whole.items) is whole
    renamed = changed(edited, [Item("s1", "new name", 1)]).with_runs([run_on(CURVES, POSITIONS)])
    assert renamed.subset(CHOSEN).items["s1"].name == "new name"
    assert [len(run.items) for run in renamed.subset(CHOSEN).stored_runs.values()] == [4, 4]


def test_conflicts_about_other_items_are_left_out():
    log = EditLog()
    for n in (1, 2):
        records = [mark(CURVES, k, "ana", n / 10) for k in (0, 1)]
        records += [Item("s5", f"name {n}"), Landmark("tip", f"tip {n}")]
        log.add(EditLog().next_edit(record, "ana") for record in records)
    part = replace(specimens(*range(6)), conflicts=log.conflicts()).subset(CHOSEN)
    assert {one.shown.record.key[1] for one in part.conflicts} == {"tip", "s1"}


def test_proposals_stay_with_their_specimens():
    values = np.array([0.1, 0.2, 0.3])
    run = Proposals(
        name="proposals",
        seeds=("s0",),
        basis="",
        items=("s5", "s1", "s2"),
        landmarks=("tip",),
        item_index=np.array([2, 0, 1]),
        landmark_index=np.zeros(3, dtype=int),
        points=np.c_[values, values],
        positions=values,
        uncertainty=values,
        expected=np.array([0.01]),
    )
    part = specimens(*range(6)).with_runs([run]).subset(CHOSEN).stored_runs[run.id]
    assert part.fault() is None
    assert [part.items[row] for row in part.item_index] == ["s2", "s1"]
    assert part.positions.tolist() == [0.1, 0.3]


@pytest.mark.parametrize("kind", RUN_TYPES)
def test_every_kind_of_run_can_leave_items_out(kind):
    assert kind.without is not Run.without
