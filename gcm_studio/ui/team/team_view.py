"""The Team tab: progress, assignments, blind marking and packs."""

from gcm_studio.text import counted
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.protocol_files import ProtocolFileButtons
from gcm_studio.ui.shell.views import tabs_of
from gcm_studio.ui.team.blind_panel import BlindPanel
from gcm_studio.ui.team.packs.packs_panel import PacksPanel
from gcm_studio.ui.team.team_table import TeamTable
from gcm_studio.ui.widgets.controls import column, frame, label
from gcm_studio.ui.widgets.panel import Panel


class TeamView(View):
    shows_items = steps_items = False
    task = "landmarks"

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.centre = self.annotators = TeamTable(workspace, self.task)
        self.blind = BlindPanel(workspace, tabs_of(self.task)["Review"])
        protocol, self.protocol_files = Panel("Protocol"), ProtocolFileButtons(workspace)
        protocol.header.addWidget(self.protocol_files)
        protocol.body.addWidget(
            label("Save it as a file, or take in another project's.", "muted", wrap=True)
        )
        self.packs = PacksPanel(workspace)
        self.side = frame(column(protocol, self.blind, self.packs, None, spacing=1), "panel")
        self.annotators.changed.connect(self.changed)
        workspace.study_changed.connect(self._refresh)

    def enter(self) -> None:
        self._refresh()

    def handlers(self) -> Handlers:
        return {"find_item": self.annotators.search.setFocus}

    def prompt(self) -> Prompt:
        team = self.annotators.team
        if not team and self.annotators.counting:
            return Prompt("Counting…")
        if not team:
            return Prompt("Nobody is on the team yet", "Type their names below.")
        listed = [one for one in team if one.given]
        counting = listed or team
        done, total = sum(one.done for one in counting), sum(map(self.annotators.to_do, counting))
        title = f"{counted(len(team), 'annotator')}: {done:,} of {total:,} done"
        if not listed:
            return Prompt(
                title, f"Nothing is assigned, so everyone sees every {self.annotators.noun}."
            )
        finished = sum(one.done == one.given for one in listed)
        return Prompt(title, f"Lists finished: {finished:,} of {len(listed):,}.")

    def _refresh(self) -> None:
        if self.active:
            self.annotators.refresh()


class BoxTeamView(TeamView):
    task = "boxes"
