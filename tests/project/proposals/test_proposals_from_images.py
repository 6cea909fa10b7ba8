import csv
import shutil
from concurrent.futures import CancelledError
from dataclasses import replace as replace_field

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from typer.testing import CliRunner

from gcm_studio import Project
from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export
from gcm_studio.project.exporting.choices import export_choices
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.accepting import accept, confident_limit, is_confident, still_open
from gcm_studio.project.proposals.propagation import (
    current_proposals,
    exported_proposals,
    follow,
    propagate,
    remarks_on,
)
from gcm_studio.project.proposals.proposals import from_run, urgency
from gcm_studio.project.proposals.seed_choice import suggest_seeds
from gcm_studio.storage.hdf5.run_tables import decode_run, encode_run
from scripts.make_samples.wings import wing_photograph
from tests.support.dotted_images import (
    NAMES,
    SIZE,
    dots,
    dotted_records,
    dotted_study,
    draw,
    marks,
    with_records,
)


def points_of(own, names=NAMES):
    return np.array([(own.landmarks[name].x, own.landmarks[name].y) for name in names])


def proposed(study, finder):
    made, runs = propagate(study)
    finder.reset()
    return study.with_runs(runs), made


def accepted(study, made, *items):
    chosen = {item: made.proposals[item] for item in items}
    return with_records(study, *accept(study, "ann", chosen).put)


def outlined(study):
    corners = np.array([[-12, -10], [58, -10], [58, 20], [20, 38], [-12, 38]])
    curves = [Curve(dots(k)[0] + corners, closed=True) for k in range(len(study.items))]
    return with_records(study, *(ItemCurve(f"s{k}", "outline", c) for k, c in enumerate(curves)))


def test_free_landmarks_need_no_curve(tmp_path, finder):
    made, (run,) = propagate(dotted_study(tmp_path))
    assert list(made.proposals) == ["s3", "s4", "s5", "s6", "s7"]
    assert points_of(made.proposals["s5"]) == pytest.approx(dots(5))
    red = made.proposals["s5"].landmarks["red"]
    assert (red.position, red.radius) == (None, pytest.approx(0.25 / 3))
    assert red.uncertainty == pytest.approx(red.radius / 40)
    assert from_run(decode_run(encode_run(run))) == made.proposals


def test_upward_items_and_files_of_another_size_keep_their_coordinates(tmp_path, finder):
    study = dotted_study(tmp_path)
    for k in (0, 5):
        draw(tmp_path / f"s{k}.png", dots(k), zoom=4)
        study = with_records(study, replace(study.items[f"s{k}"], y_up=True))
    study = with_records(study, *(replace(mark, y=SIZE[1] - mark.y) for mark in marks(0)))
    made, _ = propagate(study)
    assert finder.learnt[0][0].points == pytest.approx(dots(0) * [128 / 96, 85 / 64])
    upward = dots(5) * [1, -1] + [0, SIZE[1]]
    assert points_of(made.proposals["s5"]) == pytest.approx(upward, abs=0.2)
    made.refit(with_records(study, LandmarkMark("s5", "ann", "red", 24.0, 64.0)), "s5")
    assert finder.predicted[-1][0] == pytest.approx([32, 0])


def test_marks_and_proposals_go_into_one_tps_file_with_no_curve(tmp_path, finder):
    study, _ = proposed(dotted_study(tmp_path), finder)
    out = tmp_path / "all.tps"
    with pytest.raises(StudioError, match="--what semilandmarks"):
        export(study, out, "proposals")
    assert "Landmarks with proposals" in [choice.title for choice in export_choices(study)]
    warnings = export(study, out, "semilandmarks")
    assert "15 of the landmarks are proposals that nobody has accepted." in warnings
    blocks = out.read_text().split("LM=3")[1:]
    written = [np.array(block.split()[:6], float).reshape(3, 2) for block in blocks]
    upward = [dots(k) * [1, -1] + [0, SIZE[1]] for k in range(8)]
    assert np.array(written) == pytest.approx(np.array(upward), abs=0.01)


def test_leave_one_out_error_is_in_px_and_where_scaled_in_mm(tmp_path, finder):
    study = dotted_study(tmp_path)
    run = propagate(study)[0].run
    assert (run.expected, run.expected_px) == (pytest.approx([0.05] * 3), pytest.approx([2] * 3))
    assert run.expected_mm.tolist() == [-1] * 3
    study = with_records(study, *(replace(item, scale=0.25) for item in study.items.values()))
    assert propagate(study)[0].run.expected_mm == pytest.approx([0.5] * 3)


def test_seeds_may_lack_landmarks(tmp_path, finder):
    study = with_records(dotted_study(tmp_path, seeds=1), *marks(1, ["red", "green"]))
    made, _ = propagate(study)
    assert list(made.proposals["s1"].landmarks) == ["blue"]
    assert made.proposals["s4"].landmarks["blue"].uncertainty == pytest.approx(0.02)
    assert made.warnings == ("Only one seed has 'blue': check it on every specimen.",)
    assert made.run.expected_px[2] == -1


def test_bad_images_are_flagged_and_do_not_stop_the_rest(tmp_path, finder):
    study = dotted_study(tmp_path)
    (tmp_path / "s3.png").unlink()
    (tmp_path / "s4.png").write_text("not an image")
    Image.new("RGB", SIZE).save(tmp_path / "s5.png")
    study = with_records(study, replace(study.items["s6"], image=""))
    made, (run,) = propagate(study)
    stored = from_run(decode_run(encode_run(run)))
    assert {item: (len(own.landmarks), own.flag) for item, own in stored.items()} == {
        "s3": (0, "the image cannot be read: No such file or directory"),
        "s4": (0, "it is not an image, or it is damaged"),
        "s5": (3, "nothing in it looks like the seeds"),
        "s6": (0, "it has no image"),
        "s7": (3, ""),
    }
    assert [item for item, own in stored.items() if is_confident(own, 9)] == ["s7"]
    assert max(stored, key=lambda item: urgency(stored[item])) == "s7"
    assert "as nothing in it looks like the seeds: 's5'." in " ".join(remarks_on(study, made))
    assert from_run(run.without({"s3", "s5"})) == {k: stored[k] for k in ("s4", "s6", "s7")}
    assert still_open(with_records(study, *marks(3, ["red"])), "s3", stored["s3"], "ann").flag
    assert not still_open(with_records(study, *marks(3)), "s3", stored["s3"], "ann").flag

    draw(tmp_path / "s3.png", dots(3))
    assert points_of(follow(study, run, made).proposals["s3"]) == pytest.approx(dots(3))


def test_too_few_readable_seeds_are_named(tmp_path, finder):
    study = dotted_study(tmp_path)
    (tmp_path / "s0.png").write_text("x")
    assert "'s0' (it is not an image" in propagate(study)[0].warnings[0]
    (tmp_path / "s1.png").unlink()
    with pytest.raises(StudioError, match=r"Too few seeds have an image .*'s0'.*'s1'"):
        propagate(study)
    made, _ = propagate(outlined(study))
    assert "carried along the curves instead" in made.warnings[0]
    assert not made.run.from_images


def test_landmarks_on_curves_and_free_ones_share_a_protocol(tmp_path, finder):
    study = outlined(dotted_study(tmp_path))
    corners = [LandmarkMark(f"s{k}", "ann", "tip", *(dots(k)[0] + [58, -10])) for k in range(3)]
    study = with_records(study, Landmark("tip", "tip", 3, "outline"), *corners)
    (tmp_path / "s6.png").unlink()
    made, (run, dense) = propagate(study)
    seen, carried = made.proposals["s5"], made.proposals["s6"]
    assert points_of(seen) == pytest.approx(dots(5))
    assert points_of(seen, ["tip"])[0] == pytest.approx(dots(5)[0] + [58, -10], abs=1)
    assert seen.landmarks["tip"].position is not None
    red, length = seen.landmarks["red"], study.data("s5").curves["outline"].length
    assert red.uncertainty == pytest.approx(red.radius / length)
    assert points_of(carried) == pytest.approx(dots(6), abs=1)
    assert (carried.landmarks["red"].radius, bool(carried.flag)) == (None, True)
    assert len(dense.items) == 8
    assert (run.expected_px >= 0).all()
    assert confident_limit(study) < confident_limit(dotted_study(tmp_path))


def test_proposals_are_handed_out_one_by_one_and_a_cancelled_run_keeps_them(tmp_path, finder):
    study, begun, received = dotted_study(tmp_path, 40), [], {}

    def progress(_share):
        if len(received) == 4:
            raise CancelledError

    with pytest.raises(CancelledError):
        propagate(study, progress=progress, started=begun.append, found=received.__setitem__)
    run = decode_run(encode_run(begun[0].run_of(received)))
    assert follow(study.with_runs([run]), run, begun[0]).proposals == received
    assert current_proposals(study.with_runs([run])) == received
    assert len(propagate(study, earlier=begun[0])[0].proposals) == len(finder.predicted) == 37
    assert len(finder.learnt) == 1


def test_a_correction_costs_one_image(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    study = with_records(study, *marks(4, ["red"]))
    refit = made.refit(study, "s4")
    followed = follow(study, made.run, made)
    assert list(refit.landmarks) == ["green", "blue"]
    assert followed.proposals == {**made.proposals, "s4": refit}
    assert (len(finder.learnt), len(finder.predicted), followed.unsaved) == (0, 1, False)
    assert finder.predicted[0][0] == pytest.approx(dots(4)[0])
    assert current_proposals(study) == followed.proposals
    assert len(finder.predicted) == 2


def test_accepting_one_landmark_unmoved_costs_nothing_and_moves_nothing(tmp_path, finder):
    before, made = proposed(dotted_study(tmp_path), finder)
    study = with_records(before, replace(marks(4)[0], origin="proposal"))
    rest = {name: made.proposals["s4"].landmarks[name] for name in ("green", "blue")}
    assert follow(study, made.run, made).proposals["s4"].landmarks == rest
    assert current_proposals(study)["s4"].landmarks == rest
    assert made.refit(before, "s4") == made.proposals["s4"]
    assert not finder.predicted
    later, _ = propagate(study)
    assert later.refit(before, "s4") == made.proposals["s4"]


def test_stored_proposals_serve_after_reopening_even_without_the_images(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    study = accepted(study, made, "s3")
    left = {item: own for item, own in made.proposals.items() if item != "s3"}
    assert current_proposals(study) == left
    assert not finder.learnt
    assert follow(study, made.run).proposals == left
    assert not finder.predicted
    for path in tmp_path.glob("*.png"):
        path.unlink()
    study = with_records(study, *marks(4, ["red"]))
    followed = follow(study, made.run)
    assert followed.proposals["s5"] == left["s5"]
    assert list(followed.refit(study, "s4").landmarks) == ["green", "blue"]
    assert "Too few seeds have an image" in followed.warnings[0]


def test_accepted_specimens_join_the_seeds_in_steps(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path, 12), finder)
    study = accepted(study, made, "s3")
    assert follow(study, made.run, made).seed_count == 3
    assert not finder.learnt
    study, order = accepted(study, made, "s4"), []
    again = follow(study, made.run, made, found=lambda item, _: order.append(item))
    assert (again.seed_count, again.unsaved, len(finder.predicted)) == (5, True, 7)
    assert sorted(order) == sorted(again.proposals)
    assert again.proposals["s9"].uncertainty < made.proposals["s9"].uncertainty
    assert follow(study, made.run, made).proposals == again.proposals  # asked for meanwhile
    study = study.with_runs([decode_run(encode_run(again.run))])
    assert current_proposals(study) == again.proposals
    assert not follow(study, again.run, again).unsaved
    assert (len(finder.learnt), len(finder.predicted)) == (1, 7)

    undone = study.with_records({mark.key: None for mark in marks(4)})
    assert follow(undone, again.run, again).seed_count == 4


def test_relearning_starts_with_the_most_uncertain(tmp_path, finder, monkeypatch):
    monkeypatch.setattr("gcm_studio.project.images.pool._cores", lambda: 1)
    study, made = proposed(dotted_study(tmp_path), finder)
    moved, order = with_records(study, replace(marks(0)[0], x=21.0)), []
    follow(moved, made.run, made, found=lambda item, _: order.append(item))
    assert order == ["s7", "s6", "s5", "s4", "s3"]


def test_relearning_measures_the_error_again_on_the_chosen_seeds_alone(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    shifted = [replace(mark, x=mark.x + 2) for k in (3, 4) for mark in marks(k)]  # no error
    moved = replace(marks(0)[0], x=marks(0)[0].x - 3)  # 5 px, where the others have 2
    again = follow(with_records(study, *shifted, moved), made.run, made)
    assert again.seed_count == 5
    assert again.run.expected_px == pytest.approx([3, 2, 2])


def test_a_new_landmark_is_learnt_and_a_retired_one_dropped(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    extra = [LandmarkMark(f"s{k}", "ann", "new", 12.0, 30.0) for k in range(3)]
    study = with_records(study, Landmark("new", "new", 3), *extra)
    again = follow(study, made.run, made)
    assert list(again.proposals["s5"].landmarks) == [*NAMES, "new"]
    assert decode_run(encode_run(again.run)).expected_px == pytest.approx([2, 2, 2, 20])
    study = with_records(study.with_runs([again.run]), Landmark("new", "new", 3, retired=True))
    assert list(current_proposals(study)["s5"].landmarks) == list(NAMES)


def test_relearning_in_a_subset_keeps_the_proposals_outside_it(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    subset = accepted(study, made, "s3", "s4").subset(["s3", "s4", "s5"])
    again = follow(subset, subset.stored_runs[made.run.id], made)
    assert (list(again.proposals), again.seed_count) == (["s5"], 5)
    assert from_run(again.run)["s7"] == made.proposals["s7"]


def test_a_changed_image_is_proposed_again_but_not_a_moved_one(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    shutil.move(tmp_path / "s4.png", tmp_path / "moved.png")
    study = with_records(study, replace(study.items["s4"], image="moved.png"))
    assert (made.covers(study, "s4"), made.covers(study, "s5")) == (False, True)
    assert current_proposals(study) == made.proposals
    assert not finder.predicted
    draw(tmp_path / "s5.png", dots(11), zoom=2)
    assert points_of(current_proposals(study)["s5"]) == pytest.approx(dots(11), abs=0.2)
    assert len(finder.predicted) == 1


def test_an_export_names_what_would_take_long_to_propose(tmp_path, finder):
    study, made = proposed(dotted_study(tmp_path), finder)
    study = with_records(study, *dotted_records(tmp_path, 40))
    proposals, (warning,) = exported_proposals(study)
    assert (proposals, finder.learnt) == (made.proposals, [])
    assert warning.startswith("The proposals of 's8', ")
    assert follow(study, made.run, made).unsaved


def test_a_run_whose_image_columns_do_not_fit_is_faulty(tmp_path, finder):
    run = propagate(dotted_study(tmp_path))[0].run
    for wrong in ({"flags": ()}, {"radii": run.radii[1:]}, {"image_seeds": ()}):
        assert replace_field(run, **wrong).fault()


def test_seeds_are_suggested_by_appearance(tmp_path):
    study = dotted_study(tmp_path, seeds=1)
    noise = np.random.default_rng(0).integers(0, 255, (64, 96), np.uint8)
    for k in (5, 6, 7):
        Image.fromarray(noise).save(tmp_path / f"s{k}.png")
    (tmp_path / "s1.png").unlink()
    first, second = suggest_seeds(study, 2)
    assert (first, second in ("s5", "s6", "s7")) == ("s0", True)
    assert sorted(suggest_seeds(study, 20)) == sorted(study.items.keys() - {"s1"})
    with pytest.raises(StudioError, match="images or curves"):
        suggest_seeds(Study.of([Item("a", "a")]))


def test_the_command_and_the_api_give_px_and_name_flagged_images(tmp_path, finder):
    folder, out = tmp_path / "project", tmp_path / "out.csv"
    with OpenProject.create(folder) as opened:
        opened.add_import(dotted_records(folder))
    (folder / "s7.png").unlink()
    result = CliRunner().invoke(app, ["propagate", str(folder)])
    assert "Proposed 12 landmarks on 4 specimens, from 3 seeds." in result.stdout
    assert "in px, % of the span:\n     2.0      5.00  red" in result.stdout
    assert "'s7'" in result.stderr
    project = Project(folder)
    with pytest.warns(UserWarning, match="'s7'"):
        assert project.propagate() == pytest.approx(dict.fromkeys(NAMES, 0.05))
    assert project.leave_one_out()["red"] == pytest.approx({"fraction": 0.05, "px": 2, "mm": None})
    with pytest.warns(UserWarning, match="'s7'"):
        project.export(out, "proposals")
    header, first, *_ = csv.reader(out.read_text("utf-8-sig").splitlines())
    assert header == ["shape", "landmark", "x", "y", "position", "uncertainty"]
    assert (*first[:2], float(first[2]), first[4]) == ("s3", "red", 23, "")


@pytest.mark.slow
def test_wings_are_marked_from_four_of_them_whatever_their_size_and_side(tmp_path):
    sizes = [(320, 240), (400, 300), *[(320, 240)] * 4]
    wings = [wing_photograph(k, size, mirrored=k in (2, 5)) for k, size in enumerate(sizes)]
    names = [f"p{k}" for k in range(12)]
    records = [Landmark(name, name, order) for order, name in enumerate(names)]
    for k, wing in enumerate(wings):
        Image.fromarray(wing.pixels).save(tmp_path / f"{k}.png")
        records.append(Item(f"s{k}", f"s{k}", k, f"{k}.png"))
        places = zip(names, wing.points.tolist(), strict=True) if k < 4 else ()
        records += [LandmarkMark(f"s{k}", "ann", name, x, y) for name, (x, y) in places]
    made, _ = propagate(with_records(Study(folder=tmp_path), *records))
    for k in (4, 5):
        errors = np.linalg.norm(points_of(made.proposals[f"s{k}"], names) - wings[k].points, axis=1)
        assert np.median(errors) < 3
    assert made.run.mirrored == ("s5",)
