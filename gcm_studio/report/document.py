"""A study's report: one HTML file that needs no other, and its figures and tables as files."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import jinja2

from gcm_studio.errors import StudioError
from gcm_studio.locations import bundled
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.summary import statistics_of
from gcm_studio.project.detections.map_summary import scoring_named
from gcm_studio.project.items.subsets import subset_notes
from gcm_studio.project.measurements.table import measurement_table
from gcm_studio.project.predictions.bias import bias_of
from gcm_studio.project.predictions.errors import landmark_errors
from gcm_studio.project.predictions.gross_errors import gross_errors_of
from gcm_studio.project.predictions.pairing import scorable_runs
from gcm_studio.project.predictions.verdict import verdict_of
from gcm_studio.project.shape_space.outliers import shape_outliers
from gcm_studio.project.shape_space.space import ShapeOptions, shape_space
from gcm_studio.report import prediction_tables as predictions
from gcm_studio.report import shape_tables as shapes
from gcm_studio.report.agreement_tables import Headline, box_findings, landmark_findings
from gcm_studio.report.figures import Chart, chart_of
from gcm_studio.report.guide_figure import guide_chart
from gcm_studio.report.landmark_error_tables import error_tables
from gcm_studio.report.measurement_tables import measurement_tables
from gcm_studio.report.methods_paragraph import methods_paragraph
from gcm_studio.report.prediction_figures import bias_chart, verdict_chart, within_chart
from gcm_studio.report.shape_figures import extremes_chart, overlay_chart, scatter_chart
from gcm_studio.report.study_tables import gcm_tables, map_tables, protocol_tables, team_table
from gcm_studio.report.tables import ResultTable, table_csv, table_latex
from gcm_studio.storage.atomic import replace_files
from gcm_studio.tasks import Progress, no_progress

SUFFIXES = (".html", ".htm")
_VISIBLE_CHANGE = 0.1  # a Procrustes distance: smaller changes of shape are magnified to it
_MOST_ROWS = 300  # on the page; the CSV behind each table has them all


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[ResultTable]
    basis: str = ""
    headlines: Sequence[Headline] = ()
    notes: Sequence[str] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)  # by the key of their table


def save_report(
    study: Study,
    folder: Path,
    out: Path,
    *,
    files: Path | None = None,
    protocol: str = "coco",
    iou: float | None = None,
    progress: Progress = no_progress,
    shape_options: ShapeOptions | None = None,
    shape_field: str | None = None,
) -> None:
    """Write the page and, into the folder `files`, each figure and table. All of them or none.

    `folder` is the project's. `protocol` is the mAP metric, and `iou` its threshold.
    `shape_field` colours the PCA scatter. By default, the first field of a few groups does.
    """
    if out.suffix.lower() not in SUFFIXES:
        raise StudioError(f"The report is a web page, so {out} must end in .html.")
    scoring_named(protocol, iou)  # refused now, and whether or not there are detections
    if not out.parent.is_dir():
        raise StudioError(f"{out} cannot be written: there is no folder {out.parent}.")
    sections, methods = _gather(study, protocol, iou, lambda share: progress(0.1 + 0.4 * share))
    shape_sections, shape_methods = _shape_sections(
        study.for_task("landmarks"), shape_options, shape_field
    )
    sections[2:2] = shape_sections
    run_sections, run_methods = _prediction_sections(study.for_task("landmarks"))
    sections += run_sections
    methods = " ".join(filter(None, (methods, shape_methods, run_methods)))
    charts = {key: chart for section in sections for key, chart in section.charts.items()}
    tables = [table for section in sections for table in section.tables if table.size]
    parts: dict[str, bytes] = {}
    captions: dict[str, str] = {}
    for number, table in enumerate(tables):
        progress(0.5 + 0.5 * number / len(tables))
        parts |= {f"{table.key}.csv": table_csv(table), f"{table.key}.tex": table_latex(table)}
        chart = guide_chart(study, folder) if table.key == "protocol-landmarks" else chart_of(table)
        if chart := chart or charts.get(table.key):
            captions[table.key] = chart.caption
            parts |= {f"{table.key}.{form}": chart.render(form) for form in ("svg", "png")}
    page = _template().render(
        title=folder.resolve().name.removesuffix(".gcm"),
        today=date.today().isoformat(),
        subset=subset_notes(study),
        sections=sections,
        methods=methods,
        captions=captions,
        encoded={name: base64.b64encode(content).decode() for name, content in parts.items()},
        most_rows=_MOST_ROWS,
    )
    progress(1.0)
    try:
        if files is not None:
            files.mkdir(exist_ok=True)
        beside = {files / name: content for name, content in parts.items()} if files else {}
        replace_files({out: page.encode(errors="replace"), **beside})
    except OSError as error:
        where = out if files is None else f"{out} or {files}"
        raise StudioError(f"{where} cannot be written: {error.strerror or error}.") from error


def _gather(
    study: Study, protocol: str, iou: float | None, progress: Progress
) -> tuple[list[Section], str]:
    found = statistics_of(study)
    sections = [
        Section("Protocol", protocol_tables(study)),
        Section("Team", [team_table(found.team, study.item_noun)]),
    ]
    for title, one in (
        ("Agreement on landmarks", landmark_findings(found.landmarks) if found.landmarks else None),
        ("Agreement on boxes", box_findings(found.boxes) if found.boxes else None),
    ):
        if one:
            sections.append(Section(title, one.tables, one.basis, one.headlines, one.notes))
    specimens, images = study.for_task("landmarks"), study.for_task("boxes")
    measured = measurement_table(specimens)
    tables = measurement_tables(specimens, measured)
    sections.append(Section("Measurements", tables, notes=measured.remarks))
    gcm, average_precision = gcm_tables(specimens, progress), map_tables(images, protocol, iou)
    sections += [Section("Correspondences", gcm), Section("Detections", average_precision)]
    methods = methods_paragraph(study, found, gcm, average_precision)
    return [section for section in sections if section.tables], methods


def _shape_sections(
    study: Study, options: ShapeOptions | None, colours: str | None
) -> tuple[list[Section], str]:
    """The section and its methods, if there are landmarks. It says why if there is no analysis."""
    if not any(study.data(item).marks for item in study.items):
        return [], ""
    try:
        space = shape_space(study, options)
    except StudioError as error:
        return [Section("Shape space", [], notes=[str(error)])], ""
    magnify = max(round(_VISIBLE_CHANGE / abs(space.scores[:, 0]).max()), 1)
    charts = {
        shapes.COMPONENTS: extremes_chart(space, magnify=magnify),
        shapes.SCORES: scatter_chart(
            space, field=shapes.grouping_field(space) if colours is None else colours
        ),
        shapes.OUTLIERS: overlay_chart(space),
    }
    tables = shapes.shape_tables(space, shape_outliers(space))
    basis, headlines = shapes.shape_basis(space), shapes.shape_headlines(space)
    section = Section("Shape space", tables, basis, headlines, space.remarks, charts)
    return [section], shapes.shape_methods(space)


def _prediction_sections(study: Study) -> tuple[list[Section], str]:
    """A section for each run of landmarks that predicts a marked specimen, and their methods."""
    sections: list[Section] = []
    has_verdict = False
    for name, run in scorable_runs(study).items():
        errors = landmark_errors(study, run)
        if not (pairs := errors.pairs).items:
            continue
        verdict, bias = verdict_of(study, pairs, name), bias_of(study, pairs)
        has_verdict |= verdict.basis != "none"
        tables = [
            *error_tables(errors),
            *predictions.verdict_tables(verdict),
            *predictions.bias_tables(bias),
            predictions.gross_error_table(gross_errors_of(study, pairs), errors.unit),
        ]
        charts = {
            "landmarks_within": within_chart(errors),
            predictions.VERDICT: verdict_chart(verdict),
            predictions.BIAS: bias_chart(bias),
        }
        prefix = f"predictions-{len(sections) + 1}-"
        sections.append(
            Section(
                f"Predictions: {name}",
                [replace(one, key=prefix + one.key.replace("_", "-")) for one in tables],
                errors.coverage,
                predictions.prediction_headlines(errors, verdict),
                errors.remarks,
                {prefix + key.replace("_", "-"): one for key, one in charts.items() if one},
            )
        )
    return sections, predictions.VERDICT_METHODS if has_verdict else ""


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("resources")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")
