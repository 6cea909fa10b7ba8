"""The five figures of one run, and what each means."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from gcm_studio.metrics.gcm.geodesic import GcmFigure
from gcm_studio.project.gcm.scores import RunScore
from gcm_studio.project.images.scales import LengthUnit
from gcm_studio.ui.widgets.controls import column, label, row, tooltip
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.table import UNDEFINED

MEANINGS = {
    "geodesic_fraction": (
        "gcm: the run carries each landmark from every specimen to every other. This is how far it "
        "lands from the marked place on average, along the curve, as a share of the curve's "
        "length. Lower is better."
    ),
    "geodesic": "The mean error along the curve: in mm, or else in the coordinates' units.",
    "euclidean": "The mean error as a straight line: in mm, or else in the coordinates' units.",
    "mahalanobis": (
        "The mean error along the curve, counted in SDs of the annotators' marks: an error "
        "weighs less where annotators disagree too."
    ),
    "percent_of_arclength": (
        "This run's gcm as a share of the gcm of equally spaced points. Under 100% beats them."
    ),
}
_ABOUT_SIGMA = (
    "σ is the SD of the marks that a term lands on. Mahalanobis gcm leaves a term out where fewer "
    "than two annotators marked, and raises a very small σ to the floor."
)
_ABOUT_SEEDS = (
    "Seeds are the specimens whose marks the run was built from. These figures carry landmarks "
    "among the other specimens alone, so they are a fair test."
)
_CAPTIONS = {
    "geodesic": "geodesic",
    "euclidean": "Euclidean",
    "mahalanobis": "Mahalanobis",
    "percent_of_arclength": "of arclength",
}
_LEAST_FIGURE = 0.1  # in % or σ: a smaller one gets no more decimals than this does


def figure_style(values: ArrayLike, least: float = _LEAST_FIGURE) -> str:
    """Three significant digits, but never the rounding errors of a perfect run.

    >>> [figure_style(value).format(value) for value in (1.234, 0.0856, 4e-9)]
    ['1.23', '0.086', '0.000']
    """
    return number_style(np.append(values, least))


class GcmFigures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, QLabel] = {"geodesic_fraction": label(role="figure")}
        self.terms, self.notes = label(role="muted"), label(role="warning", wrap=True)
        self.sigma = label(role="muted", wrap=True, tip=_ABOUT_SIGMA)
        self.without_seeds = label(wrap=True, tip=_ABOUT_SEEDS)
        unit = label("of outline", "muted", tip=MEANINGS["geodesic_fraction"])
        for small in (unit, self.terms):
            small.setAlignment(Qt.AlignmentFlag.AlignBottom)
            small.setContentsMargins(0, 0, 0, 3)
        others = row(spacing=4)
        for name, caption in _CAPTIONS.items():
            self.values[name] = label(role="heading")
            below = label(caption, "muted", tip=MEANINGS[name])
            below.setStyleSheet("font-size: 11px")
            others.addLayout(column(self.values[name], below, spacing=0), 1)
        headline = row(self.values["geodesic_fraction"], unit, None, self.terms, spacing=6)
        remarks = (self.sigma, self.notes, self.without_seeds)
        self.setLayout(column(headline, others, *remarks, spacing=6))

    def show_score(
        self, score: RunScore, euclidean: GcmFigure | None, lengths: LengthUnit, *, fresh: bool
    ) -> None:
        """`fresh` says whether the Euclidean figure has caught up; until then it is greyed."""
        if euclidean and len(euclidean.sums) != len(score.items):  # it is of other specimens
            euclidean = None
        fraction = score.geodesic_fraction.value
        percent = None if fraction is None else 100 * fraction
        along = lengths.of_figure(score.geodesic)
        straight = lengths.of_figure(euclidean) if euclidean else None
        least = _LEAST_FIGURE * along / percent if along and percent else _LEAST_FIGURE
        texts = {
            "geodesic_fraction": _text(percent, "%"),
            "geodesic": _text(along, f" {lengths.name}", least),
            "euclidean": _text(straight, f" {lengths.name}", least),
            "mahalanobis": _text(score.mahalanobis.value, " σ"),
            "percent_of_arclength": _text(score.percent_of_arclength, "%"),
        }
        if straight is None and "euclidean" not in score.undefined:
            texts["euclidean"] = "…"
        for name, text in texts.items():
            tip = f"{MEANINGS[name]}\n\n{_detail(name, score, lengths)}".strip()
            self.values[name].setText(text)
            self.values[name].setToolTip(tooltip(tip))
        self.values["euclidean"].setEnabled(fresh)
        self.terms.setText(f"{score.terms:,} terms")
        self.terms.setToolTip(
            tooltip("A term is one landmark carried from one specimen to another.")
        )
        notes = score.notes if score.terms else (*score.notes, score.undefined["geodesic"])
        for line, text in (
            (self.sigma, _sigma_remark(score)),
            (self.notes, " ".join(notes)),
            (self.without_seeds, seeds_remark(score.without_seeds)),
        ):
            line.setText(text)
            line.setVisible(bool(text))


def seeds_remark(fair: RunScore | None) -> str:
    if fair is None:
        return ""
    figures = {
        "% of outline": 100 * (fair.geodesic_fraction.value or 0.0),
        " σ": fair.mahalanobis.value,
        "% of arclength": fair.percent_of_arclength,
    }
    texts = [_text(value, unit) for unit, value in figures.items() if value is not None]
    return f"On the other {len(fair.items):,} marked specimens: {', '.join(texts)}."


def _text(value: float | None, unit: str, least: float = _LEAST_FIGURE) -> str:
    return UNDEFINED if value is None else figure_style(value, least).format(value) + unit


def _detail(figure: str, score: RunScore, lengths: LengthUnit) -> str:
    """What a figure's tooltip adds to its meaning."""
    if figure in score.undefined:
        return f"Undefined. {score.undefined[figure]}"
    if figure == "mahalanobis":
        return (
            f"{score.mahalanobis.terms:,} terms, {score.floored_terms:,} of them at the σ floor. "
            f"{score.terms_without_sigma:,} more have no σ and are left out."
        )
    return lengths.remark if figure in ("geodesic", "euclidean") else ""


def _sigma_remark(score: RunScore) -> str:
    if score.terms and not score.mahalanobis.terms:
        return "Mahalanobis needs a second annotator."
    counts = [f"{score.terms_without_sigma:,} terms have no σ"] if score.terms_without_sigma else []
    if score.floored_terms:
        counts.append(f"{score.floored_terms:,}{'' if counts else ' terms'} are at the σ floor")
    return f"{'; '.join(counts)}." if counts else ""
