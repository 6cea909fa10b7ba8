"""The samples, as cards with images."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.samples.catalogue import Sample, list_samples, sample_project
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.card import RADIUS, Card
from gcm_studio.ui.widgets.controls import column, label, row
from gcm_studio.ui.widgets.dialogs.messages import show_message

_COLUMNS = 4


class _Cover(QWidget):
    """A drawing is shown whole; a photograph fills the space."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._image = QImage(str(path))
        self.setMinimumSize(110, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(200, 168)

    def paintEvent(self, event: QPaintEvent) -> None:
        modes, ratio = Qt.AspectRatioMode, self.devicePixelRatioF()
        drawing = self._image.hasAlphaChannel()
        image = self._image.scaled(
            self.size() * ratio,
            modes.KeepAspectRatio if drawing else modes.KeepAspectRatioByExpanding,
            Qt.TransformationMode.SmoothTransformation,
        )
        whole, place = QRectF(self.rect()), QRectF(0, 0, image.width(), image.height())
        place.setSize(place.size() / ratio)
        place.moveCenter(whole.center())
        rounded = QPainterPath()
        rounded.addRoundedRect(whole, RADIUS - 4, RADIUS - 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(rounded, QColor(colours().window))
            painter.setClipPath(rounded)
            painter.drawImage(place, image)


class SampleGallery(QWidget):
    ready = Signal(object)  # the Path of the user's copy of the chosen sample

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        self._notes: dict[str, QLabel] = {}
        self._copier = Latest(self, catch=StudioError)
        self._copier.done.connect(self._copied)
        self._copier.failed.connect(self._refused)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(16)
        cell = 0
        for sample in list_samples():
            self.cards[sample.name] = self._card(sample)
            width = 2 if sample.about.proposes else 1
            grid.addWidget(self.cards[sample.name], *divmod(cell, _COLUMNS), 1, width)
            cell += width
        for place in range(_COLUMNS):
            grid.setColumnStretch(place, 1)

    def _card(self, sample: Sample) -> Card:
        about = sample.about
        self._notes[sample.name] = label("", "muted")
        description = label(about.description, "muted", wrap=True)
        description.setAlignment(Qt.AlignmentFlag.AlignTop)
        description.setMinimumHeight(4 * description.fontMetrics().lineSpacing())
        heading = row(label(about.title, "prompt"), None, self._notes[sample.name])
        words = column(heading, description, spacing=4)
        words.setContentsMargins(8, 6, 8, 0)
        layout = column(_Cover(sample.preview), words, spacing=4, margin=6)
        layout.setStretch(0, 1)
        return Card(about.title, layout, partial(self._open, sample))

    def _open(self, sample: Sample) -> None:
        if not self._copier.busy:  # or a double click would open it twice
            self._notes[sample.name].setText("Opening…")
            self._copier.request(partial(sample_project, sample))

    def _copied(self, folder: Path) -> None:
        self._clear_notes()
        self.ready.emit(folder)

    def _refused(self, error: StudioError) -> None:
        self._clear_notes()
        show_message(self.window(), "The sample cannot be opened", str(error))

    def _clear_notes(self) -> None:
        for note in self._notes.values():
            note.clear()
