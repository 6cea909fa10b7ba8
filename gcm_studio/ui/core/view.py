"""What the project page asks of a view."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.project.team.comments import CommentSubject
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.workspace import Workspace


@dataclass(frozen=True)
class Prompt:
    """The line above the canvas: where the user is, and what to do next."""

    title: str
    hint: str = ""


@dataclass(frozen=True)
class ItemProgress:
    """The second line of an item in the list."""

    text: str = ""
    done: float = 0.0  # from 0 to 1; the list filters on it
    flagged: bool = False


class Sheet(QWidget):
    """A view's other face. While it is open it has the whole page, the prompt and the commands.

    The view stays active behind it, and so goes on with its live results.
    """

    toggled = Signal()
    changed = Signal()  # its prompt

    is_open = False

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.toggled.emit()

    def handlers(self) -> Handlers:
        return {}

    @property
    def titles_of_commands(self) -> Mapping[str, str]:
        return {}

    def prompt(self) -> Prompt:
        return Prompt("")


class View(QObject):
    """A tab's content, made when first shown. `__init__` sets `side`, and may set other widgets."""

    changed = Signal()  # its prompt or progress changed, other than by an edit or a move
    commands_changed = Signal()  # those that it answers
    centre_changed = Signal()  # `centre` or `shows_items`
    run_import_requested = Signal()

    side: QWidget  # the right-hand column
    centre: QWidget | None = None  # takes the place of the canvas
    below: QWidget | None = None  # goes under the canvas, for a wide table
    foot: QWidget | None = None  # a strip along the canvas's lower edge, as high as it asks to be
    parts: QWidget | None = None  # a choice among its own parts, for the row of pages
    sheet: Sheet | None = None  # of crops, which the user opens and closes
    shows_items = True
    shows_side = True  # it may change, with `changed`
    steps_items = True  # whether the keys for the next and previous item work
    follows_own_list = (
        False  # an annotator who was assigned items goes through those, in their order
    )
    came_from = ""  # the task of the view that was shown before it
    titles_of_commands: ClassVar[Mapping[str, str]] = {}  # where it has better words for them
    may_flip = False  # the canvas may show specimens of the reflected side flipped
    lists_guide = False  # a guide that is none of the items comes before them

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace)
        self.workspace, self.canvas = workspace, canvas
        self.active = False  # a view that is not active makes no edit and does no heavy work

    def enter(self) -> None:
        """It has become the active view: give the canvas its tool and layers."""

    def leave(self) -> None:
        """Another view is about to take its place."""

    def show_run(self, name: str) -> None:
        """Turn to a new run of the kind that it shows."""

    def handlers(self) -> Handlers:
        """The commands of `ui/core/actions.py` that it answers."""
        return {}

    def prompt(self) -> Prompt:
        return Prompt("")

    def comment_subject(self) -> CommentSubject:
        """The marks that a comment written now would be about."""
        return CommentSubject()

    def selected_boxes(self) -> list[str]:
        return []

    def show_box(self, box: str) -> None:
        """Select a box and bring it into sight, if this view has boxes."""

    def pending_step(self) -> str:
        """What its own handler of `undo` would take back, that is not yet in the project."""
        return ""

    def progress(self, item: str) -> ItemProgress:
        return ItemProgress()

    def work_item_progress(self, work_item: WorkItem) -> ItemProgress:
        """The progress of one repeat, for a view that follows an annotator's own list."""
        return self.progress(work_item.item)

    def following_item(self) -> str:
        """Where the user will probably go next, so that it can be prepared. It may be empty."""
        order, here = self.workspace.worklist, self.workspace.work_item
        following = order[order.index(here) + 1 :][:1] if here in order else []
        return following[0].item if following else ""

    def go_to_unfinished(self, step: int) -> bool:
        return self.go_to_next(step, lambda progress: progress.done < 1)

    def go_to_next(self, step: int, wanted: Callable[[ItemProgress], bool]) -> bool:
        """Go to the nearest other work item that is wanted, round the end if need be."""
        order, here = self.workspace.worklist[::step], self.workspace.work_item
        at = order.index(here) if here in order else 0
        for work_item in order[at + 1 :] + order[:at]:
            if wanted(self.work_item_progress(work_item)):
                self.workspace.go_to_work_item(work_item)
                return True
        return False
