"""The kinds of record that edits carry.

Each class is one stored table, named by `kind`, and each field is one column. Kinds, and fields
with defaults, may be added. Nothing is renamed, removed or retyped, no key changes, and no stored
Literal gains a value. An edit by an older version resets the fields that it does not know, so a
value that must outlast one needs a kind of its own. docs/storage.md has the rules.
"""

import secrets
from typing import ClassVar, Literal

from msgspec import Struct, structs

from gcm_studio.geometry.boxes import Corners
from gcm_studio.geometry.curve import Curve

Key = tuple[str | int, ...]
"""Names one record through all its edits. It starts with the record's kind."""

Origin = Literal["clicked", "imported", "proposal"]
"""How a mark was made. A proposal that was moved before it was accepted counts as clicked."""

CorrectionAction = Literal["keep", "exclude", "swap", "override"]

DEFAULT_CURVE = "outline"
DEFAULT_CLASS = "object"
SPLIT = "split"  # the field that holds train, val or test, as the source names them


def new_id() -> str:
    return secrets.token_hex(8)


class Record(Struct, frozen=True, gc=False):
    kind: ClassVar[str]

    @property
    def key(self) -> Key:
        raise NotImplementedError


class Item(Record, frozen=True, gc=False):
    """One specimen or image."""

    kind = "item"
    id: str
    name: str
    order: int = 0
    image: str = ""  # with forward slashes, and relative to the project's folder where possible
    width: int | None = None  # pixels, after EXIF rotation
    height: int | None = None
    scale: float | None = None  # millimetres a unit
    y_up: bool = False  # coordinates count y upward from the image's bottom edge
    source_id: str = ""  # its id in the file that it came from
    guide_only: bool = False  # the image of a reused protocol, which is none of the study's items
    number: int = 0  # among the specimens on one image, which all have that image's `order`

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class Landmark(Record, frozen=True, gc=False):
    """An entry of the protocol."""

    kind = "landmark"
    id: str
    name: str
    order: int = 0
    curve: str = ""  # the name of the curve that it lies on; empty if it is free
    instruction: str = ""
    guide_x: float | None = None  # its place on the guide item
    guide_y: float | None = None
    retired: bool = False
    pair: str = ""  # the id of its left-right partner, which names it in turn

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class LandmarkLink(Record, frozen=True, gc=False):
    """One line of the protocol's wireframe."""

    kind = "landmark_link"
    first: str  # the lesser of two landmarks' ids
    second: str

    @property
    def key(self) -> Key:
        return (self.kind, self.first, self.second)


class ProtocolCurve(Record, frozen=True, gc=False):
    """A curve of the protocol, which each annotator traces on each specimen."""

    kind = "protocol_curve"
    id: str
    name: str
    order: int = 0
    closed: bool = False
    start: str = ""  # the id of the landmark at its start; empty if that is free
    end: str = ""  # likewise; a closed curve has none
    points: int = 10  # semilandmarks, not counting the landmarks at its ends
    instruction: str = ""
    retired: bool = False
    guide_item: str = ""  # the id of a guide whose traces stayed in another project
    guide: tuple[float, ...] = ()  # x, y of knots on it

    @property
    def key(self) -> Key:
        return (self.kind, self.id)

    @property
    def ends(self) -> tuple[str, ...]:
        """The ids of the landmarks that it is tied to."""
        return tuple(filter(None, (self.start, "" if self.closed else self.end)))


class Measurement(Record, frozen=True, gc=False):
    """A distance, angle, ratio, curve length or area that the protocol asks for."""

    kind = "measurement"
    id: str
    name: str
    type: str
    parts: tuple[str, ...] = ()  # ids of landmarks, a curve or measurements; or an outline's name
    order: int = 0

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class BoxClass(Record, frozen=True, gc=False):
    kind = "class"
    id: str
    name: str
    order: int = 0
    source_id: str = ""
    retired: bool = False

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class ClassNumber(Record, frozen=True, gc=False):
    """Fixes a class's number in YOLO files, so that a change to the list of classes leaves it."""

    kind = "class_number"
    label: str  # the id of its class
    number: int

    @property
    def key(self) -> Key:
        return (self.kind, self.label)


class ClassMerge(Record, frozen=True, gc=False):
    """One class counts as another. No box is rewritten, so it also holds for work yet to arrive."""

    kind = "class_merge"
    label: str  # the id of the class that is merged
    into: str

    @property
    def key(self) -> Key:
        return (self.kind, self.label)


class ClassInstruction(Record, frozen=True, gc=False):
    """What annotators are told about one class."""

    kind = "class_instruction"
    label: str
    text: str

    @property
    def key(self) -> Key:
        return (self.kind, self.label)


class ClassExample(Record, frozen=True, gc=False):
    """A crop that shows one class. It holds its pixels, so that it travels without its image."""

    kind = "class_example"
    id: str
    label: str
    image: str  # a JPEG file, in base64
    corners: tuple[float, ...] = ()  # of the box, in the crop's pixels
    order: int = 0

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class SourceFile(Record, frozen=True, gc=False):
    """What an imported COCO file holds besides its images and annotations."""

    kind = "source_file"
    id: str
    text: str  # JSON
    classes: tuple[str, ...] = ()  # the id of each category's class; empty if it made none
    names: tuple[str, ...] = ()  # of those classes, at the import

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class Annotator(Record, frozen=True, gc=False):
    """An annotator. Marks name their annotator, and need no such record to count."""

    kind = "annotator"
    name: str
    counted: bool = True  # whether their marks enter the consensus

    @property
    def key(self) -> Key:
        return (self.kind, self.name)


class Setting(Record, frozen=True, gc=False):
    """One field of `Settings`."""

    kind = "setting"
    name: str
    value: str  # JSON

    @property
    def key(self) -> Key:
        return (self.kind, self.name)


class RemovedRun(Record, frozen=True, gc=False):
    """Takes a run off the list. Its file stays, so that this can be undone."""

    kind = "removed_run"
    run: str

    @property
    def key(self) -> Key:
        return (self.kind, self.run)


class ClassMapping(Record, frozen=True, gc=False):
    """The project's class for each of a run's own. The run itself stays as it came."""

    kind = "class_mapping"
    run: str  # its id
    names: tuple[str, ...] = ()  # as in the run's `labels`
    labels: tuple[str, ...] = ()  # class ids; empty for a class that is left out

    @property
    def key(self) -> Key:
        return (self.kind, self.run)


class PackedRun(Record, frozen=True, gc=False):
    """The n detections that a pack carries as pre-labels."""

    kind = "packed_run"
    run: str  # its id in the project lead's project
    name: str
    confidence: float = 0.0  # that they were chosen at
    scored: bool = True
    items: tuple[str, ...] = ()  # (n) ids
    labels: tuple[str, ...] = ()  # (n) class ids
    corners: tuple[float, ...] = ()  # four for each
    scores: tuple[float, ...] = ()

    @property
    def key(self) -> Key:
        return (self.kind, self.run)


class RemovedItem(Record, frozen=True, gc=False):
    """Stands for an item that was removed. Its records stay, so that this can be undone."""

    kind = "removed_item"
    id: str
    name: str
    source_id: str = ""

    @property
    def key(self) -> Key:
        return (self.kind, self.id)


class ItemRecord(Record, frozen=True, gc=False):
    """A record that belongs to one item, named by its id."""

    item: str


class ItemField(ItemRecord, frozen=True, gc=False):
    """One item's value of a named field, such as its split or species. It is never empty."""

    kind = "field"
    name: str
    value: str
    order: int = 0  # of the field, among the project's

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.name)


BoxExtras = tuple[str, int, str, Corners]
"""A box's text, its place in its file, the id of that file, and its corners at the import."""


class ImageExtras(ItemRecord, frozen=True, gc=False):
    """An image and its boxes as files of one format gave them, with all that is not edited here.

    No edit of a box touches it, and a large data set adds no record for each box.
    """

    kind = "extras"
    format: str
    name: str = ""  # the item's, at the import
    text: str = ""
    place: int = 0  # among its file's images
    source: str = ""  # the id of a SourceFile
    boxes: tuple[str, ...] = ()  # ids
    box_texts: tuple[str, ...] = ()
    box_places: tuple[int, ...] = ()
    box_sources: tuple[str, ...] = ()
    box_corners: tuple[float, ...] = ()  # four for each box

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.format)

    def by_box(self) -> dict[str, BoxExtras]:
        edges = iter(self.box_corners)
        corners = zip(edges, edges, edges, edges, strict=False)
        columns = zip(self.box_texts, self.box_places, self.box_sources, corners, strict=False)
        return dict(zip(self.boxes, columns, strict=False))

    def with_boxes(self, boxes: dict[str, BoxExtras]) -> "ImageExtras":
        texts, places, sources, corners = zip(*boxes.values(), strict=True) if boxes else [()] * 4
        return structs.replace(
            self,
            boxes=tuple(boxes),
            box_texts=texts,
            box_places=places,
            box_sources=sources,
            box_corners=tuple(edge for own in corners for edge in own),
        )


class Region(ItemRecord, frozen=True, gc=False):
    """Makes an item one of the specimens on another item's image, in that image's coordinates."""

    kind = "region"
    image: str  # the id of that other item
    xmin: float
    ymin: float
    xmax: float
    ymax: float
    box: str = ""  # the id of the box that it was made from
    label: str = ""  # and of that box's class
    area: float | None = None  # as imported, for OKS
    crowd: bool = False

    @property
    def key(self) -> Key:
        return (self.kind, self.item)

    @property
    def corners(self) -> Corners:
        return (self.xmin, self.ymin, self.xmax, self.ymax)


class ItemCurve(ItemRecord, frozen=True, gc=False):
    kind = "curve"
    name: str
    curve: Curve

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.name)


class OutlineProposal(ItemRecord, frozen=True, gc=False):
    """Says that a curve was proposed, and that nobody has accepted or changed it yet."""

    kind = "outline_proposal"
    curve: str
    curve_version: str  # it holds only for this version of the curve; empty if none was found
    uncertainty: float = 1.0  # the expected 1 - IoU
    flag: str = ""  # why it needs checking, or why none was found

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.curve)


class TpsLines(ItemRecord, frozen=True, gc=False):
    """What a TPS file said of one specimen besides its points, so that an export can repeat it."""

    kind = "tps_lines"
    lines: tuple[str, ...] = ()  # as KEYWORD=text
    curves: tuple[str, ...] = ()  # the names of those under CURVES=, even if they are closed

    @property
    def key(self) -> Key:
        return (self.kind, self.item)


class Orientation(ItemRecord, frozen=True, gc=False):
    """What a user has fixed about how one curve is read. None is left to the method."""

    kind = "orientation"
    curve: str
    curve_version: str  # it holds only for this version of the curve
    start: float | None = None  # the position of a closed curve's first point
    forward: bool | None = None  # whether the points follow the order of the vertices
    mirrored: bool | None = None  # whether it is a mirror image of most of the others

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.curve)


class Assignment(ItemRecord, frozen=True, gc=False):
    """Asks one annotator for one repeat of an item. Anyone may replace it."""

    kind = "assignment"
    annotator: str
    repeat: int = 1
    order: int = 0  # in that annotator's list

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.repeat)


class AnnotatorRecord(ItemRecord, frozen=True, gc=False):
    """A record that only its annotator may replace, unless it belongs to imported marks."""

    annotator: str


class LandmarkMark(AnnotatorRecord, frozen=True, gc=False):
    """Where one annotator put one landmark. With no x and y, they found it absent."""

    kind = "landmark_mark"
    landmark: str
    x: float | None = None
    y: float | None = None
    position: float | None = None  # valid only on the curve of `curve_version`
    curve_version: str = ""
    repeat: int = 1
    origin: Origin = "clicked"
    occluded: bool = False  # placed, though it cannot be seen

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.landmark, self.repeat)

    @property
    def point(self) -> tuple[float, float] | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    def position_on(self, curve: Curve) -> float | None:
        """The stored position or, if the curve has changed since, the nearest to x, y."""
        if self.point is None:
            return None
        if self.position is not None and self.curve_version == curve.version:
            return self.position
        return float(curve.project(self.point))

    @property
    def snapped(self) -> bool:
        """Whether it was made on a curve. Its x and y are then those of the pointer, beside it."""
        return self.origin != "imported" and bool(self.curve_version)

    def place(self, curve: Curve | None) -> tuple[float, float] | None:
        """Where its maker saw it: on its landmark's curve if it snapped, or else at x, y."""
        if curve is None or not self.snapped or (position := self.position_on(curve)) is None:
            return self.point
        x, y = curve.at(position).tolist()
        return x, y


class Trace(AnnotatorRecord, frozen=True, gc=False):
    """How one annotator drew one curve of the protocol. With no clicks, they found it absent."""

    kind = "trace"
    curve: str  # the id of a ProtocolCurve
    clicks: tuple[float, ...] = ()  # x, y of each knot; a tied end is where its landmark then lay
    followed: tuple[int, ...] = ()  # for each knot, the vertices in `path` that lead to the next
    path: tuple[float, ...] = ()  # x, y; where a knot has no vertices here, a spline leads on
    repeat: int = 1
    origin: Origin = "clicked"

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.curve, self.repeat)

    @property
    def absent(self) -> bool:
        return not self.clicks


class Box(AnnotatorRecord, frozen=True, gc=False):
    """One annotator's box, in continuous pixels."""

    kind = "box"
    id: str
    label: str  # the id of its class
    xmin: float
    ymin: float
    xmax: float
    ymax: float
    difficult: bool = False
    crowd: bool = False
    area: float | None = None  # as imported; editing the box drops it
    order: int = 0  # among the boxes of its item
    repeat: int = 1
    origin: Origin = "clicked"
    proposed_by: str = ""  # the id of the run that it was accepted from, even if it was moved
    attributes: str = ""  # as model.box_attributes encodes them

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.id)


class PreLabel(AnnotatorRecord, frozen=True, gc=False):
    """A box that is proposed to an annotator, and is no truth. It is stored once they edit it."""

    kind = "pre_label"
    id: str  # which its box takes on being accepted
    label: str
    xmin: float
    ymin: float
    xmax: float
    ymax: float
    difficult: bool = False
    crowd: bool = False
    repeat: int = 1
    run: str = ""  # an id; empty for one that the annotator added
    score: float | None = None
    detected_label: str = ""
    detected_corners: tuple[float, ...] = ()
    rejected: bool = False
    attributes: str = ""  # as model.box_attributes encodes them

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.id)

    @property
    def corners(self) -> Corners:
        return (self.xmin, self.ymin, self.xmax, self.ymax)

    @property
    def edited(self) -> bool:
        is_same = (self.label, self.corners) == (self.detected_label, self.detected_corners)
        return self.difficult or self.crowd or bool(self.attributes) or not is_same


class Finished(AnnotatorRecord, frozen=True, gc=False):
    """This annotator has drawn every box on this item, even if that is none."""

    kind = "finished"
    repeat: int = 1

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.repeat)


class OriginalMark(AnnotatorRecord, frozen=True, gc=False):
    """An imported `LandmarkMark` as it was before `editor` changed it."""

    kind = "original_mark"
    landmark: str
    editor: str
    x: float | None = None
    y: float | None = None
    position: float | None = None
    curve_version: str = ""
    repeat: int = 1
    origin: Origin = "imported"
    added: bool = False  # the import had no such mark
    occluded: bool = False

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.landmark, self.repeat, self.editor)


class OriginalBox(AnnotatorRecord, frozen=True, gc=False):
    """An imported `Box` as it was before `editor` changed it."""

    kind = "original_box"
    id: str
    editor: str
    label: str
    xmin: float
    ymin: float
    xmax: float
    ymax: float
    difficult: bool = False
    crowd: bool = False
    area: float | None = None
    order: int = 0
    repeat: int = 1
    origin: Origin = "imported"
    added: bool = False  # the import had no such box
    attributes: str = ""  # as model.box_attributes encodes them

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.id, self.editor)


class BoxCorrection(ItemRecord, frozen=True, gc=False):
    """A reviewer's correction: it sets boxes aside and, if it has a label, gives a true box."""

    kind = "box_ruling"
    id: str
    reviewer: str
    set_aside: tuple[str, ...] = ()  # ids of boxes
    label: str = ""
    xmin: float = 0.0
    ymin: float = 0.0
    xmax: float = 0.0
    ymax: float = 0.0
    difficult: bool = False
    crowd: bool = False
    order: int = 0
    reason: str = ""
    kept: tuple[str, ...] = ()  # ids of boxes that were looked at, and left as they are
    attributes: str = ""  # as model.box_attributes encodes them

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.id)


class DismissedCase(ItemRecord, frozen=True, gc=False):
    """A reviewer has looked at one case of a run's audit, and left the labels as they are."""

    kind = "dismissed_case"
    run: str  # its id
    case: str  # names a detection or a missed box, by its class and corners
    reviewer: str

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.run, self.case)


class Comment(ItemRecord, frozen=True, gc=False):
    """A reviewer's words on an item or a mark. It holds no place, which could bias its reader."""

    kind = "comment"
    id: str
    author: str
    text: str
    task: str  # "landmarks" or "boxes"
    to: str = ""  # an annotator; empty for everyone who has the item
    repeat: int = 1
    landmark: str = ""
    box: str = ""  # the id of one of that annotator's boxes
    made: float = 0.0  # seconds since 1970

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.id)


class CommentDone(AnnotatorRecord, frozen=True, gc=False):
    """This annotator has dealt with a comment."""

    kind = "comment_done"
    comment: str  # its id
    repeat: int = 1

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.comment)


class LandmarkCorrection(ItemRecord, frozen=True, gc=False):
    """A reviewer's decision on one mark or, as an override, on a landmark's true place."""

    kind = "landmark_ruling"
    landmark: str
    action: CorrectionAction
    reviewer: str
    annotator: str = ""  # whose mark it is about; nobody's for an override
    repeat: int = 1
    x: float | None = None  # where that mark lay, or the true place; none for absent
    y: float | None = None
    partner: str = ""  # the landmark that a swapped mark counts for; its correction names this one
    reason: str = ""

    @property
    def key(self) -> Key:
        return (self.kind, self.item, self.annotator, self.landmark, self.repeat)

    @property
    def point(self) -> tuple[float, float] | None:
        return None if self.x is None or self.y is None else (self.x, self.y)


class MirrorCorrection(ItemRecord, frozen=True, gc=False):
    """A reviewer's decision on whether a specimen is a mirror image, with y running one way."""

    kind = "mirror_correction"
    mirrored: bool
    reviewer: str
    reason: str = ""

    @property
    def key(self) -> Key:
        return (self.kind, self.item)


class ItemSide(ItemRecord, frozen=True, gc=False):
    """The side of the body that a specimen is from."""

    kind = "side"
    side: str  # "left" or "right"

    @property
    def key(self) -> Key:
        return (self.kind, self.item)


RECORD_TYPES: tuple[type[Record], ...] = (
    Item,
    Landmark,
    ProtocolCurve,
    BoxClass,
    ClassNumber,
    ClassMerge,
    ClassInstruction,
    ClassExample,
    SourceFile,
    Annotator,
    Setting,
    RemovedRun,
    ClassMapping,
    PackedRun,
    RemovedItem,
    ItemField,
    ImageExtras,
    ItemCurve,
    OutlineProposal,
    TpsLines,
    Orientation,
    Assignment,
    LandmarkMark,
    Trace,
    Box,
    PreLabel,
    Finished,
    OriginalMark,
    OriginalBox,
    BoxCorrection,
    DismissedCase,
    Comment,
    CommentDone,
    LandmarkCorrection,
    MirrorCorrection,
    LandmarkLink,
    ItemSide,
    Measurement,
    Region,
)
