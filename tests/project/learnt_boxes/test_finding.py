from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from gcm_studio import Project
from gcm_studio.errors import StudioError
from gcm_studio.geometry.boxes import iou
from gcm_studio.model.records import BoxClass, Finished, Item
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.learnt_boxes.finding import finished_images, learn_boxes
from gcm_studio.project.learnt_boxes.run_summary import run_name
from gcm_studio.project.learnt_boxes.seeds import MOST_SEEDS, seed_boxes
from gcm_studio.project.open_project import OpenProject
from gcm_studio.storage.hdf5.run_tables import decode_run, encode_run
from gcm_studio.vision.features import GradientFeatures
from tests.support.box_studies import box, run_of
from tests.support.counters import CLASSES, SIZE, counters


def with_records(study, *records):
    return study.with_records({record.key: record for record in records})


def true_boxes(k):
    """Items are twice the size of their files, and their y counts upward."""
    _, boxes, labels = counters(k)
    return 2 * (boxes[:, [0, 3, 2, 1]] * [1, -1, 1, -1] + [0, SIZE[1]] * 2), labels


def marks(k):
    pairs = zip(*true_boxes(k), strict=True)
    return [Finished(f"i{k}", "ann"), *(box(b, item=f"i{k}", label=CLASSES[n]) for b, n in pairs)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two finished images, one that is begun, one with no marks, and a broken one."""
    folder = tmp_path_factory.mktemp("counters")
    for k in range(4):
        Image.fromarray(counters(k)[0]).save(folder / f"{k}.png")
    (folder / "4.png").write_bytes(b"no image")
    items = [Item(f"i{k}", f"i{k}", k, f"{k}.png", 256, 192, y_up=True) for k in range(5)]
    classes = [BoxClass(name, name, n) for n, name in enumerate((*CLASSES, "star"))]
    records = [*items, *classes, *marks(0), *marks(1), marks(2)[1], Finished("i4", "ann")]
    return with_records(Study(folder=folder), *records)


@pytest.fixture(scope="module")
def results(study, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GCM_STUDIO_HOME", str(tmp_path_factory.mktemp("home")))
        learnt = learn_boxes(study, None, GradientFeatures())
        return learnt, dict(learnt.find_all(study))


def test_seeds_are_the_finished_images_that_can_be_read(study, results):
    learnt, _ = results
    assert finished_images(study) == ["i0", "i1", "i4"]
    assert learnt.seeds == ("i0", "i1")
    assert learnt.left_out == {"disc": 1, "square": 1}
    assert "i4" in learnt.notes[0]
    assert "star" in learnt.notes[1]


@pytest.mark.parametrize("k", [2, 3])
def test_confident_boxes_are_the_objects_in_the_items_coordinates(results, k):
    learnt, found = results
    image, (boxes, labels) = found[f"i{k}"], true_boxes(k)
    overlaps = iou(boxes[:, None], image.corners[image.scores >= learnt.confidence])
    assert overlaps.shape == (4, 4)
    assert overlaps.max(axis=1).min() > 0.8
    assert [image.labels[n] for n in overlaps.argmax(axis=1)] == [CLASSES[n] for n in labels]
    assert 0 < image.uncertainty < 1


def test_the_stored_run_keeps_flags_and_can_lose_an_item(results):
    learnt, found = results
    run = decode_run(encode_run(learnt.run_of("five", found)))
    assert (run.seeds, run.listed, run.confidence) == (
        ("i0", "i1"),
        ("i2", "i3"),
        learnt.confidence,
    )
    assert run.flags[2].startswith("the image cannot be read")
    less = run.without({"i2"})
    assert less.fault() is None
    assert less.uncertainty.tolist() == [found["i3"].uncertainty, 0]
    assert learnt.run_of("none", {}).fault() is None


@pytest.mark.parametrize("subset", [None, {"i0", "i3"}])
def test_a_score_leaves_out_the_seeds_and_says_so(study, results, subset):
    learnt, found = results
    run = learnt.run_of("five", {"i3": found["i3"]})
    marked = with_records(study, *marks(3)).with_runs([run])
    summary = summarise_map(marked.subset(subset) if subset else marked, "five", "voc12", 0.5)
    assert summary.map == 1
    assert any("its seeds" in note or "learnt from" in note for note in summary.notes)


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [([], "No image is finished"), (["i3"], "has no boxes"), (["i4"], "can be read")],
)
def test_seeds_that_teach_nothing_are_refused(study, seeds, cause):
    with pytest.raises(StudioError, match=cause):
        seed_boxes(study, seeds)


def test_of_too_many_seeds_the_one_with_a_rare_class_is_kept(study):
    records = [box((1, 1, 40, 40), item="m17", label="star")]
    for k in range(60):
        records += [Item(f"m{k}", f"m{k}", 9 + k, "0.png"), Finished(f"m{k}", "ann")]
        records += [box((1, 1, 40, 40), item=f"m{k}", label="disc")] * (k != 17)
    seeds, notes = seed_boxes(with_records(study, *records), [f"m{k}" for k in range(60)])
    assert len(seeds) == MOST_SEEDS
    assert "m17" in [seed.item for seed in seeds]
    assert notes == ["It learnt from 20 of 60 seeds."]


def test_a_learnt_run_never_replaces_a_detectors(study):
    theirs = run_of(((0, 0, 1, 1), 0.5))
    assert run_name(study.with_runs([replace(theirs, seeds=("i0",))]), "model") == "model"
    with pytest.raises(StudioError, match="another run"):
        run_name(study.with_runs([theirs]), "model")


@pytest.mark.slow
@pytest.mark.parametrize("models", [False, pytest.param(True, marks=pytest.mark.models)])
def test_the_api_stores_a_run(tmp_path, models):
    (tmp_path / "images").mkdir()
    rows = ["image,annotator,class,xmin,ymin,xmax,ymax"]
    for k in range(2):
        Image.fromarray(counters(k)[0]).save(tmp_path / "images" / f"{k}.png")
    for corners, label in zip(*counters(0)[1:], strict=True):
        rows.append(f"0.png,ann,{CLASSES[label]}," + ",".join(map(str, corners)))
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    project = Project(tmp_path / "p.gcm")
    project.import_files(tmp_path / "images")
    project.import_files(tmp_path / "boxes.csv")
    assert project.propagate(what="boxes", run="one", models=models) == dict.fromkeys(CLASSES)
    with OpenProject.open(project.folder) as opened:
        run = opened.study.runs(Detections)["one"]
    assert run.method == ("DINOv2 features" if models else "built-in features")
    assert np.min(iou(counters(1)[1][:, None], run.corners[:4]).max(axis=1)) > 0.6
