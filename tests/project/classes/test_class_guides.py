"""Instructions, examples, merges and the lock travel in packs and saved protocols."""

import io

import numpy as np
import pytest
from PIL import Image

from gcm_studio.errors import StudioError
from gcm_studio.formats.protocol_file import read_protocol
from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment, BoxClass, Item
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import add_class, lock_classes, offered_classes
from gcm_studio.project.classes import guide
from gcm_studio.project.classes.remapping import remap_classes
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.making import make_packs
from gcm_studio.project.team.packs.merging import judge_returns, merge
from gcm_studio.project.team.packs.working import open_pack, write_return
from tests.support.box_studies import A, applied, box


@pytest.fixture
def lead(tmp_path):
    pixels = np.zeros((80, 100), np.uint16)
    pixels[10:30, 40:60] = 4000
    Image.fromarray(pixels).save(tmp_path / "b.png")
    with OpenProject.create(tmp_path / "p.gcm", "lead") as project:
        items = [Item("a", "a"), Item("b", "b", 1, "../b.png", 100, 80, y_up=True)]
        classes = [BoxClass("cat", "cat"), BoxClass("dog", "dog", 1)]
        project.add_import([*items, *classes, Assignment("a", "ann")])
        crop = guide.crop_example(project.study, "b", (40, 50, 60, 70))
        project.apply(guide.add_example(project.study, "dog", crop))
        project.apply(guide.edit_guide(project.study, "dog", "With its tail"))
        yield project


def pack(lead):
    (file,) = make_packs(lead.store, lead.study, ["ann"], lead.folder.parent).files
    return OpenProject.open(open_pack(file).folder, "ann")


def merge_and_lock(lead):
    lead.apply(remap_classes(lead.study, {"dog": "cat"}))
    lead.apply(lock_classes(lead.study, True))


def assert_guided(study):
    (label,) = offered_classes(study)
    assert guide.instruction_of(study, label.id) == "With its tail"
    (example,) = guide.examples_of(study, label.id)
    pixels = np.asarray(Image.open(io.BytesIO(guide.jpeg_of(example))))
    assert example.corners == pytest.approx((4, 4, 24, 24), abs=1)
    assert pixels[6:22, 6:22].min() > 200 > 50 > pixels[:2].max()
    with pytest.raises(StudioError, match="locked"):
        add_class(study, "Cat", despite_case=True)


def test_a_pack_holds_examples_from_images_that_it_lacks(lead):
    merge_and_lock(lead)
    with pack(lead) as own:
        assert list(own.study.items) == ["a"]
        assert_guided(own.study)


def test_a_saved_protocol_holds_them_and_adds_them_once(lead, tmp_path):
    merge_and_lock(lead)
    write_protocol(lead.study, lead.folder, tmp_path / "p.gcmprotocol")
    saved, study = read_protocol(tmp_path / "p.gcmprotocol"), Study()
    for _ in range(2):
        study = applied(study, adopt_protocol(study, tmp_path, saved, with_guide=False))
        assert_guided(study)


def test_work_from_before_a_merge_and_a_lock_keeps_its_boxes_and_adds_no_class(lead, tmp_path):
    with pack(lead) as own:
        for name in ("Cat", "fox"):
            own.apply(add_class(own.study, name, despite_case=True))
        drawn = (box(A, label=label, order=n) for n, label in enumerate(own.study.classes))
        own.apply(Change("draw", tuple(drawn)))
        write_return(own.store, own.study, tmp_path / "ann.gcmreturn")
    merge_and_lock(lead)
    (verdict,) = judge_returns(lead.store, lead.study, [tmp_path / "ann.gcmreturn"])
    merge(lead, [verdict])
    assert "Cat is merged into cat; fox is retired" in verdict.text
    names = [lead.study.classes[one.label].name for one in lead.study.data("a").boxes]
    assert names == ["cat", "cat", "cat", "fox"]
    assert_guided(lead.study)
