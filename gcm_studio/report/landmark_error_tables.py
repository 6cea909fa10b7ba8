"""The errors of predicted landmarks, as tables."""

import math
from collections.abc import Sequence

from gcm_studio.project.predictions.errors import LIMITS, ErrorRow, ErrorUnit, LandmarkErrors
from gcm_studio.report.tables import COUNT, SHARE, ResultTable, Series, measure

_MEANINGS = {
    ErrorUnit.OWN: "distance from the true landmark",
    ErrorUnit.MM: "distance from the true landmark",
    ErrorUnit.PERCENT: "distance, of the greatest distance between the specimen's true landmarks",
    ErrorUnit.SD: "Mahalanobis distance, by the pooled spread of the annotators' marks",
}


def error_tables(errors: LandmarkErrors) -> list[ResultTable]:
    """Overall and by landmark, the share within a distance, OKS, and by field if one was asked."""
    rows = [errors.overall, *errors.by_landmark.values()]
    columns = [Series("Landmark", [row.name for row in rows]), *_error_columns(errors, rows)]
    caption = "The distance of predicted landmarks from the ground truth."
    if errors.sd_basis:
        caption += f" SDs are those of the {errors.sd_basis} error."
    tables = [
        ResultTable("landmark_error", "Error by landmark", caption, columns),
        _within_table(errors),
        _oks_table(errors),
    ]
    return [*tables, _value_table(errors)] if errors.by else tables


def _error_columns(errors: LandmarkErrors, rows: Sequence[ErrorRow]) -> list[Series]:
    columns = [
        Series("Points", [row.points for row in rows], COUNT, "True landmarks with a prediction."),
        Series("Missing", [row.missing for row in rows], COUNT, "True landmarks with none."),
    ]
    for unit in errors.units:
        summaries = [row.errors.get(unit) for row in rows]
        for figure in ("mean", "median"):
            values = [getattr(summary, figure, math.nan) for summary in summaries]
            title = f"{figure.capitalize()} ({errors.label(unit)})"
            columns.append(measure(title, values, f"The {figure} {_MEANINGS[unit]}."))
    return columns


def _within_table(errors: LandmarkErrors) -> ResultTable:
    within = errors.overall.within
    limits = [(unit, limit) for unit in within for limit in LIMITS[unit]]
    return ResultTable(
        "landmarks_within",
        "Share within a distance",
        "PCK or, in mm, SDR. A missing prediction counts as a failure.",
        [
            Series("Distance", [f"{limit:g} {errors.label(unit)}" for unit, limit in limits]),
            Series("Share", [within[unit][limit] for unit, limit in limits], "{:.1%}"),
        ],
    )


def _oks_table(errors: LandmarkErrors) -> ResultTable:
    figures = errors.overall.oks
    if figures is None or errors.sigmas is None:
        return ResultTable("oks", "OKS", errors.oks_reason)
    caption = f"COCO's keypoint figures, with {errors.sigmas.description}."
    columns = [Series(name, [_or_nan(value)], SHARE) for name, value in figures.items()]
    return ResultTable("oks", "OKS", caption, columns)


def _value_table(errors: LandmarkErrors) -> ResultTable:
    rows = list(errors.by_value.values())
    columns = [
        Series("Value", [row.name or "(none)" for row in rows]),
        Series("Specimens", [row.specimens for row in rows], COUNT),
        *_error_columns(errors, rows),
    ]
    if any(row.oks for row in rows):
        columns.append(Series("OKS mAP", [_or_nan(row.oks_map) for row in rows], SHARE))
    caption = f"A row for each value of {errors.by}."
    return ResultTable("landmark_error_by_field", "Error by field", caption, columns)


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else value
