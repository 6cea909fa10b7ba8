"""Setting a scale: two clicks on something of known length, and that length."""

from collections.abc import Mapping
from typing import ClassVar

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Item
from gcm_studio.project.images.scales import (
    scale_between,
    set_scale,
    typed_millimetres,
    typed_scale,
)
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.ruler_tool import RulerTool
from gcm_studio.ui.images.scale_panel import ScalePanel, Scope, scale_text
from gcm_studio.ui.shell.views import tabs_of, tasks_of
from gcm_studio.ui.widgets.numbers import number_style


class ScaleView(View):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "delete": "Remove the scale",
        "confirm": "Set for this specimen",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.tool = RulerTool(self._take_points, self._describe)
        self.side = self.panel = ScalePanel(workspace, self._apply, self._remove, self._finish)
        self._applied = False  # whether the ruler on the canvas has become a scale
        self.panel.known.textChanged.connect(self._refresh)
        workspace.study_changed.connect(self._refresh)
        workspace.item_changed.connect(self._clear)
        workspace.history_moved.connect(self._clear)

    def enter(self) -> None:
        self.canvas.use(self.tool)
        self._clear()

    def handlers(self) -> Handlers:
        return {
            "confirm": lambda: self._apply("item"),
            "cancel": self._clear,
            "delete": lambda: self._remove("item"),
        }

    def prompt(self) -> Prompt:
        if self._applied:
            hint = f"D goes to the next {self.workspace.item_noun}."
            return Prompt(f"The scale is {scale_text(self._item)}", hint)
        if self._measured:
            return Prompt("Type the length, and press Enter", "Drag either end to adjust it.")
        if self.tool.ends:
            return Prompt("Click the other end", "Esc starts again.")
        hint = "Use a long stretch of a ruler or scale bar in the image, or type a known scale."
        return Prompt("Click one end of a known length", hint)

    def progress(self, item: str) -> ItemProgress:
        record = self.workspace.study.items[item]
        return ItemProgress(scale_text(record), float(bool(record.scale)))

    @property
    def _item(self) -> Item:
        return self.workspace.study.items[self.workspace.item]

    @property
    def _measured(self) -> bool:
        return len(self.tool.ends) == 2

    def _describe(self, span: float) -> str:
        text = f"{number_style(span, 4).format(span)} {'px' if self._item.image else 'units'}"
        if scale := self._item.scale:
            text += f" = {number_style(span * scale, 4).format(span * scale)} mm"
        return text

    def _take_points(self) -> None:
        self._applied = False
        self._refresh()
        if self._measured:
            self.panel.known.clear()
            self.panel.length.setFocus()
            self.panel.length.selectAll()

    def _chosen(self, scope: Scope) -> list[Item]:
        if scope == "project":
            return list(self.workspace.study.items.values())
        items = self.workspace.subset.items.values()
        if scope == "item":
            return [item for item in items if item.id == self.workspace.item]
        return [item for item in items if scope == "all" or not item.scale]

    def _wanted_scale(self, scope: Scope) -> float:
        """The typed scale, or the ruler's, or else this specimen's own for the others."""
        if self.panel.known.text().strip():
            return typed_scale(self.panel.known.text(), self.panel.known_unit.currentText())
        if self._measured:
            length = typed_millimetres(self.panel.length.text(), self.panel.unit.currentText())
            return scale_between(self.tool.ends[0], self.tool.ends[1], length)
        if scope == "item" or not self._item.scale:
            raise StudioError("First click both ends of the length, or type a known scale.")
        return self._item.scale

    def _apply(self, scope: Scope) -> None:
        try:
            scale = self._wanted_scale(scope)
        except StudioError as error:
            self.panel.complain(str(error))
            return
        self._applied = scope != "unscaled" or self._item.scale in (None, scale)
        self._set(scope, scale)

    def _remove(self, scope: Scope) -> None:
        self._applied = False
        self._set(scope, None)

    def _set(self, scope: Scope, scale: float | None) -> None:
        change = set_scale(self._chosen(scope), scale, shown=self.workspace.item)
        if change.put:
            self.workspace.apply(change)
        self.panel.complain("")
        self.canvas.setFocus()
        self._refresh()

    def _clear(self) -> None:
        if self.active:
            self.tool.reset()
            self._applied = False
            self.panel.complain("")
            if self.panel.length.hasFocus():
                self.canvas.setFocus()
            self.canvas.update()
            self._refresh()

    def _refresh(self) -> None:
        if self.active:
            self.panel.refresh(measured=self._measured)
            self.changed.emit()

    def _finish(self) -> None:
        task = self.came_from or tasks_of(self.workspace.study)[0]
        self.workspace.go_to(view=tabs_of(task)["Mark"])
