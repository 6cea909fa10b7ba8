"""Writes parts of a study to files that other programs read."""

from gcm_studio.project.exporting.choices import ExportChoice, ExportFormat, export_choices
from gcm_studio.project.exporting.writing import export

__all__ = ["ExportChoice", "ExportFormat", "export", "export_choices"]
