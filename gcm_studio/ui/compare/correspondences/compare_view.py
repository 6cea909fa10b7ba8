"""The Compare tab for landmarks: where a correspondence goes wrong, and why one run is better."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QStackedWidget

from gcm_studio.model.runs import Correspondence
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.correspondences.comparison import Comparison
from gcm_studio.ui.compare.correspondences.errors_page import ErrorsPage
from gcm_studio.ui.compare.correspondences.gamma_page import GammaPage
from gcm_studio.ui.compare.correspondences.grid_page import SpecimensPage
from gcm_studio.ui.compare.correspondences.measures_page import MeasuresPage
from gcm_studio.ui.compare.correspondences.model_page import ModelPage
from gcm_studio.ui.compare.correspondences.orient_page import OrientPage
from gcm_studio.ui.compare.correspondences.page import Page
from gcm_studio.ui.compare.correspondences.run_method import RunMethodPanel
from gcm_studio.ui.compare.correspondences.runs_panel import RunsPanel
from gcm_studio.ui.compare.correspondences.stretch_page import StretchPage
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, column, frame, label, row
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.widgets.segments import Segments

_PAGES: dict[str, type[Page]] = {
    "Specimens": SpecimensPage,
    "Errors": ErrorsPage,
    "Stretch": StretchPage,
    "γ plots": GammaPage,
    "Model": ModelPage,
    "Measures": MeasuresPage,
    "Orient": OrientPage,
}
_COMMANDS = (
    "fit",
    "zoom_in",
    "zoom_out",
    "next_landmark",
    "previous_landmark",
    "next_flagged",
    "previous_flagged",
)


class CompareCorrespondences(View):
    shows_items = False

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "next_flagged": "Next worst error",
        "previous_flagged": "Previous worst error",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.comparison = Comparison(workspace)
        self._live = self.comparison.live
        self._pages: dict[str, Page] = {}
        self.tabs = Segments({title: title for title in _PAGES})
        self.curves = Chooser("The curve to compare", compact=True)
        self.beside = Chooser("A second run, to stand beside the one under Runs", compact=True)
        self.empty, self._stack = EmptyState("intersect"), QStackedWidget()
        self._stack.addWidget(self.empty)
        bar = row(self.tabs, None, self.curves, label("Beside", "muted"), self.beside)
        bar.setContentsMargins(12, 5, 12, 6)
        self._bar = frame(bar, "bar")
        self.centre = frame(column(self._bar, self._stack, spacing=0))
        self.centre.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.runs = RunsPanel(self.comparison)
        self.method = RunMethodPanel(workspace)
        self.to_outline = button("Make outlines", partial(workspace.go_to, view="outline"))
        below = self.empty.layout()
        assert isinstance(below, QBoxLayout)
        below.insertLayout(below.count() - 1, row(None, self.to_outline, None))
        divider = frame(column(), "bar")
        divider.setFixedHeight(1)
        side = column(self.runs, divider, self.method, spacing=0)
        side.setStretch(0, 100)  # up to the height of its rows
        side.setStretch(2, 1)
        self.side = frame(side, "panel")
        self.method.made.connect(self.show_run)
        self.tabs.chosen.connect(self.open_page)
        self.curves.chosen.connect(self._live.choose_curve)
        self.beside.chosen.connect(self.comparison.put_beside)
        self._live.changed.connect(self._catch_up)
        self.comparison.changed.connect(self._refresh)
        workspace.item_changed.connect(self._follow_item)

    @property
    def page(self) -> Page | None:
        """The one in sight, if there is a run to show."""
        widget = self._stack.currentWidget()
        return widget if isinstance(widget, Page) else None

    def enter(self) -> None:
        self._catch_up()
        self._refresh()

    def open_page(self, title: str) -> None:
        self.tabs.choose(title)
        self._refresh()

    def handlers(self) -> Handlers:
        """They are bound once for the view, so each asks the page in sight when it is called."""
        return {command: partial(self._forward_to_page, command) for command in _COMMANDS}

    def prompt(self) -> Prompt:
        return self.page.prompt() if self.page else Prompt("Compare correspondences")

    def _forward_to_page(self, command: str) -> None:
        if self.page and command in self.page.handlers():
            self.page.handlers()[command]()
        elif command.endswith("flagged"):
            step = 1 if command == "next_flagged" else -1
            if not isinstance(self.page, ErrorsPage):
                self.open_page("Errors")
                step = 0  # the case that it opens on has not been seen yet
            if isinstance(self.page, ErrorsPage):
                self.page.step(step)

    def _catch_up(self) -> None:
        if self.active:
            self.comparison.catch_up()

    def _refresh(self) -> None:
        if not self.active:
            return
        snapshot, shown = self._live.snapshot, self.comparison.shown
        others = [name for name, run in self.comparison.runs.items() if run not in shown[:1]]
        self.beside.offer(others, none="No second run")
        self.beside.choose(shown[1].name if len(shown) > 1 else "")
        self.beside.setEnabled(bool(others) and self.tabs.choice != "Orient")
        self.curves.setVisible(len(snapshot.curves) > 1)
        self.curves.offer(snapshot.curves)
        self.curves.choose(snapshot.curve)
        self.method.setEnabled(bool(snapshot.curves) or not self._live.ready)
        self.runs.refresh()
        study = self.workspace.study
        is_bare = not (study.curve_names or study.runs(Correspondence))
        self.shows_side = not is_bare
        self._bar.setVisible(not is_bare)
        self.to_outline.setVisible(is_bare and any(item.image for item in study.items.values()))
        if shown and self.comparison.runs:
            page = self._page(self.tabs.choice)
            self._stack.setCurrentWidget(page)
            page.refresh()
        else:
            self.empty.text.setText(self._why_empty())
            self._stack.setCurrentWidget(self.empty)
        self.changed.emit()

    def _page(self, title: str) -> Page:
        if title not in self._pages:
            page = self._pages[title] = _PAGES[title](self.comparison)
            page.changed.connect(self.changed)
            if isinstance(page, SpecimensPage):
                page.opened.connect(self._orient)
            self._stack.addWidget(page)
        return self._pages[title]

    def _why_empty(self) -> str:
        if not self.comparison.ready:
            return "Aligning the specimens…"
        if self._live.snapshot.curves:
            return "This run fits none of the curves as they are now. Choose another under Runs."
        return (
            "Compare scores correspondences between curves, and this project has none.\n"
            "Make outlines from the photographs, or bring some in with File > Import."
        )

    def show_run(self, name: str) -> None:
        self._live.choose_curve(self.workspace.study.runs(Correspondence)[name].curve)
        self.comparison.choose(name)

    def _orient(self) -> None:
        self.open_page("Orient")

    def _follow_item(self) -> None:
        if self.active and self.page:
            self.page.follow_item()
