"""Propose, for outlines: make a seed or two with the Outline tab's tools, and review the rest."""

from collections.abc import Mapping
from typing import ClassVar

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gcm_studio.project.models.availability import ready
from gcm_studio.project.models.catalogue import MASKS
from gcm_studio.project.outlines.reviewing import accept_outlines, reject_outlines
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.drawing import draw_polyline
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.outlines.outline_view import OutlineView
from gcm_studio.ui.proposals.outlines.outlines_panel import OutlinesPanel
from gcm_studio.ui.proposals.review_loop.review_route import ReviewRoute
from gcm_studio.ui.widgets.controls import column, frame
from gcm_studio.ui.widgets.panel import Panel


class ProposeOutlines(OutlineView):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        **OutlineView.titles_of_commands,
        "propose": "Propose the other outlines",
        "next_flagged": "Next specimen to do",
        "previous_flagged": "Previous specimen to do",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        if ready(MASKS):
            self.tools.choose("click")
        workspace.leaving_item.connect(self.panel.settle)  # after the tools have stored their work

    def _build_side(self, tools: Panel) -> QWidget:
        self.panel = panel = OutlinesPanel(self.state)
        self._route = ReviewRoute(self, panel)
        panel.changed.connect(self._refresh)
        panel.began.connect(self._put_tint_away)
        panel.queue.accepted.connect(self._accept)
        panel.queue.confident_accepted.connect(self._accept_confident)
        panel.queue.rejected.connect(self._reject)
        layout = column(tools, panel, self.curves, spacing=0)
        layout.setStretch(1, 1)
        self.curves.hide()
        tools.header.addWidget(self.curves.smooth)
        return frame(layout, "panel")

    def enter(self) -> None:
        if self.panel.open_step():
            self._put_tint_away()
        else:
            self._route.suggest_seeds()
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.panel.settle()

    def handlers(self) -> Handlers:
        wrapped = self.clicks.wrapped(own := self._route.handlers())
        return {**super().handlers(), **{command: wrapped[command] for command in own}}

    def following_item(self) -> str:
        return self._route.following_item()

    def prompt(self) -> Prompt:
        panel, item = self.panel, self.workspace.item
        if self.pending_step() or self.state.pending is not None:
            return super().prompt()
        if not panel.reviewing:
            if item in panel.seed_list.seeds and self.state.curve and not self.state.curve.closed:
                return Prompt("A seed needs a closed outline", "Trace from one end to the other.")
            return self._route.seeds_prompt() or super().prompt()
        if (proposal := panel.waiting().get(item)) is None:
            return self._route.idle_prompt("outlines" if self._is_all_outlined() else "")
        if panel.is_corrected:
            return Prompt("Corrected", "Enter goes on, and the other outlines learn from this one.")
        correct = "Click its body to redo it" if self.clicks.in_use else "Correct it"
        if proposal.flag:
            title = f"Flagged: {proposal.flag.rstrip('.')}"
            if not proposal.curve_version:
                return Prompt(title, "Outline it with a tool. Enter skips it.")
            return Prompt(title, f"{correct}, or choose Accept specimen. Enter skips it.")
        title = f"Unreviewed outline, uncertainty {proposal.uncertainty:.1%}"
        return Prompt(title, f"{correct}, or press Enter to accept it.")

    def progress(self, item: str) -> ItemProgress:
        if (proposal := self.state.proposal(item)) is not None:
            return self.panel.queue.progress(proposal)
        done = self.state.name in self.workspace.study.data(item).curves
        text = "outlined" if done else "not outlined"
        return ItemProgress("seed, " * (item in self.panel.seed_list.seeds) + text, float(done))

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        proposal, curve = self.state.proposal(self.workspace.item), self.state.curve
        if proposal is not None and curve is not None:
            is_confident = self.panel.queue.is_confident(proposal)
            pixels = viewport.to_screen(curve.path)
            draw_polyline(painter, pixels, colours().surface, 2.8)
            draw_polyline(
                painter, pixels, colours().good if is_confident else colours().warning, 1.6
            )
        super().paint(painter, viewport)

    def _is_all_outlined(self) -> bool:
        study, name = self.workspace.subset, self.state.name
        return not self.panel.resume.isVisible() and any(
            name in study.data(item).curves for item in study.items
        )

    def _put_tint_away(self) -> None:
        """It would hide the edge that is to be judged."""
        if self.tools.choice == "pick":
            self.tools.choose("pull")
            if self.active:
                self.use("pull")

    def _go_on_from_here(self) -> None:
        panel, proposal = self.panel, self.state.proposal(self.workspace.item)
        if panel.reviewing and proposal is not None and proposal.flag:
            self._route.skip()
        elif panel.reviewing:
            self._accept()
        elif panel.seed_list.unfinished:
            self._route.go_to_first()
        elif not panel.job.running:
            panel.propose()

    def _accept(self) -> None:
        workspace = self.workspace
        if self.pending_step():
            self.handlers()["confirm"]()
            return
        if self.canvas.marks_hidden and workspace.item in self.panel.waiting():
            self.canvas.toggle_marks()  # nobody should accept what they cannot see
            return
        workspace.apply(accept_outlines(workspace.study, [workspace.item], self.state.name))
        self.panel.settle()
        self._route.go_to_first()
        self._refresh()

    def _accept_confident(self) -> None:
        name = self.state.name
        self.panel.settle()
        self._route.accept_confident(
            lambda study, confident: accept_outlines(study, confident, name), lambda _: 1
        )

    def _reject(self) -> None:
        workspace = self.workspace
        self.panel.pass_over(workspace.item)
        change = reject_outlines(workspace.study, [workspace.item], self.state.name)
        self.state.apply(change, self._route.go_to_first)

    def _refresh(self) -> None:
        if self.active:
            self.panel.refresh()
            super()._refresh()
