"""Which specimens to reflect, without judging a large study afresh after every click."""

import numpy as np

from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.metrics.shape_space.causes import mirrors
from gcm_studio.model.records import LandmarkMark, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.configuration_set import ConfigurationSet
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.orientation.mirror_images import MarkedShape
from gcm_studio.project.orientation.sides import Reflections, reflections
from gcm_studio.project.shape_space.live_sliding import STALE_SHARE


class LiveSides:
    """The last answer stands while a few specimens' marks move, and plainly keep their side."""

    def __init__(self, shapes: ItemCache[list[MarkedShape]]) -> None:
        self._shapes = shapes
        self._judged: tuple[Study, Reflections] | None = None

    def of(self, study: Study, found: ConfigurationSet, mean: Complexes | None) -> Reflections:
        """`mean` is that of the landmarks as they were last brought to one side, if they were."""
        if self._judged and mean is not None and _stands(*self._judged, study, found, mean):
            return self._judged[1]
        self._judged = (study, reflections(study, self._shapes))
        return self._judged[1]


def _stands(
    before: Study, sides: Reflections, study: Study, found: ConfigurationSet, mean: Complexes
) -> bool:
    touched = study.touched_since(before) & study.items.keys()
    if before.catalogue is not study.catalogue or len(touched) > STALE_SHARE * len(found.items):
        return False
    for item in touched:
        old, new = before.data(item).records, study.data(item).records
        kinds = {key[0] for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
        shape = as_complex(found.points[found.items.index(item), : len(mean)])
        has = ~np.isnan(shape)
        if kinds - {LandmarkMark.kind, Trace.kind} or item in sides.relabelled or has.sum() < 3:
            return False
        if not mirrors((shape if item in sides.items else shape.conj())[has], mean[has]):
            return False
    return True
