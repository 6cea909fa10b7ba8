"""What the Outline tab's views, tools and panels share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.errors import StudioError
from gcm_studio.formats.images import read_image
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import DEFAULT_CURVE, Item, ItemCurve
from gcm_studio.project.outlines.batch import Outlines
from gcm_studio.project.outlines.changes import set_curves
from gcm_studio.project.outlines.consequences import Move, consequences, touched_curves
from gcm_studio.project.outlines.frame import PixelFrame
from gcm_studio.tracing.shades import Channel, Shades, Threshold
from gcm_studio.ui.dialogs.messages import Message
from gcm_studio.ui.views.view import ItemProgress
from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.workers import Latest
from gcm_studio.ui.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: NDArray[Any]
    shades: Shades
    frame: PixelFrame


@dataclass(frozen=True)
class Pending:
    """What the canvas shows of a change while the user is asked about it."""

    curves: list[Curve]
    moves: list[Move]


def _load(path: Path, item: Item, channel: Channel) -> Photo:
    import skimage.graph  # noqa: F401  (here, so that the first trace does not wait for it)

    pixels = read_image(path)
    shades = Shades.of(pixels, channel)
    shades.level(Threshold())  # cached, off the window's thread
    return Photo(pixels, shades, PixelFrame.of(item, pixels.shape))


def _put_aside(question: QWidget) -> None:
    """Over the side panel, so that the canvas can show what would move."""
    if page := question.parentWidget():
        corner = page.mapToGlobal(page.rect().bottomRight())
        question.move(corner - QPoint(question.width() + 12, question.height() + 40))


class Desk(QObject):
    """Get it with `workspace.shared(Desk)`."""

    changed = Signal()  # the chosen name, the threshold, the photo or the notes

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.name = self._lasting = self._usual_name()
        self.pending: Pending | None = None
        self.threshold = Threshold()
        self.photo: Photo | None = None
        self._notes: dict[tuple[str, str], tuple[object, str]] = {}  # by item and name
        self._agreed: set[tuple[str, str]] = set()  # likewise: the curves that may change unasked
        self._wanted: object = None
        self._loader = Latest(self, catch=StudioError)  # the canvas says why a picture fails
        self._loader.done.connect(self._keep)
        self._loader.failed.connect(self._forget)
        workspace.item_changed.connect(self.choose_usual)

    @property
    def curve(self) -> Curve | None:
        return self.workspace.data.curves.get(self.name)

    @property
    def loading(self) -> bool:
        return self.photo is None and self._loader.busy

    def choose(self, name: str, *, lasting: bool = False) -> None:
        """Unless it is `lasting`, only for this item: an offcut must not name the next outline."""
        self.name = name
        if lasting:
            self._lasting = name
        self.changed.emit()

    def choose_usual(self) -> None:
        self.choose(self._lasting)

    def forget_unused_name(self) -> None:
        if self._lasting not in self.workspace.study.curve_names:
            self._lasting = self._usual_name()
        self.choose_usual()

    def set_threshold(self, threshold: Threshold) -> None:
        self.threshold = threshold
        self.changed.emit()

    def load_photo(self) -> None:
        """Of the present item, unless it is there already."""
        item, channel = self.workspace.study.items.get(self.workspace.item), self.threshold.channel
        wanted = item and (item.image, item.width, item.height, item.y_up, channel)
        if wanted != self._wanted:
            self._wanted, self.photo = wanted, None
            self._loader.drop()
            if item is not None and item.image:
                path = (self.workspace.project.folder / item.image).resolve()
                self._loader.request(partial(_load, path, item, channel))

    def take_notes(self, name: str, made: Outlines) -> None:
        study, curves = self.workspace.study, {r.item: r.curve for r in made.curves}
        for item, note in (made.failures | made.doubts).items():
            if item in study.items:
                shape = curves.get(item, study.data(item).curves.get(name))
                self._notes[item, name] = ((shape, study.items[item].image), note)
        self.changed.emit()

    def note(self, item: str) -> str:
        """Why to look at it. That lapses when its curve changes, or its picture is relinked."""
        study = self.workspace.study
        grounds, note = self._notes.get((item, self.name), (None, ""))
        if not note or item not in study.items:
            return ""
        now = (study.data(item).curves.get(self.name), study.items[item].image)
        return note if grounds == now else ""

    def dismiss_note(self) -> None:
        self._notes.pop((self.workspace.item, self.name), None)
        self.changed.emit()

    def progress(self, item: str) -> ItemProgress:
        curve, note = self.workspace.study.data(item).curves.get(self.name), self.note(item)
        state = "no curve" if curve is None else "closed" if curve.closed else "open"
        return ItemProgress(
            "look at it" if note and curve else state,
            float(curve is not None and not note),
            bool(note),
        )

    def put(self, label: str, curves: Mapping[str, Curve | None]) -> None:
        self.apply(set_curves(self.workspace.study, self.workspace.item, label, curves))

    def apply(self, change: Change, then: Callable[[], object] = lambda: None) -> None:
        """If marks would move, ask first. Further changes to that curve only say what moved."""
        found, touched = consequences(self.workspace.study, change), touched_curves(change)
        lines, here = found.lines, self.workspace.item

        def go() -> None:
            self.workspace.apply(change)
            then()

        if not lines:
            go()
        elif len(touched) == 1 and touched <= self._agreed and not change.delete:
            go()
            self.workspace.told.emit(" ".join(lines).replace("will move", "moved"))
        else:
            question = self._question(change, lines)
            question.accepted.connect(partial(self._agreed.update, touched))
            question.accepted.connect(go)
            question.finished.connect(lambda _: self._show_pending(None))
            curves = [r.curve for r in change.put if isinstance(r, ItemCurve) and r.item == here]
            self._show_pending(Pending(curves, [m for m in found.moves if m.mark.item == here]))
            question.open()
            _put_aside(question)

    def _usual_name(self) -> str:
        names = self.workspace.study.curve_names
        return names[0] if names and DEFAULT_CURVE not in names else DEFAULT_CURVE

    def _show_pending(self, pending: Pending | None) -> None:
        self.pending = pending
        self.changed.emit()

    def _question(self, change: Change, lines: list[str]) -> Message:
        page = self.workspace.parent()
        assert isinstance(page, QWidget)
        text = "\n\n".join([*lines, "No click is lost: Undo puts everything back."])
        question = Message(page, f"{change.label[:1].upper()}{change.label[1:]}?", text)
        question.text.setMinimumWidth(300)
        question.setMaximumWidth(350)
        agree = button("Change it", question.accept, role="primary")
        question.body.addLayout(row(None, button("Cancel", question.reject), agree))
        agree.setDefault(True)
        agree.setFocus()
        return question

    def _keep(self, photo: Photo) -> None:
        if not self._loader.superseded:
            self.photo = photo
            self.changed.emit()

    def _forget(self) -> None:
        self.changed.emit()
