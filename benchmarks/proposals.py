"""The clicks that proposals save, and the time that they take, on the real sets.

A simulated reviewer marks the five suggested seeds, and then takes the most uncertain specimen.
They correct its first proposal that is more than 1% of the length off, see the refit, go on until
none is, and accept it. The authors' landmarks stand for what the reviewer wants.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from benchmarks.correspondence import default_method
from benchmarks.real_sets import outline_sets
from benchmarks.timing import cpu_seconds
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences import curve_sets
from gcm_studio.project.correspondences.curve_sets import choose_curve, curves_named
from gcm_studio.project.proposals import seed_choice
from gcm_studio.project.proposals.accepting import accept
from gcm_studio.project.proposals.propagation import follow, propagate
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal

TOLERANCE = 0.01


def with_marks(study: Study, marks: list[LandmarkMark]) -> Study:
    return study.with_records({mark.key: mark for mark in marks})


def without_marks(study: Study) -> Study:
    return study.with_records({m.key: None for item in study.items for m in study.data(item).marks})


def with_seeds_only(full: Study, seeds: Sequence[str]) -> Study:
    return with_marks(without_marks(full), [m for item in seeds for m in full.data(item).marks])


def seeded(full: Study) -> Study:
    """The study with the marks of the suggested seeds alone."""
    return with_seeds_only(full, seed_choice.suggest_seeds(without_marks(full)))


def is_off_along_curve(full: Study, proposal: Proposal, wanted: LandmarkMark) -> bool:
    (curve,) = full.data(wanted.item).curves.values()
    places = np.array([proposal.position, wanted.position_on(curve)])
    return bool(abs(geodesic_offset(*places, closed=curve.closed)) > TOLERANCE)


def clicks(full: Study, is_off: Callable[[Proposal, LandmarkMark], bool]) -> int:
    """Those on the seeds, and one for each landmark whose proposal is off or missing."""
    study, count = seeded(full), seed_choice.DEFAULT_SEED_COUNT * len(full.landmarks)

    def first_wrong(item: str, proposals: ItemProposals) -> LandmarkMark | None:
        wanted = {mark.landmark: mark for mark in full.data(item).marks}
        made = {mark.landmark for mark in study.data(item).marks}
        for landmark in (each for each in full.landmarks if each not in made):
            proposal = proposals.landmarks.get(landmark)
            if proposal is None or is_off(proposal, wanted[landmark]):
                return wanted[landmark]
        return None

    proposal_set, _ = propagate(study)
    while proposal_set.proposals:
        item, proposals = max(
            proposal_set.proposals.items(), key=lambda entry: entry[1].uncertainty
        )
        while mark := first_wrong(item, proposals):
            study, count = with_marks(study, [mark]), count + 1
            proposals = proposal_set.refit(study, item)
        accepted = accept(study, full.annotators[0], {item: proposals}).put
        study = study.with_records({record.key: record for record in accepted})
        proposal_set = follow(study, proposal_set.run, proposal_set)
    return count


def propose_afresh(study: Study) -> None:
    curve_sets.align_once.cache_clear()
    propagate(study)


def main() -> None:
    print(f"{'':18} {'clicks':>6} {'by hand':>7} {'share':>6} {'propose':>8} {'refit':>7}")
    for name, full in outline_sets().items():
        study = seeded(full)
        by_hand = len(full.items) * len(full.landmarks)
        made = clicks(full, partial(is_off_along_curve, full))
        curves = list(curves_named(full, choose_curve(full)).values())
        automatic = cpu_seconds(partial(default_method, curves), 5)
        proposing = cpu_seconds(partial(propose_afresh, study), 5)
        proposal_set, _ = propagate(study)
        item = next(iter(proposal_set.proposals))
        corrected = with_marks(study, full.data(item).marks[2:3])
        refit = cpu_seconds(partial(proposal_set.refit, corrected, item), 20)
        print(
            f"{name:18} {made:6} {by_hand:7} {made / by_hand:6.1%} "
            f"{proposing / automatic:8.2f} {refit / automatic:7.3f}   ({len(curves)} specimens)"
        )
    print("The last two are times, over that of the default automatic method on the same set.")


if __name__ == "__main__":
    main()
