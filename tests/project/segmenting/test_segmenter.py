import numpy as np
import pytest

from gcm_studio.model.records import Item
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.segmenting.prompts import Gesture, crop_for_view
from gcm_studio.project.segmenting.segmenter import ImagePart, Segmenter
from tests.support.discs import CENTRE, RADIUS, disc, off_circle, photograph, save
from tests.support.stand_in_masks import StandInMasks


def study_of(tmp_path, cover, **item):
    save(tmp_path / "a.png", photograph(cover))
    with OpenProject.create(tmp_path / "study.gcm") as project:
        project.add_import([Item("a", "a", 0, "../a.png", **item)], [])
        return project.study


def click(x, y):
    return [Gesture(np.array([[x, y]], dtype=float))]


def test_only_a_close_view_of_a_large_image_is_cropped_and_a_short_pan_keeps_the_crop():
    view = np.array([[-100.0, 2900.0], [400.0, 2700.0]])
    crop = crop_for_view(view, (4000, 3000))
    assert crop == (0, 2480, 520, 3000)
    assert crop_for_view(np.add(view, (50, 0)), (4000, 3000), [crop]) == crop
    assert crop_for_view(np.add(view, (500, 0)), (4000, 3000), [crop]) != crop
    assert crop_for_view(np.array([[0, 0], [2100, 1000]]), (4000, 3000)) is None
    assert crop_for_view(np.array([[0, 0], [20, 20]]), (400, 300)) is None


def test_a_crop_answers_in_the_coordinates_of_an_item_that_is_stretched_with_y_up(
    tmp_path, monkeypatch
):
    sam = StandInMasks(monkeypatch)
    study = study_of(tmp_path, disc((100, 30), 10), width=320, height=240, y_up=True)
    segmenter, item = Segmenter(), study.items["a"]
    mask = segmenter.answer(study, ImagePart(item, (160, 140, 260, 240)), click(200, 180))[0]
    assert sam.embedded == [("a", 50, 50)]
    assert mask.corners == pytest.approx((180, 160, 220, 200), abs=0.6)
    assert off_circle(segmenter.outline(study, item, mask).vertices, (200, 180), 20).max() < 0.8


def test_an_object_that_leaves_the_crop_is_taken_from_the_whole_image(tmp_path, monkeypatch):
    StandInMasks(monkeypatch)
    study = study_of(tmp_path, disc((20, 60), 40), width=160, height=120)
    mask = Segmenter().answer(study, ImagePart(study.items["a"], (0, 40, 80, 120)), click(20, 60))[
        0
    ]
    assert mask.crop is None
    assert mask.corners == pytest.approx((0, 20, 60, 100), abs=0.4)


@pytest.mark.models
def test_sam_outlines_a_disc_from_one_click_or_a_rough_box(tmp_path):
    study = study_of(tmp_path, disc(), width=160, height=120)
    segmenter, item = Segmenter(), study.items["a"]
    for gestures in (click(*CENTRE), [Gesture(np.array([[130.0, 15.0], [35.0, 110.0]]))]):
        mask = segmenter.answer(study, ImagePart(item), gestures)[0]
        assert mask.corners == pytest.approx((*CENTRE - RADIUS, *CENTRE + RADIUS), abs=1.5)
        assert off_circle(segmenter.outline(study, item, mask).vertices).max() < 0.5
