"""Proposes the protocol's curves from the seeds' traces, between an image's landmarks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.spline import spline_spans
from gcm_studio.model.item_image import ItemImage
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.proposals import ProposedCurve
from gcm_studio.project.proposals.proposer import MOST_LEFT_OUT, UNTESTED
from gcm_studio.project.proposals.seed_images import SeedImage, pixel_size
from gcm_studio.project.traces.truth import counted_traces, curve_truths

if TYPE_CHECKING:
    from gcm_studio.vision.traces.model import TraceModel

_MOST_KNOTS = 32
_CLOSE_ENOUGH = 0.002  # of a curve's length: how far the spline through its knots may stray
_LEAST_STRAY = 0.6  # pixels: any closer, and it would follow noise
_PROBES = np.linspace(0, 1, 50)
_POOR_MATCH = 0.1  # a correlation so much below the seeds' doubles the uncertainty


@dataclass(frozen=True, eq=False)
class _LearntCurve:
    model: "TraceModel"
    error: float  # leave-one-out, in the items' coordinates; NaN with one seed
    match: float


def traced_by_hand(study: Study, item: str) -> set[str]:
    """The curves that an item can teach. A proposal that was accepted unmoved teaches nothing."""
    return {t.curve for t in counted_traces(study, item) if t.clicks and t.origin != "proposal"}


def untraced(study: Study, item: str) -> list[str]:
    """The protocol's curves that nobody has decided on an item, and that it has not of its own."""
    if not study.protocol_curves:
        return []
    done, own = {trace.curve for trace in counted_traces(study, item)}, study.data(item).curves
    return [id for id, c in study.protocol_curves.items() if id not in done and c.name not in own]


class CurveProposer:
    def __init__(self, study: Study, seeds: Sequence[SeedImage]) -> None:
        from gcm_studio.vision.pyramid import Pyramid
        from gcm_studio.vision.traces.model import TracedImage, TraceModel

        traced: dict[str, list[tuple[TracedImage, float]]] = {}
        for seed in seeds:
            if seed.frame is None or not (taught := traced_by_hand(study, seed.item)):
                continue
            image, truths = Pyramid(seed.pixels), curve_truths(study, seed.item)
            for id in taught & truths.keys():
                own = truths[id].curve
                curve = Curve(seed.frame.to_pixels(own.vertices), closed=own.closed)
                taught_by = TracedImage(image, seed.points, curve), seed.pixel_size
                traced.setdefault(id, []).append(taught_by)
        columns = {landmark: column for column, landmark in enumerate(study.landmarks)}
        self._learnt: dict[str, _LearntCurve] = {}
        for id, entry in study.protocol_curves.items():
            if id not in traced:
                continue
            ends = columns.get(entry.start), columns.get(entry.end)
            model, trials = TraceModel([each for each, _ in traced[id]], ends), []
            for number, (each, size) in enumerate(traced[id][:MOST_LEFT_OUT]):
                if laid := model.predict(each.image, each.landmarks, but=number):
                    trials.append((size * distance_from(each.curve, laid.curve), laid.match))
            error, match = np.mean(trials, axis=0).tolist() if trials else (np.nan, 0.0)
            self._learnt[id] = _LearntCurve(model, error, match)

    @property
    def errors(self) -> dict[str, float]:
        """By id, the leave-one-out error in the items' coordinates, given the landmarks."""
        return {id: each.error for id, each in self._learnt.items()}

    def propose(
        self, image: ItemImage, landmarks: Floats, wanted: Collection[str], whole: float
    ) -> dict[str, ProposedCurve]:
        """`landmarks` are in the item's coordinates. Uncertainties are fractions of `whole`."""
        from gcm_studio.vision.pyramid import Pyramid

        asked = {id: learnt for id, learnt in self._learnt.items() if id in wanted}
        if not asked:
            return {}
        pyramid, found = Pyramid(image.pixels), {}
        for id, learnt in asked.items():
            if laid := learnt.model.predict(pyramid, image.frame.to_pixels(landmarks)):
                usual = UNTESTED * whole if np.isnan(learnt.error) else learnt.error
                worse = max(learnt.match - laid.match, 0.0) / _POOR_MATCH
                radius = max(usual, pixel_size(image) / 2) * (1 + worse**2)
                knots = image.frame.to_item(_knots(laid.curve))
                found[id] = ProposedCurve(tuple(knots.ravel().tolist()), radius / whole, radius)
        return found


def distance_from(true: Curve, proposed: Curve) -> float:
    """The mean distance of a proposed curve's points from the true curve."""
    points = proposed.at(_PROBES)
    return float(np.linalg.norm(true.at(true.project(points)) - points, axis=1).mean())


def _knots(curve: Curve) -> Floats:
    """As few of its vertices as a spline needs to follow it, so that few need to be dragged."""
    vertices, closed = curve.vertices, curve.closed
    chosen = set(np.linspace(0, len(vertices) - 1, 4, endpoint=not closed).astype(int).tolist())
    allowed = max(_CLOSE_ENOUGH * curve.length, _LEAST_STRAY)
    while True:
        knots = vertices[sorted(chosen)]
        spline = Curve(spline_spans(knots, closed=closed)[:, ::2].reshape(-1, 2), closed=False)
        gaps = np.linalg.norm(spline.at(spline.project(vertices)) - vertices, axis=1)
        if gaps.max() <= allowed or len(chosen) >= _MOST_KNOTS:
            return knots
        chosen.add(int(gaps.argmax()))
