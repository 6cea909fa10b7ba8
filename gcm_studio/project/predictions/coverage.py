"""In words, which specimens a score of predictions covers, and what it leaves out."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.model.study import Study
from gcm_studio.project.items.subsets import described
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.text import counted, listed

_MOST_NAMED = 3


def coverage(study: Study, pairs: PairedLandmarks) -> str:
    if not pairs.items or not pairs.landmarks:
        return "No specimen has both true landmarks and this run's predictions."
    covered = f"Covers {counted(int(pairs.marked.sum()), 'true landmark')} on "
    subset = f" with {described(study.conditions)}" if study.conditions else ""
    return (
        f"{covered}{counted(len(pairs.items), 'specimen')}{subset}: {_names(pairs, pairs.items)}."
    )


def coverage_remarks(pairs: PairedLandmarks) -> list[str]:
    remarks = []
    if missing := int(pairs.missing.sum()):
        remarks.append(
            f"No prediction for {counted(missing, 'true landmark')}. Each fails at every distance, "
            "but is in no mean or median."
        )
    if missed := pairs.missed:
        remarks.append(f"Missed {counted(len(missed), 'specimen')}: {_names(pairs, missed)}.")
    if pairs.extra:
        remarks.append(f"No true specimen matches {counted(pairs.extra, 'predicted specimen')}.")
    if spare := int((~pairs.marked & ~np.isnan(pairs.predicted[..., 0])).sum()):
        remarks.append(f"Left out {counted(spare, 'predicted landmark')} with no true place.")
    study = pairs.study
    are_images = any(
        item in study.specimens_on or study.data(item).finished for item in pairs.unmarked
    )
    left_out = (
        (pairs.not_run, "marked specimen", "that the run does not name"),
        (
            pairs.unmarked,
            "image" if are_images else "specimen",
            "with predictions but no true landmarks",
        ),
        (pairs.unknown, "name", "in the run that the project does not have"),
        (pairs.seeds, "seed", "that the run was learnt from"),
    )
    for items, noun, why in left_out:
        if items:
            remarks.append(f"Left out {counted(len(items), noun)} {why}: {_names(pairs, items)}.")
    protocol = pairs.study.landmarks.values()
    if lacking := [one.name for one in protocol if one.id not in pairs.landmarks]:
        remarks.append(f"Left out the landmarks that the run does not have: {listed(lacking)}.")
    if pairs.accepted:
        remarks.append(
            f"Left out {counted(pairs.accepted, 'proposal')} accepted unmoved, as a run is not "
            "scored against itself. Marks that were moved lie where it erred most, so they "
            "overstate its error."
        )
    return remarks


def _names(pairs: PairedLandmarks, items: Sequence[str]) -> str:
    known = pairs.study.items
    return listed((known[item].name if item in known else item for item in items), _MOST_NAMED)
