"""Relink: lists the images that do not open, and looks for them in one folder."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from gcm_studio.project.images.relinking import Search, lost_images, relink, search_folder
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import GuideImages, ImageLoader, Thumbnails
from gcm_studio.ui.widgets.controls import boxed, button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.table import Column, TextTable

_ADVICE = "Choose the folder where they are now. The folders inside it are searched too."


class RelinkDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Relink images")
        self._workspace, self._project = workspace, workspace.project.folder
        self._lost: dict[str, str] = {}
        self.summary, self.table = label(wrap=True), TextTable()
        self.table.setWordWrap(True)
        self.table.verticalHeader().setDefaultSectionSize(42)
        self._check, self._search = JobBar(), JobBar()
        self.choose = button("Choose folder…", self._choose, role="primary", symbol="folder-open")
        self.choose.setEnabled(False)
        self.body.addWidget(self.summary)
        self.body.addWidget(boxed(self.table), 1)
        self.body.addWidget(self._check)
        self.body.addWidget(self._search)
        self.body.addLayout(row(None, button("Close", self.accept), self.choose))
        self.resize(760, 440)
        self._check.done.connect(self._take_lost)
        self._search.done.connect(self._take_search)
        self._search.failed.connect(self.summary.setText)
        images, shown = workspace.study.for_task("boxes"), workspace.study.image_of(workspace.item)
        check = partial(lost_images, images, self._project, shown)
        self._check.run("Checking the images…", check)

    def _take_lost(self, lost: dict[str, str]) -> None:
        self._lost = lost
        for cache in (ImageLoader, Thumbnails, GuideImages):
            self._workspace.shared(cache).retry()
        count = counted(len(lost), "image")
        self._show(f"Missing or unusable: {count}. {_ADVICE}" if lost else "No image is missing.")

    def _choose(self) -> None:
        title, start = "Where are the images?", str(self._project.parent)
        if folder := QFileDialog.getExistingDirectory(self, title, start):
            study, lost = self._workspace.study, list(self._lost)
            work = partial(search_folder, study, self._project, lost, Path(folder))
            self._search.run(f"Searching {folder}…", work)

    def _take_search(self, search: Search) -> None:
        if search.found:
            self._workspace.apply(relink(self._workspace.study, search.found))
        self._lost = search.left
        rest = f"Still missing: {len(search.left):,}." if search.left else "None is missing now."
        self._show(f"Relinked {counted(len(search.found), 'image')}. {rest}")

    def _show(self, summary: str) -> None:
        items = self._workspace.study.items
        names = [items[item].name if item in items else item for item in self._lost]
        self.summary.setText(summary)
        self.table.if_empty = "There is nothing to relink."
        self.table.show_columns(
            [
                Column(self._workspace.item_noun.title(), names),
                Column("Why", list(self._lost.values())),
            ]
        )
        self.table.horizontalHeader().setVisible(bool(self._lost))
        self.choose.setEnabled(bool(self._lost))
