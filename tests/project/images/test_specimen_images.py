import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.images import loading
from gcm_studio.project.images.fingerprints import ImageBasis, same_image
from gcm_studio.project.images.pool import in_parallel
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.outlines.batch import Outlining, make_outlines
from gcm_studio.project.outlines.proposing import propose_outlines
from gcm_studio.project.proposals.propagation import propagate
from gcm_studio.project.segmenting.prompts import Gesture
from gcm_studio.project.segmenting.segmenter import ImagePart, Segmenter
from gcm_studio.project.specimens.making import specimen_records
from scripts.make_samples.wings import wing_photograph
from tests.support.discs import off_circle
from tests.support.dotted_images import with_records
from tests.support.stand_in_masks import StandInMasks

DISCS = [((60, 60), 25), ((190, 130), 30), ((300, 60), 22)]


def tray_study(folder, pixels, boxes, **item):
    Image.fromarray(pixels).save(folder / "tray.png")
    tray = Item("tray", "tray", 0, "tray.png", *pixels.shape[1::-1], **item)
    records = [tray]
    for k, box in enumerate(boxes):
        records += specimen_records(tray, f"s{k}", box, number=k + 1, id=f"s{k}")
    return with_records(Study(folder=folder), *records)


def discs_study(folder, *, y_up=False, crowded=False):
    """If `crowded`, a dark object lies in the last one's margin, and takes more of it."""
    y, x = np.indices((200, 360)) + 0.5
    dark = sum((r + 0.5 - np.hypot(x - a, y - b)).clip(0, 1) for (a, b), r in DISCS)
    if crowded:
        dark[20:100, 328:] = dark[88:100, 272:] = 1
    pixels = (230 - 180 * dark).astype(np.uint8)
    boxes = [(a - r, b - r, a + r, b + r) for (a, b), r in DISCS]
    return tray_study(folder, pixels[::-1] if y_up else pixels, boxes, y_up=y_up)


@pytest.mark.parametrize("y_up", [False, True])
def test_each_specimen_gets_its_own_box_from_one_decoding(tmp_path, monkeypatch, y_up):
    study, decoded, read = discs_study(tmp_path, y_up=y_up), [], loading.read_image
    monkeypatch.setattr(loading, "read_image", lambda path: decoded.append(path) or read(path))
    for _ in ("computed", "cached"):
        for k, image in in_parallel(lambda k: working_image(study, f"s{k}", 48), range(3)):
            rows, columns = np.nonzero(image.pixels < 140)
            middle = image.frame.to_item(np.array([columns.mean(), rows.mean()]) + 0.5)
            assert image.pixels.shape == (48, 48)
            assert middle == pytest.approx(DISCS[k][0], abs=0.3)
    assert len(decoded) == 1


def test_a_moved_box_outdates_results_and_one_off_the_image_is_refused(tmp_path):
    study = discs_study(tmp_path)
    moved = with_records(study, replace(study.regions["s0"], xmin=900.0, xmax=950.0))
    assert not ImageBasis.of(moved, "s0").has_image_of(ImageBasis.of(study, "s0"))
    assert [same_image(study, moved, item) for item in ("s0", "s1")] == [False, True]
    with pytest.raises(StudioError, match="box holds almost none"):
        working_image(moved, "s0", 48)


def test_thresholded_outlines_keep_to_the_box(tmp_path):
    study = discs_study(tmp_path, crowded=True)
    made = make_outlines(study, tmp_path, Outlining())
    assert [one.item for one in made.curves] == ["s0", "s1", "s2"]
    assert not made.warnings
    for one, circle in zip(made.curves, DISCS, strict=True):
        assert off_circle(one.curve.vertices, *circle).max() < 0.5


@pytest.mark.slow
def test_a_learnt_outline_keeps_to_the_box(tmp_path):
    study = discs_study(tmp_path, crowded=True)
    seed = make_outlines(study, tmp_path, Outlining()).curves[0]
    found = propose_outlines(with_records(study, seed), items=["tray", "s2"]).found
    assert [one.item for one in found] == ["s2"]
    assert off_circle(found[0].curve.vertices, *DISCS[2]).max() < 1.5


def test_a_click_is_answered_from_the_box(tmp_path, monkeypatch):
    sam, segmenter, study = StandInMasks(monkeypatch), Segmenter(), discs_study(tmp_path)
    part = ImagePart(study.items["s1"], region=study.regions["s1"])
    mask = segmenter.answer(study, part, [Gesture(np.array([[190.0, 130.0]]))])[0]
    assert sam.embedded == [("s1", 84, 84)]
    assert off_circle(segmenter.outline(study, part.item, mask).vertices, *DISCS[1]).max() < 0.8
    with pytest.raises(StudioError, match="outside this specimen's box"):
        segmenter.answer(study, part, [Gesture(np.array([[60.0, 60.0]]))])


@pytest.mark.slow
def test_landmarks_are_proposed_on_a_tray_of_wings_that_lie_close(tmp_path):
    pixels, boxes, truth, top = np.full((700, 320, 3), 230, np.uint8), [], [], 0
    for k in range(5):
        wing = wing_photograph(k, turn=5)
        low, high = wing.points.min(axis=0) - 6, wing.points.max(axis=0) + 6
        strip = wing.pixels[int(low[1]) : int(high[1])]
        pixels[top : top + len(strip)] = strip
        truth.append(wing.points[::3] + np.array([0, top - int(low[1])]))
        boxes.append((low[0], top, high[0], top + len(strip)))
        top += len(strip)
    records = [Landmark(f"L{k}", f"L{k}", k) for k in range(4)]
    for seed in (0, 2):
        places = enumerate(truth[seed].tolist())
        records += [LandmarkMark(f"s{seed}", "ann", f"L{k}", x, y) for k, (x, y) in places]
    found = propagate(with_records(tray_study(tmp_path, pixels, boxes), *records))[0].proposals
    assert list(found) == ["s1", "s3", "s4"]
    for k in (1, 3, 4):
        points = [(each.x, each.y) for each in found[f"s{k}"].landmarks.values()]
        assert np.linalg.norm(points - truth[k], axis=1).max() < 4
