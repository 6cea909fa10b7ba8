"""The tables and headline figures of observer error, with what each number means."""

import math
from dataclasses import dataclass

from gcm_studio.project.analysis.boxes import Agreement, BoxStatistics
from gcm_studio.project.analysis.landmarks import LandmarkStatistics, Spot
from gcm_studio.project.analysis.shape_anova import ShapeAnova
from gcm_studio.report.tables import (
    COUNT,
    PROBABILITY,
    SHARE,
    ResultTable,
    Series,
    measure,
    number,
    style_for,
)
from gcm_studio.text import counted

_BETWEEN = "The SD of different annotators' marks on one specimen, pooled over specimens."
_WITHIN = "The SD of one annotator's repeats on one specimen, pooled."
_F1 = "Twice the matched boxes over all boxes of both. A match has one class and an IoU of {}."
_IOU = "The mean overlap of the boxes that match at IoU 0.5."


@dataclass(frozen=True)
class Headline:
    title: str
    text: str
    meaning: str


@dataclass(frozen=True)
class Findings:
    """What is shown of one task."""

    basis: str
    headlines: list[Headline]
    tables: list[ResultTable]
    notes: list[str]


def landmark_findings(found: LandmarkStatistics) -> Findings:
    anova, rows = found.anova, found.by_landmark

    def typical(values: list[float]) -> str:
        known = [value**2 for value in values if not math.isnan(value)]
        rms = math.sqrt(sum(known) / len(known)) if known else math.nan
        return number(rms, f"{style_for([rms])} {found.unit}")

    overall = " This is its RMS over the landmarks."
    headlines = [
        Headline("Inter-observer SD", typical([r.sd_between for r in rows]), _BETWEEN + overall),
        Headline("Intra-observer SD", typical([r.sd_within for r in rows]), _WITHIN + overall),
        Headline(
            "Inter-observer ICC",
            number(anova.icc_agreement, SHARE),
            "ICC(2,1): the share of shape variance that is due to the specimens. 1 is no error.",
        ),
        Headline(
            "Intra-observer ICC",
            number(anova.repeatability, SHARE),
            "Repeatability: the specimens' variance, over that plus the variance of one "
            "annotator's repeats. Disagreement between annotators takes no part.",
        ),
    ]
    annotators = counted(len(found.by_annotator), "annotator")
    notes = [*found.notes, *anova.notes]
    if anova.unsupported:
        notes.append(f"No Procrustes ANOVA or ICC. {anova.unsupported}")
    return Findings(
        f"{counted(found.marks, 'mark')} on {counted(found.items, 'specimen')}, by {annotators}.",
        headlines,
        [_landmarks(found), _annotators(found), _biases(found), _anova(anova), *_curves(found)],
        notes,
    )


def _landmarks(found: LandmarkStatistics) -> ResultTable:
    rows, unit = found.by_landmark, found.unit
    columns = [
        Series("Landmark", [r.landmark for r in rows]),
        measure(
            f"Inter-observer SD ({unit})",
            [r.sd_between for r in rows],
            _BETWEEN,
            csv_title=f"SD between ({unit})",
        ),
        measure(
            f"Intra-observer SD ({unit})",
            [r.sd_within for r in rows],
            _WITHIN,
            csv_title=f"SD within ({unit})",
        ),
        measure(
            f"Annotator SD ({unit})",
            [r.sd_people_alone for r in rows],
            "The inter-observer SD, less the part that intra-observer error adds to it.",
            csv_title=f"People alone ({unit})",
        ),
        Series("Marks", [r.marks for r in rows], COUNT, "The marks that count, in all repeats."),
    ]
    caption = "The least reliable first. SDs are along the curve, or radial for a free landmark."
    return ResultTable("landmarks", "By landmark", caption, columns, [r.worst for r in rows])


def _curves(found: LandmarkStatistics) -> list[ResultTable]:
    """No table if no curve is traced."""
    rows = found.by_curve
    if not rows:
        return []
    unit = rows[0].unit
    between, within = (meaning.replace("marks", "traces") for meaning in (_BETWEEN, _WITHIN))
    columns = [
        Series("Curve", [r.curve for r in rows]),
        measure(f"Inter-observer SD ({unit})", [r.sd_between for r in rows], between),
        measure(f"Intra-observer SD ({unit})", [r.sd_within for r in rows], within),
        Series("Traces", [r.traces for r in rows], COUNT, "Less proposals accepted unmoved."),
    ]
    caption = "The least reliable first. SDs are across the curve, at its semilandmarks."
    spots = [Spot(r.worst_item) if r.worst_item else None for r in rows]
    return [ResultTable("curves", "By curve", caption, columns, spots)]


def _annotators(found: LandmarkStatistics) -> ResultTable:
    rows = found.by_annotator
    columns = [
        Series("Annotator", [r.annotator for r in rows]),
        measure(
            "Distance",
            [r.median_distance for r in rows],
            "The median distance of their places from the mean of the others.",
        ),
        measure(
            "Bias",
            [r.bias for r in rows],
            "The offset that they repeat from specimen to specimen, as an RMS over the landmarks.",
        ),
        measure("Scatter", [r.scatter for r in rows], "The SD of their offsets about their bias."),
        measure(
            "Own SD",
            [r.own_sd for r in rows],
            "Their scatter, less the part that is the others'. It needs three annotators.",
        ),
        measure("Intra-observer SD", [r.sd_within for r in rows], _WITHIN, csv_title="SD within"),
        Series("Places", [r.compared for r in rows], COUNT, "Those that someone else marked too."),
    ]
    unit = "millimetres" if found.unit == "mm" else "the coordinates' units"
    caption = f"Each annotator against the mean of the others, the farthest first, in {unit}."
    return ResultTable("annotators", "By annotator", caption, columns, [r.worst for r in rows])


def _biases(found: LandmarkStatistics) -> ResultTable:
    rows = found.biases
    if not rows:
        return ResultTable(
            "biases", "Biases", "A bias needs two annotators on the same specimen and landmark."
        )
    parts = [
        measure("Along", [r.along for r in rows], "Positive the way that arclength runs.", "+"),
        measure("x", [r.x for r in rows], "Of a free landmark, in the specimen's own axes.", "+"),
        measure("y", [r.y for r in rows], "Of a free landmark, in the specimen's own axes.", "+"),
    ]
    columns = [
        Series("Annotator", [r.annotator for r in rows]),
        Series("Landmark", [r.landmark for r in rows]),
        measure(f"Size ({found.unit})", [r.size for r in rows], "The length of the mean offset."),
        *(part for part in parts if not all(map(math.isnan, part.values))),
        Series(
            "Specimens",
            [r.items for r in rows],
            COUNT,
            "How many offsets it is the mean of.",
            csv_title="Items",
        ),
    ]
    caption = "Each annotator's mean offset from the others on each landmark, the largest first."
    return ResultTable("biases", "Biases", caption, columns)


def with_specimens(text: str) -> str:
    """An ANOVA's effect or model as it is shown. JSON and CSV call the specimen "item"."""
    return text.replace("Item", "Specimen").replace("item", "specimen")


def _anova(anova: ShapeAnova) -> ResultTable:
    title, rows = "Procrustes ANOVA", anova.effects
    if anova.unsupported:
        return ResultTable("anova", title, f"This design cannot support it. {anova.unsupported}")
    effects = [r.effect for r in rows]
    columns = [
        Series("Effect", list(map(with_specimens, effects)), csv_values=effects),
        Series(
            "Variance (%)",
            [r.percent_of_variance for r in rows],
            "{:.2f}",
            "Its share of the variance of one configuration.",
        ),
        Series("df", [r.df for r in rows], COUNT, "The design's, times 2 × landmarks − 4."),
        Series("SS", [r.sum_of_squares for r in rows], "{:.3e}", "Squared Procrustes distances."),
        Series("MS", [r.mean_square for r in rows], "{:.3e}", "SS over df."),
        Series("F", [r.f for r in rows], "{:,.2f}", "Goodall's F."),
        Series("p", [r.p for r in rows], PROBABILITY, "From a permutation test."),
    ]
    caption = (
        f"Model: {with_specimens(anova.model)}, with all effects random, on "
        f"{counted(anova.configurations, 'configuration')}."
    )
    if not math.isnan(anova.icc_consistency):
        caption += f" Ignoring constant biases, ICC(3,1) is {anova.icc_consistency:.3f}."
    return ResultTable("anova", title, caption, columns)


def box_findings(found: BoxStatistics) -> Findings:
    overall, edges, classes = found.overall, found.edges, found.class_disagreements
    edge_sd = math.sqrt(sum(row.sd**2 for row in edges) / len(edges)) if edges else math.nan
    unit = edges[0].unit if edges else "px"
    edge_style = f"{style_for([edge_sd])} mm" if unit == "mm" else "{:,.2f} px"
    about_edges = "The SD of an edge between the annotators of one object, pooled over objects."
    headlines = [
        Headline("F1 at IoU 0.5", number(overall.f1, SHARE), _F1.format("0.5 or more")),
        Headline("F1 at IoU 0.75", number(overall.f1_75, SHARE), _F1.format("0.75 or more")),
        Headline("Mean IoU", number(overall.mean_iou, SHARE), _IOU),
        Headline("Edge SD", number(edge_sd, edge_style), about_edges),
    ]
    edge_columns = [
        Series("Edge", [r.edge for r in edges]),
        measure(f"SD ({unit})", [r.sd for r in edges], about_edges),
        measure(
            "SD (% of side)",
            [r.percent_of_side for r in edges],
            "The same, over the box's width or height.",
        ),
    ]
    class_columns = [
        Series("Class", [r.first for r in classes]),
        Series("Other class", [r.second for r in classes]),
        Series("Objects", [r.objects for r in classes], COUNT, "Those given both classes."),
    ]
    tables = [
        _agreements("box-pairs", "By pair", "On the images that both finished", found.pairs),
        _agreements("box-annotators", "By annotator", "Against all others", found.by_annotator),
        ResultTable(
            "box-edges",
            "Edges",
            about_edges if edges else "No object has been drawn by two annotators.",
            edge_columns,
        ),
        ResultTable(
            "box-classes",
            "Class disagreements",
            "Objects that annotators gave different classes." if classes else "There are none.",
            class_columns,
            [r.worst for r in classes],
        ),
    ]
    basis = (
        f"{counted(found.images, 'image')} and {counted(found.objects, 'object')} "
        "that two or more annotators have marked."
    )
    return Findings(basis, headlines, tables, found.notes)


def _agreements(key: str, title: str, caption: str, rows: list[Agreement]) -> ResultTable:
    if not rows:
        return ResultTable(key, title, "No image has been finished by two annotators.")
    columns = [
        Series("Annotator", [r.first for r in rows]),
        *([Series("With", [r.second for r in rows])] if rows[0].second else []),
        Series("F1 at 0.5", [r.f1 for r in rows], SHARE, _F1.format("0.5 or more")),
        Series("F1 at 0.75", [r.f1_75 for r in rows], SHARE, _F1.format("0.75 or more")),
        Series("Mean IoU", [r.mean_iou for r in rows], SHARE, _IOU),
        Series("Matched", [r.matched for r in rows], COUNT, "Pairs of boxes, at IoU 0.5."),
        Series("Own boxes", [r.first_boxes for r in rows], COUNT, "Counted once for each pair."),
        Series("Others'", [r.second_boxes for r in rows], COUNT, "The boxes compared with them."),
        Series("Images", [r.images for r in rows], COUNT, "Counted once for each pair."),
    ]
    return ResultTable(
        key, title, f"{caption}, the lowest F1 first.", columns, [r.worst for r in rows]
    )
