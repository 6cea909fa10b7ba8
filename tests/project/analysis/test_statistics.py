import json

import numpy as np
import pytest

from gcm_studio.metrics.landmarks.anova import two_way_anova
from gcm_studio.model.records import Annotator, Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.boxes import box_statistics
from gcm_studio.project.analysis.landmarks import landmark_statistics
from gcm_studio.project.gcm.human_baseline import human_baseline
from tests.support.box_studies import A, B, box, study_of
from tests.support.landmark_studies import changed, line, mark, shapes


def test_icc_equals_the_worked_example_of_shrout_and_fleiss():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    anova = two_way_anova(np.reshape(table, (-1, 1)), *np.indices((6, 4)).reshape(2, -1))
    assert (anova.agreement, anova.consistency) == pytest.approx((0.290, 0.715), abs=5e-4)


def test_an_unbalanced_anova_recovers_planted_variances():
    random = np.random.default_rng(0)
    item, annotator = random.integers(8, size=90), random.integers(5, size=90)
    a, b, ab, e = (random.normal(size=(*s, 3000)) for s in [(8,), (5,), (8, 5), (90,)])
    anova = two_way_anova(
        3 * a[item] + 2 * b[annotator] + 1.5 * ab[item, annotator] + e, item, annotator
    )
    found = [
        x.variance / 3000 for x in (anova.item, anova.annotator, anova.interaction, anova.repeats)
    ]
    assert found == pytest.approx([9, 4, 2.25, 1], rel=0.05)


def test_planted_bias_and_variances_are_recovered():
    random, sds = np.random.default_rng(1), {"a": 2.0, "b": 2.0, "c": 3.0, "d": 3.0}
    records = [Landmark("tip", "tip"), *(Item(str(k), str(k)) for k in range(1000))]
    for k in range(1000):
        for name, sd in sds.items():
            place = random.normal([5.0 * (name == "a"), 0], sd / 2**0.5)
            for repeat in (1, 2):
                x, y = random.normal(place, 1 / 2**0.5).tolist()
                records.append(LandmarkMark(str(k), name, "tip", x, y, repeat=repeat))
    found = landmark_statistics(Study.of(records))
    rows = {row.annotator: row for row in found.by_annotator}
    assert rows["a"].bias == pytest.approx(5, rel=0.05)
    for name, sd in sds.items():
        assert rows[name].own_sd == pytest.approx((sd**2 + 0.5) ** 0.5, rel=0.08)
    assert found.by_landmark[0].sd_within == pytest.approx(1, rel=0.03)
    assert found.by_landmark[0].sd_people_alone == pytest.approx((6.5 + 6.25) ** 0.5, rel=0.03)
    assert "three landmarks" in found.anova.unsupported


def test_proposals_and_annotators_left_out_enter_no_spread():
    curves = [line(100)]
    marks = [mark(curves, 0, who, at) for who, at in {"a": 0.4, "b": 0.5, "out": 0.9}.items()]
    marks += [mark(curves, 0, "c", 0.1, origin="proposal"), Annotator("out", counted=False)]
    found = landmark_statistics(Study.of([*shapes(curves), *marks]))
    assert found.by_landmark[0].sd_between == pytest.approx(50**0.5)


def test_an_annotator_is_scored_against_the_others_alone():
    curves = [line(100), line(100)]
    marks = [mark(curves, k, who, 64 / 127) for k in (0, 1) for who in "ab"]
    study = changed(Study.of([*shapes(curves), *marks]), [mark(curves, 1, "b", 74 / 127)])
    scores = {one.annotator: one.geodesic_fraction for one in human_baseline(study, "outline")}
    assert scores["a"] == pytest.approx(10 / 127)


def test_box_agreement_by_hand():
    drawn = [box(A), box(B), box((0, 0, 10, 6), "bob"), box(B, "bob", label="dog")]
    found = box_statistics(study_of(*drawn))
    assert (found.overall.f1, found.overall.f1_75, found.overall.mean_iou) == (0.5, 0, 0.6)
    assert found.edges[3].sd == pytest.approx(2)
    assert [(r.first, r.second, r.objects) for r in found.class_disagreements] == [
        ("cat", "dog", 1)
    ]


def test_agreement_on_lvis_equals_the_reference(real_data, tmp_path):
    from typer.testing import CliRunner

    from gcm_studio.cli.registry import app

    folder, project = real_data / "boxes/lvis_double_200", str(tmp_path / "lvis.gcm")
    CliRunner().invoke(app, ["import", project, str(next(folder.glob("lvis*.json")))])
    printed = CliRunner().invoke(app, ["statistics", project, "--json"]).stdout
    found = json.loads(printed)["boxes"]["overall"]
    expected = json.loads((folder / "expected.json").read_bytes())["agreement"]
    assert (found["f1"], found["f1_75"]) == (expected["iou_0.5"]["f1"], expected["iou_0.75"]["f1"])
