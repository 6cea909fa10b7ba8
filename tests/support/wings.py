"""A simulated study of ten wings, marked by two annotators of whom one has a bias."""

import numpy as np

from gcm_studio.model.records import Item, Landmark, LandmarkMark

WIDTH, HEIGHT = 400, 300
_WING = np.array([[40, 150], [130, 170], [330, 200], [350, 150], [260, 60], [200, 120]])
_PAIRS = {"L1": "L5", "L5": "L1", "L2": "L4", "L4": "L2"}


def wing_records(*, mirrored=(), y_up=False, paired=False):
    random = np.random.default_rng(3)
    names = [f"L{k}" for k in range(len(_WING))]
    pairs = _PAIRS if paired else {}
    records = [Landmark(name, name, k, pair=pairs.get(name, "")) for k, name in enumerate(names)]
    for k in range(10):
        item, shape = f"w{k}", _WING + random.normal(0, 3, _WING.shape)
        records.append(Item(item, item, k, width=WIDTH, height=HEIGHT, y_up=y_up))
        for annotator, bias in (("ann", (0, 0)), ("bob", (1, 2))):
            points = shape + bias + random.normal(0, 0.7, shape.shape)
            for name, (x, y) in zip(names, points.tolist(), strict=True):
                across = WIDTH - x if item in mirrored else x
                records.append(LandmarkMark(item, annotator, name, across, y))
    return records
