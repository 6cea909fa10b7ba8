"""Which images a detector was run on, and so which ones its run is scored on."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.model.fields import Condition, items_where
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.records import SPLIT
from gcm_studio.model.splits import splits_of
from gcm_studio.model.study import Study
from gcm_studio.project.detections.joining import JoinedRun
from gcm_studio.project.items.subsets import described


@dataclass(frozen=True)
class RunCoverage:
    """The default covers every image."""

    left_out: frozenset[str] = frozenset()  # item ids
    conditions: tuple[Condition, ...] = ()  # that the others meet; none if the run lists them
    seeds: frozenset[str] = frozenset()  # those of `left_out` that it was learnt from

    @property
    def title(self) -> str:
        if self.seeds:
            return "the images that it searched, without its seeds"
        return described(self.conditions) if self.conditions else "the images that its files list"


def coverage_of(study: Study, joined: JoinedRun) -> RunCoverage:
    """The subset named on import; or else the run's splits; or else the images that it lists.

    A split is covered whole, since most detectors write nothing for an image with no detections.
    A run that was learnt from seeds covers just the images that it lists.
    """
    run = joined.run
    if run.seeds:
        left_out = frozenset(study.items.keys() - run.listed)
        return RunCoverage(left_out, seeds=left_out.intersection(run.seeds))
    conditions = tuple(zip(run.where_fields, run.where_values, strict=True))
    if conditions and (chosen := items_where(study, conditions)):
        return RunCoverage(frozenset(study.items.keys() - chosen), conditions)
    items = list(study.items.values())
    listed = {items[n].id for n in match_items(run.listed, items).tolist() if n >= 0}
    seen = listed | {joined.items[n] for n in np.flatnonzero(joined.per_image).tolist()}
    splits = splits_of(study)
    own = {splits[item] for item in seen}
    if listed and not any(own):
        return RunCoverage(frozenset(study.items.keys() - seen))
    if not own:
        return RunCoverage()
    left_out = frozenset(item for item, split in splits.items() if split not in own)
    return RunCoverage(left_out, tuple((SPLIT, split) for split in sorted(own)))
