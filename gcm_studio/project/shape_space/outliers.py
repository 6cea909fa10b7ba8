"""Specimens by their Procrustes distance from the mean, each with a likely cause and its fix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.procrustes import Complexes, as_complex, preshapes
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.shape_space.causes import (
    ShapeFault,
    full_distance,
    shape_fault,
    usual_sizes,
)
from gcm_studio.metrics.shape_space.gpa import tangent_coordinates
from gcm_studio.metrics.shape_space.missing import with_estimates
from gcm_studio.model.change import Change
from gcm_studio.project.images.scales import set_scale
from gcm_studio.project.orientation.mirror_images import MarkedShape, read_shapes
from gcm_studio.project.orientation.sides import partners
from gcm_studio.project.review.landmark_corrections import ItemCorrections
from gcm_studio.project.review.mirror_corrections import decide_mirroring
from gcm_studio.project.shape_space import fixes
from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.text import listed

TITLES = {
    "swap": "Swapped landmarks",
    "mirror": "Mirror image",
    "scale": "Wrong scale",
    "stray": "Stray point",
    "": "No single cause",
}

_RARE_SIDE = 0.2  # of the specimens: more mirror images than this are a side, and no outliers
_UNIT_SLIPS = (10.0, 0.1, 100.0, 0.01, 1000.0, 0.001, 25.4, 1 / 25.4)


@dataclass(frozen=True)
class ShapeOutlier:
    item: str
    name: str
    distance: float  # from the mean; for a mirror image, as it was marked
    beyond: bool  # the upper quartile, by more than 1.5 interquartile ranges
    cause: str = ""  # a key of TITLES
    why: str = "No swap, reflection or single point explains its shape."
    landmarks: tuple[str, ...] = ()  # ids
    fix: str = ""  # what `fix_outlier` does; empty if there is no fix
    change: Callable[[ItemCorrections], Change] | None = field(default=None, compare=False)

    @property
    def title(self) -> str:
        return TITLES[self.cause]


def outlier_limit(space: ShapeSpace) -> float:
    """Tukey's upper fence of the distances, which geomorph's plotOutliers draws too."""
    low, high = np.quantile(space.distances, [0.25, 0.75])
    return float(high + 1.5 * (high - low))


def shape_outliers(space: ShapeSpace, most: int = 50) -> list[ShapeOutlier]:
    """The farthest specimens first. Up to as many more follow whose size alone is odd."""
    finder = _CauseFinder(space)
    ranked = np.argsort(-finder.distances, kind="stable")
    later = ranked[most:]
    rows = [*ranked[:most].tolist(), *later[finder.odd_size[later]][:most].tolist()]
    return [finder.outlier(row) for row in yielding_to_gui(rows)]


def fix_outlier(space: ShapeSpace, outlier: ShapeOutlier, reviewer: str) -> Change:
    """The fix, as one step of undo. Marks stay as they were made: it is a reviewer's correction."""
    if outlier.change is None:
        raise StudioError(f"{outlier.name} has no fix. Open it, and check its marks.")
    return outlier.change(ItemCorrections(space.study, outlier.item, reviewer, outlier.title))


class _CauseFinder:
    def __init__(self, space: ShapeSpace) -> None:
        self.space, self.study, self.limit = space, space.study, outlier_limit(space)
        aligned = as_complex(space.aligned)
        # Medians, so that the faults of a small study do not hide one another.
        self.mean = as_complex(np.median(space.aligned[:, : len(space.landmarks)], axis=0))
        self.scatter = np.median(np.abs(aligned[:, : len(self.mean)] - self.mean), axis=0)
        sizes = space.own_size * space.used.scales
        self.least, self.median, self.largest = usual_sizes(sizes)
        self.odd_size = (sizes < self.least) | (sizes > self.largest)
        found = space.sides.found
        self.unconfirmed = space.mirrored & [
            item not in found.reviewed and not self.study.data(item).side for item in space.items
        ]
        self.unconfirmed &= space.mirrored.mean() <= _RARE_SIDE
        self.distances, mean = space.distances.copy(), preshapes(as_complex(space.mean))
        as_marked = tangent_coordinates(aligned[self.unconfirmed].conj(), mean)
        self.distances[self.unconfirmed] = np.linalg.norm(as_marked - mean, axis=1)

    def outlier(self, row: int) -> ShapeOutlier:
        space, distance = self.space, float(self.distances[row])
        plain = ShapeOutlier(space.items[row], space.names[row], distance, distance > self.limit)
        marked = read_shapes(self.study, plain.item)
        faults = [shape_fault(self._as_analysed(one), self.mean, self.scatter) for one in marked]
        if fault := next(filter(None, faults), None):
            faulty = [one for one, own in zip(marked, faults, strict=True) if own == fault]
            return self._of_marks(plain, fault, faulty, is_all=len(faulty) == len(marked))
        if self.unconfirmed[row]:
            return self._of_mirror_image(plain, marked)
        return self._of_scale(plain, row) if self.odd_size[row] else plain

    def _is_reflected(self, item: str) -> bool:
        return bool(self.space.mirrored[self.space.row[item]]) != (item in self.space.used.flipped)

    def _order(self, item: str) -> np.ndarray:
        """The landmark that each column was marked as. Pairs make it its own inverse."""
        is_relabelled = self.space.options.reflect and item in self.space.sides.relabelled
        return self.space.sides.order if is_relabelled else np.arange(len(self.mean))

    def _as_analysed(self, shape: MarkedShape) -> Complexes:
        points: Complexes = shape.points[self._order(shape.item)]
        return points.conj() if self._is_reflected(shape.item) else points

    def _of_marks(
        self, plain: ShapeOutlier, fault: ShapeFault, faulty: Sequence[MarkedShape], *, is_all: bool
    ) -> ShapeOutlier:
        columns = self._order(plain.item)[list(fault.columns)]
        ids = tuple(self.space.landmarks[column] for column in columns)
        names = " and ".join(self.space.point_names[column] for column in columns)
        whose = (
            "" if is_all else f", as marked by {listed(dict.fromkeys(s.annotator for s in faulty))}"
        )
        change: Callable[[ItemCorrections], Change] | None
        if fault.kind == "swap":
            why, fix = f"{names} each lie where the other belongs{whose}.", f"Swap {names}"
            change = partial(fixes.swap, faulty=faulty, pairs=[(ids[0], ids[1])])
        elif fault.kind == "stray":
            why = f"{names} lies far from where the other landmarks put it{whose}."
            fix, change = "Exclude the mark", partial(fixes.exclude, faulty=faulty, landmarks=ids)
            if (place := self._estimate(faulty[0], fault)) is not None:
                if is_all or fixes.is_overridden(self.study, plain.item, ids):
                    fix = "Move to its estimated place"
                    change = partial(fixes.estimate, landmark=ids[0], place=place)
            elif is_all:
                fix, change = "", None
        elif not is_all:
            why = f"It mirrors the other marks on this specimen{whose}."
            fix = "Exclude those marks"
            change = partial(fixes.exclude, faulty=faulty, landmarks=self.space.landmarks)
            if pairs := self._mirrored_pairs(faulty[0], reflected=False):
                fix, change = "Swap left and right", partial(fixes.swap, faulty=faulty, pairs=pairs)
        elif not self.space.options.reflect:
            why, fix, change = "It fits once reflected. Choose to reflect mirror images.", "", None
        elif self.study.data(plain.item).side:
            why = "Its marks show the other side than the one that is set."
            fix, change = "Set the other side", fixes.other_side
        else:
            mirrored = not self.space.mirrored[self.space.row[plain.item]]
            why = f"It fits the others far better {'once' if mirrored else 'if not'} reflected."
            fix = "Reflect" if mirrored else "Do not reflect"
            change = partial(decide_mirroring, mirrored=mirrored)
        return replace(plain, cause=fault.kind, why=why, landmarks=ids, fix=fix, change=change)

    def _estimate(self, shape: MarkedShape, fault: ShapeFault) -> complex | None:
        """Where the other landmarks put a stray one, as the project stores points."""
        points = self._as_analysed(shape)
        points[fault.columns[0]] = np.nan
        place = complex(with_estimates(points[None], self.mean)[0, fault.columns[0]])
        if np.isnan(place):
            return None
        return place.conjugate() if self._is_reflected(shape.item) else place

    def _mirrored_pairs(self, shape: MarkedShape, *, reflected: bool) -> list[tuple[str, str]]:
        """The left-right pairs, if swapping them all is as good as a reflection."""
        pairs = [(one, other) for one, other in partners(self.study).items() if one < other]
        points = self._as_analysed(shape)
        swapped = (points.conj() if reflected else points)[self.space.sides.order]
        fits = bool(pairs) and full_distance(swapped, self.mean) <= self.limit
        return pairs if fits else []

    def _of_mirror_image(self, plain: ShapeOutlier, marked: Sequence[MarkedShape]) -> ShapeOutlier:
        why = "It is reflected in the plot. Until you confirm that, its distance is as marked."
        plain = replace(plain, cause="mirror", why=why)
        if marked and (pairs := self._mirrored_pairs(marked[0], reflected=True)):
            swap = partial(fixes.swap, faulty=marked, pairs=pairs)
            return replace(plain, fix="Swap left and right", change=swap)
        keep = partial(decide_mirroring, mirrored=True)
        return replace(plain, fix="Confirm the mirror image", change=keep)

    def _of_scale(self, plain: ShapeOutlier, row: int) -> ShapeOutlier:
        """The fix is the usual scale or a slip of unit, whichever gives the more usual size."""
        own, scales = float(self.space.own_size[row]), self.space.used.scales
        size, usual = own * scales[row], np.nanquantile(scales, 0.5, method="lower")
        why = f"Its centroid size is {size:.4g} mm, and the median is {self.median:.4g} mm."
        plain = replace(plain, cause="scale", why=f"{why} Check the scale on its image.")
        candidates = np.array([usual, *(scales[row] * np.array(_UNIT_SLIPS))])
        if np.count_nonzero(scales == usual) < 2:  # each image was scaled on its own
            candidates = candidates[1:]
        scale = float(candidates[np.abs(np.log(own * candidates / self.median)).argmin()])
        if not self.least <= own * scale <= self.largest:
            return plain
        item = self.study.items[plain.item]
        return replace(
            plain,
            fix=f"Set the scale to {scale:.4g} mm a pixel",
            change=lambda _: set_scale([item], scale, shown=item.id),
        )
