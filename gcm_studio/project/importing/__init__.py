"""Turns files into records and runs. Planning reads and checks everything, and writes nothing."""

from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.project.importing.options import DEFAULT_ANNOTATOR, ImportOptions
from gcm_studio.project.importing.plan import ImportPlan, import_into, plan_import

__all__ = [
    "DEFAULT_ANNOTATOR",
    "Choice",
    "ChoiceNeeded",
    "ImportOptions",
    "ImportPlan",
    "import_into",
    "plan_import",
]
