"""The live queue of suspects, the rulings made so far, and the buttons that rule."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkRuling
from gcm_studio.project.landmark_rulings import Reviewing, with_partner
from gcm_studio.project.suspects.finder import SuspectFinder
from gcm_studio.project.suspects.suspect import TITLES, Suspect
from gcm_studio.ui.dialogs.conflicts import ConflictsDialog
from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column, Table
from gcm_studio.ui.workers import Latest
from gcm_studio.ui.workspace import Workspace


class SuspectQueue(Panel):
    def __init__(self, workspace: Workspace, lead_to: Callable[[str, str, str], None]) -> None:
        """`lead_to` shows an item, a landmark and an annotator."""
        super().__init__("Suspects")
        self._workspace, self._lead_to = workspace, lead_to
        self.suspects: list[Suspect] = []
        self.current: Suspect | None = None
        self._rulings: list[LandmarkRuling] = []
        self._place = 0  # in the queue, of the last suspect shown
        self._finder, self._worker = SuspectFinder("landmarks"), Latest(self)
        self.pages = Segments({"queue": "Queue", "rulings": "Rulings"})
        self.reason, self.table = QLineEdit(placeholderText="Reason"), Table()
        self.buttons = {
            action: button(action.title(), partial(self.rule, action), tip=f"Key: {key}")
            for action, key in (("keep", "K"), ("exclude", "E"), ("swap", "S"))
        }
        self.withdraw = button("Withdraw", self._withdraw)
        self.header.addLayout(row(self.pages, self.reason, *self.buttons.values(), self.withdraw))
        self.body.addWidget(self.table, 1)
        self.pages.chosen.connect(self._fill)
        self.table.row_chosen.connect(self._choose)
        self.reason.returnPressed.connect(self.table.setFocus)
        self._worker.done.connect(self._take)
        workspace.item_changed.connect(self._let_go)
        self._fill()

    def refresh(self) -> None:
        self._worker.request(partial(self._finder.find, self._workspace.study))

    def step(self, step: int) -> None:
        self.pages.choose("queue")
        self._choose((self._place + (step if self.current or step < 0 else 0)) % len(self.suspects))

    def rule(self, action: str) -> None:
        one, workspace = self.current, self._workspace
        if one is None or not self.buttons[action].isEnabled():
            workspace.told.emit(f"Choose a suspect to {action} first. Space goes to the next.")
        elif one.conflict:
            ConflictsDialog(workspace, self).open()
        else:
            judge = Reviewing(workspace.study, one.item, workspace.annotator, self.reason.text())
            if action == "swap":
                change = judge.swap(one.slots[0], one.slots[1][1])
            else:
                change = judge.keep(one.slots) if action == "keep" else judge.exclude(one.slots)
            self.reason.clear()
            self._let_go()
            workspace.apply(change)

    def _withdraw(self) -> None:
        if (index := self.table.chosen_row) is not None:
            ruling = self._rulings[index]
            both = with_partner(self._workspace.study, ruling)
            self.table.choose_row(None)
            self._workspace.apply(Change("withdraw ruling", delete=both, item=ruling.item))

    def _let_go(self) -> None:
        self.current = None
        self._fill()

    def _take(self, suspects: list[Suspect]) -> None:
        held = self.current.identity if self.current else None
        self.suspects = suspects
        self.current = next((one for one in suspects if one.identity == held), None)
        self._fill()

    def _choose(self, index: int) -> None:
        if self.pages.choice == "rulings":
            ruling = self._rulings[index]
            self._lead_to(ruling.item, ruling.landmark, ruling.annotator)
            return
        one = self.suspects[index]
        annotator, landmark, _ = one.slots[0] if one.slots else ("", "", 1)
        self._lead_to(one.item, landmark if one.kind != "swap" else "", annotator)
        self.current, self._place = one, index
        self._fill()

    def _fill(self) -> None:
        study, queue = self._workspace.study, self.pages.choice == "queue"
        names = {item.id: item.name for item in study.items.values()}
        self.title.setText(f"Suspects ({len(self.suspects):,})")
        made = (ruling for item in study.items for ruling in study.data(item).landmark_rulings)
        self._rulings = [ruling for ruling in made if ruling.landmark in study.landmarks]
        if queue:
            titles = ("Suspicion", "Shape", "Annotator", "Landmark", "Why")
            rows = [
                (TITLES[s.kind], names.get(s.item, ""), s.annotator, s.what, s.why)
                for s in self.suspects
            ]
        else:
            titles = ("Ruling", "Shape", "Annotator", "Landmark", "Reason")
            marks = study.landmarks
            rows = [
                (f"{r.action} by {r.reviewer}", names[r.item], r.annotator, name, r.reason)
                for r in self._rulings
                for name in [marks[r.landmark].name]
            ]
        self.table.show_columns([Column(t, [r[n] for r in rows]) for n, t in enumerate(titles)])
        one = self.current if queue else None
        if queue:
            self.table.choose_row(self.suspects.index(one) if one else None)
        for action, control in self.buttons.items():
            control.setVisible(queue)
            control.setEnabled(one is not None and (action != "swap" or one.kind == "swap"))
        self.withdraw.setVisible(not queue)
