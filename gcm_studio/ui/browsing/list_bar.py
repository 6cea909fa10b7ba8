"""Above the list of images: their order, and the class that they must hold."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import TruthCache
from gcm_studio.project.browsing.worst_first import counts_by_image, images_with, most_first
from gcm_studio.project.detections.confidence import errors_by_image
from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import column, narrow_combo, set_entries, tooltip

_ORDERS = {
    "": "In the project's order",
    "errors": "Most errors first",
    "disputes": "Most disputes first",
    "boxes": "Most boxes first",
}
_ABOUT_ORDER = (
    "Errors are the false positives and misses of Compare's run, from its confidence up. "
    "Images keep their places while you edit: choose the order again to renew it."
)
_PAUSE_MILLISECONDS = 200  # so that the list holds still while a slider moves


class ImageRequests(QObject):
    """How another view has some images listed. Get it by `workspace.shared`."""

    asked = Signal(str, object)  # what they have in common, and their ids
    box_asked = Signal(str)  # the id of a true box on the present image, for Review to select

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def show(self, title: str, items: Iterable[str]) -> None:
        if items := list(items):
            self._workspace.go_to(items[0], view="review_boxes")
            self.asked.emit(title, frozenset(items))
        else:
            self._workspace.warned.emit("There are no such images.")


class _Listing(NamedTuple):
    order: list[str]  # empty for the project's own
    only: frozenset[str] | None


class ListBar(QWidget):
    """Absent where images are not marked with boxes, and wherever it could bias an annotator."""

    changed = Signal()  # `only`, or the order of the work list
    chosen = Signal()  # likewise, but at the user's wish, who now expects the first image

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._audits = workspace, workspace.shared(LiveAudit)
        self.only: frozenset[str] | None = None  # the images to list; None for all
        self._key = project_key(workspace.project.folder, workspace.annotator, "image_order")
        self._order, self._label = workspace.preferences.text(self._key), ""
        self._given: tuple[str, frozenset[str]] | None = None
        self._orders: list[str] = []
        self._labels: list[str] = []
        self._sorted_by: BoxScores | None = None
        self._by_user = False
        self._cache, self._worker = TruthCache(), Latest(self)
        self.order, self.classes = narrow_combo(), narrow_combo()
        self.order.setToolTip(tooltip(_ABOUT_ORDER))
        self.classes.setToolTip(tooltip("List the images that hold a class. No score changes."))
        for combo, name in ((self.order, "Order"), (self.classes, "Class")):
            combo.setAccessibleName(name)
            combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(self.order, self.classes, spacing=4))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.refresh)
        self._worker.done.connect(self._take)
        self.order.activated.connect(self._choose_order)
        self.classes.activated.connect(self._choose_class)
        workspace.shared(ImageRequests).asked.connect(self._show_given)
        workspace.subset_changed.connect(self.refresh)
        workspace.visibility_changed.connect(self.refresh)
        self._audits.live.changed.connect(self._follow_scores)
        self._audits.confidence_changed.connect(self._follow_confidence)

    def refresh(self) -> None:
        workspace = self._workspace
        study = workspace.subset
        # It is there before the first class, or the first box would move the list.
        offered = workspace.item_noun == "image" and not workspace.hides_fields
        self.setVisible(offered)
        if offered:
            self._show_choices(study)
        order = self._order if offered and self._order in self._orders else ""
        label = self._label if offered else ""
        given = self._given[1] if offered and self._given else None
        self._worker.drop()
        if not (order or label):
            self._take(_Listing([], given))
            return
        self._sorted_by = self._audits.live.scores
        confidence = self._audits.confidence if order == "errors" else 0.0
        self._worker.request(
            partial(self._listing, study, order, label, given, self._sorted_by, confidence)
        )

    def _listing(
        self,
        study: Study,
        order: str,
        label: str,
        given: frozenset[str] | None,
        scores: BoxScores | None,
        confidence: float,
    ) -> _Listing:
        counts: dict[str, int] = {}
        if order == "errors":
            counts = errors_by_image(scores, confidence) if scores else {}
        elif order:
            counts = counts_by_image(study, self._cache, disputed=order == "disputes")
        only = images_with(study, self._cache, label) if label else given
        return _Listing(most_first(study, counts) if counts else [], only)

    def _take(self, listing: _Listing) -> None:
        by_user, self._by_user = self._by_user, False
        differs, self.only = listing.only != self.only, listing.only
        if self._workspace.arrange(listing.order) or differs:
            self.changed.emit()
        if by_user:
            self.chosen.emit()

    def _show_choices(self, study: Study) -> None:
        useless = {"errors": not study.runs(Detections), "disputes": len(study.annotators) < 2}
        self._orders = [order for order in _ORDERS if not useless.get(order)]
        set_entries(self.order, [_ORDERS[order] for order in self._orders])
        self.order.setCurrentIndex(
            self._orders.index(self._order) if self._order in self._orders else 0
        )
        classes = sorted(study.classes.values(), key=lambda one: one.name.casefold())
        self._labels = ["", *(one.id for one in classes)]
        self._label = self._label if self._label in self._labels else ""
        given = [self._given[0]] if self._given else []
        set_entries(self.classes, ["Any class", *(one.name for one in classes), *given])
        self.classes.setCurrentIndex(
            len(self._labels) if given else self._labels.index(self._label)
        )

    def _choose_order(self, index: int) -> None:
        self._order, self._by_user = self._orders[index], True
        self._workspace.preferences.set(self._key, self._order)
        self.refresh()

    def _choose_class(self, index: int) -> None:
        if index < len(self._labels):
            self._label, self._given = self._labels[index], None
            self._by_user = bool(self._label)
            self.refresh()

    def _show_given(self, title: str, items: frozenset[str]) -> None:
        self._label, self._given = "", (title, items)
        self.refresh()

    def _follow_scores(self) -> None:
        """Another run, metric or IoU renews the order. An edit does not."""
        scores, before = self._audits.live.scores, self._sorted_by
        if not (scores and before and scores.is_like(before)):
            self._sorted_by = scores
            self.refresh()

    def _follow_confidence(self) -> None:
        if self._order == "errors":
            self._pause.start()
