"""Objects that have been clicked, from the first click until each is stored."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.project.models.catalogue import ModelError
from gcm_studio.project.segmenting.candidates import MaskCandidate
from gcm_studio.project.segmenting.prompts import Gesture
from gcm_studio.project.segmenting.segmenter import ImagePart, Segmenter
from gcm_studio.text import quoted
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.job_bar import JobBar


@dataclass(eq=False)
class ClickedObject:
    """It knows its own image and how to store itself, so the user may move on before its answer."""

    part: ImagePart
    store: Callable[["ClickedObject"], None]
    label: str = ""  # a box's class
    wants_outline: bool = False
    ranked: Callable[[list[MaskCandidate]], list[MaskCandidate]] = list  # reorders a first click's
    gestures: list[Gesture] = field(default_factory=list)
    answers: list[list[MaskCandidate]] = field(default_factory=list)  # by gesture; best first
    outlines: dict[MaskCandidate, Curve] = field(default_factory=dict)
    turns: int = 0  # how far the user has cycled through the first answer
    kept: bool = False

    @property
    def choices(self) -> list[MaskCandidate]:
        return self.answers[-1] if self.answers else []

    @property
    def choice(self) -> int:
        return self.turns % len(self.choices) if self.choices else 0

    @property
    def mask(self) -> MaskCandidate | None:
        return self.choices[self.choice] if self.choices else None

    @property
    def is_answered(self) -> bool:
        return len(self.answers) == len(self.gestures)

    @property
    def is_complete(self) -> bool:
        lacks_outline = self.wants_outline and self.mask and self.mask not in self.outlines
        return self.is_answered and not lacks_outline


class ClickQueue(QObject):
    """Answers gestures in the order in which they were made, and stores the objects that are kept.

    A wait for an embedding runs in `job`, so it is seen, can be cancelled, and guards closing.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, segmenter: Segmenter) -> None:
        super().__init__(workspace)
        self.objects: list[ClickedObject] = []
        self.problem = ""  # why the model gives no answer; the clicks wait for `advance`
        self.job = JobBar()
        self._workspace, self._segmenter = workspace, segmenter
        self._worker = Latest(self)
        self._worker.done.connect(self._take)
        self.job.done.connect(self._take)
        self.job.cancel_button.clicked.connect(self._drop_waiting)
        self._busy = False

    @property
    def open(self) -> ClickedObject | None:
        """The object that further clicks change."""
        return self.objects[-1] if self.objects and not self.objects[-1].kept else None

    def drop(self, clicked: ClickedObject) -> None:
        self.objects.remove(clicked)
        if not self.objects:
            self._stop()
        self.advance()

    def take_back(self) -> None:
        """The last gesture, or the last object if that has been kept."""
        last = self.objects[-1]
        if last.kept or len(last.gestures) == 1:
            self.drop(last)
        else:
            del last.gestures[-1], last.answers[len(last.gestures) :]
            self.advance()

    def advance(self) -> None:
        """Store what is ready, and start on what is not."""
        self.problem = ""
        while self.objects and self.objects[0].kept and self.objects[0].is_complete:
            self._store(self.objects.pop(0))
        waiting = next((one for one in self.objects if not one.is_complete), None)
        if waiting is not None and not self._busy:
            self._busy, work = True, self._work_for(waiting)
            if waiting.answers or self._segmenter.has(waiting.part):
                self._worker.request(work)
            else:
                self.job.run("Preparing the image for your clicks", lambda _progress: work())
        self.changed.emit()

    def store_all(self) -> None:
        """At once, since the project is closing. Only a wait that the user has stopped is lost."""
        stopped = self.job.running  # closing has asked about it
        self._stop()
        while self.objects:
            clicked, self.problem = self.objects[0], ""
            if clicked.is_complete:
                self._store(self.objects.pop(0))
            elif stopped and not (clicked.answers or self._segmenter.has(clicked.part)):
                del self.objects[0]
            else:
                self._work_for(clicked)()()
                if self.problem:
                    del self.objects[0]

    def _work_for(self, clicked: ClickedObject) -> Callable[[], Callable[[], None]]:
        """The next piece of work on an object. It returns what the window's thread is to do."""
        study, segmenter, mask = self._workspace.study, self._segmenter, clicked.mask
        gestures, refines = clicked.gestures[: len(clicked.answers) + 1], clicked.is_answered

        def attempt() -> Callable[[], None]:
            if clicked.part.item.id not in study.items:
                raise StudioError("It has been removed.")
            if refines and mask is not None:
                curve = segmenter.outline(study, clicked.part.item, mask)
                return partial(clicked.outlines.update, {mask: curve})
            found = segmenter.answer(study, clicked.part, gestures, mask)
            return partial(_add_answer, clicked, gestures, found)

        def work() -> Callable[[], None]:
            try:
                with suppress(ModelError):  # after a crash, the next call starts a new worker
                    return attempt()
                return attempt()
            except ModelError as error:
                return partial(self._stall, str(error))
            except StudioError as error:
                return partial(self._give_up, clicked, str(error))

        return work

    def _take(self, outcome: Callable[[], None]) -> None:
        self._busy = False
        outcome()
        if self.problem:
            self.changed.emit()
        else:
            self.advance()

    def _store(self, clicked: ClickedObject) -> None:
        if clicked.mask is None:
            self._give_up(clicked, "No object was found there.")
        elif clicked.part.item.id in self._workspace.study.items:
            clicked.store(clicked)

    def _stall(self, problem: str) -> None:
        self.problem = problem
        self._workspace.warned.emit(problem)

    def _give_up(self, clicked: ClickedObject, why: str) -> None:
        if clicked in self.objects:
            self.objects.remove(clicked)
        self._workspace.warned.emit(f"A click on {quoted(clicked.part.item.name)} failed. {why}")

    def _drop_waiting(self) -> None:
        self._stop()
        self.objects = [one for one in self.objects if one.is_answered]
        self.advance()

    def _stop(self) -> None:
        self._worker.drop()
        self.job.cancel()
        self._busy = False


def _add_answer(clicked: ClickedObject, asked: list[Gesture], found: list[MaskCandidate]) -> None:
    if clicked.gestures[: len(clicked.answers) + 1] == asked:  # or one has been taken back
        clicked.answers.append(found if asked[0].is_box else clicked.ranked(found))
