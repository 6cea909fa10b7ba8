import numpy as np
import pytest

from gcm_studio.errors import InputError

SIZE = (200, 100)
BOX = "0 0.7 0.3 0.2 0.2"
POINTS = [(0.62, 0.22), (0.78, 0.24), (0.7, 0.38)]
PIXELS = [[124, 22], [156, 24], [140, 38]]


def line(third="", end="", points=POINTS):
    return f"{BOX} {' '.join(f'{x} {y} {third}' for x, y in points)} {end}"


@pytest.mark.parametrize("third", ["", "2"])
def test_labels_need_no_yaml(importer, third):
    importer.write("set/keypoints.txt", "snout / ear / tail")
    importer.write("set/labels/a.txt", line(third))
    assert not any("Skipped" in text for text in importer.files("set", size=SIZE).warnings)
    (specimen,) = importer.study.regions
    marks = {mark.landmark: list(mark.point) for mark in importer.study.data(specimen).marks}
    assert marks == dict(zip(["snout", "ear", "tail"], PIXELS, strict=True))


def test_the_yaml_gives_names_and_pairs(importer):
    yaml = "names: [cat] / kpt_shape: [3, 3] / flip_idx: [1, 0, 2] / kpt_names: /   0: [l, r, nose]"
    importer.write("set/data.yaml", yaml)
    importer.write("set/labels/a.txt", f"{BOX} 0.62 0.22 1 0 0 0 0.7 0.38 2")
    importer.files("set", size=SIZE)
    study = importer.study
    assert [(one.name, one.pair) for one in study.landmarks.values()] == [
        ("l", "r"),
        ("r", "l"),
        ("nose", ""),
    ]
    marks = study.data(next(iter(study.regions))).marks_by("imported")
    assert (marks["l"].occluded, marks["r"].point, marks["nose"].occluded) == (True, None, False)


@pytest.mark.parametrize(("third", "end"), [("", "0.9"), ("0.95", "0.9"), ("0.95", "0.9 4")])
def test_the_values_tell_how_predictions_are_laid_out(importer, third, end):
    importer(line("2"), "truth/a.txt", size=SIZE)
    (run,) = importer(line(third, end), "model/a.txt", run="model").runs
    assert (run.points.tolist(), run.scores.tolist()) == ([PIXELS], [0.9])
    assert run.confidences.ravel().tolist() == ([0.95] * 3 if third else [])


def test_values_that_fit_both_layouts_are_refused_until_the_keypoints_are_counted(importer):
    text = "0 0.5 0.5 0.2 0.2 0.41 0.42 0.58 0.59 0.43 0.57 0.59 0.41 0.44 0.42 0.58 0.56"
    with pytest.raises(InputError, match=r"2 numbers each or 3.*kpt_shape"):
        importer(text, "a.txt", size=SIZE)
    importer.write("keypoints.txt", "a / b / c / d / e / f")
    importer.files("a.txt", size=SIZE)
    assert len(importer.study.landmarks) == 6


@pytest.mark.parametrize("corners", [4, 5, 8, 20])
def test_polygons_of_one_length_are_no_poses(importer, corners):
    random = np.random.default_rng(corners)
    for n in range(10):
        angles = random.uniform(0, 7) + np.linspace(0, 2 * np.pi, corners, endpoint=False)
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.03, 0.25, 2)
        values = (ring + random.uniform(0.3, 0.7, 2)).round(4).ravel()
        importer.write(f"set/{n}/a{n}.txt", "0 " + " ".join(map(str, values)))
    assert sum("polygon" in text for text in importer.files("set", size=SIZE).warnings) == 10
    assert not importer.study.landmarks
