"""Which specimens each correspondence can be scored on."""

from dataclasses import dataclass

from gcm_studio.model.records import Orientation
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import curves_named, of_commoner_kind
from gcm_studio.project.correspondences.runs import coverage, list_runs
from gcm_studio.text import counted


@dataclass(frozen=True, eq=False)
class RunFits:
    """The runs on one curve name, and the specimens that each fits. No mark changes these."""

    study: Study
    curve: str
    runs: dict[str, Correspondence]  # all three by the run's name
    items: dict[str, tuple[str, ...]]
    notes: dict[str, list[str]]

    @classmethod
    def of(cls, study: Study, curve: str) -> "RunFits":
        runs, usable = list_runs(study, curve), of_commoner_kind(curves_named(study, curve))
        items, notes = {}, {}
        for name, run in runs.items():
            fit = coverage(study, run)
            items[name] = tuple(item for item in fit.current if item in usable)
            missing = len(fit.missing) + len(fit.current) - len(items[name])
            notes[name] = _coverage_notes(len(fit.out_of_date), missing)
        return cls(study, curve, runs, items, notes)

    def hold_for(self, study: Study, curve: str) -> bool:
        before = self.study
        same = study.catalogue is before.catalogue and study.stored_runs is before.stored_runs
        pairs = ((study.data(item), before.data(item)) for item in study.touched_since(before))
        return (
            same
            and curve == self.curve
            and all(
                now.curves == then.curves and now.all(Orientation) == then.all(Orientation)
                for now, then in pairs
            )
        )


def _coverage_notes(out_of_date: int, missing: int) -> list[str]:
    notes = []
    if out_of_date:
        shapes = counted(out_of_date, "specimen")
        notes.append(f"Out of date: it leaves out {shapes} whose curve has changed.")
    if missing:
        notes.append(f"It has no points on {counted(missing, 'specimen')}.")
    return notes
