"""Takes the user from one item that is to do to the next."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import ImageLoader


class ReviewRoute(QObject):
    """Items that the user has skipped come last. The next image is loaded ahead."""

    def __init__(self, workspace: Workspace, to_do: Callable[[], list[str]]) -> None:
        super().__init__(workspace)
        self._workspace, self._to_do = workspace, to_do
        self._images = workspace.shared(ImageLoader)
        self.skipped: set[str] = set()
        self._images.loaded.connect(self._fetch_ahead)
        workspace.item_changed.connect(self._fetch_ahead)

    def go_to_first(self) -> None:
        order, here = self._order(), self._workspace.item
        if order:
            at = order.index(here) + 1 if here in self.skipped and here in order else 0
            self._workspace.go_to(order[at % len(order)])

    def step(self, step: int) -> None:
        order, here = self._to_do(), self._workspace.item
        if order:
            at = order.index(here) if here in order else min(-step, 0)
            self.skipped.add(here)
            self._workspace.go_to(order[(at + step) % len(order)])

    def _order(self) -> list[str]:
        order = self._to_do()
        return [item for item in order if item not in self.skipped] or order

    def _fetch_ahead(self) -> None:
        """Once the image that is shown has come, so as not to hold that up."""
        items = self._workspace.study.items
        here = items.get(self._workspace.item)
        if here is not None and here.image and (order := self._order()) and self._images.get(here):
            following = next((item for item in order if item != here.id), here.id)
            self._images.get(items.get(following, here))
