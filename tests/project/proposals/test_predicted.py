import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, RemovedItem
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.accepting import accept, is_confident
from gcm_studio.project.proposals.predicted import as_proposals, make_specimens
from gcm_studio.project.specimens.making import specimen_records
from tests.support.dotted_images import NAMES, dots, with_records
from tests.support.predicted_runs import run_of

TRAY = Item("tray", "tray")
STUDY = Study.of([TRAY, *(Landmark(name, name, k) for k, name in enumerate(NAMES))])
RIGHT, BELOW = np.array([100, 0]), np.array([0, 100])


def test_an_instance_goes_to_its_box_and_the_others_become_specimens():
    study = with_records(STUDY, *specimen_records(TRAY, "tray #1", (90, 0, 190, 80), number=1))
    run = run_of(("tray", dots(0) + BELOW), ("tray", dots(0) + RIGHT), ("tray", dots(0)))
    made = as_proposals(study, run)
    assert [own.landmarks["red"].x for own in made.proposals.values()] == [120]
    study = with_records(study, *make_specimens(study, made.loose).put)
    made = as_proposals(study, run)
    red = {study.items[id].name: own.landmarks["red"] for id, own in made.proposals.items()}
    places = {name: (each.x, each.y) for name, each in red.items()}
    assert places == {"tray #1": (120, 16), "tray #2": (20, 16), "tray #3": (20, 116)}
    assert not made.loose
    last = study.items[study.specimens_on["tray"][-1]]
    study = study.with_records({last.key: None})
    made = as_proposals(with_records(study, RemovedItem(last.id, last.name)), run)
    assert (len(made.proposals), made.loose) == (2, {})


@pytest.mark.parametrize(
    ("given", "scores", "uncertainty"),
    [([[0.9, 0.7, 1.2]], [], 0.3), ([], [0.8], 0.2), ([], [], 1.0)],
)
def test_uncertainty_is_one_less_the_least_confidence(given, scores, uncertainty):
    made = as_proposals(STUDY, run_of(("tray", dots(0), *given), scores=np.array(scores)))
    assert made.proposals["tray"].uncertainty == pytest.approx(uncertainty)
    assert bool(made.remarks) == (not given and not scores)


def test_accepting_moves_no_point_onto_a_curve_and_marks_none_that_is_missing():
    line = ItemCurve("tray", "edge", Curve(np.array([[0.0, 0.0], [99.0, 0.0]]), closed=False))
    study = with_records(STUDY, line, Landmark("red", "red", 0, curve="edge"))
    proposals = as_proposals(study, run_of(("tray", [(20, 16), (60, 16), (np.nan,) * 2]))).proposals
    assert not is_confident(proposals["tray"], 1.0)
    marks = accept(study, "ann", proposals).put
    assert [(mark.place(line.curve), mark.origin) for mark in marks] == [
        ((20, 16), "proposal"),
        ((60, 16), "proposal"),
    ]
