"""The five figures of one run, and what each means."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from gcm_studio.metrics.gcm import Figure
from gcm_studio.project.gcm_scores import RunScore
from gcm_studio.project.scales import LengthUnit
from gcm_studio.ui.widgets.controls import column, label, row, tooltip
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.table import UNDEFINED

MEANINGS = {
    "geodesic_fraction": (
        "gcm: the run carries each landmark from every shape to every other. This is how far it "
        "lands from the marked place on average, along the curve, as a share of the curve's "
        "length. Lower is better."
    ),
    "geodesic": "The mean error along the curve: in mm, or else in the coordinates' units.",
    "euclidean": "The mean error as a straight line: in mm, or else in the coordinates' units.",
    "mahalanobis": (
        "The mean error along the curve, counted in SDs of the annotators' marks: an error "
        "weighs less where people disagree too."
    ),
    "percent_of_arclength": (
        "This run's gcm as a share of the gcm of equally spaced points. Under 100% beats them."
    ),
}
_ABOUT_SIGMA = (
    "σ is the SD of the marks that a term lands on. Mahalanobis gcm leaves a term out where fewer "
    "than two people marked, and raises a very small σ to the floor."
)
_ABOUT_SEEDS = (
    "Seeds are the shapes whose marks the run was built from. These figures carry landmarks among "
    "the other shapes alone, so they are a fair test."
)
_CAPTIONS = {
    "geodesic": "geodesic",
    "euclidean": "Euclidean",
    "mahalanobis": "Mahalanobis",
    "percent_of_arclength": "of arclength",
}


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
        self, score: RunScore, euclidean: Figure | None, lengths: LengthUnit, *, fresh: bool
    ) -> None:
        """`fresh` says whether the Euclidean figure has caught up; until then it is greyed."""
        fraction = score.geodesic_fraction.value
        if euclidean and len(euclidean.sums) != len(score.items):  # it is of other shapes
            euclidean = None
        sigma_counts = (
            f"{score.mahalanobis.terms:,} terms, {score.floored_terms:,} of them at the σ floor. "
            f"{score.terms_without_sigma:,} more have no σ and are left out."
        )
        for name, value, unit in (
            ("geodesic_fraction", None if fraction is None else 100 * fraction, "%"),
            ("geodesic", lengths.of_figure(score.geodesic), f" {lengths.name}"),
            ("euclidean", lengths.of_figure(euclidean) if euclidean else None, f" {lengths.name}"),
            ("mahalanobis", score.mahalanobis.value, " σ"),
            ("percent_of_arclength", score.percent_of_arclength, "%"),
        ):
            text = UNDEFINED if value is None else number_style(value).format(value) + unit
            tip = [MEANINGS[name]]
            if name in score.undefined:
                tip.append(f"Undefined. {score.undefined[name]}")
            elif name == "mahalanobis":
                tip.append(sigma_counts)
            elif value is None:
                text = "…"
            elif name in ("geodesic", "euclidean") and lengths.remark:
                tip.append(lengths.remark)
            self.values[name].setText(text)
            self.values[name].setToolTip(tooltip("\n\n".join(tip)))
        self.values["euclidean"].setEnabled(fresh)
        self.terms.setText(f"{score.terms:,} terms")
        self.terms.setToolTip(tooltip("A term is one landmark carried from one shape to another."))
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
    figures = [
        number_style(value).format(value) + unit
        for value, unit in (
            (100 * (fair.geodesic_fraction.value or 0.0), "% of outline"),
            (fair.mahalanobis.value, " σ"),
            (fair.percent_of_arclength, "% of arclength"),
        )
        if value is not None
    ]
    return f"On the other {len(fair.items):,} marked shapes: {', '.join(figures)}."


def _sigma_remark(score: RunScore) -> str:
    if score.terms and not score.mahalanobis.terms:
        return "Mahalanobis needs a second annotator."
    counts = [f"{score.terms_without_sigma:,} terms have no σ"] if score.terms_without_sigma else []
    if score.floored_terms:
        counts.append(f"{score.floored_terms:,}{'' if counts else ' terms'} are at the σ floor")
    return f"{'; '.join(counts)}." if counts else ""
