"""Every specimen's measurements in one unit, with their SDs between annotators."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.model.records import LandmarkMark, Measurement, Trace
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.landmarks.truth import LandmarkTruth, LandmarkTruthCache, counted_marks
from gcm_studio.project.measurements.definitions import power_of, unit_of
from gcm_studio.project.measurements.measuring import Marked, Measurer
from gcm_studio.project.orientation.sides import partners, reflections, stated_sides
from gcm_studio.text import Note, counted, listed, quoted

UNITS = ("mm", "px")


@dataclass(frozen=True, eq=False)
class MeasurementTable:
    """Arrays by specimen (rows) and measurement (columns). NaN is "undefined"."""

    items: list[str]  # the ids of those that have any value
    measurements: list[Measurement]
    values: Floats  # of the consensus
    sd: Floats  # the sample SD of the annotators' own values, each averaged over their repeats
    n: Ints  # the annotators behind the SD
    unit: str  # of length
    remarks: list[str]

    @cached_property
    def units(self) -> list[str]:
        return [unit_of(one, self.unit) for one in self.measurements]

    @property
    def pooled_sd(self) -> Floats:
        """By measurement, over the specimens: the technical error of measurement."""
        freedom = np.where(np.isnan(self.sd), 0, self.n - 1)
        total = freedom.sum(axis=0)
        squares = np.nansum(freedom * self.sd**2, axis=0)
        return np.asarray(np.sqrt(squares / np.where(total > 0, total, np.nan)))


def check_units(units: str | None) -> None:
    if units not in (None, *UNITS):
        raise StudioError(f"The units are {' or '.join(UNITS)}, not {quoted(str(units))}.")


def relabelled_items(study: Study) -> frozenset[str]:
    """Those whose paired landmarks change places. Most studies need no search for them."""
    has_pairs = any(id_ != other for id_, other in partners(study).items())
    return reflections(study).relabelled if has_pairs and stated_sides(study) else frozenset()


def measurement_table(study: Study, units: str | None = None) -> MeasurementTable:
    """In mm if any specimen has a scale, unless `units` is "px". Raises StudioError."""
    return MeasurementCache().of(study, units)


class MeasurementCache:
    """Measures again only the specimens that an edit touched. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._truths = LandmarkTruthCache()
        self._rules: object = None
        self._rows: dict[str, tuple[tuple[ItemData, bool], Floats]] = {}

    def of(self, study: Study, units: str | None = None) -> MeasurementTable:
        check_units(units)
        measurer, swapped = Measurer(study), Measurer(study, relabelled=True)
        catalogue = study.catalogue
        rules = (measurer.measurements, measurer.faults, catalogue.left_out)
        if (protocol := (*rules, study.landmarks, study.protocol_curves)) != self._rules:
            self._rules, self._rows = protocol, {}
        truth, relabelled, rows = self._truths.of(study), relabelled_items(study), {}
        for item in yielding_to_gui(study.items):
            basis = (study.data(item), item in relabelled)
            if item not in self._rows or self._rows[item][0] != basis:
                own = swapped if item in relabelled else measurer
                self._rows[item] = (basis, _measured(study, own, truth, item))
            if not np.isnan(self._rows[item][1][0]).all():
                rows[item] = self._rows[item][1]
        shape = (len(rows), 3, len(measurer.measurements))
        values, sd, n = np.reshape(list(rows.values()), shape).transpose(1, 0, 2)
        unit, scales, remarks = _length_unit(study, list(rows), units)
        powers = np.array([power_of(one) for one in measurer.measurements])
        factors = scales[:, None] ** powers  # NaN to the power 0 is 1, so angles and ratios stay
        remarks += [*dict.fromkeys(filter(None, measurer.faults))]
        remarks += _gaps(study, list(rows), values[:, [not f for f in measurer.faults]])
        if names := [study.items[item].name for item in rows if item in relabelled]:
            remarks.append(Note(f"Paired landmarks were relabelled on {listed(names)}."))
        return MeasurementTable(
            items=list(rows),
            measurements=measurer.measurements,
            values=values * factors,
            sd=sd * factors,
            n=n.astype(np.int64),
            unit=unit,
            remarks=remarks,
        )


def _measured(study: Study, measurer: Measurer, truth: LandmarkTruth, item: str) -> Floats:
    """Value, SD and n, as (3, measurements). A proposal accepted unmoved enters no SD."""
    data, row = study.data(item), truth.row[item]
    points = zip(truth.landmarks, truth.x[row].tolist(), truth.y[row].tolist(), strict=True)
    traces = [trace for trace in data.traces if trace.annotator not in study.catalogue.left_out]
    consensus = Marked(item, {id_: (x, y) for id_, x, y in points if not np.isnan(x)}, traces)
    repeats: defaultdict[tuple[str, int], list[LandmarkMark | Trace]] = defaultdict(list)
    records: list[LandmarkMark | Trace] = [*counted_marks(data, study.catalogue), *traces]
    for record in records:
        if record.origin != "proposal":
            repeats[record.annotator, record.repeat].append(record)
    versions = [
        Marked.of(
            study,
            item,
            [one for one in own if isinstance(one, LandmarkMark)],
            [one for one in own if isinstance(one, Trace)],
        )
        for own in repeats.values()
    ]
    measured = measurer.values(study, [consensus, *versions])
    value, by_repeat = measured[0], measured[1:]
    is_shared = np.array([measurer.is_shared(one) for one in measurer.measurements], np.bool_)
    by_repeat[:, np.isnan(value) | is_shared] = np.nan
    who = np.array([annotator for annotator, _ in repeats])
    means = np.array([_mean(by_repeat[who == name]) for name in dict.fromkeys(who)])
    means = means.reshape(len(means), len(value))
    n = (~np.isnan(means)).sum(axis=0)
    squares = np.nansum((means - _mean(means)) ** 2, axis=0)
    return np.array([value, np.sqrt(squares / np.where(n > 1, n - 1, np.nan)), n])


def _mean(rows: Floats) -> Floats:
    count = (~np.isnan(rows)).sum(axis=0)
    return np.asarray(np.nansum(rows, axis=0) / np.where(count > 0, count, np.nan))


def _length_unit(study: Study, ids: list[str], units: str | None) -> tuple[str, Floats, list[str]]:
    """The unit, each specimen's factor to it, and what to tell the user."""
    items = [study.items[id_] for id_ in ids]
    unscaled = [item.name for item in items if not item.scale]
    if units == "mm" and items and len(unscaled) == len(items):
        raise StudioError("No specimen has a scale, so nothing is in mm. Use Edit > Set scale.")
    if units == "px" or len(unscaled) == len(items):
        differ = len({item.scale for item in items if item.scale}) > 1
        remark = "The specimens' scales differ, so their lengths in pixels cannot be compared."
        return "px", np.ones(len(items)), [remark] if differ else []
    remark = (
        f"Lengths and areas are in mm, and are left empty on {counted(len(unscaled), 'specimen')} "
        f"with no scale: {listed(unscaled)}. Set their scale, or choose pixels (--units px)."
    )
    return "mm", np.array([item.scale or np.nan for item in items]), [remark] if unscaled else []


def _gaps(study: Study, ids: list[str], values: Floats) -> list[str]:
    remarks, measured = [], set(ids)
    if bare := [item.name for item in study.items.values() if item.id not in measured]:
        number = counted(len(bare), "specimen")
        remarks.append(f"Left out {number} with nothing to measure: {listed(bare)}.")
    if partial := [study.items[ids[row]].name for row in np.flatnonzero(np.isnan(values).any(1))]:
        cause = "A value is empty where a landmark or curve is absent or not marked yet"
        remarks.append(Note(f"{cause}: {listed(partial)}."))
    return remarks
