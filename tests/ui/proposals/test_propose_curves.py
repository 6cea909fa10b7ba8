import numpy as np
import pytest
from msgspec import structs

from gcm_studio.model.records import Item, ProtocolCurve, Trace
from gcm_studio.project.exporting.writing import export
from gcm_studio.project.proposals.proposals import from_run, stored_proposals
from gcm_studio.project.traces.truth import curve_truths
from gcm_studio.vision.landmarks import model
from tests.support.dotted_images import NAMES, DotFinder, dots, dotted_records


def bow(seed):
    first, last = dots(seed)[:2]
    return np.array([first, (first + last) / 2 + (0, 8), last])


def test_curves_are_proposed_corrected_accepted_and_exported(
    launch, make_project, monkeypatch, tmp_path
):
    monkeypatch.setattr(model, "LandmarkModel", DotFinder())
    monkeypatch.setattr(model, "working_side", lambda sizes, points: 128)
    records = [
        structs.replace(one, image=f"../{one.image}") if isinstance(one, Item) else one
        for one in dotted_records(tmp_path, 6, 3)
    ]
    records.append(ProtocolCurve("c", "bow", start=NAMES[0], end=NAMES[1], points=4))
    records += [Trace(f"s{k}", "ann", "c", tuple(bow(k).ravel().tolist())) for k in (0, 1)]
    user = launch(make_project(records))
    user.open_tab("Propose")
    user.settle()
    view = user.view
    view.seed_list.choose(["s0", "s1"])
    user.push(view.seed_list.propose)
    user.settle()

    run = stored_proposals(user.study)
    assert {item for item, own in from_run(run).items() if own.curves} == {"s2", "s3", "s4", "s5"}
    assert from_run(run.without({"s3"}))["s4"] == from_run(run)["s4"]
    assert not view.live.of("s2").landmarks  # which were marked
    warnings = export(user.study, tmp_path / "all.tps", "semilandmarks")
    assert "4 curves are proposals" in " ".join(warnings)
    export(user.study, tmp_path / "proposals.csv", "proposals")
    assert (tmp_path / "proposals.csv").read_text().count("bow 4") == 4

    user.workspace.go_to("s2")
    user.settle()
    user.press("Return")
    assert [trace.origin for trace in user.study.data("s2").traces] == ["proposal"]
    assert not curve_truths(user.study, "s2")["c"].offsets

    user.workspace.go_to("s3")
    user.settle()
    middle = view.tracer.tracing.curves["c"].at(0.5)
    user.drag(middle, middle + np.array([3, 6]))
    user.settle()
    user.press("Return")
    truth = curve_truths(user.study, "s3")["c"]
    assert list(truth.offsets) == ["ann"]
    moved = middle + np.array([3, 6])
    assert truth.curve.at(truth.curve.project(moved)) == pytest.approx(moved, abs=0.3)
    assert user.workspace.item in ("s4", "s5")

    user.workspace.go_to("s3")
    user.open_tab("Review")
    user.settle()
    assert user.view.traces.captions == {"c": "bow"}
