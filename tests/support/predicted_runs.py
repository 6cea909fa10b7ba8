"""Predicted landmarks on the dotted images."""

import numpy as np

from gcm_studio.model.runs import LandmarkPredictions
from tests.support.dotted_images import NAMES


def run_of(*rows, **columns):
    """Each row is an item, its points (NaN is missing) and, if given, its confidences."""
    items = tuple(dict.fromkeys(row[0] for row in rows))
    points = np.array([row[1] for row in rows], float)
    return LandmarkPredictions(
        name="net",
        items=items,
        landmarks=NAMES,
        item_index=np.array([items.index(row[0]) for row in rows]),
        xy=np.nan_to_num(points).reshape(len(rows), -1),
        found=(~np.isnan(points[..., 0])).astype(np.int64),
        confidences=np.array([row[2] for row in rows if len(row) > 2], float),
        **columns,
    )
