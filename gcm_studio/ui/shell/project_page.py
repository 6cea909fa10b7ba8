"""The page for an open project. It only composes: views do the work."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QWidget

from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.key_pointer import KeyPointer
from gcm_studio.ui.canvas.tool import Tool
from gcm_studio.ui.core.actions import Actions, Handlers
from gcm_studio.ui.core.preferences import LastPosition, Preferences
from gcm_studio.ui.core.view import ItemProgress, Prompt, Sheet, View
from gcm_studio.ui.core.view_options import ViewOptions
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.relink_dialog import RelinkDialog
from gcm_studio.ui.items.empty_subset import EmptySubset
from gcm_studio.ui.items.fields_dialog import FieldsDialog
from gcm_studio.ui.items.item_dialogs import ask_to_remove, ask_to_rename
from gcm_studio.ui.landmarks.protocol_files import reuse_protocol, save_protocol
from gcm_studio.ui.shell.empty_project import EmptyProject
from gcm_studio.ui.shell.header import Header
from gcm_studio.ui.shell.item_list import ItemList
from gcm_studio.ui.shell.page_bar import PageBar
from gcm_studio.ui.shell.prompt_bar import PromptBar, WarningBanner
from gcm_studio.ui.shell.task_hint import TaskHint
from gcm_studio.ui.shell.views import (
    TASK_KEY,
    VIEWS,
    ViewEntry,
    first_task,
    first_view,
    has_only_images,
    tab_view,
    tabs_of,
    tasks_of,
    view_entry,
)
from gcm_studio.ui.sides.sides_dialog import SidesDialog
from gcm_studio.ui.specimens.specimens_dialog import SpecimensDialog
from gcm_studio.ui.specimens.specimens_hint import SpecimensHint
from gcm_studio.ui.team.comments_panel import CommentsPanel
from gcm_studio.ui.widgets.controls import column, frame
from gcm_studio.ui.widgets.job_bar import JobBar, running_job
from gcm_studio.ui.widgets.overlay import BottomOverlay
from gcm_studio.ui.widgets.panel import ScrolledColumn, remember_shares, stacked

_ZOOM_STEP = 1.5
_OF_ITEMS = ("make_specimens", "edit_fields", "set_sides", "rename_items", "remove_items")


class _Stack(QStackedWidget):
    def show_widget(self, widget: QWidget) -> None:
        """Only the shown widget is held, so that the others' minimum sizes do not count."""
        if (shown := self.currentWidget()) is not widget:
            if shown is not None:
                self.removeWidget(shown)
            self.addWidget(widget)
            widget.show()


def _above(main: QWidget, strip: QWidget) -> QWidget:
    layout = column(main, strip, spacing=0)
    layout.setStretch(0, 1)
    return frame(layout)


class ProjectPage(QWidget):
    view_changed = Signal()
    import_requested = Signal()
    run_import_requested = Signal()

    def __init__(
        self,
        project: OpenProject,
        preferences: Preferences,
        actions: Actions,
        *,
        in_pack: bool = False,
    ) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(project, preferences, self, in_pack=in_pack)
        place = preferences.place(project.folder, project.annotator)
        workspace.go_to(place.item)
        workspace.own_work_item = WorkItem(place.turn_item, place.turn_repeat)
        workspace.set_unblinded(place.unblinded)
        self.canvas = Canvas(workspace)
        self.canvas.setAccessibleName("Canvas")
        self.pointer = KeyPointer(self.canvas)
        self.view, self.entry = View(workspace, self.canvas), VIEWS[0]
        self._views: dict[str, View] = {}
        self.header = Header(workspace, actions, self._show_tab)
        self.page_bar = PageBar(workspace, self.show_view)
        self.items = ItemList(workspace, self._progress)
        self.prompt_bar, self.banner = PromptBar(workspace, actions), WarningBanner(workspace)
        self.first_step = TaskHint(workspace, self.show_task)
        self.specimens_hint = SpecimensHint(workspace, self._make_specimens)
        self.invitation = EmptyProject(self.import_requested.emit)
        self.empty_subset = EmptySubset(workspace, self._choose_subset)
        self.own_comments = CommentsPanel(workspace, reviewing=False)
        self.review_comments = CommentsPanel(workspace, reviewing=True)
        self._actions = actions
        self._centre, self._below, self._side = _Stack(), _Stack(), _Stack()
        self._lay_out()
        self.banner.refresh()
        self.header.tasks.chosen.connect(self.show_task)
        self.items.picked.connect(self._focus_centre)
        self.items.list.customContextMenuRequested.connect(self._show_item_menu)
        for bar in (self.items.subset_bar, self.prompt_bar.subset_bar):
            bar.fields_requested.connect(self._edit_fields)
        workspace.view_requested.connect(self.show_view)
        tasks, remembered = tasks_of(project.study, in_pack=in_pack), view_entry(place.view)
        known = (
            remembered is not None and remembered.task in tasks and remembered.is_open(workspace)
        )
        self.show_view(place.view if known else first_view(first_task(workspace), workspace))
        if has_only_images(project.study):  # another project's choice must not change this one
            self._remember_place()
        if place.landmark and place.item == workspace.item:
            workspace.choose_landmark(place.landmark)
        workspace.study_changed.connect(self._show_prompt)
        workspace.item_changed.connect(self._show_centre)
        workspace.subset_changed.connect(self._show_centre)
        workspace.subset_changed.connect(self.view_changed)
        workspace.item_changed.connect(self.pointer.aim)
        workspace.visibility_changed.connect(
            self._follow_visibility, Qt.ConnectionType.QueuedConnection
        )
        for moved in (workspace.item_changed, workspace.landmark_changed, self.view_changed):
            moved.connect(self._show_prompt)
            moved.connect(self._remember_place)

    def _lay_out(self) -> None:
        self._centre.show_widget(self.canvas)
        for stand_in in (self.invitation, self.empty_subset):
            stand_in.setParent(self._centre)
            stand_in.hide()
        self._image_column = column(self._centre, spacing=0)
        self._image_column.setStretch(0, 1)
        middle = stacked(frame(self._image_column), self._below, sizes=(2, 1))
        self._columns = QSplitter(Qt.Orientation.Horizontal, handleWidth=1)
        self._columns.setChildrenCollapsible(False)
        centre = frame(column(self.prompt_bar, middle, spacing=0))
        BottomOverlay(centre, self.banner, self.first_step, self.specimens_hint)
        self.side_column = ScrolledColumn(self._side)
        self._right = _above(self.side_column, self.review_comments)
        for part in (self.items, _above(centre, self.own_comments), self._right):
            self._columns.addWidget(part)
        self.items.setMinimumWidth(216)
        self._side.setMinimumWidth(340)
        self._columns.setStretchFactor(1, 1)
        self._columns.setSizes([250, 746, 370])
        self._columns.restoreState(self.workspace.preferences.state("columns"))
        self._columns.splitterMoved.connect(self._remember_columns)
        remember_shares(middle, self.workspace.preferences, "below")
        self.rows = column(self.header, self.page_bar, spacing=0)
        self.rows.addWidget(self._columns, 1)
        self.setLayout(self.rows)

    def show_task(self, task: str) -> None:
        if has_only_images(self.workspace.study):
            self.workspace.preferences.set(TASK_KEY, task)
        self.show_view(first_view(task, self.workspace))

    def _show_tab(self, first: str) -> None:
        entry = view_entry(first)
        assert entry is not None, first
        self.show_view(self.page_bar.last_page(entry) or tab_view(first, self.workspace))

    def show_view(self, view_id: str) -> None:
        entry = view_entry(view_id)
        assert entry is not None, view_id
        if not entry.is_open(self.workspace):
            why = "in a pack" if self.workspace.in_pack else "because marking is blind. See Team"
            self.workspace.warned.emit(f"That view is hidden {why}.")
            return
        view = self._views.get(view_id) or self._make_view(entry)
        if view is self.view:
            return
        view.came_from = self.entry.task if self.view.active else ""
        if self.view.sheet is not None:
            self.view.sheet.set_open(False)
        self.view.leave()
        self.view.active = False
        if self.view.foot is not None:
            self.view.foot.hide()
        # A ruler lies on the image, outside the boxes of its specimens.
        on_images = entry.task == "boxes" or (entry.id == "scale" and self.workspace.study.regions)
        self.workspace.item_noun = "image" if on_images else entry.item_noun
        self.workspace.choose_task("boxes" if on_images else "landmarks")
        self.workspace.choose_worklist(own_list=view.follows_own_list, with_guide=view.lists_guide)
        self.view, self.entry, view.active = view, entry, True
        for panel in (self.own_comments, self.review_comments):
            panel.follow(None, "")  # first, or its height and the new side's would grow the window
        self._side.show_widget(view.side)
        if view.below is not None:
            self._below.show_widget(view.below)
        self._show_parts()
        self.header.show_view(entry)
        self.page_bar.show_view(entry, view.parts)
        self.first_step.show_view(entry)
        self.specimens_hint.want(entry.task == "landmarks" and entry.tab == "Mark")
        self.canvas.use(Tool())
        self.canvas.allow_flip(view.may_flip)
        view.enter()
        is_marking = entry.tab == "Mark" and view.follows_own_list
        is_reviewing = entry.id.startswith("review_") and not self.workspace.in_pack
        self.own_comments.follow(view if is_marking else None, entry.task)
        self.review_comments.follow(view if is_reviewing else None, entry.task)
        self.items.bar.refresh()
        self.items.filter()
        self.items.refresh()
        self._show_prompt()
        self._focus_centre()
        self.view_changed.emit()

    def _make_view(self, entry: ViewEntry) -> View:
        view = self._views[entry.id] = entry.load()(self.workspace, self.canvas)
        if view.foot is not None:
            self._image_column.addWidget(view.foot)
        view.changed.connect(self._show_prompt)
        view.changed.connect(self.items.refresh)
        view.changed.connect(self._show_side)
        view.changed.connect(self.review_comments.refresh)
        view.commands_changed.connect(self.view_changed)
        view.centre_changed.connect(self._follow_centre)
        view.run_import_requested.connect(self.run_import_requested)
        if view.sheet is not None:
            view.sheet.toggled.connect(self._follow_centre)
            view.sheet.changed.connect(self._show_prompt)
        if isinstance(view.side, QSplitter):
            remember_shares(view.side, self.workspace.preferences, f"side/{entry.id}")
        return view

    @property
    def sheet(self) -> Sheet | None:
        """The view's sheet, while that is open."""
        return self.view.sheet if self.view.sheet and self.view.sheet.is_open else None

    @property
    def _shows_items(self) -> bool:
        return self.view.shows_items and self.sheet is None

    def _show_parts(self) -> None:
        self._show_centre()
        self.items.setVisible(self._shows_items)
        self.items.subset_bar.refresh()
        self.prompt_bar.subset_bar.want(not self._shows_items)

    def _follow_centre(self) -> None:
        self._show_parts()
        self._show_prompt()
        self._focus_centre()
        self.view_changed.emit()

    @property
    def place(self) -> LastPosition:
        workspace = self.workspace
        return LastPosition(
            view=self.entry.id,
            item=workspace.item,
            landmark=workspace.landmark,
            turn_item=workspace.own_work_item.item,
            turn_repeat=workspace.own_work_item.repeat,
            unblinded=workspace.unblinded,
        )

    @property
    def running_job(self) -> JobBar | None:
        """Work that would be lost with this page."""
        return running_job(self)

    def take_over(self, place: LastPosition) -> None:
        """Go where the annotator before was, as far as this one may."""
        entry = view_entry(place.view)
        assert entry is not None, place.view
        self.show_view(entry.id if entry.is_open(self.workspace) else tabs_of(entry.task)["Mark"])
        if WorkItem(place.item) in self.workspace.worklist:
            # In Mark, their own next landmark is the one to place.
            landmark = None if self.view.follows_own_list else place.landmark
            self.workspace.go_to(place.item, landmark)

    def handlers(self) -> Handlers:
        canvas, workspace = self.canvas, self.workspace
        tabs = enumerate(tabs_of(self.entry.task, workspace).values(), start=1)
        of_canvas: Handlers = {
            "pointer": self.pointer.toggle,
            "fit": canvas.fit,
            "zoom_in": partial(self._zoom, _ZOOM_STEP),
            "zoom_out": partial(self._zoom, 1 / _ZOOM_STEP),
            "hide_marks": canvas.toggle_marks,
            "contrast": canvas.adjust_contrast,
            "loupe": canvas.toggle_loupe,
            "keep_zoom": partial(workspace.shared(ViewOptions).toggle, "keep_zoom"),
        }
        steps: Handlers = {
            "next_item": partial(self.items.step, 1),
            "previous_item": partial(self.items.step, -1),
        }
        sheet = self.view.sheet
        return {
            "undo": workspace.undo,
            "redo": workspace.redo,
            **(steps if self.view.steps_items and not self.sheet else {}),
            "save_protocol": partial(save_protocol, workspace, self),
            "reuse_protocol": partial(reuse_protocol, workspace, self),
            "relink": lambda: RelinkDialog(self, workspace).open(),
            "set_scale": partial(self.show_view, "scale"),
            **({"find_item": self.items.search.setFocus} if self._shows_items else {}),
            **self._item_handlers(),
            **{f"tab_{number}": partial(self._show_tab, view) for number, view in tabs},
            **(of_canvas if self.view.centre is None and not self.sheet else {}),
            **({"crops": partial(self.show_view, "box_crops")} if self._leads_to_crops else {}),
            **({"crops": lambda: sheet.set_open(not sheet.is_open)} if sheet else {}),
            **({} if self.empty_subset.applies else (self.sheet or self.view).handlers()),
        }

    @property
    def _leads_to_crops(self) -> bool:
        return self.entry.id in ("review_boxes", "evaluate") and not self.workspace.in_pack

    def _item_handlers(self) -> Handlers:
        workspace, handlers = self.workspace, {}
        if self.items.subset_bar.is_offered:
            handlers["choose_subset"] = self._choose_subset
        if workspace.study.items and not workspace.hides_fields:
            handlers["edit_fields"] = self._edit_fields
            if self.entry.task == "boxes" or workspace.study.classes:
                handlers["make_specimens"] = self._make_specimens
            if self.entry.task == "landmarks":
                handlers["set_sides"] = self._set_sides
            if self._shows_items and workspace.item:
                handlers["rename_items"] = lambda: ask_to_rename(
                    workspace, self, self.items.selected
                )
                handlers["remove_items"] = lambda: ask_to_remove(
                    workspace, self, self.items.selected
                )
        return handlers

    def _choose_subset(self) -> None:
        (self.items if self._shows_items else self.prompt_bar).subset_bar.choose()

    def _edit_fields(self) -> None:
        FieldsDialog(self.workspace, self, self.items.selected if self._shows_items else ()).open()

    def _make_specimens(self) -> None:
        items = self.items.selected if self._shows_items else ()
        SpecimensDialog(self.workspace, self, items, self.view.selected_boxes()).open()

    def _set_sides(self) -> None:
        SidesDialog(self.workspace, self, self.items.selected if self._shows_items else ()).open()

    def _show_item_menu(self, place: QPoint) -> None:
        if self._actions["rename_items"].isEnabled():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for command in _OF_ITEMS:
                menu.addAction(self._actions[command])
            menu.popup(self.items.list.viewport().mapToGlobal(place))

    @property
    def titles_of_commands(self) -> dict[str, str]:
        """The menus' words for the task and the view that are shown."""
        noun = self.entry.item_noun
        return {
            "next_item": f"Next {noun}",
            "previous_item": f"Previous {noun}",
            "find_item": f"Find {noun}",
            "rename_items": f"Rename selected {noun}s…",
            "remove_items": f"Remove selected {noun}s…",
            **(self.sheet or self.view).titles_of_commands,
        }

    @property
    def centre(self) -> QWidget:
        if self.empty_subset.applies:
            return self.empty_subset
        usual = self.canvas if self.workspace.item else self.invitation
        return self.sheet or self.view.centre or usual

    def _show_centre(self) -> None:
        self._centre.show_widget(self.centre)
        if self.view.foot is not None:
            self.view.foot.setVisible(self.centre is self.canvas)
        self._show_side()
        self._below.setVisible(bool(self.view.below and self.workspace.item and not self.sheet))

    def _show_side(self) -> None:
        covered = self.empty_subset.applies or self.sheet
        self._right.setVisible(self.view.shows_side and not covered)

    def _zoom(self, factor: float) -> None:
        self.canvas.zoom(factor, self.pointer.pixel)
        self.pointer.aim()

    def _focus_centre(self) -> None:
        self.centre.setFocus()

    def _progress(self, work_item: WorkItem) -> ItemProgress:
        progress = self.view.work_item_progress(work_item)
        for panel in (self.own_comments, self.review_comments):
            progress = panel.with_count(work_item, progress)
        return progress

    def _follow_visibility(self) -> None:
        if not self.entry.is_open(self.workspace):
            self.show_view(tabs_of(self.entry.task)["Mark"])
        self.header.show_view(self.entry)
        self.view_changed.emit()

    def _show_prompt(self) -> None:
        empty = Prompt("This project is empty", "Drop files here, or choose File > Import.")
        if self.empty_subset.applies:
            empty = self.empty_subset.prompt()
        shown = self.sheet or self.view
        self.prompt_bar.show_prompt(shown.prompt() if self.workspace.item else empty)
        self.header.show_pending_step(self.view.pending_step())

    def _remember_place(self) -> None:
        workspace = self.workspace
        workspace.preferences.set_place(workspace.project.folder, workspace.annotator, self.place)

    def _remember_columns(self) -> None:
        self.workspace.preferences.set("columns", self._columns.saveState())
