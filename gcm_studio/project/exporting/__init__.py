"""Writes parts of a study to files that other programs read."""

from gcm_studio.project.exporting.choices import ExportChoice, ExportFormat, export_choices
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.writing import PreparedExport, export, prepare_export

__all__ = [
    "ExportChoice",
    "ExportFormat",
    "ExportOptions",
    "PreparedExport",
    "export",
    "export_choices",
    "prepare_export",
]
