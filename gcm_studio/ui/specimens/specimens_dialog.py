"""Asks which boxes are to become specimens, and says beforehand what will change."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.specimens.from_boxes import BoxChoice, SpecimenPlan, plan_specimens
from gcm_studio.text import counted
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.change_dialog import ChangeDialog
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import form, label

_ABOUT = (
    "Each box becomes a specimen, to be marked, measured and exported under Landmarks. Do this "
    "again after boxes have changed: no mark is moved or lost."
)


class SpecimensDialog(ChangeDialog):
    """`items` are those selected in the list, and `boxes` those on the canvas."""

    def __init__(
        self, workspace: Workspace, parent: QWidget, items: Sequence[str], boxes: Sequence[str]
    ) -> None:
        super().__init__(workspace, parent, "Make specimens from boxes")
        study, subset = workspace.study, workspace.subset_for("boxes")
        selected = list(dict.fromkeys(study.image_of(item) for item in items))
        self._boxes = boxes
        self._images = {
            "boxes": [workspace.item] if boxes else [],
            "subset": list(subset.items) if subset.conditions else [],
            "all": list(study.for_task("boxes").items),
            "selected": selected,
        }
        titles = {
            "boxes": f"The selected {'box' if len(boxes) == 1 else counted(len(boxes), 'box')}",
            "subset": f"The subset: {counted(len(subset.items), 'image')}",
            "all": "All images",
            "selected": f"The {len(selected):,} selected images" if selected[1:] else "This image",
        }
        # A box is still selected after it is drawn, so one alone is no sign of a choice.
        first = "boxes" if boxes[1:] else "selected" if selected[1:] else "subset"
        self.scope, self.label = Chooser("Which boxes"), Chooser("Which class")
        self.scope.offer_titled({key: titles[key] for key in titles if self._images[key]})
        self.scope.choose(first if self._images[first] else "all")
        classes = {id: one.name for id, one in study.classes.items()}
        self.label.offer_titled({"": "All classes", **classes})
        self.outcome, fields = label(wrap=True), form()
        fields.addRow("Boxes", self.scope)
        fields.addRow("Class", self.label)
        fields.setRowVisible(self.label, len(classes) > 1)
        self.body.addWidget(label(_ABOUT, "muted", wrap=True))
        self.body.addLayout(fields)
        self.body.addWidget(self.outcome)
        self.end_with("Make specimens", self._make)
        self.setMinimumWidth(540)
        for chooser in (self.scope, self.label):
            chooser.chosen.connect(self._refresh)
        self._refresh()

    def _choice(self) -> BoxChoice:
        boxes = self._boxes if self.scope.choice == "boxes" else ()
        labels = [self.label.choice] if self.label.choice else []
        return BoxChoice(self._images.get(self.scope.choice, ()), labels, boxes)

    def _refresh(self) -> None:
        self._plan: SpecimenPlan = plan_specimens(self.workspace.study, self._choice())
        self.label.setEnabled(self.scope.choice != "boxes")
        self.outcome.setText("\n".join(self._plan.summary))
        self.say("\n".join(self._plan.warnings), "warning")
        self.go.setEnabled(bool(self._plan.put))
        only_updates = self._plan.put and not self._plan.counts["made"]
        self.go.setText("Update specimens" if only_updates else "Make specimens")

    def _make(self) -> None:
        choice = self._choice()

        def change(study: Study) -> Change:
            return plan_specimens(study, choice).change

        self.apply(change, self._announce)

    def _announce(self) -> None:
        made = self._plan.counts["made"]
        done = f"Made {counted(made, 'specimen')}" if made else "Updated the specimens"
        where = ", listed under Landmarks" if self.workspace.task == "boxes" else ""
        self.workspace.confirmed.emit(f"{done}{where}. {key_of('undo')} undoes that.")
        self.accept()
