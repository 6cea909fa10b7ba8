"""Outlines from a few seeds: how near they are, their flags, and what they never replace."""

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ItemCurve
from gcm_studio.project.models.catalogue import ModelError
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.outlines import finders, reviewing
from gcm_studio.project.outlines.changes import rename_curve
from gcm_studio.project.outlines.proposing import propose_outlines
from gcm_studio.project.outlines.reviewing import FoundOutline
from gcm_studio.vision.outlines.checks import OutlineChecker
from gcm_studio.vision.outlines.learnt import OutlinedImage
from tests.support.specimen_photographs import (
    SHAPE,
    overlap,
    photograph,
    seeded_project,
    true_outline,
)

SQUARE = Curve([(5, 5), (50, 5), (50, 50), (5, 50)], closed=True)


def study_of(project):
    with OpenProject.open(project.folder) as opened:
        return opened.study


def with_records(study, put=(), delete=()):
    return study.with_records({r.key: None for r in delete} | {r.key: r for r in put})


@pytest.fixture(scope="module")
def proposed(tmp_path_factory):
    """Image 3 is blank, 4 is broken and 5 is missing."""
    folder = tmp_path_factory.mktemp("outlines")
    project = seeded_project(folder, 6)
    Image.fromarray(photograph(3, specimen=False)).save(folder / "images" / "3.png")
    (folder / "images" / "4.png").write_bytes(b"not an image")
    (folder / "images" / "5.png").unlink()
    with pytest.warns(Warning, match="Its file|looks like"):
        project.propagate(what="outlines", models=False)
    return study_of(project)


def test_one_seed_teaches_the_specimen_from_a_larger_scale_card(proposed):
    for number, item in list(enumerate(proposed.items))[1:3]:
        assert overlap(proposed.data(item).curves["outline"], number) > 0.98
        assert reviewing.is_confident(reviewing.proposal_of(proposed, item))


def test_blank_broken_and_missing_images_are_flagged_and_come_first(proposed):
    items, queue = list(proposed.items), reviewing.unreviewed(proposed)
    assert set(list(queue)[:3]) == set(items[3:])
    assert queue[items[3]].flag == "Nothing in the image looks like the seeds."
    assert all(queue[item].flag.startswith("Its file") for item in items[4:])
    assert reviewing.seed_items(proposed) == items[:1]


def test_own_accepted_and_changed_outlines_are_seeds_and_are_never_replaced(proposed):
    own, accepted, changed, *_ = proposed.items
    edit = ItemCurve(changed, "outline", SQUARE)
    study = with_records(proposed, [edit], reviewing.accept_outlines(proposed, [accepted]).delete)
    assert reviewing.seed_items(study) == [own, accepted, changed]
    late = [FoundOutline(item, "outline", SQUARE, 0.1) for item in (own, accepted, changed)]
    assert reviewing.records_of(study, late) == []
    assert {record.item for record in reviewing.records_of(proposed, late)} == {accepted, changed}


def test_rejecting_deletes_unreviewed_outlines_alone(proposed):
    change = reviewing.reject_outlines(proposed, proposed.items)
    study = with_records(proposed, delete=change.delete)
    assert [bool(study.data(item).curves) for item in study.items] == [True] + 5 * [False]


def test_a_renamed_outline_stays_unreviewed(proposed):
    change = rename_curve(proposed, list(proposed.items), "outline", "shell")
    study = with_records(proposed, change.put, change.delete)
    assert reviewing.seed_items(study, "shell") == reviewing.seed_items(proposed)


def test_an_unreviewed_outline_is_refused_as_a_seed(proposed):
    with pytest.raises(StudioError, match="drawn or accepted"):
        propose_outlines(proposed, list(proposed.items)[1:2])
    with pytest.raises(StudioError, match="Outline one or two specimens first"):
        propose_outlines(proposed, curve="other")


def test_a_wrong_shape_is_flagged_and_a_right_one_is_not():
    seed, right = (true_outline(number) / SHAPE[::-1] for number in (0, 1))
    checker = OutlineChecker([OutlinedImage(photograph(0), seed)])
    likeness = OutlinedImage(photograph(1), right).coverage(SHAPE)
    assert not checker.check(right, SHAPE, likeness).flag
    bitten = np.vstack([right[:150], right.mean(axis=0)])
    assert checker.check(bitten, SHAPE, likeness).flag


@pytest.mark.slow
def test_the_built_in_method_takes_over_when_the_models_fail(tmp_path, monkeypatch):
    def crash(*_):
        raise ModelError("The models stopped.")

    monkeypatch.setattr(finders, "item_features", crash)
    study = study_of(seeded_project(tmp_path, 3, seeds=2))
    item = replace(list(study.items.values())[2], y_up=True)
    made = propose_outlines(with_records(study, [item]), models=True)
    assert made.notes == ["The models stopped. The built-in method was used for 1 image."]
    assert made.left_out > 0.97
    upright = made.found[0].curve.vertices * (1, -1) + (0, SHAPE[0])
    assert overlap(Curve(upright, closed=True), 2) > 0.98


@pytest.mark.models
def test_the_pretrained_models_outline_a_specimen_from_one_seed(tmp_path):
    project = seeded_project(tmp_path, 2)
    made = propose_outlines(study_of(project), models=True)
    assert made.models
    assert overlap(made.found[0].curve, 1) > 0.98
