import json

import pytest
from PIL import Image

from gcm_studio.errors import StudioError
from gcm_studio.formats.protocol_file import read_protocol
from gcm_studio.model.records import BoxClass, Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.protocol import find_guide, set_pair
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from tests.support.landmark_studies import changed, line

SOURCE = Study.of(
    [
        Item("g", "fish", image="fish.png", width=30, height=20),
        ItemCurve("g", "outline", line(30)),
        Landmark("l", "left", 0, "outline", "The <b>left</b> one, 李.", 3.0, 0.0, pair="r"),
        Landmark("r", "right", 1, "", "", 20.0, 7.0, pair="l"),
        Landmark("x", "retired", 2, retired=True),
        BoxClass("d", "dog", 0),
        BoxClass("c", "cat", 1),
        setting("guide_item", "g"),
    ]
)


@pytest.fixture
def saved(tmp_path):
    Image.new("RGB", (30, 20), "red").save(tmp_path / "fish.png")
    write_protocol(SOURCE, tmp_path, tmp_path / "p.gcmprotocol")
    (tmp_path / "other").mkdir()
    return tmp_path / "p.gcmprotocol"


def adopted(study, folder, path):
    return changed(study, adopt_protocol(study, folder, read_protocol(path), with_guide=True).put)


def test_a_protocol_joins_another_project_with_its_guide_and_harms_no_mark(saved, tmp_path):
    mark = LandmarkMark("a", "bo", "mine", 1.0, 0.0)
    own = [Landmark("own", "own", 0), Landmark("mine", "right", 1), BoxClass("7", "cat")]
    study = Study.of([Item("a", "a"), ItemCurve("a", "contour", line(9)), mark, *own])
    study = adopted(study, tmp_path / "other", saved)
    left, right, last = study.landmarks.values()
    assert (left.name, left.curve, left.instruction) == (
        "left",
        "contour",
        "The <b>left</b> one, 李.",
    )
    assert (right.id, right.pair, left.pair, last.id) == ("mine", left.id, "mine", "own")
    assert [label.name for label in study.classes.values()] == ["dog", "cat"]
    assert study.classes["7"].name == "cat"
    assert study.data("a").marks == [mark]
    guide = find_guide(study)
    assert {k: tuple(p) for k, p in guide.points.items()} == {left.id: (3, 0), "mine": (20, 7)}
    assert list(study.items) == ["a"]
    image = tmp_path / "other" / study.items_and_guides[guide.item].image
    assert image.read_bytes() == (tmp_path / "fish.png").read_bytes()
    assert adopted(study, tmp_path / "other", saved).catalogue.records == study.catalogue.records


def test_the_guide_is_not_doubled_in_a_project_that_has_that_item(saved, tmp_path):
    assert list(adopted(SOURCE, tmp_path, saved).items) == ["g"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.update(gcm_studio_protocol=2), "newer"),
        (lambda file: file.pop("gcm_studio_protocol"), "not valid"),
        (lambda file: file["landmarks"][0].update(name="right"), "same name"),
        (lambda file: file["landmarks"][0].update(pair=""), "name it back"),
        (lambda file: file["landmarks"][0].update(guide=["nan", 1]), "not valid"),
        (lambda file: file["guide"].update(image_suffix="/../x.png"), "known format"),
        (lambda file: file["guide"].update(image="AAAA"), "damaged"),
        (lambda file: file["guide"]["curves"][0].update(vertices=[]), "curve"),
    ],
)
def test_a_bad_file_is_explained_and_leaves_nothing_behind(saved, tmp_path, spoil, cause):
    content = json.loads(saved.read_bytes())
    spoil(content)
    saved.write_text(json.dumps(content))
    with pytest.raises(StudioError, match=cause):
        adopted(Study(), tmp_path / "other", saved)
    assert not any((tmp_path / "other").iterdir())


def test_a_new_partner_frees_the_old_one():
    study = changed(SOURCE, [Landmark("n", "new", 3)])
    study = changed(study, set_pair(study, "n", "l").put)
    assert {one.id: one.pair for one in study.landmarks.values()} == {"l": "n", "n": "l", "r": ""}
    study = changed(study, set_pair(study, "l", "").put)
    assert not any(one.pair for one in study.landmarks.values())
