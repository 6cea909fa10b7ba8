"""Notices when an image that could not be read is worth reading again."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from gcm_studio.storage.folder import Stamp, stamp
from gcm_studio.ui.core.workers import Latest

_LOOK_MILLISECONDS = 2000
_LOOKS_BETWEEN_TRIES = 30  # of a file that has not changed: the fault may have been the drive's


class FailedImages(QObject):
    """Looks at the files on another thread, so a damaged one is not decoded at each look."""

    returned = Signal(object)  # a set of `Item.image`, which are watched no longer

    def __init__(self, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._watched: set[str] = set()
        self._tried: dict[str, Stamp] = {}  # as each file was when it was last announced
        self._looks = 0
        self._worker = Latest(self)
        self._worker.done.connect(self._announce)
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self.look)

    def add(self, image: str) -> None:
        self._watched.add(image)
        if not self._timer.isActive():
            self._timer.start()

    def look(self) -> None:
        if not self._watched:
            self._timer.stop()
        elif not self._worker.busy:
            self._worker.request(partial(_stamps, self._folder, list(self._watched)))

    def _announce(self, stamps: dict[str, Stamp | None]) -> None:
        self._looks += 1
        if self._looks % _LOOKS_BETWEEN_TRIES == 0:
            self._tried.clear()
        returned = set()
        for image, now in stamps.items():
            if now is None:
                self._tried.pop(image, None)
            elif now != self._tried.get(image):
                self._tried[image] = now
                returned.add(image)
        if returned:
            self._watched -= returned
            self.returned.emit(returned)


def _stamps(folder: Path, images: list[str]) -> dict[str, Stamp | None]:
    return {image: stamp((folder / image).resolve()) for image in images}
