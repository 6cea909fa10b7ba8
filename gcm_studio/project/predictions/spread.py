"""How far annotators' marks of one landmark lie apart, and a run's errors in those SDs."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from msgspec import structs

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.predictions.distances import mahalanobis, pooled, turns_onto
from gcm_studio.model.records import ItemCurve, Record
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.landmarks.truth import LandmarkTruth, LandmarkTruthCache, counted_marks
from gcm_studio.project.predictions.pairing import PairedLandmarks

LEAST_FREEDOM = 3  # second marks of a landmark; with fewer, a covariance is mostly chance


@dataclass(frozen=True, eq=False)
class MarkSpread:
    """The specimens of the whole project that were marked more than once."""

    truth: LandmarkTruth
    of_repeats: bool  # none has two annotators, so the spread is between one annotator's repeats

    @property
    def name(self) -> str:
        return "intra-observer" if self.of_repeats else "inter-observer"

    def pooled(self, variances: Floats) -> Floats:
        """By landmark, from (specimens, landmarks, ...). NaN for one with too few marks."""
        return pooled(variances, self.truth.sd_count - 1, LEAST_FREEDOM)


@dataclass(frozen=True)
class _Marking:
    annotators: int
    repeats_apart: ItemData | None  # with each repeat as an annotator, if there are several


def _marking(study: Study, item: str) -> _Marking:
    data = study.data(item)
    marks = [m for m in counted_marks(data, study.catalogue) if m.origin != "proposal"]
    annotators = len({mark.annotator for mark in marks})
    if len({mark.repeat for mark in marks}) < 2:
        return _Marking(annotators, None)
    apart = (structs.replace(m, annotator=f"{m.repeat} {m.annotator}", repeat=1) for m in marks)
    records: list[Record] = [*apart, *data.all(ItemCurve)]
    return _Marking(annotators, ItemData({record.key: record for record in records}))


_LOCK = threading.Lock()
_MARKINGS, _TRUTHS = ItemCache(_marking), LandmarkTruthCache()


def mark_spread(study: Study) -> MarkSpread:
    study = study.whole or study
    with _LOCK:
        markings = dict(zip(study.items, _MARKINGS.all(study), strict=True))
        if shared := [item for item, one in markings.items() if one.annotators > 1]:
            return MarkSpread(_TRUTHS.of(study, shared), of_repeats=False)
        apart = {item: one.repeats_apart for item, one in markings.items() if one.repeats_apart}
        return MarkSpread(_TRUTHS.of(replace(study, by_item=apart), list(apart)), of_repeats=True)


def errors_in_sds(pairs: PairedLandmarks, spread: MarkSpread) -> Floats:
    """(n, k). NaN where a landmark has no truth or no SD, and infinite where it is missing."""
    if not (spread.truth.items and pairs.items):
        return np.full(pairs.marked.shape, np.nan)
    columns = [spread.truth.column[landmark] for landmark in pairs.landmarks]
    rows = [pairs.consensus.row[item] for item in pairs.items]
    predicted = np.where(pairs.missing[..., None], pairs.truth, pairs.predicted)
    errors = _in_the_plane(pairs, predicted, spread, rows, columns)
    sds = np.sqrt(spread.pooled(spread.truth.sd_fraction**2))[columns]
    curves = np.array([pairs.study.landmarks[landmark].curve for landmark in pairs.landmarks])
    for name in set(curves[sds > 0].tolist()):
        on_it = (curves == name) & (sds > 0)
        positions = pairs.consensus.position[rows][:, columns][:, on_it]
        for row, item in enumerate(pairs.items):
            if curve := pairs.study.data(item).curves.get(name):
                found = _positions(curve, np.nan_to_num(predicted[row, on_it]).tobytes())
                way = geodesic_offset(found, positions[row], closed=curve.closed)
                errors[row, on_it] = np.abs(way) / sds[on_it]
    errors[~pairs.marked] = np.nan
    return np.where(pairs.missing & ~np.isnan(errors), np.inf, errors)


@lru_cache(maxsize=16_384)
def _positions(curve: Curve, points: bytes) -> Floats:
    return curve.project(np.frombuffer(points).reshape(-1, 2))


def _in_the_plane(
    pairs: PairedLandmarks,
    predicted: Floats,
    spread: MarkSpread,
    rows: list[int],
    columns: list[int],
) -> Floats:
    """The specimens are turned or reflected onto one of them, and are in mm if all have a scale."""
    twice, truth = spread.truth, pairs.consensus
    if np.isnan(twice.rms).all():
        return np.full(pairs.marked.shape, np.nan)
    shapes = np.concatenate([twice.x + 1j * twice.y, (truth.x + 1j * truth.y)[rows]])
    frames = turns_onto(shapes, shapes[np.isnan(shapes).sum(axis=1).argmin()])
    scales = [pairs.study.items[item].scale for item in (*twice.items, *pairs.items)]
    if all(scales):
        frames = frames * np.array(scales)[:, None, None]
    of_twice, of_pairs = np.split(frames, [len(twice.items)])
    turned = np.einsum("nab,nkbc,ndc->nkad", of_twice, twice.covariance, of_twice, optimize=True)
    offsets = (predicted - pairs.truth) @ of_pairs.transpose(0, 2, 1)
    return mahalanobis(offsets, spread.pooled(turned)[columns])
