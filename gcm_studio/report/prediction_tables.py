"""The verdict on a run of landmarks, its bias and its gross errors, as tables."""

import math
from collections.abc import Sequence

from gcm_studio.metrics.predictions.gross_errors import ALWAYS_SHARE, LEAST_SHARE, TIMES_THE_MEDIAN
from gcm_studio.project.predictions.bias import Bias
from gcm_studio.project.predictions.comparison import ErrorComparison
from gcm_studio.project.predictions.errors import LandmarkErrors
from gcm_studio.project.predictions.gross_errors import GrossErrors
from gcm_studio.project.predictions.verdict import AnnotatorVerdict
from gcm_studio.report.agreement_tables import Headline
from gcm_studio.report.tables import COUNT, PROBABILITY, ResultTable, Series, measure, style_for

VERDICT, BIAS = "verdict", "bias"
VERDICT_METHODS = (
    "Predicted landmarks and each annotator's or repeat's marks were measured from the mean of "
    "the others. The 95% intervals of the difference in mean error came from random subsamples "
    "of the specimens (Hartigan 1969), with Bonferroni's correction across landmarks."
)

_NO_INTERVAL = (math.nan, math.nan)
_TOGETHER = "The ends of the interval. Those of the rows after All hold together at 95%."


def prediction_headlines(errors: LandmarkErrors, verdict: AnnotatorVerdict) -> list[Headline]:
    headlines = [
        Headline(
            f"Mean error ({errors.label(unit)})",
            style_for([one.mean]).format(one.mean),
            "The mean distance of a prediction from the ground truth.",
        )
        for unit, one in errors.overall.errors.items()
    ]
    if verdict.basis != "none":
        standing = verdict.overall.difference.verdict.capitalize()
        headlines.append(Headline(f"Against the {verdict.basis}", standing, verdict.sentence))
    return headlines


def verdict_tables(verdict: AnnotatorVerdict) -> list[ResultTable]:
    """By landmark and by annotator. With no verdict, one empty table that says what to mark."""
    title = "Against the annotators"
    caption = " ".join([verdict.sentence, *verdict.remarks, verdict.advice]).strip()
    if verdict.basis == "none":
        return [ResultTable(VERDICT, title, caption)]
    landmarks = _comparison_columns("Landmark", verdict, list(verdict.by_landmark.values()))
    annotators = _comparison_columns("Annotator", verdict, verdict.by_annotator)
    each = "Each on the points that they and someone else marked."
    return [
        ResultTable(VERDICT, title, caption, landmarks),
        ResultTable("verdict_by_annotator", "Against each annotator", each, annotators),
    ]


def _comparison_columns(
    title: str, verdict: AnnotatorVerdict, parts: Sequence[ErrorComparison]
) -> list[Series]:
    rows, unit = [verdict.overall, *parts], verdict.unit
    errors = [row.error for row in rows]
    plain, signed = style_for(errors), style_for(errors, "+")
    low, high = zip(*(row.difference.interval or _NO_INTERVAL for row in rows), strict=True)
    return [
        Series(title, [row.name for row in rows]),
        Series("Specimens", [row.specimens for row in rows], COUNT),
        Series(f"Run ({unit})", errors, plain, "Mean distance from the other annotators' mean."),
        Series(
            f"Annotator ({unit})",
            [row.baseline for row in rows],
            plain,
            "The annotator's mean distance from the same places.",
        ),
        Series("Difference", [row.difference.value for row in rows], signed),
        Series("From", low, signed),
        Series("To", high, signed, _TOGETHER),
        Series("Verdict", [str(row.difference.verdict) for row in rows]),
    ]


def bias_tables(bias: Bias) -> list[ResultTable]:
    """Each landmark's mean offset, and the shifts of centroid size and of the components."""
    caption = " ".join([bias.sentence, *bias.remarks])
    if not bias.counts.any():
        return [ResultTable(BIAS, "Bias", caption)]
    lengths, (x, y) = bias.lengths.tolist(), bias.offsets.T.tolist()
    signed, way = style_for(lengths, "+"), "upward" if bias.y_up else "downward"
    offsets = [
        Series("Landmark", bias.names),
        Series("Points", bias.counts.tolist(), COUNT),
        measure(
            f"Offset ({bias.unit})", lengths, "The length of the mean of prediction less truth."
        ),
        Series("x", x, signed),
        Series("y", y, signed, f"Its parts in the frame of the mean shape, with y {way}."),
        Series(
            "p", bias.p_values.tolist(), PROBABILITY, "Hotelling's T², adjusted by Holm's method."
        ),
        Series("Biased", ["yes" if one else "" for one in bias.biased]),
    ]
    tables = [ResultTable(BIAS, "Bias", caption, offsets)]
    if bias.size:
        shifts = [bias.size, *bias.components]
        low, high = zip(*(one.interval or _NO_INTERVAL for one in shifts), strict=True)
        columns = [
            Series("Figure", [one.name for one in shifts]),
            Series("Change", [one.value for one in shifts], "{:+.2f}"),
            Series("From", low, "{:+.2f}"),
            Series("To", high, "{:+.2f}", "The ends of the 95% interval."),
            Series("Unit", ["%", *["SD of the true scores"] * len(bias.components)]),
        ]
        caption = "The mean change if the predictions are used in place of the ground truth."
        if bias.components:
            caption += (
                f" A predicted shape's RMS distance from its truth is {bias.shape_error:.0%} of "
                "the specimens' from their mean."
            )
        tables.append(ResultTable("bias_shifts", "Effect on size and shape", caption, columns))
    return tables


def gross_error_table(found: GrossErrors, unit: str) -> ResultTable:
    """`unit` is that of the coordinates."""
    study, rows = found.study, found.rows
    rule = (
        f"Of the specimen's size. An error is gross beyond {TIMES_THE_MEDIAN:g} times the median "
        f"and {LEAST_SHARE:.0%} of the size, and always beyond {ALWAYS_SHARE:.0%}."
    )
    columns = [
        Series("Specimen", [study.items[row.item].name for row in rows]),
        Series("Landmark", [study.landmarks[row.landmark].name for row in rows]),
        measure(f"Error ({unit})", [row.distance for row in rows]),
        Series("Share", [row.relative for row in rows], "{:.1%}", rule),
        Series("Kind", [row.caption for row in rows]),
    ]
    caption = " ".join([found.sentence, *found.remarks])
    return ResultTable("gross_errors", "Gross errors", caption, columns)
