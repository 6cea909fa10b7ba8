"""What a file holds, in the file's own names. Readers make it, and writers take it."""

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from gcm_studio.formats.extras import Extras
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.records import DEFAULT_CURVE

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class TpsEntry:
    """A TPS specimen's keyword lines, and the names of the curves that came under CURVES=."""

    lines: tuple[str, ...] = ()
    curves: tuple[str, ...] = ()


@dataclass(frozen=True)
class Instance:
    """Says that an entry is one of the specimens on an image, which has an entry of its own."""

    image: str  # that entry's name
    corners: Corners | None = None  # its box, if the file gives one
    label: str = ""  # the name of its class
    track: str = ""  # the name of the individual
    score: float | None = None
    area: float | None = None
    crowd: bool = False


@dataclass(frozen=True)
class ItemEntry:
    name: str
    source_id: str = ""
    width: int | None = None
    height: int | None = None
    image: Path | None = None  # a file that is known to exist
    link: str = ""  # where the project has its image; written, never read
    file_name: str = ""  # its image's path from the one root of an export; written, never read
    image_name: str = ""  # the image as the file names it; with no suffix, only a guess
    scale: float | None = None  # millimetres per unit
    y_up: bool | None = None  # whether the file counts y upward; None where it does not say
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)  # such as `split`
    extras: tuple[Extras, ...] = field(default=(), compare=False)  # at most one of each format
    tps: TpsEntry | None = None
    instance: Instance | None = None


@dataclass(frozen=True)
class ClassEntry:
    name: str
    source_id: str = ""
    number: int | None = None  # in YOLO files, where the project has fixed it; written, never read


@dataclass(frozen=True, eq=False)
class CurveEntry:
    item: str
    vertices: Floats  # (n, 2)
    name: str = DEFAULT_CURVE
    closed: bool | None = None  # None where the file does not say
    line: int | None = None
    usually_open: bool = False  # in its format, so unclear ends need no question


@dataclass(frozen=True, eq=False)
class PointSet:
    """Points in order, from a file that does not say if they are landmarks or a curve."""

    item: str
    points: Floats  # (n, 2), NaN where absent
    line: int | None = None
    usually_landmarks: bool = False  # in its format, however closely they follow each other


@dataclass(slots=True)  # never changed, but a frozen one takes five times as long to make
class MarkEntry:
    item: str
    landmark: str
    point: tuple[float, float] | None  # None if the landmark is absent
    annotator: str = ""
    repeat: int = 1
    curve: str | None = None  # empty for a free landmark; None where the file does not say
    position: float | None = None  # written, never read
    line: int | None = None
    confidence: float | None = None  # of a prediction
    occluded: bool = False  # placed, though it cannot be seen


@dataclass(frozen=True)
class MeanEntry:
    """The consensus on one landmark of one item."""

    item: str
    landmark: str
    n: int
    x: float | None
    y: float | None
    position: float | None
    sd: float | None
    occluded: bool = False  # for at least half of those who placed it


@dataclass(frozen=True, slots=True)
class ProposalEntry:
    item: str
    landmark: str
    x: float
    y: float
    position: float | None
    uncertainty: float


@dataclass(frozen=True)
class Node:
    """One of the points that all configurations share. A curve's nodes come in its order."""

    landmark: str = ""  # empty for a semilandmark
    curve: str = ""  # empty for a free landmark
    closed: bool = False


@dataclass(frozen=True, eq=False)
class Configurations:
    """The same m points on n specimens, for Procrustes analysis. NaN is an absent landmark."""

    items: Sequence[ItemEntry]
    nodes: Sequence[Node]
    points: Floats  # (n, m, 2)
    positions: Floats  # (n, m), NaN for a free landmark


@dataclass(frozen=True, eq=False)
class PointsEntry:
    """One curve's part of a correspondence, with positions or points or both."""

    item: str
    curve: str | None = None
    positions: Floats | None = None  # (m)
    points: Floats | None = None  # (m, 2)
    line: int | None = None
    closed: bool = False  # written, never read


@dataclass(frozen=True)
class AnnotatorRepeat:
    """One repeat by one annotator. The annotator is empty where the file names nobody."""

    annotator: str = ""
    repeat: int = 1


CONSENSUS = AnnotatorRepeat("consensus")


@dataclass(frozen=True, eq=False)
class Poses:
    """The k keypoints of each of n boxes."""

    names: Sequence[str]
    points: Floats  # (n, k, 3) x, y, and a flag or confidence; NaN where a box has no such keypoint
    numbered: bool = False  # the file gives them an order, but no names
    links: Sequence[tuple[str, str]] = ()  # the skeleton
    pairs: Sequence[tuple[str, str]] = ()  # left and right
    has_thirds: bool = True  # if not, each third number is the flag for absent or visible
    first_names: Sequence[str] = ()  # before any was renamed; written, never read

    @property
    def rows(self) -> list[int]:
        """The boxes that have keypoints, even if all are absent."""
        return [int(row) for row in np.flatnonzero(~np.isnan(self.points[..., 0]).all(axis=1))]


@dataclass(frozen=True, eq=False, kw_only=True)
class BoxTable:
    """n boxes as columns, in the order of their file. Optional columns may be None."""

    images: Sequence[ItemEntry]
    classes: Sequence[ClassEntry]
    image_index: Ints  # (n) into `images`
    class_index: Ints  # (n) into `classes`
    corners: Floats  # (n, 4) xmin, ymin, xmax, ymax, in pixels
    scores: Floats | None = None
    difficult: Bools | None = None
    crowd: Bools | None = None
    area: Floats | None = None  # NaN where there is none
    repeats: Sequence[AnnotatorRepeat] | None = None  # (n)
    extras: Sequence[tuple[Extras, ...]] | None = None  # (n), as for an image
    finished: Sequence[
        tuple[int, AnnotatorRepeat]
    ] = ()  # who saw which image, even if they drew nothing
    statistics: Mapping[str, Floats | Ints] = field(default_factory=dict)  # of a consensus
    joins_by_id: bool = False  # its source ids are those of another file: the truth's
    in_fractions: bool = False  # its corners are as yet fractions of the image, not pixels
    # Of boxes in fractions that are yet to be rotated, which needs the image's size: (n, 4) x and y
    # of the pivot, degrees clockwise, and 1 where the shape is the ellipse inside the box.
    rotations: Floats | None = None
    poses: Poses | None = None

    def __len__(self) -> int:
        return len(self.corners)

    def repeat_of(self, row: int) -> AnnotatorRepeat:
        return AnnotatorRepeat() if self.repeats is None else self.repeats[row]

    def without_images(self, names: Container[str]) -> "BoxTable":
        stays = np.array([image.name not in names for image in self.images], dtype=bool)
        places, table = stays.cumsum() - 1, self.with_rows(np.flatnonzero(stays[self.image_index]))
        return replace(
            table,
            images=[image for image in self.images if image.name not in names],
            image_index=places[table.image_index],
            finished=[(int(places[image]), by) for image, by in self.finished if stays[image]],
        )

    def with_rows(self, rows: Ints) -> "BoxTable":
        optional = ("scores", "difficult", "crowd", "area", "rotations")
        columns = {key: own[rows] for key in optional if (own := getattr(self, key)) is not None}
        return replace(
            self,
            image_index=self.image_index[rows],
            class_index=self.class_index[rows],
            corners=self.corners[rows],
            repeats=self.repeats and [self.repeats[row] for row in rows.tolist()],
            extras=self.extras and [self.extras[row] for row in rows.tolist()],
            poses=self.poses and replace(self.poses, points=self.poses.points[rows]),
            **columns,
        )

    def ranking_scores(self) -> Floats:
        """The scores or, if there are none, values that fall from 1 in the order of the file."""
        if self.scores is not None:
            return self.scores
        return np.linspace(1.0, 0.0, len(self), endpoint=False)


@dataclass(frozen=True)
class TableColumn:
    header: str  # as the file has it, which may be empty
    title: str  # for messages
    role: str  # what it was read as; empty if it was not read


@dataclass(frozen=True, eq=False)
class FieldTable:
    """A table as text. Which of its columns names the items is found when it is joined."""

    header: Sequence[str]
    rows: Mapping[int, Sequence[str]]  # by line; none is shorter than the header
    name_column: int | None  # the one that its header suggests
    has_decimal_commas: bool = False

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows.values()]


@dataclass(frozen=True, eq=False)
class SplitList:
    split: str
    names: Sequence[str]  # of its images
    path: Path


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    path: Path  # a file or, for a format with one file per image, their folder
    items: Sequence[ItemEntry] = ()  # those that come with more than a name
    curves: Sequence[CurveEntry] = ()
    marks: Sequence[MarkEntry] = ()
    numbered: bool = False  # the file gives its landmarks an order, but no names
    instances: Sequence[ItemEntry] = ()  # set aside by an import, until their images are items
    instance_marks: Sequence[MarkEntry] = ()  # likewise
    links: Sequence[tuple[str, str]] = ()  # of the skeleton, by the landmarks' names
    pairs: Sequence[tuple[str, str]] = ()  # left and right landmarks
    joins_by_id: bool = False  # its images' source ids are those of another file: the truth's
    in_pixels: bool = False  # by its format, even where it gives no image's size
    scales_lack_unit: bool = False  # so its items' scales are millimetres only by custom
    point_sets: Sequence[PointSet] = ()  # read, never written
    means: Sequence[MeanEntry] = ()
    correspondence: Sequence[PointsEntry] = ()
    proposals: Sequence[ProposalEntry] = ()  # written, never read
    configurations: Configurations | None = None  # likewise
    sliders: Ints | None = None  # likewise: (s, 3) from 0, where the order of nodes cannot tell
    protocol: Sequence[str] = ()  # likewise: every landmark's name, in order
    boxes: BoxTable | None = None
    detections: BoxTable | None = None
    with_images: bool = False  # an export's images go with it; written, never read
    field_table: FieldTable | None = None  # read, never written
    split_lists: Sequence[SplitList] = ()  # likewise
    unmarked: frozenset[str] = frozenset()  # likewise: a run's images that a truth export lacks
    whole_pixels: bool = False  # likewise: VOC's corners are to be rounded
    predictions: Sequence["Contents"] = ()  # the files of one run of landmarks, in an import
    run_name: str = ""  # where the file names its run
    class_names: Mapping[str, str] = field(default_factory=dict)  # by the ids of other files
    columns: Sequence[TableColumn] = ()  # of a table that was read
    open_options: frozenset[str] = frozenset()  # import options that would change its reading
    prediction_sign: str = ""  # why its marks or boxes may be a model's
    is_predicted: bool = False  # that sign leaves little room for anything else
    warnings: Sequence[str] = ()

    def with_table(self, table: BoxTable, *, is_run: bool) -> "Contents":
        return replace(self, detections=table) if is_run else replace(self, boxes=table)

    @property
    def item_names(self) -> list[str]:
        """The names of the items that the file describes, or has curves or marks on."""
        names = [entry.name for entry in self.items]
        names += [entry.item for entry in self.curves] + [entry.item for entry in self.marks]
        return list(dict.fromkeys(names))

    @property
    def has_keypoints(self) -> bool:
        """Whether it has marks, or boxes with keypoints that will become marks."""
        return bool(self.marks) or (self.boxes is not None and self.boxes.poses is not None)

    def with_items_renamed(self, names: Mapping[str, str]) -> "Contents":
        if all(old == new for old, new in names.items()):
            return self

        def placed(entry: ItemEntry) -> ItemEntry:
            if (own := entry.instance) is None:
                return entry
            return replace(entry, instance=replace(own, image=names.get(own.image, own.image)))

        return replace(
            self,
            items=[replace(placed(e), name=names.get(e.name, e.name)) for e in self.items],
            instances=list(map(placed, self.instances)),
            curves=[replace(e, item=names.get(e.item, e.item)) for e in self.curves],
            marks=[replace(e, item=names.get(e.item, e.item)) for e in self.marks],
        )

    @property
    def is_empty(self) -> bool:
        lists = (self.items, self.curves, self.marks, self.point_sets, self.means)
        tables = (self.boxes, self.detections)
        if self.field_table or self.split_lists:
            return False
        return not any(lists) and not self.correspondence and tables == (None, None)


def coded(values: Iterable[T]) -> tuple[list[T], Ints]:
    """The distinct values in order of appearance, and the index of each value among them.

    >>> names, index = coded("abca")
    >>> names, index.tolist()
    (['a', 'b', 'c'], [0, 1, 2, 0])
    """
    codes: dict[T, int] = {}
    index = np.fromiter((codes.setdefault(value, len(codes)) for value in values), dtype=np.int64)
    return list(codes), index
