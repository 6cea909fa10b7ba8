"""Small simulated studies for shape space."""

import numpy as np

from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study

FLAG = np.array([[0, 0], [90, 5], [140, 60], [100, 130], [30, 100], [55, 45], [-20, 55]], float)


def scattered(count=20, typical=FLAG, sd=1.5, seed=0):
    return np.random.default_rng(seed).normal(typical, sd, (count, *typical.shape)) + 200


def marks_of(shapes, annotator="ana", repeat=1):
    """A point of NaN is absent."""
    return [
        LandmarkMark(
            f"s{row}", annotator, f"L{k}", *([None] * 2 if np.isnan(x) else [x, y]), repeat=repeat
        )
        for row, shape in enumerate(shapes)
        for k, (x, y) in enumerate(shape.tolist())
    ]


def study_of(shapes, *others, scales=None):
    scales = scales or [None] * len(shapes)
    items = [Item(f"s{row}", f"s{row}", row, scale=scale) for row, scale in enumerate(scales)]
    landmarks = [Landmark(f"L{k}", f"L{k}", k) for k in range(shapes.shape[1])]
    return Study.of([*items, *landmarks, *marks_of(shapes), *others])


def put(study, records):
    return study.with_records({record.key: record for record in records})
