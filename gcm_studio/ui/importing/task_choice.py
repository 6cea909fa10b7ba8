"""The choice of what to mark, for an import that brings only images."""

from PySide6.QtWidgets import QWidget

from gcm_studio.model.records import BoxClass, Item, ItemCurve, Landmark
from gcm_studio.ui.importing.outcome import Reading
from gcm_studio.ui.shell.views import TASKS
from gcm_studio.ui.widgets.controls import label, row, tooltip
from gcm_studio.ui.widgets.segments import Segments

_SETTLE_IT = (Landmark, ItemCurve, BoxClass)


class TaskChoice(QWidget):
    """Shown only while it applies."""

    def __init__(self) -> None:
        super().__init__()
        self.tasks = Segments(TASKS)
        self.setToolTip(tooltip("Where the project opens. You can switch at any time."))
        self.setLayout(row(label("Mark these images with", "heading"), self.tasks, spacing=10))
        self.setContentsMargins(0, 0, 24, 0)
        self.hide()

    @property
    def task(self) -> str:
        """Empty if the files, or the project so far, settle it."""
        return "" if self.isHidden() else self.tasks.choice

    def show_reading(self, reading: Reading | None) -> None:
        self.setVisible(reading is not None and _brings_first_images(reading))


def _brings_first_images(reading: Reading) -> bool:
    plan, before = reading.plan, reading.before
    if plan is None or plan.runs or before.items or before.landmarks or before.classes:
        return False
    has_images = any(isinstance(record, Item) and record.image for record in plan.records)
    return has_images and not any(isinstance(one, _SETTLE_IT) for one in plan.records)
