import numpy as np
import pytest

from gcm_studio.model.records import Box, BoxClass, Item, ItemField
from gcm_studio.model.runs import Detections

SQUARE = (0.0, 0.0, 10.0, 10.0)
NAMES = ("cod_1", "cod_2", "eel_3", "eel_4")


@pytest.fixture
def folder(make_project):
    """Each image has a box. The run covers the two of `val`, and finds the first of those."""
    run = Detections(
        name="net",
        items=NAMES[2:],
        labels=("fish",),
        item_index=np.arange(2),
        label_index=np.zeros(2, dtype=np.int64),
        corners=np.array([SQUARE, (50, 50, 60, 60)], dtype=float),
        scores=np.array([0.9, 0.8]),
    )
    records = [BoxClass("fish", "fish")]
    for order, name in enumerate(NAMES):
        records += [
            Item(name, name, order, width=99, height=99),
            Box(name, "bo", name, "fish", *SQUARE),
            ItemField(name, "split", "val" if order >= 2 else "train"),
            ItemField(name, "camera", "AB"[order % 2], 1),
        ]
    return make_project(records, [run])


@pytest.fixture
def user(launch, folder):
    user = launch(folder)
    user.view.live.choose_metric("voc12")
    user.settle()
    return user
