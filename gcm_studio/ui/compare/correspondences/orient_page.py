"""Fixing a specimen's start, direction or mirroring by hand."""

from functools import partial

from gcm_studio.model.records import Orientation
from gcm_studio.project.correspondences import orienting
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.ui.compare.correspondences.comparison import Comparison, ShownRun
from gcm_studio.ui.compare.correspondences.drawing.shape_picker import ShapePicker
from gcm_studio.ui.compare.correspondences.grid_page import GridPage
from gcm_studio.ui.compare.correspondences.page import onward
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, label, row


class OrientPage(GridPage):
    """It always shows `arclength`, the one run that follows a fix at once."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.picker, self.name = ShapePicker(), ElidedLabel(role="heading")
        self.facts = label(wrap=True)
        self._flagged: set[str] = set()
        self.picker.pressed.connect(self._fix_start)
        self.reverse = button("Reverse", self._reverse, symbol="arrows-counter-clockwise")
        self.mirror = button("Mirror", self._mirror, symbol="arrows-left-right")
        self.automatic = button("Make automatic", self._release, tip="Drop this specimen's fixes.")
        key = "A fix counts at once in arclength, and in every run that is made from now on."
        tools = column(
            self.name,
            self.picker,
            self.facts,
            row(self.reverse, self.mirror, self.automatic),
            label(key, "muted", wrap=True),
            margin=14,
        )
        self.lay_out(frame(tools), 420)

    @property
    def _run(self) -> ShownRun:
        return self.comparison.runs[ARCLENGTH]

    def refresh(self) -> None:
        run = self._run
        fixes = (self._orientation(item) for item in run.score.items)
        fixed = {fix.item for fix in fixes if fix and orienting.is_fixed(fix)}
        self._flagged = fixed | run.mirror_images
        self.grid.show_runs([run], run.score.items, fixed=fixed)
        self.follow_item()

    def follow_item(self) -> None:
        super().follow_item()
        run, fix = self._run, self._orientation(self.workspace.item)
        self.picker.show_shape(run, self.workspace.item)
        for control in (self.picker, self.reverse, self.mirror):
            control.setEnabled(fix is not None)
        self.automatic.setEnabled(fix is not None and orienting.is_fixed(fix))
        self.name.setText(run.specimen_names[self.picker.shape])
        self.facts.setText(self._facts(fix) if fix else "Click a specimen in the grid.")

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "next_flagged": partial(self._step, 1),
            "previous_flagged": partial(self._step, -1),
        }

    def prompt(self) -> Prompt:
        run = self._run.aligned
        title = f"Taken as mirrored: {len(self._run.mirror_images):,} of {len(run.curves):,}"
        how = "Click the large outline to set its start." if run.closed else "Point 1 is ringed."
        hint = f"{how} Space goes to the next mirrored or fixed specimen."
        return self.hover_prompt() or Prompt(title, hint)

    def _orientation(self, item: str) -> Orientation | None:
        study, curve = self.workspace.study, self._run.score.run.curve
        known = item in self._run.aligned.row and curve in study.data(item).curves
        return orienting.orientation_of(study, item, curve) if known else None

    def _forward(self, fix: Orientation) -> bool:
        found = bool(self._run.aligned.gamma.way[self.picker.shape] > 0)
        return found if fix.forward is None else fix.forward

    def _mirrored(self, fix: Orientation) -> bool:
        found = bool(self._run.aligned.mirrored[self.picker.shape])
        return found if fix.mirrored is None else fix.mirrored

    def _facts(self, fix: Orientation) -> str:
        way = "with" if self._forward(fix) else "against"
        flipped = fix.item in y_direction(self.workspace.study).flipped
        facts: dict[str, object] = {
            f"Runs {way} the order of its vertices": fix.forward,
            "Mirrored" if self._mirrored(fix) != flipped else "Not mirrored": fix.mirrored,
        }
        if self._run.aligned.closed:
            start = float(self._run.aligned.position(self.picker.shape, 0.0)) % 1.0
            facts = {f"Starts {start:.1%} of the way round": fix.start, **facts}
        return "\n".join(
            f"{text} ({'automatic' if fixed is None else 'fixed'})" for text, fixed in facts.items()
        )

    def _fix_start(self, position: float) -> None:
        if not self._run.aligned.closed:
            self.workspace.warned.emit("An open curve starts at an end. Reverse picks the other.")
        elif fix := self._orientation(self.workspace.item):
            self.workspace.apply(orienting.fix_start(fix, position))

    def _reverse(self) -> None:
        if fix := self._orientation(self.workspace.item):
            self.workspace.apply(orienting.fix_direction(fix, forward=not self._forward(fix)))

    def _mirror(self) -> None:
        if fix := self._orientation(self.workspace.item):
            self.workspace.apply(orienting.fix_mirroring(fix, mirrored=not self._mirrored(fix)))

    def _release(self) -> None:
        if fix := self._orientation(self.workspace.item):
            self.workspace.apply(orienting.release(fix))

    def _step(self, step: int) -> None:
        items = onward(self._run.score.items, self.picker.shape, step)
        if item := next((item for item in items if item in self._flagged), None):
            self.workspace.go_to(item)
        else:
            self.workspace.warned.emit("No specimen is mirrored or fixed.")
