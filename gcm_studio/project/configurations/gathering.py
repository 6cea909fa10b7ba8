"""Gathers a study's configurations: the consensus, or one repeat of one annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.configuration_set import (
    ConfigurationSet,
    CurveSamples,
    SampledCurve,
)
from gcm_studio.project.configurations.item_curves import sample_item_curve
from gcm_studio.project.configurations.protocol_curves import own_curves, sample_protocol_curve
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.landmarks.mark_grid import mark_grid
from gcm_studio.project.landmarks.truth import LandmarkTruthCache
from gcm_studio.project.orientation.mirror_images import read_shapes
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.project.traces.truth import CurveTruth, curve_truths
from gcm_studio.text import distinct, natural_order, quoted


class ConfigurationCache:
    """Spares reading again the items that no edit has touched. Use it from one thread at a time."""

    def __init__(self) -> None:
        self.truth = LandmarkTruthCache()
        self._marks: dict[tuple[str, int], ItemCache[Floats]] = {}
        self._curves: dict[tuple[str | None, int], ItemCache[dict[str, CurveTruth]]] = {}
        self.shapes = ItemCache(read_shapes)

    def curves(
        self, study: Study, annotator: str | None, repeat: int
    ) -> list[dict[str, CurveTruth]]:
        """The protocol's curves on each item."""

        def read(study: Study, item: str) -> dict[str, CurveTruth]:
            if annotator is None:
                return curve_truths(study, item)
            points = _marks_of(study, item, annotator, repeat)[:, :2]
            return own_curves(study, item, annotator, repeat, points)

        return list(self._curves.setdefault((annotator, repeat), ItemCache(read)).all(study))

    def marks(self, study: Study, annotator: str, repeat: int) -> Floats:
        """x, y and position (items, landmarks, 3)."""
        read = partial(_marks_of, annotator=annotator, repeat=repeat)
        rows = self._marks.setdefault((annotator, repeat), ItemCache(read)).all(study)
        return np.array(list(rows)).reshape(len(study.items), len(study.landmarks), 3)


def configurations(
    study: Study,
    *,
    curves: bool = True,
    annotator: str | None = None,
    repeat: int = 1,
    counts: Mapping[str, int] | None = None,
    cache: ConfigurationCache | None = None,
) -> ConfigurationSet:
    """A row for every item, with y in the study's one direction. No annotator is the consensus.

    `counts` gives curves, by name, another number of semilandmarks. 0 leaves one out.
    """
    found = stored_configurations(
        study, curves=curves, annotator=annotator, repeat=repeat, counts=counts, cache=cache
    )
    direction = y_direction(study)
    flipped = {item: float(study.items[item].height or 0) for item in direction.flipped}
    found = replace(found, y_up=direction.y_up, flipped=flipped)
    if not flipped:
        return found

    def turned(row: int, curve: Curve | None) -> Curve | None:
        if curve is None or found.items[row] not in flipped:
            return curve
        return Curve(found.stored(row, curve.vertices), closed=curve.closed)

    return replace(
        found,
        points=np.array([found.stored(row, own) for row, own in enumerate(found.points)]),
        curves=tuple(
            replace(each, real=[turned(*own) for own in enumerate(each.real)])
            for each in found.curves
        ),
    )


def stored_configurations(
    study: Study,
    *,
    curves: bool = True,
    annotator: str | None = None,
    repeat: int = 1,
    counts: Mapping[str, int] | None = None,
    cache: ConfigurationCache | None = None,
) -> ConfigurationSet:
    """As `configurations`, with y as each item counts it. An export sets its own direction."""
    cache, counts = cache or ConfigurationCache(), counts or {}
    if annotator is None:
        truth = cache.truth.of(study)
        places, sd = np.dstack([truth.x, truth.y, truth.position]), truth.sd
    else:
        places = cache.marks(study, annotator, repeat)
        sd = np.full(places.shape[:2], np.nan)
    samples: list[CurveSamples] = []
    remarks = []
    entries = list(study.protocol_curves.values()) if curves else []
    by_item = cache.curves(study, annotator, repeat) if entries else []
    has_loops = any(entry.closed for entry in entries)
    mirrored = reflections(study, cache.shapes).items if has_loops else frozenset()
    for entry in (entry for entry in entries if counts.get(entry.name) != 0):
        # Not by `by_item`, so that every annotator's configurations have the same columns.
        if not any(entry.id in own for own in cache.curves(study, None, 1)):
            remarks.append(f"Left out the curve {quoted(entry.name)}, which nobody has traced.")
            continue
        samples.append(
            sample_protocol_curve(study, entry, by_item, counts.get(entry.name), mirrored)
        )
        if not entry.ends:
            remarks.append(
                f"The curve {quoted(entry.name)} is tied to no landmark, so its semilandmarks "
                "correspond only if every trace was begun at the same place."
            )
    adopted = {entry.name for entry in entries}
    second = {f"{name} ({who})" for name in study.curve_names for who in study.annotators}
    for name in sorted(study.curve_names, key=natural_order) if curves else ():
        if name in second:
            remarks.append(f"Left out {quoted(name)}, another annotator's trace of a curve.")
        elif counts.get(name) != 0 and name not in adopted:
            samples.append(sample_item_curve(study, name, places[..., 2], counts.get(name)))
    names = distinct(landmark.name for landmark in study.landmarks.values())
    names += [f"{each.name} {k + 1}" for each in samples for k in range(each.points.shape[1])]
    return ConfigurationSet(
        items=tuple(study.items),
        names=tuple(distinct(item.name for item in study.items.values())),
        landmarks=tuple(study.landmarks),
        point_names=tuple(distinct(names)),
        points=np.hstack([places[..., :2], *(each.points for each in samples)]),
        sd=np.hstack([sd, *(each.sd for each in samples)]),
        scales=np.array([item.scale or np.nan for item in study.items.values()]),
        curves=_with_columns(samples, len(study.landmarks)),
        remarks=tuple(remarks),
    )


def _with_columns(samples: Sequence[CurveSamples], first: int) -> tuple[SampledCurve, ...]:
    curves = []
    for each in samples:
        columns = first + np.arange(each.points.shape[1])
        first, own = first + len(columns), iter(columns.tolist())
        path = np.array([next(own) if column is None else column for column in each.path])
        curves.append(SampledCurve(each.name, each.closed, columns, path, each.real))
    return tuple(curves)


def _marks_of(study: Study, item: str, annotator: str, repeat: int) -> Floats:
    """Less the marks that a reviewer excluded, and with swapped ones put right."""
    grid = mark_grid(study.data(item), study.catalogue)
    if (annotator, repeat) not in grid.who:
        return np.full((len(study.landmarks), 3), np.nan)
    return np.asarray(grid.places[grid.who.index((annotator, repeat))])
