"""Propose's sheet of crops: open proposals, most uncertain first, and then the marked points."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import LandmarkTruthCache
from gcm_studio.project.proposals.accepting import accept
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.text import counted
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.crops.sheet_points import PointRanking, SheetPoints, SheetSource
from gcm_studio.ui.proposals.review_order import Queue

if TYPE_CHECKING:
    from gcm_studio.ui.proposals.propose_view import ProposeView

_IN_ITEM_UNITS = Viewport(0, 0)  # whose pixels are the item's coordinates


@dataclass(frozen=True, eq=False)
class _ProposedPoints(SheetPoints):
    queue: Queue = field(default_factory=dict)


class ProposalSheet(SheetSource):
    accepts = True

    def __init__(self, view: "ProposeView") -> None:
        super().__init__(view)
        self._view, self._workspace, self._truth = view, view.workspace, LandmarkTruthCache()
        view.live.changed.connect(self.changed)

    def hint(self) -> str:
        arriving = "Proposals are still arriving. " * self._view.live.arriving
        return f"{arriving}Drag in a tile to correct it. Enter accepts those in sight."

    def refusal(self) -> str:
        live = self._view.live
        if (
            self._view.reviewing
            and (live.run or live.predicted)
            and self._workspace.study.landmarks
        ):
            return ""
        return "The sheet shows proposals under review. Mark the seeds and propose first."

    def reader(self) -> Callable[[], SheetPoints]:
        workspace, queue = self._workspace, dict(self._view.live.queue())
        predicted = self._view.live.predicted is not None
        return partial(
            _read,
            self._truth,
            workspace.subset_for("landmarks"),
            queue,
            workspace.annotator,
            predicted,
        )

    def aim(self, item: str, landmark: str, point: Floats) -> Floats:
        return self._view.choice.marking(WorkItem(item)).snap(landmark, point)

    def place(self, item: str, landmark: str, point: Floats | None) -> None:
        view = self._view
        if point is not None:
            view.put(Pointer(point, _IN_ITEM_UNITS), landmark)
        elif view.choice.may_mark("landmarks"):
            self._workspace.apply(view.marking.set_absent(landmark))

    def accept(self, shown: SheetPoints, items: list[str], landmark: str) -> None:
        assert isinstance(shown, _ProposedPoints)
        workspace = self._workspace
        seen = {
            item: ItemProposals({landmark: shown.queue[item].landmarks[landmark]}) for item in items
        }
        change = accept(workspace.study, workspace.annotator, seen)
        if change.put:
            name = workspace.study.landmarks[landmark].name
            what = f"{name} on {counted(len(change.put), 'specimen')}"
            workspace.apply(replace(change, label=f"accept {what}", landmark=landmark))
            workspace.confirmed.emit(f"Accepted {what}.")

    def state(self, shown: SheetPoints, item: str, landmark: str) -> str:
        truth = shown.truth
        at = truth.row[item], truth.column[landmark]
        if not truth.n[at]:
            return ""
        return "Marked" if truth.sd_count[at] or truth.overridden[at] else "Accepted"


def _read(
    cache: LandmarkTruthCache, study: Study, queue: Queue, annotator: str, predicted: bool
) -> SheetPoints:
    truth = cache.of(study)
    points, lengths = truth.x + 1j * truth.y, np.full(truth.x.shape, np.nan)
    for row, column in np.argwhere(truth.n > 1).tolist():  # as on the canvas, one's own mark shows
        data, landmark = study.data(truth.items[row]), study.landmarks[truth.landmarks[column]]
        mark = data.marks_by(annotator).get(landmark.id)
        if mark and (place := mark.place(data.curves.get(landmark.curve))):
            points[row, column] = complex(*place)
    for item, own in queue.items():
        for name, each in own.landmarks.items():
            at = truth.row[item], truth.column[name]
            points[at], lengths[at] = complex(each.x, each.y), _length(study, item, name, each)
    # As on the canvas, a correction lifts the flag's hold on the rest of its specimen.
    flags = {item: own.flag for item, own in queue.items() if own.flag}
    flags = {item: flag for item, flag in flags.items() if not study.data(item).marks}
    ranking = PointRanking("Most uncertain first", lengths, "±{}", "Uncertainty")
    if predicted:
        ranking = replace(ranking, caption="{} uncertain", is_share=True)
    shown = _ProposedPoints.of(study, truth, points)
    return replace(shown, rankings=(ranking,), flags=flags, queue=queue)


def _length(study: Study, item: str, landmark: str, proposal: Proposal) -> float:
    """The uncertainty in the item's units or, of a model's prediction, as a share."""
    if proposal.confidence is not None:
        return proposal.uncertainty
    if proposal.radius is not None:
        return proposal.radius
    curves = study.data(item).curves
    own = curves.get(study.landmarks[landmark].curve)
    along = curves.values() if own is None else [own]
    return proposal.uncertainty * max((curve.length for curve in along), default=np.nan)
