"""Shape space as plain values: what `gcm-studio shape-space --json` prints."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gcm_studio.project.shape_space.outliers import shape_outliers
from gcm_studio.project.shape_space.space import ShapeSpace


def plain_shape_space(space: ShapeSpace) -> dict[str, Any]:
    """Lists by specimen follow "items". An undefined figure is None."""
    names, own, study = space.names, space.repeats, space.study
    repeats = zip(
        own.row,
        own.annotator,
        own.repeat.tolist(),
        own.distances.tolist(),
        own.scores.tolist(),
        strict=True,
    )
    return {
        "items": list(names),
        "points": list(space.point_names),
        "centroid_size": [None if np.isnan(one) else one for one in space.centroid_size.tolist()],
        "unit": space.unit,
        "unscaled_centroid_size": space.own_size.tolist(),
        "explained": space.explained.tolist(),
        "total_variance": space.total_variance,
        "scores": space.scores.tolist(),
        "distances": space.distances.tolist(),
        "coordinates": space.aligned.tolist(),
        "mean": space.mean.tolist(),
        "y_up": space.y_up,
        "outliers": [
            {
                "item": one.name,
                "distance": one.distance,
                "beyond_limit": one.beyond,
                "cause": one.cause or None,
                "landmarks": [study.landmarks[id_].name for id_ in one.landmarks],
                "why": one.why,
            }
            for one in shape_outliers(space)
        ],
        "repeats": [
            {"item": names[row], "annotator": who, "repeat": number, "distance": way, "scores": at}
            for row, who, number, way, at in repeats
        ],
        "observer_share": own.share,
        "reflected": [names[row] for row in np.flatnonzero(space.mirrored)],
        "estimated": {
            names[row]: [space.point_names[k] for k in np.flatnonzero(space.estimated[row])]
            for row in np.flatnonzero(space.estimated.any(axis=1))
        },
        "left_out": [
            {"item": study.items[item].name, "reason": why} for item, why in space.left_out.items()
        ],
        "options": asdict(space.options),
        "remarks": list(space.remarks),
    }
