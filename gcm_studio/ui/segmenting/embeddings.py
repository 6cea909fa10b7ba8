"""Computes embeddings before they are needed, so that a click answers at once."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.project.segmenting.prompts import crop_for_view
from gcm_studio.project.segmenting.segmenter import ImagePart, Segmenter
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace


class EmbeddingsAhead(QObject):
    """Get it by `workspace.shared`. It embeds one image at a time: the shown one, then the next."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.segmenter = Segmenter()
        self._workspace = workspace
        self._wanted: list[ImagePart] = []
        self._running: ImagePart | None = None
        self._worker = Latest(self, catch=StudioError)  # a click tries again, and says why not
        self._worker.done.connect(self._go_on)
        self._worker.failed.connect(self._go_on)

    def part_in(self, viewport: Viewport) -> ImagePart | None:
        """What a click in this view is answered from. None if the item has no image."""
        item = self._workspace.study.items.get(self._workspace.item)
        if item is None or not item.image:
            return None
        region = self._workspace.study.regions.get(item.id)
        if region or not (item.width and item.height):
            return ImagePart(item, region=region)
        known = self.segmenter.crops_of(item)
        if self._running and self._running.item == item and self._running.crop:
            known.append(self._running.crop)
        view = viewport.to_item([(0, 0), (viewport.width, viewport.height)])
        return ImagePart(item, crop_for_view(view, (item.width, item.height), known))

    def is_preparing(self, part: ImagePart) -> bool:
        return not self.segmenter.has(part) and part in (self._running, *self._wanted)

    def look_at(self, viewport: Viewport, following: str) -> None:
        workspace, shown = self._workspace, self.part_in(viewport)
        item = workspace.study.items.get(following)
        self._wanted = [shown] if shown else []
        if item and item.image:
            self._wanted.append(ImagePart(item, region=workspace.study.regions.get(following)))
        if not self._worker.busy:
            self._go_on()

    def rest(self) -> None:
        self._wanted = []

    def _go_on(self) -> None:
        self._wanted = [part for part in self._wanted if not self.segmenter.has(part)]
        self._running = part = self._wanted.pop(0) if self._wanted else None
        if part is not None:
            study, is_shown = self._workspace.study, part.item.id == self._workspace.item
            self._worker.request(partial(self.segmenter.embed, study, part, urgent=is_shown))
        self.changed.emit()
