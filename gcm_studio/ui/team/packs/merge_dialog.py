"""Merges returned files, and says what each brought or why it was left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFrame, QScrollArea, QWidget

from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.merging import MergeVerdict, judge_returns, store_merged
from gcm_studio.storage.packs.archive import RETURN_SUFFIX
from gcm_studio.tasks import Progress, check_cancelled
from gcm_studio.text import counted
from gcm_studio.ui.core.theme import Sign
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.job_bar import JobBar


@dataclass(frozen=True)
class _MergeOutcome:
    title: str
    in_summary: str
    sign: Sign


_OUTCOMES = {
    "merged": _MergeOutcome("Merged", "merged", Sign("check-circle", "good")),
    "unchanged": _MergeOutcome("Nothing new", "with nothing new", Sign("check-circle", "muted")),
    "held": _MergeOutcome("Held back", "held back", Sign("warning", "warning")),
    "refused": _MergeOutcome("Not merged", "refused", Sign("warning-octagon", "bad")),
}
_PROBLEMS = ("held", "refused")


def choose_returns(parent: QWidget, project: OpenProject) -> None:
    kinds = f"Returned work (*{RETURN_SUFFIX});;All files (*)"
    names, _ = QFileDialog.getOpenFileNames(parent, "Merge returned files", "", kinds)
    if names:
        MergeDialog(parent.window(), project, [Path(name) for name in names]).open()


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, project: OpenProject, paths: Sequence[Path]) -> None:
        super().__init__(parent, "Returned work")
        self._project = project
        self.verdicts: dict[Path, MergeVerdict] = {}
        self.resize(640, 460)
        self.summary = label(role="muted", wrap=True)
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._job = JobBar()
        self._job.done.connect(self._show_merged)
        self._job.failed.connect(self.summary.setText)
        self._job.cancel_button.clicked.connect(self.reject)
        self.anyway = button("Merge the held files anyway", self._merge_held)
        self.anyway.hide()
        self.close_button = button("Close", self.accept, role="primary")
        self.body.addWidget(self.summary)
        self.body.addWidget(self._list, 1)
        self.body.addWidget(self._job)
        self.body.addLayout(row(self.anyway, None, self.close_button))
        self._job.ended.connect(self.close_button.show)
        self._job.ended.connect(self.close_button.setFocus)
        self._check(paths, accept_changed=False)

    def _check(self, paths: Sequence[Path], *, accept_changed: bool) -> None:
        store, study = self._project.store, self._project.study

        def work(progress: Progress) -> list[MergeVerdict]:
            verdicts = judge_returns(store, study, paths, progress, accept_changed=accept_changed)
            check_cancelled()
            store_merged(store, verdicts)
            return verdicts

        self.close_button.hide()  # it would look like an end, and merge nothing
        self._job.run("Reading the files…", work)

    def _held(self) -> list[Path]:
        return [path for path, verdict in self.verdicts.items() if verdict.status == "held"]

    def _merge_held(self) -> None:
        self.anyway.hide()
        self._check(self._held(), accept_changed=True)

    def _show_merged(self, verdicts: list[MergeVerdict]) -> None:
        self._project.take_in_arrivals()
        self.verdicts |= {verdict.path: verdict for verdict in verdicts}
        counts = Counter(verdict.status for verdict in self.verdicts.values())
        parts = [f"{count} {_OUTCOMES[status].in_summary}" for status, count in counts.items()]
        self.summary.setText(f"{counted(counts.total(), 'file')}: {', '.join(parts)}.")
        problems_first = sorted(self.verdicts.values(), key=lambda v: v.status not in _PROBLEMS)
        self._list.setWidget(frame(column(*map(_card, problems_first), None)))
        self.anyway.setVisible(bool(self._held()))


def _card(verdict: MergeVerdict) -> QFrame:
    outcome = _OUTCOMES[verdict.status]
    icon, text = label(), label(verdict.text, wrap=True)
    icon.setPixmap(outcome.sign.pixmap(20))
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    title = ElidedLabel(" · ".join(filter(None, [outcome.title, verdict.annotator])), "heading")
    heading = row(icon, title, None, ElidedLabel(verdict.path.name, "muted"))
    return frame(column(heading, text, spacing=4, margin=12), "card")
