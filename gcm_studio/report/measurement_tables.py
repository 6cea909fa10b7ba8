"""The measurements as tables, for the window and the report."""

import numpy as np

from gcm_studio.model.records import Measurement
from gcm_studio.model.study import Study
from gcm_studio.project.measurements.definitions import CENTROID_SIZE, part_names
from gcm_studio.project.measurements.table import MeasurementTable
from gcm_studio.report.tables import COUNT, ResultTable, Series, style_for

_SUMMARY = "{:,.4f}"  # one column holds small ratios and large areas
ABOUT_SD = "The sample SD of the annotators' own values. It needs two annotators."


def described(study: Study, one: Measurement) -> str:
    if one is CENTROID_SIZE:
        return "Of all the landmarks, with no semilandmarks"
    between = " / " if one.type == "ratio" else ", "
    return f"{one.type.capitalize()}: {between.join(part_names(study, one))}"


def titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def specimen_columns(study: Study, table: MeasurementTable) -> list[Series]:
    """An SD follows its measurement, if any specimen has one."""
    columns = [Series("Specimen", [study.items[item].name for item in table.items])]
    for column, (one, unit) in enumerate(zip(table.measurements, table.units, strict=True)):
        values, sd = table.values[:, column].tolist(), table.sd[:, column].tolist()
        title = titled(one.name, unit)
        columns.append(Series(title, values, _style(values), described(study, one)))
        if not np.isnan(sd).all():
            columns.append(Series("SD", sd, _style(values), ABOUT_SD, f"SD of {title}"))
    return columns


def summary_columns(study: Study, table: MeasurementTable) -> list[Series]:
    known = [own[~np.isnan(own)] for own in table.values.T]
    means = [own.mean() if len(own) else np.nan for own in known]
    spread = [own.std(ddof=1) if len(own) > 1 else np.nan for own in known]
    pairs = zip(table.measurements, table.units, strict=True)
    pooled = "The SD between annotators, pooled over specimens: the technical error of measurement"
    return [
        Series("Measurement", [titled(one.name, unit) for one, unit in pairs]),
        Series("Mean", means, _SUMMARY, "Over the specimens"),
        Series("Observer SD", table.pooled_sd.tolist(), _SUMMARY, pooled),
        Series("SD between specimens", spread, _SUMMARY),
        Series("Specimens", [len(own) for own in known], COUNT),
        Series("Definition", [described(study, one) for one in table.measurements]),
    ]


def measurement_tables(study: Study, table: MeasurementTable) -> list[ResultTable]:
    if not table.items:
        return []
    caption = "The observer SD is that between annotators, pooled over the specimens."
    summary, rows = summary_columns(study, table), specimen_columns(study, table)
    return [
        ResultTable("measurements", "Summary", caption, summary),
        ResultTable("measurements-specimens", "By specimen", "Taken on the consensus.", rows),
    ]


def _style(values: list[float]) -> str:
    """Four significant digits."""
    return style_for([value / 10 for value in values])
