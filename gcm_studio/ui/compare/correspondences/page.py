"""What the Compare view asks of each of its pages."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from gcm_studio.ui.compare.correspondences.comparison import Comparison
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt


class Page(QFrame):
    """Only the page in sight is called, and only while there is a run to show."""

    changed = Signal()  # its prompt

    def __init__(self, comparison: Comparison) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.comparison, self.workspace = comparison, comparison.workspace

    def refresh(self) -> None:
        """The runs have changed, or the page has come into sight."""

    def follow_item(self) -> None:
        """The user has moved to another item."""

    def handlers(self) -> Handlers:
        return {}

    def prompt(self) -> Prompt:
        raise NotImplementedError


def onward(ids: Sequence[str], here: int, step: int) -> Iterator[str]:
    """Round a list from one place, either way, ending on that place.

    >>> list(onward("abc", 0, -1))
    ['c', 'b', 'a']
    """
    for count in range(1, len(ids) + 1):
        yield ids[(here + step * count) % len(ids)]
