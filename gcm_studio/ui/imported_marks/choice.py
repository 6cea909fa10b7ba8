"""Whose marks Mark shows: the user's choice, which is remembered for each project."""

import msgspec
from PySide6.QtCore import QObject, Signal

from gcm_studio.project.imported_marks.landmarks import ImportedMarking
from gcm_studio.project.imported_marks.mark_sets import MarkKind, MarkSet, ShownMarks, shown_marks
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.samples.catalogue import is_sample_project
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace

CHOOSE_PROMPT = Prompt(
    "Choose whose marks to correct", "Or mark afresh. The choice is under Imported marks."
)


class MarksChoice(QObject):
    """Get it by `workspace.shared`."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._key = project_key(workspace.project.folder, workspace.annotator, "shown_marks")
        self._in_sample = is_sample_project(workspace.project.folder)
        self._wanted: MarkSet | None
        try:
            self._wanted = msgspec.json.decode(workspace.preferences.text(self._key), type=MarkSet)
        except msgspec.DecodeError:
            self._wanted = None

    @property
    def is_open(self) -> bool:
        """Whether there is a choice. Assignments, packs and blind studies are marked afresh."""
        workspace, study = self._workspace, self._workspace.study
        if workspace.in_pack or study.settings.blind:
            return False
        return workspace.annotator not in study.assigned_annotators

    def choose(self, wanted: MarkSet) -> None:
        workspace, self._wanted = self._workspace, wanted
        workspace.preferences.set(self._key, msgspec.json.encode(wanted).decode())
        workspace.worklist_changed.emit()  # other items are now done and to do
        workspace.study_changed.emit()
        self.changed.emit()

    def shown(self, kind: MarkKind, work_item: WorkItem | None = None) -> ShownMarks:
        """On a work item, or on the present one."""
        workspace = self._workspace
        item, repeat = work_item or workspace.work_item
        own = MarkSet(workspace.annotator, repeat)
        if not self.is_open:
            return ShownMarks(own, own)
        shown = shown_marks(workspace.study, item, kind, own, self._wanted)
        if shown.chosen is None and self._in_sample:  # simulated marks, so no study is at stake
            return ShownMarks(own, own, shown.imported)
        return shown

    def marking(self, work_item: WorkItem | None = None) -> ItemMarking:
        """The landmarks that are shown on a work item, or on the present one."""
        workspace, shown = self._workspace, self.shown("landmarks", work_item)
        study, (item, _) = workspace.study, work_item or workspace.work_item
        if shown.chosen is None or not shown.correcting:
            return ItemMarking(study, item, *shown.own)
        return ImportedMarking(study, item, *shown.chosen, workspace.annotator, shown.sole_import)

    def may_mark(self, kind: MarkKind) -> bool:
        """False, with a warning, while the user has yet to choose."""
        is_chosen = self.shown(kind).chosen is not None
        if not is_chosen:
            self._workspace.warned.emit("Nothing was changed. Choose under Imported marks first.")
        return is_chosen


def unchosen_progress(shown: ShownMarks) -> ItemProgress:
    return ItemProgress(f"marked {len(shown.imported)} times", 1.0)
