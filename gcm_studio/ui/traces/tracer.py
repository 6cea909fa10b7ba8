"""Which curve is being traced, and what each click and key does to it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.item_image import ItemImage
from gcm_studio.model.records import Item, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import load_image
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.traces.curves import Drawing
from gcm_studio.project.traces.tracing import ItemTracing
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.images.failed_images import FailedImages
from gcm_studio.vision.outlines.livewire import follow_edge


class Tracer(QObject):
    """Each click is stored at once, so there is never an unfinished trace to lose."""

    changed = Signal()  # the present curve or knot, or the way of drawing

    def __init__(self, view: View, marking: Callable[[], ItemMarking], *, goes_on: bool) -> None:
        """With `goes_on`, the next untraced curve comes up once the landmarks are done."""
        super().__init__(view)
        self._view, self.workspace, self.canvas = view, view.workspace, view.canvas
        self._marking, self.goes_on = marking, goes_on
        self.with_proposals: Callable[[ItemTracing], ItemTracing] = lambda tracing: tracing
        self.curve = ""  # an id; never beside a present landmark
        self.knot: int | None = None  # what the arrows and Delete act on
        self.in_order = False  # whether a click leads on from the last, as until the curve is ended
        self._key = project_key(self.workspace.project.folder, "", "follow_lines")
        self._tracing: ItemTracing | None = None
        self._offered: tuple[Drawing, bool, Drawing] | None = None  # from what, how, and itself
        self._seen: dict[str, Trace] = {}
        self._edited = ""  # the curve that the last edit, undo or redo changed
        self._work_item = self.workspace.work_item
        self._image: tuple[Item, ItemImage | None] | None = None
        self._loader = Latest(self)
        self._loader.done.connect(self._keep_image)
        self._failed = FailedImages(self.workspace.project.folder, self)
        self._failed.returned.connect(self._try_again)
        self.workspace.study_changed.connect(self._follow_study)
        self.workspace.item_changed.connect(self.resume)
        self.workspace.landmark_changed.connect(self.resume)
        self.workspace.history_moved.connect(self._show_edited)

    @property
    def tracing(self) -> ItemTracing:
        own = ItemTracing(self._marking(), self.workspace.annotator, self.workspace.repeat)
        if (tracing := self.with_proposals(own)) != self._tracing or self._tracing is None:
            self._tracing = tracing
        return self._tracing

    @property
    def follows(self) -> bool:
        """Whether new spans follow the line in the image. Mark and the editor share the choice."""
        return self.workspace.preferences.text(self._key) == "on"

    @property
    def drawing(self) -> Drawing | None:
        """Of the present curve, if the landmarks at its ends are placed."""
        return self.tracing.drawings.get(self.curve)

    def choose(self, curve: str) -> None:
        self._set(curve)
        if self.workspace.landmark:
            self.workspace.choose_landmark("")

    def choose_knot(self, knot: int | None) -> None:
        self.knot = knot
        self.changed.emit()

    def resume(self) -> None:
        """Follow the user to another item or landmark."""
        workspace = self.workspace
        if not self._view.active or not (self.curve or workspace.study.protocol_curves):
            return
        has_moved, self._work_item = self._work_item != workspace.work_item, workspace.work_item
        if workspace.landmark:
            self._set("")
        elif self.goes_on and (has_moved or not self.curve):
            self._set(self.tracing.next_untraced())
        elif has_moved:
            self._set(self.curve)

    def catch_up(self) -> None:
        """On coming back from another view, where a curve may have been traced."""
        if self.curve and self._seen != self.tracing.traces:
            self._set(self.tracing.next_untraced() if self.goes_on else self.curve)
        self.changed.emit()

    def set_follows(self, follows: bool) -> None:
        self.workspace.preferences.set(self._key, "on" if follows else "off")
        self._load_ahead()
        self.changed.emit()

    def toggle_follows(self) -> None:
        self.set_follows(not self.follows)

    def with_knot(
        self, curve: str, at: int, removed: int, point: Floats | None, *, follows: bool
    ) -> Callable[[], Drawing]:
        """Makes a curve's drawing with a knot added, moved or removed. Any thread may call it."""
        drawing = self.tracing.drawings[curve].spliced(at, removed, point)
        before = (at - 1) % max(len(drawing.knots), 1)
        return self._following(drawing, [before] if point is None else [before, at], follows)

    def put_knot(self, at: int, removed: int, point: Floats, *, follows: bool) -> None:
        drawing = self.with_knot(self.curve, at, removed, point, follows=follows)()
        verb = "move a knot of" if removed else "add a knot to"
        self.workspace.apply(self.tracing.put(self.curve, drawing, verb))
        self.choose_knot(at)

    def remove_knot(self, at: int) -> None:
        tracing, curve = self.tracing, self.curve
        if len(tracing.free_knots(curve)) == 1 and self.in_order:
            change = tracing.delete(curve)
        else:
            drawing = self.with_knot(curve, at, 1, None, follows=self.follows)()
            change = tracing.put(curve, drawing, "remove a knot of")
        self.workspace.apply(change)
        self.choose_knot(None)

    def nudge(self, right: int, down: int) -> None:
        if self.knot is not None and (drawing := self.drawing):
            step = np.diff(self.canvas.viewport.to_item([(0, 0), (right, down)]), axis=0)[0]
            self.put_knot(self.knot, 1, drawing.knots[self.knot] + step, follows=self.follows)

    def delete(self) -> None:
        """The chosen knot, the last one while drawing, or else the whole trace."""
        free = self.tracing.free_knots(self.curve)
        if self.knot is not None or (self.in_order and free):
            self.remove_knot(free[-1] if self.knot is None else self.knot)
        elif self.curve in self.tracing.traces:
            self.workspace.apply(self.tracing.delete(self.curve))
            self._set(self.curve)

    def set_absent(self) -> None:
        self.workspace.apply(self.tracing.set_absent(self.curve))
        self._move_on()

    def finish(self) -> None:
        """With no knot of its own, a curve between two landmarks is taken as it is shown."""
        drawing, curve = self.drawing, self.curve
        if drawing is not None and self.tracing.states[curve] == "not traced yet":
            if drawing.curve() is None:
                self.workspace.warned.emit("Click more points along the curve first.")
                return
            self.workspace.apply(self.tracing.put(curve, self.as_offered(), "trace"))
        self._move_on()

    def as_offered(self) -> Drawing:
        """The present curve from its start straight to its end, or along the line between."""
        drawing = self.tracing.drawings[self.curve]
        if self._offered is None or self._offered[:2] != (drawing, self.follows):
            self._offered = (drawing, self.follows, self._following(drawing, [0], self.follows)())
        return self._offered[2]

    def prompt(self) -> Prompt:
        tracing, landmarks = self.tracing, self.workspace.study.landmarks
        entry, state = tracing.entries[self.curve], tracing.states[self.curve]
        number = list(tracing.entries).index(self.curve) + 1
        title = f"Curve {number} of {len(tracing.entries)}: {entry.name}"
        if lacking := [landmarks[end].name for end in entry.ends if end not in tracing.places]:
            return Prompt(title, f"It is tied to “{lacking[0]}”, which has no place here.")
        if state == "absent":
            return Prompt(title, "Absent on this specimen. Click to trace it after all.")
        if state == "adopted":
            return Prompt(title, "The specimen's own curve stands for it. Click to trace it anew.")
        if not self.in_order:
            return Prompt(title, "Drag a knot; a click adds one; a right click removes one.")
        ends = (("from", entry.start), ("to", entry.end))
        way = "".join(f" {word} “{landmarks[id].name}”" for word, id in ends if id)
        hint = f"Click along it{way}, then press Enter."
        if self.follows and state != "traced" and len(entry.ends) == 2:
            hint = f"Enter takes the dashed line. Or click along it{way}."
        return Prompt(title, f"{entry.instruction} {hint}".strip())

    def _move_on(self) -> None:
        following = self.tracing.next_untraced(self.curve) if self.goes_on else ""
        landmark = self.tracing.marking.next_unplaced() if self.goes_on else ""
        if landmark and following not in self.tracing.drawings:
            self.workspace.choose_landmark(landmark)
        else:
            self._set(following if self.goes_on else self.curve)

    def _set(self, curve: str) -> None:
        self.curve, self.knot = curve, None
        self._seen = self.tracing.traces
        self.in_order = bool(curve) and self.tracing.states[curve] != "traced"
        self._load_ahead()
        self.changed.emit()

    def _follow_study(self) -> None:
        if self.curve and self.curve not in self.workspace.study.protocol_curves:
            self._set("")
        if not self._view.active or not self.workspace.study.protocol_curves:
            return
        before, now = self._seen, self.tracing
        self._seen = now.traces
        self._edited = next((id for id in now.entries if before.get(id) != now.traces.get(id)), "")
        if self.curve and self.knot not in now.free_knots(self.curve):
            self.knot = None
        if self.curve and now.states[self.curve] != "traced":
            self.in_order = True

    def _show_edited(self) -> None:
        if self._view.active and self._edited and self._edited != self.curve:
            self.choose(self._edited)

    def _following(
        self, drawing: Drawing, spans: list[int], follows: bool
    ) -> Callable[[], Drawing]:
        if follows and (image := self._present_image()):
            return partial(drawing.following, spans, partial(_follow, image))
        return lambda: drawing

    def _present_image(self) -> ItemImage | None:
        """A click that comes before the image is ready waits for it. With none, it is a spline."""
        if self._lacks_image:
            self._set_image(_read(self.workspace.study, self.workspace.item))
        item = self.workspace.study.items.get(self.workspace.item)
        return self._image[1] if self._image and self._image[0] == item else None

    @property
    def _lacks_image(self) -> bool:
        item = self.workspace.study.items.get(self.workspace.item)
        return bool(item and item.image) and (self._image is None or self._image[0] != item)

    @property
    def is_loading(self) -> bool:
        return self._loader.busy and self._lacks_image

    def _load_ahead(self) -> None:
        if self.follows and self._view.active and self._lacks_image:
            self._loader.request(partial(_read, self.workspace.study, self.workspace.item))

    def _keep_image(self, image: tuple[Item, ItemImage | None]) -> None:
        self._set_image(image)
        self.changed.emit()

    def _set_image(self, image: tuple[Item, ItemImage | None]) -> None:
        self._image = item, pixels = image
        if pixels is None:
            self._failed.add(item.image)

    def _try_again(self) -> None:
        if self._image and self._image[1] is None:
            self._image = None
            self._load_ahead()


def _follow(image: ItemImage, span: Floats, so_far: Floats | None) -> Floats:
    rough = image.frame.to_pixels(span)
    earlier = None if so_far is None else image.frame.to_pixels(so_far)
    path = follow_edge(image.pixels, rough[0], rough[-1], through=rough[1:-1], so_far=earlier)
    return np.vstack([span[0], image.frame.to_item(path[1:-1]), span[-1]])


def _read(study: Study, item: str) -> tuple[Item, ItemImage | None]:
    import scipy.ndimage  # noqa: F401  (here, so that the first click does not wait for it)

    try:
        return study.items[item], load_image(study, item)
    except StudioError:  # the canvas says why
        return study.items[item], None
