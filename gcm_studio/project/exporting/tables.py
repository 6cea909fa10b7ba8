"""Exports with a row for each item: its fields, and its measurements."""

from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Written
from gcm_studio.formats.shapes.morphoj import MORPHOJ, identified, write_classifiers
from gcm_studio.formats.tables.csv_tables import CSV
from gcm_studio.formats.tables.field_tables import write_fields
from gcm_studio.formats.tables.table_writing import Cell, as_text_cell, table_bytes
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.saving import ExportFiles, files_of
from gcm_studio.project.measurements.definitions import CENTROID_SIZE
from gcm_studio.project.measurements.table import MeasurementTable, measurement_table
from gcm_studio.text import distinct


def items_file(study: Study, out: Path, options: ExportOptions) -> ExportFiles:
    entries = list(item_entries(study).values())
    if (options.format or "").lower() == MORPHOJ.name:
        return files_of(out, write_classifiers(identified(entries), study.field_names), MORPHOJ)
    _require_csv(out, options, "items and their fields")
    return files_of(out, write_fields(Contents(path=out, items=entries), study.field_names), CSV)


def measurements_file(study: Study, out: Path, options: ExportOptions) -> ExportFiles:
    """`item`, its fields, `unit`, and then each measurement with its `_sd` and `_n`."""
    _require_csv(out, options, "measurements")
    table = exported_measurements(study, options.units)
    every = item_entries(study)
    entries, fields = [every[item] for item in table.items], study.field_names
    own: list[tuple[str, list[Cell]]] = [("unit", [table.unit] * len(entries))]
    for column, one in enumerate(table.measurements):
        name = one.id if one is CENTROID_SIZE else one.name
        for ending, values in (("", table.values), ("_sd", table.sd), ("_n", table.n)):
            own.append((name + ending, values[:, column].tolist()))
    # Of two columns with one title, it is the field that gives way.
    titles = distinct(["item", *(title for title, _ in own), *fields])
    titles = [titles[0], *titles[1 + len(own) :], *titles[1 : 1 + len(own)]]
    columns: list[list[Cell]] = [[entry.name for entry in entries]]
    columns += [[entry.fields.get(name) for entry in entries] for name in fields]
    columns += [cells for _, cells in own]
    delimiter = "\t" if out.suffix.lower() == ".tsv" else ","
    content = table_bytes(dict(zip(map(as_text_cell, titles), columns, strict=True)), delimiter)
    return files_of(out, Written(content, table.remarks), CSV)


def exported_measurements(study: Study, units: str | None) -> MeasurementTable:
    table = measurement_table(study, units)
    if not table.items:
        raise StudioError(
            "There is nothing to measure yet. Mark every landmark of a specimen, or define a "
            "measurement in Analyse > Measurements."
        )
    return table


def _require_csv(out: Path, options: ExportOptions, subject: str) -> None:
    name = options.format
    if name.lower() != CSV.name if name else out.suffix.lower() not in CSV.suffixes:
        raise StudioError(f"The {subject} are written as a table: name a .csv file.")
