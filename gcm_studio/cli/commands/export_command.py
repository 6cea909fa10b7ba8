"""`gcm-studio export`: write part of a project for other programs."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import Missing, ProjectFolder, Sliding, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn, warn


def export_command(
    project: ProjectFolder,
    out: Annotated[Path, typer.Argument(help="A file, or a folder for a file an image.")],
    what: Annotated[
        str | None,
        typer.Option(
            help="curves, marks, consensus, proposals, semilandmarks, procrustes, measurements, "
            "items or run. Default: consensus or, with --run, run."
        ),
    ] = None,
    run: Annotated[str | None, typer.Option(help="The run, if there are several.")] = None,
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, tps, morphoj, nts, mat, coco, coco-splits, voc, cvat, yolo, text-xyxy, "
            "text-xywh or h5; for keypoints, coco-keypoints, coco-keypoints-splits, yolo-pose, "
            "deeplabcut, deeplabcut-project, sleap, dlib or mlmorph. Default: by suffix."
        ),
    ] = None,
    kind: Annotated[
        str | None, typer.Option(help="landmarks or boxes, if the project has both.")
    ] = None,
    curve: Annotated[
        str | None, typer.Option(help="The curve of the arclength run, if specimens have several.")
    ] = None,
    points: Annotated[
        int, typer.Option(help="Points on each curve, for semilandmarks. 0: each curve's own.")
    ] = 128,
    y_up: Annotated[
        bool | None,
        typer.Option(
            "--y-up/--y-down",
            help="Which way y runs in an export of landmarks or curves. "
            "Default: upward in TPS, and otherwise as on most specimens.",
        ),
    ] = None,
    with_curves: Annotated[
        bool,
        typer.Option("--with-curves/--no-curves", help="Whether TPS or procrustes has curves too."),
    ] = True,
    reflect: Annotated[
        bool, typer.Option("--reflect", help="Reflect mirror images. Default: only name them.")
    ] = False,
    where: WhereOption = None,
    disputed: Annotated[
        str | None,
        typer.Option(
            help="Boxes that too few annotators drew: keep, omit-images or omit-boxes. "
            "Default: omit-boxes, with a warning."
        ),
    ] = None,
    images: Annotated[
        str | None,
        typer.Option(
            help="copy or link: put the images into an export of boxes or keypoints, to train on. "
            "Splits are kept, and the split command makes them."
        ),
    ] = None,
    whole_pixels: Annotated[
        bool, typer.Option("--round", help="Round the corners of VOC boxes to whole pixels.")
    ] = False,
    annotator: Annotated[
        str | None, typer.Option(help="Whose marks alone to export. Default: everyone's.")
    ] = None,
    units: Annotated[
        str | None,
        typer.Option(help="mm or px. Default: px for points, and mm for scaled measurements."),
    ] = None,
    classifiers: Annotated[
        bool,
        typer.Option("--classifiers", help="Write the fields for MorphoJ, beside the landmarks."),
    ] = False,
    sliding: Sliding = "none",
    missing: Missing = "omit",
) -> None:
    """Export curves, marks, their consensus, proposals, semilandmarks, measurements or a run."""
    from gcm_studio.project.exporting import export

    study = announced(read_and_warn(project, where))
    warn(
        export(
            study,
            out,
            what,
            run,
            format,
            kind=kind,
            curve=curve,
            points=points,
            disputed=disputed,
            images=images,
            y_up=y_up,
            reflect=reflect,
            whole_pixels=whole_pixels,
            with_curves=with_curves,
            annotator=annotator,
            units=units,
            classifiers=classifiers,
            sliding=sliding,
            missing=missing,
        )
    )
    typer.echo(f"Wrote {out}.")
