"""Brings the marks of all specimens into one frame: one direction of y, and no mirror images."""

from collections.abc import Set as AbstractSet

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.geometry.procrustes import Complexes, unit_size
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import marked_curves
from gcm_studio.project.correspondences.runs import arclength_run
from gcm_studio.project.orientation.mirror_images import MOST_NAMED, repeat_remarks
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.orientation.y_direction import flip_remarks, names_in_order, y_direction
from gcm_studio.text import counted


class CommonFrame:
    """Without it, a steady bias would cancel between specimens that lie either way round."""

    def __init__(self, study: Study) -> None:
        self._study, self._flipped = study, y_direction(study).flipped
        self._sides = reflections(study)
        self.mirrored = self._sides.items

    def landmarks(self, item: Ints, landmark: Ints) -> Ints:
        """The landmarks' numbers that marks count for, once pairs are relabelled."""
        rows = [row for row, id in enumerate(self._study.items) if id in self._sides.relabelled]
        return np.where(np.isin(item, rows), self._sides.order[landmark], landmark)

    def backward_curves(self) -> set[tuple[str, str]]:
        """The items and curve names whose vertices run against those of the others."""
        backward: set[tuple[str, str]] = set()
        for name in marked_curves(self._study):
            if run := arclength_run(self._study, name):
                steps = geodesic_offset(run.positions[:, 1], run.positions[:, 0], closed=True)
                # A symmetric outline does not show that it is mirrored, and is read the wrong way.
                unseen = (self.mirrored ^ self._flipped) ^ set(run.mirrored)
                ways = zip(run.items, (steps < 0).tolist(), strict=True)
                backward |= {(item, name) for item, against in ways if against != (item in unseen)}
        return backward

    def points(self, points: Complexes, item: Ints, landmark: Ints) -> Complexes:
        """Marks, by their items' and landmarks' numbers. Only their differences keep a meaning.

        A mirror image is reflected from left to right or from top to bottom, whichever leaves it
        lying more as the others do.
        """
        rows = {id: row for row, id in enumerate(self._study.items)}
        points = np.where(np.isin(item, [rows[id] for id in self._flipped]), points.conj(), points)
        if not self.mirrored or not len(points):
            return points
        mirrored = np.isin(np.arange(len(rows)), [rows[id] for id in self.mirrored])
        points = np.where(mirrored[item], points.conj(), points)
        centres = _sums(item, points, len(rows)) / np.maximum(
            np.bincount(item, minlength=len(rows)), 1
        )
        shapes = np.zeros((len(rows), len(self._study.landmarks)), np.complex128)
        np.add.at(shapes, (item, landmark), points - centres[item])
        shapes = unit_size(shapes)
        turned = mirrored & ((shapes @ shapes[~mirrored].sum(axis=0).conj()).real < 0)
        return np.where(turned[item], -points, points)

    def remarks(self, items: AbstractSet[str]) -> list[str]:
        """What was done to these items, in words."""
        remarks = flip_remarks(self._study, items)
        if mirrored := self.mirrored & items:
            names = names_in_order(self._study, mirrored, MOST_NAMED)
            remarks.append(f"Reflected {counted(len(mirrored), 'mirror image')}: {names}.")
        remarks += self._sides.remarks(self._study, set(items))
        return remarks + repeat_remarks(self._study, self._sides.found, items)


def _sums(group: Ints, values: Complexes, count: int) -> Complexes:
    sums = np.zeros(count, np.complex128)
    np.add.at(sums, group, values)
    return sums
