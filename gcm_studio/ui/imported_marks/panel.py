"""The panel that says whose marks are shown, and what an edit does to them."""

from gcm_studio.project.imported_marks import boxes, landmarks
from gcm_studio.project.imported_marks.mark_sets import MarkKind, MarkSet, ShownMarks, marked_afresh
from gcm_studio.project.imported_marks.originals import MarkHistory, corrected_marks, restore
from gcm_studio.text import counted, listed
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.imported_marks.choice import MarksChoice
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, label
from gcm_studio.ui.widgets.panel import Panel

_AFRESH = {
    "landmarks": "You are a further annotator: your marks are averaged with the imported ones.",
    "boxes": "You are a further annotator: a box that too few of you drew is disputed.",
}


class ImportedMarksPanel(Panel):
    """Absent where nothing was imported, and where marking is always afresh."""

    def __init__(self, workspace: Workspace, kind: MarkKind) -> None:
        super().__init__("Imported marks")
        self._workspace, self._choice = workspace, workspace.shared(MarksChoice)
        self._kind: MarkKind = kind
        self._offered: dict[str, MarkSet] = {}
        self.chooser = Chooser("Correct imported marks, or mark afresh as a further annotator")
        self.note = label(role="muted", wrap=True)
        self.restore = button(
            "Restore",
            self._restore,
            role="flat",
            symbol="arrow-counter-clockwise",
            tip="Put the marks shown back as they were imported",
        )
        self.adopt = button(
            "Use mine as corrections",
            self._adopt,
            tip="Your own marks here replace or join the imported ones, and no longer count apart",
        )
        self.header.addWidget(self.restore)
        for part in (self.chooser, self.note, self.adopt):
            self.body.addWidget(part)
        self.chooser.chosen.connect(self._choose)
        workspace.study_changed.connect(self.refresh)
        workspace.item_changed.connect(self.refresh)

    def refresh(self) -> None:
        """Call it once the panel has a parent."""
        study, of_boxes = self._workspace.study, self._kind == "boxes"
        imported = study.imported_annotators if of_boxes else study.imported_landmark_annotators
        self.setVisible(self._choice.is_open and bool(imported))
        if self.isHidden():
            return
        shown = self._choice.shown(self._kind)
        self._offer(shown)
        corrected = self._corrected(shown)
        self.note.setText(" ".join(self._notes(shown, corrected)))
        self.restore.setVisible(bool(corrected))
        self.adopt.setVisible(len(shown.imported) == 1 and self._has_own_too(shown))

    def _offer(self, shown: ShownMarks) -> None:
        titles = {one: f"Correct the marks of {one.title}" for one in shown.imported}
        if len(titles) == 1:
            titles[shown.imported[0]] = "Correct the imported marks"
        verb = "Mark afresh" if shown.imported else "Mark"
        titles.setdefault(shown.own, f"{verb}, as {shown.own.annotator}")
        self._offered = {repr(one): one for one in titles}
        entries = {repr(one): title for one, title in titles.items()}
        self.chooser.offer_titled(entries if shown.chosen else {"": "Choose…", **entries})
        self.chooser.choose(repr(shown.chosen))
        self.chooser.setEnabled(len(titles) > 1)

    def _notes(self, shown: ShownMarks, corrected: list[MarkHistory]) -> list[str]:
        workspace = self._workspace
        if shown.chosen is None:
            annotators = listed(dict.fromkeys(one.annotator for one in shown.imported), 4)
            return [f"Marked {len(shown.imported)} times, by {annotators}."]
        if not shown.imported:
            return [f"This {workspace.item_noun} has none."]
        if not shown.correcting:
            return [_AFRESH[self._kind]]
        notes = ["Your edits replace them. The originals are kept."]
        if corrected:
            editors = sorted({record.editor for one in corrected for record in one.records})
            notes = [f"{counted(len(corrected), 'correction')} here, by {listed(editors, 3)}."]
        if not shown.sole_import:
            notes.append("Edits change this annotator's observer error.")
        if self._has_own_too(shown):
            notes.append("You have also marked it afresh, and that counts too.")
        review_notes = boxes.review_notes if self._kind == "boxes" else landmarks.review_notes
        study, item = workspace.study, workspace.item
        return notes + review_notes(study, item, shown.chosen, sole=shown.sole_import)

    def _has_own_too(self, shown: ShownMarks) -> bool:
        workspace = self._workspace
        if shown.own in shown.imported:
            return False
        finished = {(done.annotator, done.repeat) for done in workspace.data.finished}
        if self._kind == "boxes" and shown.own in finished:
            return True
        return marked_afresh(workspace.study, workspace.item, self._kind, shown.own)

    def _corrected(self, shown: ShownMarks) -> list[MarkHistory]:
        if shown.chosen is None:
            return []
        return corrected_marks(
            self._workspace.study, self._workspace.item, self._kind, shown.chosen
        )

    def _choose(self, key: str) -> None:
        if key in self._offered:
            self._choice.choose(self._offered[key])

    def _restore(self) -> None:
        corrected = self._corrected(self._choice.shown(self._kind))
        self._workspace.apply(restore(self._workspace.item, corrected))

    def _adopt(self) -> None:
        workspace, shown = self._workspace, self._choice.shown(self._kind)
        adopt = boxes.boxes_as_corrections
        if self._kind == "landmarks":
            adopt = landmarks.marks_as_corrections
        workspace.apply(adopt(workspace.study, workspace.item, shown.own, shown.imported[0]))
        self._choice.choose(shown.imported[0])
