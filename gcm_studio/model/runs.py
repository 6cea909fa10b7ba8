"""Algorithms' outputs. They are columnar, and never change once made.

As with records, each field is stored under its name, and a new one needs a default.
A new kind or field needs no new storage format: see docs/storage.md.
"""

import time
from collections.abc import Container
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import ClassVar, Self

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.model.records import DEFAULT_CURVE, new_id

_ROUNDING = 1e-9  # by which a position may lie outside 0..1


def _no_ints() -> Ints:
    return np.empty(0, np.int64)


def _no_floats() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """The base of every kind of run. A kind is a subclass, and an entry in `RUN_TYPES`."""

    kind: ClassVar[str]
    name: str  # of the runs that share a name, the newest is current
    id: str = field(default_factory=new_id)
    created: float = field(default_factory=time.time)
    method: str = "imported"
    options: str = "{}"  # JSON
    items: tuple[str, ...]  # the ids of those that it has results on

    def fault(self) -> str | None:
        """Why its columns do not fit together, as a predicate of "the run". Storage refuses it."""
        return None

    def without(self, items: Container[str]) -> Self:
        """The run less its results on some of its `items`. It still names what it was made from."""
        raise NotImplementedError

    def _kept(self, items: Container[str]) -> Bools:
        return np.array([item not in items for item in self.items], dtype=np.bool_)


@dataclass(frozen=True, eq=False, kw_only=True)
class Correspondence(Run):
    """The same m numbered points on one curve of each of n items."""

    kind = "correspondence"
    curve: str = DEFAULT_CURVE
    curve_versions: tuple[str, ...]  # (n)
    positions: Floats  # (n, m), each in 0..1; a closed curve does not repeat its first
    mirrored: tuple[str, ...] = ()  # the items that it took for mirror images
    used_items: tuple[str, ...] = ()  # the items whose marks it was built from
    used_annotators: tuple[str, ...] = ()  # and whose marks they were

    def fault(self) -> str | None:
        positions = self.positions
        if positions.ndim != 2 or not len(positions) == len(self.items) == len(self.curve_versions):
            return "does not have one row of positions for each item"
        if self.items and positions.shape[1] < 2:
            return "has fewer than two points on each curve"
        if len(set(self.items)) < len(self.items):
            return "names an item twice"
        if ((positions < -_ROUNDING) | (positions > 1 + _ROUNDING)).any():
            return "has a position outside 0 to 1"
        return None

    def without(self, items: Container[str]) -> Self:
        kept = self._kept(items)
        return replace(
            self,
            items=tuple(compress(self.items, kept)),
            curve_versions=tuple(compress(self.curve_versions, kept)),
            positions=self.positions[kept],
            mirrored=tuple(item for item in self.mirrored if item not in items),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Detections(Run):
    """A detector's n boxes, in the order of its file."""

    kind = "detections"
    items: tuple[str, ...]  # ids or, for images that matched no item, the names in the file
    labels: tuple[str, ...]  # class ids, likewise
    item_index: Ints  # (n) into `items`
    label_index: Ints  # (n) into `labels`
    corners: Floats  # (n, 4) xmin, ymin, xmax, ymax
    scores: Floats  # (n)
    scored: bool = True  # false if the file had no scores, so that its order alone ranks them
    listed: tuple[str, ...] = ()  # every image that it was run on, where its files tell
    where_fields: tuple[str, ...] = ()  # with `where_values`, the subset named on import
    where_values: tuple[str, ...] = ()
    # The rest are unset unless it was learnt from images of the project.
    seeds: tuple[str, ...] = ()  # those images; it has no boxes on them
    confidence: float = -1.0  # the threshold with the best F1 by leave-one-out
    left_out_labels: tuple[str, ...] = ()  # the classes that the seeds show
    left_out_ap: Floats = field(default_factory=_no_floats)  # their AP50 so; -1 if unknown
    uncertainty: Floats = field(default_factory=_no_floats)  # by item: boxes to add or delete
    flags: tuple[str, ...] = ()  # by item: why its image is suspect, or empty

    def fault(self) -> str | None:
        count = self.scores.size
        columns = (self.scores, self.item_index, self.label_index)
        if self.corners.shape != (count, 4) or any(column.shape != (count,) for column in columns):
            return "does not have one image, class, box and score for each detection"
        if not (_within(self.item_index, self.items) and _within(self.label_index, self.labels)):
            return "has a detection of an image or class that it does not list"
        if len(self.where_fields) != len(self.where_values):
            return "does not have one value for each field of its subset"
        by_item = len(self.items) if self.seeds else 0
        if self.uncertainty.shape != (by_item,) or len(self.flags) != by_item:
            return "does not have one uncertainty and flag for each image"
        if self.left_out_ap.shape != (len(self.left_out_labels),):
            return "does not have one leave-one-out AP for each class"
        return None

    def without(self, items: Container[str]) -> Self:
        kept = self._kept(items)
        rows = kept[self.item_index]
        used = np.bincount(self.label_index[rows], minlength=len(self.labels)) > 0
        return replace(
            self,
            items=tuple(compress(self.items, kept)),
            labels=tuple(compress(self.labels, used)),
            item_index=_renumbered(self.item_index[rows], kept),
            label_index=_renumbered(self.label_index[rows], used),
            corners=self.corners[rows],
            scores=self.scores[rows],
            uncertainty=self.uncertainty[kept] if self.seeds else self.uncertainty,
            flags=tuple(compress(self.flags, kept)),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposals(Run):
    """n landmarks that the program has placed, and that nobody has accepted."""

    kind = "proposals"
    seeds: tuple[str, ...]  # the items that the user chose to learn from
    held_out: tuple[str, ...] = ()  # others that were fully marked then; their marks are not read
    within: tuple[str, ...] = ()  # the subset that it was made on; empty for the whole project
    basis: str  # a digest of the curves and marks that it was made from
    landmarks: tuple[str, ...]
    item_index: Ints  # (n) into `items`
    landmark_index: Ints  # (n) into `landmarks`
    points: Floats  # (n, 2)
    positions: Floats  # (n), and -1 for a free landmark
    uncertainty: Floats  # (n) the expected size of the error, of the curve's length or the span
    expected: Floats  # by landmark, the mean leave-one-out error on the seeds; -1 if unknown
    mirrored: tuple[str, ...] = ()  # the items that it took for mirror images
    # The rest are empty unless free landmarks were proposed from images.
    radii: Floats = field(default_factory=_no_floats)  # (n) `uncertainty` in px; -1 along curves
    expected_px: Floats = field(default_factory=_no_floats)  # as `expected`
    expected_mm: Floats = field(default_factory=_no_floats)
    flags: tuple[str, ...] = ()  # by item: why its image is suspect, or empty
    image_bases: tuple[str, ...] = ()  # by item: digests of the image and marks that were read
    image_seeds: tuple[str, ...] = ()  # the items whose images were learnt from
    seed_bases: tuple[str, ...] = ()  # and their digests
    saved_protocol: str = ""  # the name of the project's copy of one that gave seeds
    saved_landmarks: tuple[str, ...] = ()  # the id of each landmark in that file
    # And these, unless k curves of the protocol were proposed too.
    curves: tuple[str, ...] = ()  # ids
    curve_expected_px: Floats = field(default_factory=_no_floats)  # by curve, as `expected_px`
    curve_item_index: Ints = field(default_factory=_no_ints)  # (k) into `items`
    curve_index: Ints = field(default_factory=_no_ints)  # (k) into `curves`
    curve_uncertainty: Floats = field(default_factory=_no_floats)  # (k)
    curve_radii: Floats = field(default_factory=_no_floats)  # (k)
    knot_counts: Ints = field(default_factory=_no_ints)  # (k)
    knots: Floats = field(default_factory=_no_floats)  # x, y of each, curve after curve

    @property
    def from_images(self) -> bool:
        return bool(self.image_seeds or self.saved_protocol)

    def fault(self) -> str | None:
        count = self.positions.size
        columns = (self.positions, self.uncertainty, self.item_index, self.landmark_index)
        if self.points.shape != (count, 2) or any(column.shape != (count,) for column in columns):
            return "does not have one item, landmark and place for each proposal"
        if self.expected.shape != (len(self.landmarks),):
            return "does not have one expected error for each landmark"
        known = _within(self.landmark_index, self.landmarks)
        if not (known and _within(self.item_index, self.items)):
            return "has a proposal of an item or landmark that it does not list"
        shapes = (self.radii.shape, self.expected_px.shape, self.expected_mm.shape)
        lengths = (len(self.flags), len(self.image_bases), len(self.seed_bases))
        of_images = ((count,), self.expected.shape, self.expected.shape)
        of_items = (len(self.items), len(self.items), len(self.image_seeds))
        if self.from_images and (shapes, lengths) != (of_images, of_items):
            return "does not have all that belongs to proposals from images"
        if not self.from_images and (shapes, lengths) != (((0,),) * 3, (0,) * 3):
            return "has results from images, but no seed with an image"
        return None if self._has_whole_curves() else "does not have all that belongs to its curves"

    def _has_whole_curves(self) -> bool:
        columns = (
            self.curve_item_index,
            self.curve_index,
            self.curve_uncertainty,
            self.curve_radii,
        )
        return (
            all(column.shape == (self.knot_counts.size,) for column in (*columns, self.knot_counts))
            and bool((self.knot_counts >= 2).all())
            and self.knots.shape == (2 * self.knot_counts.sum(),)
            and self.curve_expected_px.shape == (len(self.curves),)
            and _within(self.curve_index, self.curves)
            and _within(self.curve_item_index, self.items)
        )

    def without(self, items: Container[str]) -> Self:
        kept = self._kept(items)
        rows, curves = kept[self.item_index], kept[self.curve_item_index]
        return replace(
            self,
            curve_item_index=_renumbered(self.curve_item_index[curves], kept),
            curve_index=self.curve_index[curves],
            curve_uncertainty=self.curve_uncertainty[curves],
            curve_radii=self.curve_radii[curves],
            knot_counts=self.knot_counts[curves],
            knots=self.knots[curves.repeat(2 * self.knot_counts)],
            items=tuple(compress(self.items, kept)),
            item_index=_renumbered(self.item_index[rows], kept),
            landmark_index=self.landmark_index[rows],
            points=self.points[rows],
            positions=self.positions[rows],
            uncertainty=self.uncertainty[rows],
            radii=self.radii[rows] if self.from_images else self.radii,
            flags=tuple(compress(self.flags, kept)),
            image_bases=tuple(compress(self.image_bases, kept)),
            mirrored=tuple(item for item in self.mirrored if item not in items),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class LandmarkPredictions(Run):
    """A model's k landmarks on each of n specimens, in the order of its file.

    An item with several specimens on its image has a row for each one that was found. Which true
    specimen a row belongs to is decided when the run is scored.
    """

    kind = "landmark_predictions"
    landmarks: tuple[str, ...]  # (k) ids
    item_index: Ints  # (n) into `items`
    xy: Floats  # (n, 2k) x, y of each landmark, in the item's coordinates; 0 where not `found`
    found: Ints  # (n, k) 1 where the landmark was predicted, and 0 where it is missing
    confidences: Floats = field(default_factory=_no_floats)  # (n, k), -1 for none; or empty
    scores: Floats = field(default_factory=_no_floats)  # (n) of whole specimens, or empty
    corners: Floats = field(default_factory=_no_floats)  # (n, 4) their boxes, or empty
    labels: tuple[str, ...] = ()  # (n) class ids or, for others, names; or empty
    tracks: tuple[str, ...] = ()  # (n) the names of individuals, or empty
    unit: str = ""  # "px" if its files' format always counts pixels
    where_fields: tuple[str, ...] = ()  # with `where_values`, the subset named on import
    where_values: tuple[str, ...] = ()

    @property
    def points(self) -> Floats:
        """(n, k, 2), and NaN where a landmark is missing."""
        points = self.xy.reshape(*self.found.shape, 2)
        return np.where(self.found[..., None] > 0, points, np.nan)

    def fault(self) -> str | None:
        n, k = self.item_index.size, len(self.landmarks)
        if (self.item_index.shape, self.xy.shape, self.found.shape) != ((n,), (n, 2 * k), (n, k)):
            return "does not have one place for each landmark of each specimen"
        if not _within(self.item_index, self.items):
            return "has a specimen on an item that it does not list"
        optional = ((self.confidences, (n, k)), (self.scores, (n,)), (self.corners, (n, 4)))
        if any(column.size and column.shape != shape for column, shape in optional):
            return "has confidences or boxes for only some of its specimens"
        if {len(self.labels), len(self.tracks)} - {0, n}:
            return "has classes or individuals for only some of its specimens"
        return None

    def without(self, items: Container[str]) -> Self:
        kept = self._kept(items)
        rows = kept[self.item_index]
        return replace(
            self,
            items=tuple(compress(self.items, kept)),
            item_index=_renumbered(self.item_index[rows], kept),
            xy=self.xy[rows],
            found=self.found[rows],
            confidences=self.confidences[rows] if self.confidences.size else self.confidences,
            scores=self.scores[rows] if self.scores.size else self.scores,
            corners=self.corners[rows] if self.corners.size else self.corners,
            labels=tuple(compress(self.labels, rows)),
            tracks=tuple(compress(self.tracks, rows)),
        )


def _renumbered(indices: Ints, kept: Bools) -> Ints:
    """Indices into a list, once only its `kept` entries remain."""
    return (np.cumsum(kept, dtype=np.int64) - 1)[indices]


def _within(indices: Ints, ids: tuple[str, ...]) -> bool:
    return bool(((indices >= 0) & (indices < len(ids))).all())


RUN_TYPES: list[type[Run]] = [Correspondence, Detections, Proposals, LandmarkPredictions]
