"""Random changes to a small study, and a plain view of what a study holds."""

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    Box,
    BoxClass,
    Finished,
    Item,
    ItemCurve,
    Landmark,
    LandmarkCorrection,
    LandmarkMark,
)
from gcm_studio.model.settings import setting

START = (
    Item("a", "first"),
    Item("b", "second"),
    ItemCurve("a", "outline", Curve([[0, 0], [9, 0]], closed=False)),
    Landmark("tip", "tip"),
    Landmark("base", "base"),
    BoxClass("cat", "cat"),
)


def own_record(rng, annotator):
    """Keys are few, so that changes often meet."""
    item = rng.choice("ab")
    return rng.choice(
        [
            LandmarkMark(item, annotator, rng.choice(["tip", "base"]), rng.random(), rng.random()),
            LandmarkMark(item, annotator, "tip"),
            Box(item, annotator, "box", "cat", 0.0, 0.0, rng.uniform(1, 9), 5.0),
            Finished(item, annotator),
        ]
    )


def any_record(rng, annotator):
    shared = [
        Item("a", f"item {rng.randrange(3)}"),
        Landmark("tip", f"tip {rng.randrange(3)}", retired=rng.random() < 0.2),
        ItemCurve("a", "outline", Curve([[0, 0], [rng.uniform(1, 9), 0]], closed=False)),
        LandmarkCorrection("b", "tip", "override", annotator, x=rng.random(), y=0.0),
        setting("blind", rng.random() < 0.5),
    ]
    return rng.choice(shared) if rng.random() < 0.5 else own_record(rng, annotator)


def random_change(rng, annotator, record=any_record):
    put = [record(rng, annotator) for _ in range(rng.randrange(3))]
    delete = [record(rng, annotator) for _ in range(rng.randrange(2) if put else 1)]
    return Change("change", tuple(put), tuple(delete))


def random_step(rng, project, record=any_record):
    if (choice := rng.random()) < 0.6:
        project.apply(random_change(rng, project.annotator, record))
    elif choice < 0.85:
        project.undo()
    else:
        project.redo()


def records_of(study):
    parts = [study.catalogue, *study.by_item.values()]
    return {key: record for part in parts for key, record in part.records.items()}


def state_of(study):
    return records_of(study), study.conflicts
