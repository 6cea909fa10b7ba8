"""What the Outline tab's views, tools and panels share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import DEFAULT_CURVE, ItemCurve, OutlineProposal
from gcm_studio.project.outlines.batch import OutlineBatch
from gcm_studio.project.outlines.changes import set_curves
from gcm_studio.project.outlines.impact import Move, consequences, touched_curves
from gcm_studio.project.outlines.reviewing import accept_outlines, proposal_of
from gcm_studio.ui.core.view import ItemProgress
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.failed_images import FailedImages
from gcm_studio.ui.outlines.change_question import ChangeQuestion
from gcm_studio.ui.outlines.flags import Flags
from gcm_studio.ui.outlines.photo import Photo, read_photo
from gcm_studio.vision.outlines.thresholding import Threshold


@dataclass(frozen=True)
class Pending:
    """What the canvas shows of a change while the user is asked about it."""

    curves: list[Curve]
    moves: list[Move]


class OutlineState(QObject):
    """The Outline tab's state. Get it with `workspace.shared(OutlineState)`."""

    changed = Signal()  # the chosen name, the threshold, the photo or the notes

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.name = self._lasting = self._default_name()
        self.pending: Pending | None = None
        self.threshold = Threshold()
        self.photo: Photo | None = None
        self._flags = Flags(workspace.project.folder)
        self._agreed: set[tuple[str, str]] = set()  # by item and name: curves that change unasked
        self._wanted: object = None
        self._asked = ""  # the image that was last to be loaded
        self._loader = Latest(self, catch=StudioError)  # the canvas says why an image fails
        self._loader.done.connect(self._keep)
        self._loader.failed.connect(self._note_failure)
        self._failed = FailedImages(workspace.project.folder, self)
        self._failed.returned.connect(self._try_again)
        workspace.item_changed.connect(self.choose_default)

    @property
    def curve(self) -> Curve | None:
        return self.workspace.data.curves.get(self.name)

    @property
    def loading(self) -> bool:
        return self.photo is None and self._loader.busy

    def choose(self, name: str, *, lasting: bool = False) -> None:
        """Choose a curve's name: for this specimen only, unless `lasting`, as for a cut piece."""
        self.name = name
        if lasting:
            self._lasting = name
        self.changed.emit()

    def choose_default(self) -> None:
        self.choose(self._lasting)

    def forget_unused_name(self) -> None:
        if self._lasting not in self.workspace.study.curve_names:
            self._lasting = self._default_name()
        self.choose_default()

    def set_threshold(self, threshold: Threshold) -> None:
        self.threshold = threshold
        self.changed.emit()

    def load_photo(self) -> None:
        """Load the present specimen's image, unless it is there already."""
        item, channel = self.workspace.study.items.get(self.workspace.item), self.threshold.channel
        region = self.workspace.data.region
        wanted = item and (item.image, item.width, item.height, item.y_up, region, channel)
        if wanted != self._wanted:
            self._wanted, self.photo = wanted, None
            self._loader.drop()
            if item is not None and item.image:
                self._asked, path = item.image, self.workspace.project.folder / item.image
                self._loader.request(lambda: read_photo(path.resolve(), item, region, channel))

    def take_notes(self, name: str, made: OutlineBatch) -> None:
        self._flags.add(self.workspace.study, name, made)
        self.changed.emit()

    def proposal(self, item: str) -> OutlineProposal | None:
        """What was proposed on an item, while it is unreviewed."""
        return proposal_of(self.workspace.study, item, self.name)

    def note(self, item: str) -> str:
        """Why a specimen's outline needs checking, if it does."""
        if (proposal := self.proposal(item)) is not None:
            return proposal.flag or "Proposed, and unreviewed."
        return self._flags.note(self.workspace.study, self.name, item)

    def dismiss_note(self) -> None:
        workspace = self.workspace
        workspace.apply(accept_outlines(workspace.study, [workspace.item], self.name))
        self._flags.dismiss(self.name, workspace.item)
        self.changed.emit()

    def progress(self, item: str) -> ItemProgress:
        curve, flagged = (
            self.workspace.study.data(item).curves.get(self.name),
            bool(self.note(item)),
        )
        if curve is None:
            return ItemProgress("no curve", flagged=flagged)
        if (proposal := self.proposal(item)) is not None and not proposal.flag:
            return ItemProgress("unreviewed", 0.5)
        if flagged:
            return ItemProgress("to check", flagged=True)
        return ItemProgress("closed" if curve.closed else "open", 1.0)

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
            self.workspace.warned.emit(" ".join(lines).replace("will move", "moved"))
        else:
            page = self.workspace.parent()
            assert isinstance(page, QWidget)
            question = ChangeQuestion(page, change, lines)
            question.accepted.connect(partial(self._agreed.update, touched))
            question.accepted.connect(go)
            question.finished.connect(lambda _: self._show_pending(None))
            curves = [r.curve for r in change.put if isinstance(r, ItemCurve) and r.item == here]
            self._show_pending(Pending(curves, [m for m in found.moves if m.mark.item == here]))
            question.open_aside()

    def _default_name(self) -> str:
        names = self.workspace.study.curve_names
        return names[0] if names and DEFAULT_CURVE not in names else DEFAULT_CURVE

    def _show_pending(self, pending: Pending | None) -> None:
        self.pending = pending
        self.changed.emit()

    def _note_failure(self) -> None:
        self._failed.add(self._asked)
        self.changed.emit()

    def _try_again(self) -> None:
        if self.photo is None and not self.loading:
            self._wanted = None
            self.changed.emit()  # on which the view loads the photo, if it is shown

    def _keep(self, photo: Photo) -> None:
        if not self._loader.superseded:
            self.photo = photo
            self.changed.emit()
