"""The arguments and options that mean the same in several commands."""

from pathlib import Path
from typing import Annotated

import typer

ProjectFolder = Annotated[Path, typer.Argument(help="The project's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
CurveName = Annotated[str | None, typer.Option(help="The curve, if specimens have several.")]
DetectionsName = Annotated[
    str | None, typer.Option(help="The detections, if there are several runs.")
]
MetricName = Annotated[str, typer.Option(help="The mAP metric: voc07, voc12 or coco.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=VALUE", help="Only the items with this value; may be repeated."),
]
ByField = Annotated[str | None, typer.Option(metavar="FIELD", help="Add a row for each value.")]
Sliding = Annotated[
    str, typer.Option(help="What semilandmarks slide to minimise: none, bending or procrustes.")
]
Missing = Annotated[
    str, typer.Option(help="Specimens that lack a point: omit them, or estimate the point.")
]
AllImages = Annotated[
    bool, typer.Option("--all-images", help="Score every image, whatever the run covers.")
]
MapIou = Annotated[
    float | None,
    typer.Option(help="The IoU that a match needs. Default: 0.5, or 0.50:0.95 under coco."),
]
ModelsOption = Annotated[
    bool,
    typer.Option("--models/--no-models", help="Use the pretrained models, if they are installed."),
]


ClassesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="NAME[=YOURS]",
        help="A class of the detector, and the project's name for it; may be repeated.",
    ),
]


def class_pairs(texts: list[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or ()]
    return {own: yours if equals else own for own, equals, yours in pairs}
