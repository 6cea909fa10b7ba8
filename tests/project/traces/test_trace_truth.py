import numpy as np
import pytest

from gcm_studio.model.records import Annotator, Item, Landmark, LandmarkMark, ProtocolCurve, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.curves import curve_errors
from gcm_studio.project.analysis.landmarks import landmark_statistics
from gcm_studio.project.review.landmark_corrections import ItemCorrections, Slot
from gcm_studio.project.traces.truth import curve_truths
from gcm_studio.report.agreement_tables import landmark_findings

PROTOCOL = [
    Item("s", "s", scale=0.5),
    Landmark("a", "a", 0),
    Landmark("b", "b", 1),
    ProtocolCurve("c", "edge", start="a", end="b", points=3),
]


def line(who, y, repeat=1, origin="clicked"):
    return [
        LandmarkMark("s", who, "a", x=0, y=y, repeat=repeat),
        LandmarkMark("s", who, "b", x=100, y=y, repeat=repeat),
        Trace("s", who, "c", (0, y, 30, y, 100, y), repeat=repeat, origin=origin),
    ]


def after(study, change):
    return study.with_records({record.key: record for record in change.put})


def test_repeats_are_averaged_first_and_the_sd_is_across_the_curve():
    study = Study.of([*PROTOCOL, *line("ann", 0), *line("ann", 2, 2), *line("bob", 5)])
    truth = curve_truths(study, "s")["c"]
    assert truth.semilandmarks == pytest.approx(np.array([[25, 3], [50, 3], [75, 3]]))
    assert truth.sd == pytest.approx([np.std([1, 5], ddof=1)] * 3)
    (row,) = curve_errors(study)
    assert (row.unit, row.traces, row.worst_item) == ("mm", 3, "s")
    assert (row.sd_between, row.sd_within) == pytest.approx((2**0.5, 0.5**0.5))
    assert landmark_findings(landmark_statistics(study)).tables[-1].cells()[0][:2] == [
        "edge",
        "1.41",
    ]


def test_an_unmoved_proposal_is_in_the_mean_and_in_no_sd():
    study = Study.of([*PROTOCOL, *line("ann", 0), *line("bob", 4, origin="proposal")])
    truth = curve_truths(study, "s")["c"]
    assert truth.semilandmarks[:, 1] == pytest.approx(2)
    assert np.isnan(truth.sd).all()
    assert curve_errors(study)[0].traces == 1


def test_traces_follow_the_reviewers_corrections():
    study = Study.of([*PROTOCOL, *line("ann", 0), *line("bob", 4)])
    review = ItemCorrections(study, "s", "lead")
    for corrected in (
        after(study, review.exclude([Slot("bob", "a", 1), Slot("bob", "b", 1)])),
        study.with_records({Annotator("bob").key: Annotator("bob", counted=False)}),
    ):
        assert curve_truths(corrected, "s")["c"].semilandmarks[:, 1] == pytest.approx(0)
    moved = after(study, review.override("b", np.array([110.0, 9.0])))
    assert curve_truths(moved, "s")["c"].curve.vertices[-1].tolist() == [110, 9]
    assert not curve_truths(after(study, review.override("b", None)), "s")


def test_a_trace_between_swapped_landmarks_is_turned_round():
    backward = [
        LandmarkMark("s", "bob", "a", x=100, y=4),
        LandmarkMark("s", "bob", "b", x=0, y=4),
        Trace("s", "bob", "c", (100, 4, 0, 4)),
    ]
    study = Study.of([*PROTOCOL, *line("ann", 0), *backward])
    study = after(study, ItemCorrections(study, "s", "lead").swap(Slot("bob", "a", 1), "b"))
    assert curve_truths(study, "s")["c"].semilandmarks[0] == pytest.approx([25, 2])


def test_untied_loops_are_averaged_whatever_their_start_and_way():
    def circle(who, radius, start, way):
        points = radius * np.exp(1j * (start + way * np.arange(16) * np.pi / 8))
        return Trace("s", who, "o", tuple(points.view(float).tolist()))

    loop = ProtocolCurve("o", "rim", closed=True, points=8)
    study = Study.of([Item("s", "s"), loop, circle("ann", 10, 0, 1), circle("bob", 12, 2, -1)])
    truth = curve_truths(study, "s")["o"]
    assert np.hypot(*truth.semilandmarks.T) == pytest.approx(11, abs=0.01)
    assert truth.rms == pytest.approx(2**0.5, abs=0.01)
