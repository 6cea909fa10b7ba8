"""Algorithms' outputs. They are columnar, and never change once made.

As with records, each field is stored under its name, and a new one needs a new storage format.
"""

import time
from dataclasses import dataclass, field
from typing import ClassVar

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.model.records import DEFAULT_CURVE, new_id


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    kind: ClassVar[str]
    name: str  # of the runs that share a name, the newest stands
    id: str = field(default_factory=new_id)
    created: float = field(default_factory=time.time)
    method: str = "imported"
    options: str = "{}"  # JSON


@dataclass(frozen=True, eq=False, kw_only=True)
class Correspondence(Run):
    """The same m numbered points on one curve of each of n items."""

    kind = "correspondence"
    curve: str = DEFAULT_CURVE
    items: tuple[str, ...]  # (n) ids
    curve_versions: tuple[str, ...]  # (n)
    positions: Floats  # (n, m), each in 0..1; a closed curve does not repeat its first
    mirrored: tuple[str, ...] = ()  # the items that it took for mirror images
    used_items: tuple[str, ...] = ()  # the items whose marks it was built from
    used_annotators: tuple[str, ...] = ()  # and whose marks they were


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposals(Run):
    """n landmarks that the program has placed, and that nobody has accepted."""

    kind = "proposals"
    seeds: tuple[str, ...]  # the items that the user chose to learn from
    held_out: tuple[str, ...] = ()  # others that were fully marked then; their marks are not read
    basis: str  # a digest of the curves and marks that it was made from
    items: tuple[str, ...]
    landmarks: tuple[str, ...]
    item_index: Ints  # (n) into `items`
    landmark_index: Ints  # (n) into `landmarks`
    points: Floats  # (n, 2)
    positions: Floats  # (n), and -1 for a free landmark
    uncertainty: Floats  # (n) the size of error to expect, as a fraction of the curve's length
    expected: Floats  # by landmark, the mean error on seeds left out in turn; -1 if unknown
    mirrored: tuple[str, ...] = ()  # the items that it took for mirror images


RUN_TYPES: tuple[type[Run], ...] = (Correspondence, Detections, Proposals)
