"""How far a run's landmarks lie from the truth: overall, by landmark and by field."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.predictions.distances import ErrorSummary, share_within, summarise
from gcm_studio.metrics.predictions.oks import MOST_ON_AN_IMAGE, oks_figures
from gcm_studio.model.fields import items_by_value
from gcm_studio.model.study import Study
from gcm_studio.project.items.subsets import field_named, subsets_by
from gcm_studio.project.predictions.coverage import coverage, coverage_remarks
from gcm_studio.project.predictions.pairing import PairedLandmarks, ScorableRun, paired
from gcm_studio.project.predictions.sigmas import Sigmas, default_sigmas
from gcm_studio.project.predictions.spread import LEAST_FREEDOM, errors_in_sds, mark_spread
from gcm_studio.text import counted, listed


class ErrorUnit(StrEnum):
    """Each value is a key of the JSON."""

    OWN = "coordinates"
    MM = "mm"
    PERCENT = "percent_of_size"
    SD = "sds"


LIMITS = {
    ErrorUnit.OWN: (2.0, 5.0, 10.0, 20.0),
    ErrorUnit.MM: (2.0, 2.5, 3.0, 4.0),  # those of the ISBI cephalometric challenge
    ErrorUnit.PERCENT: (1.0, 2.0, 5.0, 10.0, 20.0),
    ErrorUnit.SD: (1.0, 2.0, 3.0),
}
_CURVE_POINTS = 101
_MOST_VALUES_WITH_OKS = 50  # of a field; each is paired afresh


@dataclass(frozen=True)
class ErrorRow:
    """The figures of all the landmarks, of one, or of the specimens with one value of a field."""

    name: str
    specimens: int
    points: int  # true landmarks with a prediction
    missing: int  # and those without
    errors: Mapping[ErrorUnit, ErrorSummary]  # a unit with no figure is absent
    within: Mapping[ErrorUnit, Mapping[float, float]]  # the share within each of `LIMITS`
    oks: Mapping[str, float | None] | None = None  # COCO's ten figures

    @property
    def oks_map(self) -> float | None:
        return self.oks["AP"] if self.oks else None

    def as_json(self) -> dict[str, Any]:
        own, *others = (self._in(unit) for unit in ErrorUnit)
        return {
            **(own or {"mean": None, "median": None, "rms": None, "within": None}),
            "points": self.points,
            "missing": self.missing,
            "specimens": self.specimens,
            **dict(zip(map(str, list(ErrorUnit)[1:]), others, strict=True)),
        }

    def _in(self, unit: ErrorUnit) -> dict[str, Any] | None:
        if unit not in self.within:
            return None
        summary = self.errors.get(unit)
        figures = asdict(summary) if summary else dict.fromkeys(("mean", "median", "rms"))
        within = {f"{limit:g}": share for limit, share in self.within[unit].items()}
        return {"points": 0} | figures | {"within": within}


@dataclass(frozen=True, eq=False)
class LandmarkErrors:
    run: str  # its name
    pairs: PairedLandmarks
    unit: str  # of the coordinates: "px" or "units"
    distances: Mapping[ErrorUnit, Floats]  # (n, k); NaN where there is none
    trials: Mapping[ErrorUnit, Floats]  # the same, but infinite where a prediction is missing
    overall: ErrorRow
    by_landmark: Mapping[str, ErrorRow]  # by id
    by: str  # the field of `by_value`, or empty
    by_value: Mapping[str, ErrorRow]
    sigmas: Sigmas | None
    oks_reason: str  # why there is no OKS
    sd_basis: str  # "inter-observer" or "intra-observer", or empty
    sd_reason: str  # why there is no error in SDs
    coverage: str
    remarks: list[str]

    @property
    def units(self) -> list[ErrorUnit]:
        """Those that have figures."""
        return list(self.overall.errors)

    def label(self, unit: ErrorUnit) -> str:
        labels = {ErrorUnit.MM: "mm", ErrorUnit.PERCENT: "% of size", ErrorUnit.SD: "SD"}
        return labels.get(unit, self.unit)

    def curve(self, unit: ErrorUnit, landmark: str | None = None) -> tuple[Floats, Floats]:
        """Rising distances, and the share of the true landmarks with a prediction within each.

        The distances are the same for every landmark, and reach past 98% of all the errors.
        """
        trials = self.trials[unit]
        found = trials[np.isfinite(trials)]
        reach = 1.1 * float(np.quantile(found, 0.98)) if found.size else 0.0
        limits = np.linspace(0, reach or 1.0, _CURVE_POINTS)
        if landmark is not None:
            trials = trials[:, self.pairs.landmarks.index(landmark)]
        return limits, share_within(trials[~np.isnan(trials)], limits)

    def as_json(self) -> dict[str, Any]:
        pairs, sigmas = self.pairs, self.sigmas
        curves = {str(unit): self.curve(unit) for unit in self.units}
        left_out = {"not_run": pairs.not_run, "unmarked": pairs.unmarked, "seeds": pairs.seeds}
        return {
            "run": self.run,
            "unit": self.unit,
            **_with_oks(self.overall),
            "oks_reason": self.oks_reason or None,
            "sigmas": sigmas and {"source": sigmas.source, "values": sigmas.by_name(pairs.study)},
            "sd_basis": self.sd_basis or None,
            "sd_reason": self.sd_reason or None,
            "per_landmark": {row.name: row.as_json() for row in self.by_landmark.values()},
            **({"by": {v: _with_oks(row) for v, row in self.by_value.items()}} if self.by else {}),
            "curves": {
                unit: {"distance": limits.tolist(), "share": shares.tolist()}
                for unit, (limits, shares) in curves.items()
            },
            "items": [pairs.study.items[item].name for item in pairs.items],
            "missed": [pairs.study.items[item].name for item in pairs.missed],
            "extra": pairs.extra,
            "left_out": {why: len(items) for why, items in left_out.items()}
            | {"unknown": len(pairs.unknown), "accepted_proposals": pairs.accepted},
            "remarks": self.remarks,
        }


def _with_oks(row: ErrorRow) -> dict[str, Any]:
    return row.as_json() | {"oks_map": row.oks_map, "oks": row.oks}


def landmark_errors(
    study: Study, run: ScorableRun, sigmas: Sigmas | None = None, by: str | None = None
) -> LandmarkErrors:
    """With no `sigmas`, COCO's or the team's. Raises StudioError only if `by` is no field."""
    field = "" if by is None else field_named(study, by)
    pairs, spread = paired(study, run), mark_spread(study)
    own = np.where(pairs.missing, np.inf, pairs.distances)
    trials = {
        ErrorUnit.OWN: own,
        ErrorUnit.MM: own * pairs.mm_per_unit[:, None],
        ErrorUnit.PERCENT: own * 100 / pairs.size[:, None],
        ErrorUnit.SD: errors_in_sds(pairs, spread),
    }
    sigmas, oks_reason = _usable_sigmas(study, pairs, sigmas)
    overall = replace(_row("All", trials, np.s_[:, :]), oks=_oks(pairs, sigmas))
    by_value = _by_value(study, field, pairs, trials) if field else {}
    remarks = [*coverage_remarks(pairs), *_unit_remarks(pairs, trials, sigmas)]
    if sigmas and len(by_value) > _MOST_VALUES_WITH_OKS:
        remarks.append(f"OKS is not given for each of over {_MOST_VALUES_WITH_OKS} values.")
    elif sigmas and by_value:
        subsets = subsets_by(study, field)
        for value, row in by_value.items():
            by_value[value] = replace(row, oks=_oks(paired(subsets[value], run), sigmas))
    has_sds = ErrorUnit.SD in overall.within
    return LandmarkErrors(
        run=run.name,
        pairs=pairs,
        unit=pairs.unit,
        distances={unit: np.where(np.isinf(one), np.nan, one) for unit, one in trials.items()},
        trials=trials,
        overall=overall,
        by_landmark={
            id: _row(study.landmarks[id].name, trials, np.s_[:, column : column + 1])
            for column, id in enumerate(pairs.landmarks)
        },
        by=field,
        by_value=by_value,
        sigmas=sigmas,
        oks_reason=oks_reason,
        sd_basis=spread.name if has_sds else "",
        sd_reason="" if has_sds else _NO_SDS,
        coverage=coverage(study, pairs),
        remarks=remarks,
    )


_NO_SDS = f"An SD needs at least {LEAST_FREEDOM} specimens that are marked twice, not alike."


def _row(name: str, trials: Mapping[ErrorUnit, Floats], part: Any) -> ErrorRow:
    """`part` indexes the specimens and landmarks."""
    errors, within = {}, {}
    for unit, every in trials.items():
        tried = every[part][~np.isnan(every[part])]
        if tried.size:
            shares = share_within(tried, LIMITS[unit]).tolist()
            within[unit] = dict(zip(LIMITS[unit], shares, strict=True))
        if summary := summarise(tried[np.isfinite(tried)]):
            errors[unit] = summary
    own = trials[ErrorUnit.OWN][part]
    specimens = int((~np.isnan(own)).any(axis=1).sum())
    points, missing = int(np.isfinite(own).sum()), int(np.isinf(own).sum())
    return ErrorRow(name, specimens, points, missing, errors, within)


def _by_value(
    study: Study, field: str, pairs: PairedLandmarks, trials: Mapping[ErrorUnit, Floats]
) -> dict[str, ErrorRow]:
    numbers = {item: row for row, item in enumerate(pairs.items)}
    groups = {
        value: [numbers[item] for item in items if item in numbers]
        for value, items in items_by_value(study, field).items()
    }
    return {value: _row(value, trials, rows) for value, rows in groups.items() if rows}


def _usable_sigmas(
    study: Study, pairs: PairedLandmarks, sigmas: Sigmas | None
) -> tuple[Sigmas | None, str]:
    """Sigmas for every landmark that has a true place, or else the reason why there are none."""
    needed = [pairs.landmarks[column] for column in np.flatnonzero(pairs.marked.any(axis=0))]
    if not needed:
        return None, "There is nothing to score."
    try:
        sigmas = sigmas or default_sigmas(study, needed)
    except StudioError as error:
        return None, f"OKS needs a sigma for each landmark, and none were given. {error}"
    if lacking := [study.landmarks[id].name for id in needed if id not in sigmas.values]:
        return None, f"OKS needs a sigma for {listed(lacking)} too."
    known = {id: sigmas.values[id] for id in study.landmarks if id in sigmas.values}
    return replace(sigmas, values=known), ""


def _oks(pairs: PairedLandmarks, sigmas: Sigmas | None) -> dict[str, float | None] | None:
    if sigmas is None:
        return None
    values = np.array([sigmas.values.get(landmark, 1.0) for landmark in pairs.landmarks])
    return oks_figures(pairs.predicted_instances, pairs.true_instances, values)


def _unit_remarks(
    pairs: PairedLandmarks, trials: Mapping[ErrorUnit, Floats], sigmas: Sigmas | None
) -> list[str]:
    """What a unit leaves out, where it has figures for some specimens or landmarks only."""
    remarks = []
    gaps = (
        (pairs.mm_per_unit, "mm", "no scale"),
        (pairs.size, "% of size", "only one true landmark"),
    )
    for factors, unit, why in gaps:
        if 0 < (count := int(np.isnan(factors).sum())) < len(factors):
            remarks.append(f"Errors in {unit} leave out {counted(count, 'specimen')} with {why}.")
    in_sds = ~np.isnan(trials[ErrorUnit.SD])
    unknown = np.flatnonzero((pairs.marked & ~in_sds).any(axis=0))
    if in_sds.any() and unknown.size:
        names = listed(pairs.study.landmarks[pairs.landmarks[column]].name for column in unknown)
        remarks.append(f"Errors in SDs leave out marks of {names}, whose SD is not known.")
    if sigmas and (flat := int((pairs.area <= 0).sum())):
        remarks.append(f"OKS is 0 on {counted(flat, 'specimen')} with no area, unless it is exact.")
    truth = pairs.true_instances
    cells = Counter(zip(truth.image[truth.wanted], truth.label[truth.wanted], strict=True))
    if sigmas and (full := len({image for (image, _), n in cells.items() if n > MOST_ON_AN_IMAGE})):
        remarks.append(
            f"OKS mAP cannot reach 1: as in COCO it counts {MOST_ON_AN_IMAGE} predictions of a "
            f"class on an image, and there are more specimens on {counted(full, 'image')}."
        )
    return remarks
