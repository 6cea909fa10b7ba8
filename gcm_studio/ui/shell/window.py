"""The main window: it shows the start page or one project, and routes commands to them.

What needs the formats or the methods is imported on first use, to keep the launch short.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QMainWindow

from gcm_studio.errors import StudioError
from gcm_studio.gui_priority import gui_priority
from gcm_studio.locations import projects_folder
from gcm_studio.model.runs import Detections, Run
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assignments import team_of
from gcm_studio.storage.identity import note_folder
from gcm_studio.storage.packs.archive import PACK_SUFFIX, PackLabel, is_archive
from gcm_studio.storage.packs.pack_folder import pack_label
from gcm_studio.storage.store import is_project
from gcm_studio.ui.core.actions import Actions, Handlers
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.core.theme import apply_theme
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.annotator_dialog import AnnotatorDialog
from gcm_studio.ui.shell.help import KeysDialog, give_sample_files, make_launcher, show_about
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.ui.shell.recover_dialog import offer_stranded, recover_edits
from gcm_studio.ui.shell.views import RUN_VIEWS, TASK_KEY, last_task
from gcm_studio.ui.widgets.dialogs.messages import confirm, may_stop_jobs, show_message
from gcm_studio.ui.widgets.dialogs.waiting import StoppedWaiting, wait_for_drive
from gcm_studio.ui.widgets.drop_hint import dropped_paths
from gcm_studio.ui.widgets.keyboard import (
    keeps_key,
    move_focus,
)

if TYPE_CHECKING:
    from gcm_studio.project.team.packs.working import OpenedPack
    from gcm_studio.ui.team.packs.pack_bar import PackBar

_FIRST_SIZE = QSize(1440, 880)
_NOT_IN_A_PACK = (
    "import",
    "detect",
    "report",
    "make_packs",
    "merge",
    "switch_annotator",
    "edit_protocol",
    "reuse_protocol",
    "set_scale",
    "relink",
)
_BLIND = "That would show everyone's marks. First press “Review as lead” on the Team tab."
_KEPT_HERE = (
    "Your latest edits are kept on this computer only, because the project's folder cannot be "
    "written. Colleagues do not have them yet.\n\nOpen the project on this computer again to "
    "save them. If it has been moved or renamed, they are offered when you open it there."
)
_OPENING = "Opening the project"
_RESTYLE_RETRY_MILLISECONDS = 200


def _open(folder: Path, annotator: str, recent: Sequence[Path]) -> OpenProject:
    for other in recent:  # older safety copies do not say which folder is theirs
        note_folder(other)
    return OpenProject.open(folder, annotator)


class MainWindow(QMainWindow):
    def __init__(self, *, blank: bool = False) -> None:
        """A blank window has no start page, and waits for `open_path`."""
        super().__init__()
        self.preferences = Preferences()
        self.commands = Actions(self)
        self.project: OpenProject | None = None
        self.page: ProjectPage | None = None
        self.pack_bar: PackBar | None = None
        self._pack: PackLabel | None = None  # if the project came from one
        self.setAcceptDrops(True)
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.94))
        self.restoreGeometry(self.preferences.state("geometry"))
        self._restyle_later = QTimer(self, singleShot=True, interval=_RESTYLE_RETRY_MILLISECONDS)
        self._restyle_later.timeout.connect(self._restyle)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self._apply_theme()
        if not blank:
            self._build_page()

    def open_path(self, path: Path) -> None:
        """Open a project's folder or a pack."""
        with suppress(StoppedWaiting):
            if wait_for_drive(self, _OPENING, partial(is_archive, path)):
                self._receive([path])
            else:
                self.open_project(path)
        if self.centralWidget() is None:
            self._build_page()

    def open_project(self, folder: Path) -> None:
        """Open a project, first asking who the user is if that is not known yet."""
        try:
            pack = wait_for_drive(self, _OPENING, partial(pack_label, folder))
            annotator = pack.annotator if pack else self.preferences.text("annotator")
            read = partial(_open, folder, annotator, self.preferences.recent_projects())
            project = wait_for_drive(self, _OPENING, read, discard=OpenProject.close)
        except StoppedWaiting:
            return
        except StudioError as error:
            show_message(self, "The project cannot be opened", str(error))
            return
        if not self.close_project(show_start=False):
            self._wait_for_saving(project.close)
            return
        self.project, self._pack = project, pack
        self.preferences.note_opened(project.folder)
        self._build_page()
        if project.annotator:
            self._offer_stranded()
        else:
            self._ask_annotator()

    def close_project(self, *, show_start: bool = True) -> bool:
        """Returns False if the user would rather stay, for unsaved edits or a running job."""
        if self.project is None:
            return True
        if not self._may_stop_job():
            return False
        self.setFocus()  # ends the typing of a name, which is an edit
        if self.page is not None:
            self.page.workspace.closing.emit()
        self._wait_for_saving(self.project.store.flush)
        state = self.project.store.save_state
        unsaved = state.status in ("failed", "saving")
        question = f"{state.message}\n\nIf you close now, your latest edits are lost."
        if unsaved and not confirm(self, question, "Close anyway"):
            return False
        if state.status == "safety_only" and not confirm(self, _KEPT_HERE, "Close the project"):
            return False
        self._drop_page()
        project, self.project = self.project, None
        try:
            self._wait_for_saving(project.close)
        except StudioError:
            if not unsaved:  # otherwise the user has just agreed
                raise
        if show_start:
            self._build_page()
        return True

    def import_files(
        self, paths: Sequence[Path] = (), *, as_new: bool = False, as_predictions: bool = False
    ) -> None:
        from gcm_studio.ui.importing.import_dialog import ImportDialog

        dialog = ImportDialog(self, paths, None if as_new else self.project)
        dialog.project_created.connect(self.open_project)
        dialog.choice.tasks.choose(last_task(self.preferences))
        if as_predictions:
            dialog.expect_predictions()
        dialog.accepted.connect(
            lambda: self._after_import(dialog.choice.task, dialog.runs, as_new=as_new)
        )
        dialog.open()

    def _wait_for_saving(self, step: Callable[[], object]) -> None:
        with suppress(StoppedWaiting):
            wait_for_drive(self, "Saving", step)

    def _export(self) -> None:
        from gcm_studio.ui.exporting.export_dialog import show_export

        assert self.page is not None
        show_export(self, self.page.workspace)

    def _benchmark(self) -> None:
        from gcm_studio.ui.compare.benchmark.benchmark_dialog import open_benchmark

        open_benchmark(self, self.page.workspace if self.page and not self._blinded else None)

    def _show_models(self) -> None:
        from gcm_studio.ui.models.models_dialog import ModelsDialog

        ModelsDialog(self).open()

    def _show_manual(self) -> None:
        from gcm_studio.ui.shell.manual import show_manual

        show_manual(self)

    def _receive(self, paths: Sequence[Path]) -> None:
        from gcm_studio.ui.team.packs.opening_pack import receive_pack_files

        receive_pack_files(self, self.project, paths, self._enter_pack)

    def _enter_pack(self, pack: "OpenedPack") -> None:
        self.open_project(pack.folder)
        if self.page is not None and pack.remark:
            self.page.workspace.confirmed.emit(pack.remark)
        if pack.warning:
            show_message(self, "The pack has changed", pack.warning)

    def _choose_pack(self) -> None:
        kinds = f"Packs (*{PACK_SUFFIX});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self, "Open pack", "", kinds)
        if name:
            self._receive([Path(name)])

    def _after_import(self, task: str, runs: Sequence[Run], *, as_new: bool) -> None:
        if task:
            self.preferences.set(TASK_KEY, task)
        if self.page is not None:
            if task and not as_new:
                self.page.show_task(task)
            if not as_new:
                self._show_imported(self.page, runs)
            self.page.centre.setFocus()

    @staticmethod
    def _show_imported(page: ProjectPage, runs: Sequence[Run]) -> None:
        """Open the first run where it is shown. In Mark and Propose, detections are pre-labels."""
        views = {each.run_type: each.view for each in RUN_VIEWS}
        for run in runs:
            is_wanted_here = isinstance(run, Detections) and page.entry.tab in ("Mark", "Propose")
            if type(run) in views and not is_wanted_here:
                page.show_view(views[type(run)])
                page.view.show_run(run.name)
                return

    def _choose_project(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Open project", str(projects_folder()))
        if folder:
            self.open_project(Path(folder))

    def _ask_annotator(self) -> None:
        assert self.project is not None
        dialog = AnnotatorDialog(self, self.project.annotator, team_of(self.project.study))
        dialog.named.connect(self._become)
        if not self.project.annotator:
            dialog.rejected.connect(self.close_project)
            dialog.accepted.connect(self._offer_stranded)
        dialog.open()

    def _offer_stranded(self) -> None:
        if (project := self.project) is not None:
            stranded = project.store.stranded
            offer_stranded(self, project, [work for work in stranded if stranded[work]])

    def _become(self, annotator: str) -> None:
        assert self.project is not None
        if annotator == self.project.annotator or not self._may_stop_job():
            return
        before = self.page.place if self.page is not None and self.project.annotator else None
        self.preferences.set("annotator", annotator)
        self._drop_page()
        self.project.annotator = annotator
        self._build_page()
        if self.page is not None and before is not None:
            self.page.take_over(before)

    def _may_stop_job(self) -> bool:
        return self.page is None or may_stop_jobs(self.page)

    def _unless_blinded(self, act: Callable[[], object]) -> None:
        """Run a command unless marking is blind. A pack holds no other annotator's marks."""
        if self._blinded and self._pack is None:
            show_message(self, "Marking is blind", _BLIND)
        else:
            act()

    @property
    def _blinded(self) -> bool:
        return self.page is not None and self.page.workspace.blinded

    def _choose_theme(self, theme: str) -> None:
        self.preferences.set("theme", theme)
        if self.page is not None and self.page.running_job is not None:
            self.page.workspace.warned.emit("The theme will change once the running job has ended.")
        self._restyle()

    def _restyle(self) -> None:
        """Apply the theme. That rebuilds the page, so it waits for running jobs and dialogs."""
        asking = any(one.isVisible() and one.isModal() for one in self.findChildren(QDialog))
        if self.page is not None and (asking or self.page.running_job is not None):
            self._restyle_later.start()
            return
        self._restyle_later.stop()
        self._apply_theme()
        self._build_page()

    def _apply_theme(self) -> None:
        theme = self.preferences.text("theme")
        apply_theme(theme)
        self.commands.tick_theme(theme)
        self.commands.paint_icons()

    def _drop_page(self) -> None:
        if self.page is not None:
            self.page.workspace.closing.emit()
            self.page.workspace.detach()
            self.page = self.pack_bar = None

    def _build_page(self) -> None:
        self._drop_page()
        if self.project is None:
            self._show_start_page()
        else:
            self._show_project_page(self.project)
        self._bind()

    def _show_start_page(self) -> None:
        from gcm_studio.ui.start.start_page import StartPage

        start = StartPage(self.preferences)
        start.open_requested.connect(self.open_project)
        start.browse_requested.connect(self._choose_project)
        start.pack_requested.connect(self._choose_pack)
        start.tutorials_requested.connect(self._show_manual)
        start.new_requested.connect(self.import_files)
        self.setCentralWidget(start)
        self.setWindowTitle("GCM Studio")
        start.setFocus()

    def _show_project_page(self, project: OpenProject) -> None:
        pack = self._pack
        self.page = ProjectPage(project, self.preferences, self.commands, in_pack=pack is not None)
        self.page.view_changed.connect(self._bind)
        self.page.import_requested.connect(self.import_files)
        self.page.run_import_requested.connect(partial(self.import_files, as_predictions=True))
        self.setCentralWidget(self.page)
        if pack is not None:
            from gcm_studio.ui.team.packs.pack_bar import PackBar

            self.pack_bar = PackBar(self.page.workspace, pack)
            self.page.rows.addWidget(self.pack_bar)
        self.setWindowTitle(f"{pack.study if pack else project.folder.stem} – GCM Studio")
        self.page.centre.setFocus()

    def _bind(self) -> None:
        handlers = dict(self._own_handlers())
        if self.page is not None:
            handlers |= {**self._project_handlers(self.page.workspace), **self.page.handlers()}
        if self.pack_bar is not None:
            handlers = {name: act for name, act in handlers.items() if name not in _NOT_IN_A_PACK}
            handlers["send_back"] = self.pack_bar.send
        self.commands.bind(handlers, self.page.titles_of_commands if self.page else {})

    def _own_handlers(self) -> Handlers:
        return {
            "new_project": partial(self.import_files, as_new=True),
            "open_project": self._choose_project,
            "open_pack": self._choose_pack,
            "benchmark": self._benchmark,
            "models": self._show_models,
            "quit": self.close,
            "manual": self._show_manual,
            "sample_files": partial(give_sample_files, self),
            "keys": lambda: KeysDialog(self).open(),
            "launcher": partial(make_launcher, self),
            "about": partial(show_about, self),
            "theme_system": partial(self._choose_theme, "system"),
            "theme_light": partial(self._choose_theme, "light"),
            "theme_dark": partial(self._choose_theme, "dark"),
        }

    def _project_handlers(self, workspace: Workspace) -> Handlers:
        return {
            "import": self.import_files,
            "export": partial(self._unless_blinded, self._export),
            "report": partial(self._unless_blinded, partial(self._report, workspace)),
            "detect": partial(self._detect, workspace),
            "make_packs": partial(self._make_packs, workspace),
            "merge": partial(self._merge, workspace),
            "recover": partial(recover_edits, self, workspace.project),
            "close_project": self.close_project,
            "switch_annotator": self._ask_annotator,
        }

    def _report(self, workspace: Workspace) -> None:
        from gcm_studio.ui.analysis.report_panel import show_report

        show_report(self, workspace)

    def _make_packs(self, workspace: Workspace) -> None:
        from gcm_studio.ui.team.packs.packs_panel import show_packs

        show_packs(self, workspace)

    def _merge(self, workspace: Workspace) -> None:
        from gcm_studio.ui.team.packs.merge_dialog import choose_returns

        choose_returns(self, workspace.project)

    def _detect(self, workspace: Workspace) -> None:
        from gcm_studio.ui.boxes.pre_labels.detector_dialog import DetectorDialog

        DetectorDialog(self, workspace).open()

    def event(self, event: QEvent) -> bool:
        offered = event.type() == QEvent.Type.ShortcutOverride
        if offered and isinstance(event, QKeyEvent) and self._belongs_to_focus(event.key()):
            event.accept()
            return True
        with gui_priority():
            return super().event(event)

    def _belongs_to_focus(self, key: int) -> bool:
        focus = self.focusWidget()
        if self.page is None or focus is None or focus is self.page.centre:
            return False
        return keeps_key(focus, key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.page is not None:
            self.page.centre.setFocus()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        from gcm_studio.project.team.packs.merging import returned_files

        paths = dropped_paths(event)
        look = partial(wait_for_drive, self, "Looking at the files")
        if len(paths) == 1 and look(partial(is_project, paths[0])):
            self.open_project(paths[0])
        elif look(lambda: any(map(is_archive, returned_files(paths)))):
            self._receive(paths)
        else:
            self.import_files(paths, as_new=self.pack_bar is not None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.set("geometry", self.saveGeometry())
        event.setAccepted(self.close_project(show_start=False))
