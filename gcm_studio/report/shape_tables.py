"""Shape space in words and tables, for the terminal and the report."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.project.items.field_groups import field_groups
from gcm_studio.project.shape_space.outliers import ShapeOutlier
from gcm_studio.project.shape_space.space import SLIDING, ShapeSpace
from gcm_studio.report.agreement_tables import Headline
from gcm_studio.report.tables import SHARE, ResultTable, Series, measure
from gcm_studio.text import counted

COMPONENTS, SCORES, OUTLIERS = "shape-components", "shape-scores", "shape-outliers"

_MOST_COMPONENTS, _MOST_SCORES, _LEAST_OUTLIERS = 10, 4, 5
_MOST_GROUPS = 12


def shape_basis(space: ShapeSpace) -> str:
    points = [counted(len(space.landmarks), "landmark")] if space.landmarks else []
    if count := len(space.point_names) - len(space.landmarks):
        points.append(counted(count, "semilandmark"))
    total = counted(len(space.study.items), "specimen")
    return f"{len(space.items):,} of {total}, with {' and '.join(points)}."


def shape_headlines(space: ShapeSpace) -> list[Headline]:
    headlines = [
        Headline("PC1 and PC2", f"{space.explained[:2].sum():.1%}", "Their share of the variance."),
        Headline(
            "Total variance",
            f"{space.total_variance:.4g}",
            "The sum of squared Procrustes distances from the mean, over n - 1.",
        ),
    ]
    if (share := space.repeats.share) is not None:
        meaning = "The variance among a specimen's repeats, as a share of the total variance."
        headlines.append(Headline("Observer error", f"{share:.1%}", meaning))
    return headlines


def shape_tables(space: ShapeSpace, outliers: Sequence[ShapeOutlier]) -> list[ResultTable]:
    """The components, each specimen's scores, and the outliers."""
    shares = space.explained[:_MOST_COMPONENTS]
    components = [
        Series("Component", [f"PC{k + 1}" for k in range(len(shares))]),
        Series("Variance", space.components.variances[: len(shares)].tolist(), "{:.3g}"),
        Series("Share", shares.tolist(), SHARE),
        Series("Cumulative", np.cumsum(shares).tolist(), SHARE),
    ]
    distance = "From the mean shape, in the tangent space."
    scores = [
        Series("Specimen", space.names),
        measure(f"Centroid size ({space.unit})", space.centroid_size.tolist()),
        measure("Procrustes distance", space.distances.tolist(), distance),
        *(
            measure(f"PC{k + 1}", own.tolist())
            for k, own in enumerate(space.scores.T[:_MOST_SCORES])
        ),
    ]
    odd = [one for k, one in enumerate(outliers) if k < _LEAST_OUTLIERS or one.beyond or one.cause]
    causes = [
        Series("Specimen", [one.name for one in odd]),
        measure("Procrustes distance", [one.distance for one in odd], distance),
        Series("Likely cause", [f"{one.title}. {one.why}" if one.cause else "" for one in odd]),
    ]
    first = f"The first {len(shares)} of {len(space.explained):,}."
    return [
        ResultTable(COMPONENTS, "Principal components", first, components),
        ResultTable(SCORES, "Sizes and scores", "A row for each specimen.", scores),
        ResultTable(OUTLIERS, "Outliers", "The farthest from the mean come first.", causes),
    ]


def grouping_field(space: ShapeSpace) -> str:
    """The first field that puts the specimens into a few groups, or ""."""
    for name in space.study.field_names:
        values = field_groups(space.study, space.items, name).rows.keys() - {""}
        if 1 < len(values) <= min(_MOST_GROUPS, len(space.items) / 2):
            return name
    return ""


def shape_methods(space: ShapeSpace) -> str:
    sentences = [
        f"For shape space, the consensus configurations of {counted(len(space.items), 'specimen')} "
        "were superimposed by generalised Procrustes analysis (Rohlf and Slice, 1990) and "
        "projected to the tangent space. Principal components are those of the covariance matrix."
    ]
    if len(space.used.sliders):
        criterion = SLIDING[space.options.sliding].replace("Bending", "bending")
        sentences.append(
            "Semilandmarks were not slid."
            if space.options.sliding == "none"
            else f"Semilandmarks were slid along their curves to minimise {criterion}."
        )
    if count := int(space.mirrored.sum()):
        sentences.append(f"Reflection brought {counted(count, 'specimen')} to the others' side.")
    if count := int(space.estimated.sum()):
        sentences.append(f"A thin-plate spline from the mean estimated {counted(count, 'point')}.")
    return " ".join(sentences)
