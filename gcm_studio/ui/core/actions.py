"""Every command of the window, in one table: menus, keys and the list of keys come from it."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from gcm_studio.gui_priority import gui_priority
from gcm_studio.ui.core.theme import icon
from gcm_studio.ui.widgets.controls import menu_text

Handlers = Mapping[str, Callable[[], object]]
"""What the window, the page or a view does for each command that it answers, by id."""


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    menu: str = ""  # none: reached by its keys alone
    keys: tuple[str, ...] = ()  # Qt turns Ctrl into Cmd on macOS
    symbol: str = ""
    starts_group: bool = False
    checkable: bool = False

    @property
    def hides(self) -> bool:
        """Whether it leaves its menu while nothing answers it. Others are greyed out."""
        return self.menu in ("Edit", "Go") or self.id in _OF_ONE_VIEW


MOST_TABS = 7
_OF_ONE_VIEW = ("export_corrections", "send_back")
_ARROWS = ("Left", "Right", "Up", "Down")
# The main key and the keypad's. A menu shows the first, so that is the name on the keyboard.
_ENTER = ("Return", "Enter") if sys.platform == "darwin" else ("Enter", "Return")
_CTRL_ENTER = tuple(f"Ctrl+{key}" for key in _ENTER)
# Left to itself, macOS moves entries to the application's menu by their words, a user's too.
_MAC_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


def _arrow_commands(verb: str, held: str = "") -> Iterator[Command]:
    for key in _ARROWS:
        name = f"{verb}_{key.lower()}"
        yield Command(name, verb.title(), keys=(f"{held}{key}",))
        yield Command(f"{name}_far", verb.title(), keys=(f"{held}Shift+{key}",))


COMMANDS = (
    Command("new_project", "New project…", "File", ("Ctrl+N",), "plus"),
    Command("open_project", "Open project…", "File", ("Ctrl+O",), "folder-open"),
    Command("open_pack", "Open pack…", "File", ("Ctrl+Shift+O",), "package"),
    Command("import", "Import…", "File", ("Ctrl+I",), "download-simple", starts_group=True),
    Command("export", "Export…", "File", ("Ctrl+E",), "export"),
    Command("export_corrections", "Export corrected labels…", "File", (), "export"),
    Command("report", "Save report…", "File", (), "article"),
    Command("relink", "Relink images…", "File", (), "link"),
    Command("benchmark", "Benchmark…", "File", ("Ctrl+B",), "chart-bar"),
    Command("detect", "Run a detector…", "File", (), "bounding-box"),
    Command("save_protocol", "Save protocol…", "File", (), "floppy-disk", starts_group=True),
    Command("reuse_protocol", "Reuse a protocol…", "File", (), "file-arrow-down"),
    Command("make_packs", "Make packs…", "File", (), "package", starts_group=True),
    Command("merge", "Merge returned files…", "File", (), "git-merge"),
    Command("send_back", "Send my work back…", "File", (), "paper-plane-tilt"),
    Command("recover", "Recover edits…", "File", ()),
    Command("models", "Pretrained models…", "File", (), "cube", starts_group=True),
    Command("close_project", "Close project", "File", ("Ctrl+W",), "house", starts_group=True),
    Command("quit", "Quit", "File", ("Ctrl+Q",)),
    Command("undo", "Undo", "Edit", ("Ctrl+Z",), "arrow-u-up-left"),
    Command("redo", "Redo", "Edit", ("Ctrl+Shift+Z", "Ctrl+Y"), "arrow-u-up-right"),
    Command("pointer", "Point with the keys", "Edit", ("G",), "cursor", starts_group=True),
    Command("delete", "Delete", "Edit", ("Del", "Backspace"), "trash"),
    Command("select_all", "Select all boxes", "Edit", ("Ctrl+A",)),
    Command("copy", "Copy boxes", "Edit", ("Ctrl+C",), "copy"),
    Command("paste", "Paste boxes", "Edit", ("Ctrl+V",)),
    Command("copy_previous", "Copy the previous image's boxes", "Edit", ("Shift+V",)),
    Command("absent", "Landmark is absent", "Edit", ("M",), "prohibit"),
    Command("follow_line", "Spline, or follow the line", "Edit", ("W",)),
    Command("keep", "Keep the chosen mark", "Edit", ("K",), starts_group=True),
    Command("exclude", "Exclude the chosen mark", "Edit", ("E",)),
    Command("swap", "Swap two marks", "Edit", ("S",)),
    Command("override", "Override the landmark", "Edit", ("O",)),
    Command("leave_out", "Leave out or count the annotator", "Edit", ("Shift+E",)),
    Command("difficult", "Box is difficult", "Edit", ("X",), starts_group=True),
    Command("crowd", "Box is a crowd", "Edit", ("C",)),
    Command("occluded", "Box is occluded", "Edit", ("Q",)),
    Command("attributes", "Attributes of the box…", "Edit", ("I",), "tag"),
    Command("find_class", "Find a class…", "Edit", ("/",)),
    Command("click_to_box", "Draw boxes, or click objects", "Edit", ("B",)),
    Command("next_mask", "Next mask of the clicked object", "Edit", ("V",)),
    Command("confirm", "Finish or accept", "Edit", _ENTER, "check"),
    Command("propose", "Propose the other landmarks", "Edit", ("Ctrl+R",), "magic-wand"),
    Command("accept_confident", "Accept the confident specimens", "Edit", _CTRL_ENTER),
    Command("cancel", "Cancel or deselect", "Edit", ("Esc",)),
    Command("edit_protocol", "Edit protocol", "Edit", (), "pencil-simple", starts_group=True),
    Command("set_scale", "Set scale…", "Edit", (), "ruler"),
    Command("make_specimens", "Make specimens from boxes…", "Edit", (), "selection-all"),
    Command("edit_fields", "Edit fields…", "Edit", ("Ctrl+T",), "table", starts_group=True),
    Command("set_sides", "Set left and right…", "Edit", (), "arrows-left-right"),
    Command("rename_items", "Rename specimens or images…", "Edit", ("F2",), "pencil-simple"),
    Command("remove_items", "Remove specimens or images…", "Edit", (), "minus-circle"),
    Command(
        "switch_annotator", "Switch annotator…", "Edit", ("Ctrl+U",), "user", starts_group=True
    ),
    Command("next_item", "Next specimen or image", "Go", ("D", "PgDown"), "caret-right"),
    Command("previous_item", "Previous specimen or image", "Go", ("A", "PgUp"), "caret-left"),
    Command("find_item", "Find specimen or image", "Go", ("Ctrl+F",), "magnifying-glass"),
    Command("choose_subset", "Choose a subset…", "Go", ("Ctrl+Shift+F",), "funnel"),
    Command("next_landmark", "Next landmark", "Go", ("N",), starts_group=True),
    Command("previous_landmark", "Previous landmark", "Go", ("P",)),
    Command("next_flagged", "Next flagged", "Go", ("Space",), "flag", starts_group=True),
    Command("previous_flagged", "Previous flagged", "Go", ("Shift+Space",)),
    *(Command(f"tab_{n}", f"Tab {n}", "View", (f"Ctrl+{n}",)) for n in range(1, MOST_TABS + 1)),
    Command("fit", "Fit", "View", ("F",), "corners-out", starts_group=True),
    Command("zoom_in", "Zoom in", "View", ("+", "="), "magnifying-glass-plus"),
    Command("zoom_out", "Zoom out", "View", ("-",), "magnifying-glass-minus"),
    Command("crops", "Sheet of crops", "View", ("T",), "squares-four"),
    Command("hide_marks", "Hide or show marks", "View", ("H",), "eye-slash"),
    Command("loupe", "Hide or show the loupe", "View", ("L",), "crosshair"),
    Command("contrast", "Brightness and contrast…", "View", ("Ctrl+L",), "circle-half"),
    Command("keep_zoom", "Keep the zoom", "View", ("Z",), starts_group=True, checkable=True),
    Command("follow_landmark", "Follow the landmark", "View", ("Shift+Z",), checkable=True),
    Command("one_landmark", "One landmark across specimens", "View", ("Shift+N",), checkable=True),
    Command("measurements", "Show the measurements", "View", ("Shift+M",), checkable=True),
    Command("wireframe", "Show the wireframe", "View", ("Shift+W",), checkable=True),
    Command("flip", "Show the reflected side flipped", "View", ("Shift+F",), checkable=True),
    Command("theme_system", "Follow the system's theme", "View", starts_group=True),
    Command("theme_light", "Light theme", "View"),
    Command("theme_dark", "Dark theme", "View"),
    Command("manual", "First steps and manual", "Help", ("Shift+F1",), "book-open"),
    Command("sample_files", "Copy the sample files", "Help", symbol="folder-open"),
    Command("keys", "Keys and mouse", "Help", ("F1", "?"), "keyboard"),
    Command("launcher", "Add to the menu of applications", "Help", symbol="app-window"),
    Command("about", "About GCM Studio", "Help", symbol="info"),
    *_arrow_commands("nudge"),
    *_arrow_commands("resize", held="Ctrl+"),
    *(Command(f"class_{digit}", "Box class", keys=(str(digit),)) for digit in range(1, 10)),
)


def nudge_handlers(nudge: Callable[[int, int], object], verb: str = "nudge") -> Handlers:
    """Binds the arrow keys to `nudge(right, down)`, in screen steps. "resize" is with Ctrl."""
    ways = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
    handlers = {}
    for name, (right, down) in ways.items():
        handlers[f"{verb}_{name}"] = partial(nudge, right, down)
        handlers[f"{verb}_{name}_far"] = partial(nudge, 10 * right, 10 * down)
    return handlers


def key_names(command: Command) -> list[str]:
    """A command's keys as this system writes them, such as ⌘Z. The keypad's Enter is left out."""
    keys = [key for key in command.keys if not key.endswith(_ENTER[1])]
    return [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in keys]


def key_of(command: str) -> str:
    return key_names(next(each for each in COMMANDS if each.id == command))[0]


def _set_title(action: QAction, command: Command, title: str) -> None:
    action.setText(title)
    if command.keys:
        action.setToolTip(f"{title} ({', '.join(key_names(command))})")


class Actions(QObject):
    """The window's QActions. One is enabled while something answers its command."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._handlers: Handlers = {}
        self._actions: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        self._idle: set[str] = set()
        themes = QActionGroup(self)
        for command in COMMANDS:
            action = self._actions[command.id] = self._action_for(command)
            window.addAction(action)
            if command.id.startswith("theme_"):
                action.setCheckable(True)
                themes.addAction(action)
            if command.menu:
                if command.menu not in self._menus:
                    self._menus[command.menu] = window.menuBar().addMenu(f"&{command.menu}")
                if command.starts_group:
                    self._menus[command.menu].addSeparator()
                self._menus[command.menu].addAction(action)

    def __getitem__(self, command: str) -> QAction:
        return self._actions[command]

    def bind(self, handlers: Handlers, titles: Mapping[str, str]) -> None:
        """`titles` says what commands are called for now, where that differs from the table."""
        self._handlers = handlers
        for command in COMMANDS:
            action, answered = self._actions[command.id], command.id in handlers
            if command.hides or command.id.startswith("tab_"):
                action.setVisible(answered)
            if command.hides and command.id not in ("undo", "redo"):
                _set_title(action, command, titles.get(command.id, command.title))
            action.setEnabled(answered and command.id not in self._idle)
        for title, menu in self._menus.items():
            in_use = any(one.menu == title and one.id in handlers for one in COMMANDS)
            menu.menuAction().setVisible(in_use)

    def set_idle(self, command: str, idle: bool) -> None:
        """Grey out a command that is answered, but has nothing to act on."""
        self._idle = self._idle | {command} if idle else self._idle - {command}
        self._actions[command].setEnabled(command in self._handlers and not idle)

    def tick_theme(self, theme: str) -> None:
        self._actions.get(f"theme_{theme}", self._actions["theme_system"]).setChecked(True)

    def retitle(self, command: str, title: str) -> None:
        self._actions[command].setText(menu_text(title))

    def name_tabs(self, titles: Sequence[str]) -> None:
        for number, title in enumerate(titles, start=1):
            self._actions[f"tab_{number}"].setText(title)

    def paint_icons(self) -> None:
        for command in COMMANDS:
            if command.symbol:
                self._actions[command.id].setIcon(icon(command.symbol))

    def _action_for(self, command: Command) -> QAction:
        action = QAction(self)
        _set_title(action, command, command.title)
        action.setMenuRole(_MAC_ROLES.get(command.id, QAction.MenuRole.NoRole))
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setCheckable(command.checkable)
        action.setAutoRepeat(command.id not in ("confirm", "keep"))  # would accept unseen work
        action.triggered.connect(partial(self._trigger, command.id))
        return action

    def _trigger(self, command: str, _checked: bool = False) -> None:
        with gui_priority():
            self._handlers[command]()
