"""Gives an export one direction of y, and names or reflects its mirror images."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.formats.boxes.box_list import bounds
from gcm_studio.formats.contents import BoxTable, Contents, ItemEntry
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.shapes.relabelling import relabelled
from gcm_studio.project.orientation.mirror_images import MOST_NAMED, repeat_remarks
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.orientation.y_direction import WAYS, names_in_order, y_direction
from gcm_studio.text import Note, counted

_Point = tuple[float, float]


@dataclass(frozen=True)
class _Flip:
    """Reflects an axis by subtracting from its length. With no length, the axis stays."""

    width: float | None = None
    height: float | None = None

    def points(self, points: Floats) -> Floats:
        flipped = np.array(points, dtype=np.float64)
        for axis, length in enumerate((self.width, self.height)):
            if length is not None:
                flipped[..., axis] = length - flipped[..., axis]
        return flipped

    def point(self, x: float, y: float) -> _Point:
        return (
            x if self.width is None else self.width - x,
            y if self.height is None else self.height - y,
        )


class Orienting:
    """The direction of y and the reflections of one export, which may have several parts."""

    def __init__(
        self,
        study: Study,
        parts: list[Contents],
        options: ExportOptions,
        format_name: str,
        *,
        on_images: bool = False,
    ) -> None:
        """With `on_images`, the points must stay on their images, as in a set for training."""
        if any(part.is_predicted for part in parts):  # on images that only hold specimens, too
            study = study.whole or study
        self._study, self._own = study, y_direction(study)
        ids = {entry.name: item for item, entry in item_entries(study).items()}
        with_points = {ids[name] for part in parts for name in _with_points(part) if name in ids}
        with_boxes = {ids[name] for part in parts for name in _with_boxes(part) if name in ids}
        self.y_up = format_name == "mlmorph"  # alone among those formats, it counts y as TPS does
        if not on_images:
            self.y_up = self._choose(options.y_up, format_name, with_points)
        self.warnings: list[str] = []
        if on_images and (options.y_up not in (None, self.y_up) or options.reflect):
            way = "upward" if self.y_up else "downward"
            self.warnings.append(f"In this format y runs {way}, and nothing is reflected.")
        self._relabelled: frozenset[str] = frozenset()
        if options.what == "procrustes":  # on one side already, and about the origin
            self._to_relabel: set[str] = set()
            self._flips = dict.fromkeys(ids if self.y_up != self._own.y_up else (), _Flip(height=0))
            return
        flipped = {i for i in with_points | with_boxes if self._own.is_up_on(i) != self.y_up}
        if with_points:
            self._note_flips(flipped, unasked=flipped != with_points | with_boxes)
        else:
            flipped = self._boxes_to_flip(with_boxes, options)
        as_shapes = with_points and not on_images
        reflected = self._mirrors(with_points, reflect=options.reflect) if as_shapes else set()
        self._to_relabel = {name for name, item in ids.items() if item in self._relabelled}
        self._flips = {
            name: self._flip(item, across=item in reflected, over=item in flipped)
            for name, item in ids.items()
            if item in flipped or item in reflected
        }

    def applied_to(self, contents: Contents) -> Contents:
        """The part with every coordinate, and every item's stated direction, brought into line."""
        if self._to_relabel:
            contents = relabelled(self._study, contents, self._to_relabel)
        flips, table = dict(self._flips), contents.configurations
        flips |= {
            own: flips[image] for own, image in _images_of(contents).items() if image in flips
        }
        if table is not None:
            rows = zip(table.items, table.points, strict=True)
            points = np.array([flips.get(e.name, _Flip()).points(own) for e, own in rows])
            table = replace(table, items=[self._stated(e) for e in table.items], points=points)
        items = [self._stated(entry) for entry in contents.items]
        contents = replace(contents, items=items, configurations=table)
        return _flipped(contents, flips) if flips else contents

    def _stated(self, entry: ItemEntry) -> ItemEntry:
        return entry if entry.y_up == self.y_up else replace(entry, y_up=self.y_up)

    def _choose(self, asked: bool | None, format_name: str, with_points: set[str]) -> bool:
        """Unless asked, the format's direction or else the study's, where heights allow it."""
        if not with_points:
            return False
        if asked is not None:
            return asked
        items = self._study.items
        present = {self._own.is_up_on(item) for item in with_points}
        unsized = {self._own.is_up_on(item) for item in with_points if not items[item].height}
        if format_name == "tps" and any(items[item].height for item in with_points):
            return True
        for only in (present, unsized):
            if len(only) == 1:
                return only.pop()
        return format_name == "tps" or self._own.y_up

    def _boxes_to_flip(self, written: set[str], options: ExportOptions) -> set[str]:
        """A box is a place on its image, so with no height it is better left than guessed."""
        items = self._study.items
        upward = {item for item in written if items[item].y_up}
        flipped = {item for item in upward if items[item].height}
        self._note_flips(flipped, unasked=True)
        if upward - flipped:
            self.warnings.append(
                f"y runs upward on {names_in_order(self._study, upward - flipped)}, and there is "
                "no image height to flip it by, so those boxes are as stored. Import the images."
            )
        if options.y_up or options.reflect:
            self.warnings.append("Boxes count y downward, and are not reflected.")
        return flipped

    def _note_flips(self, flipped: set[str], *, unasked: bool) -> None:
        study, noun = self._study, self._study.item_noun
        if flipped and unasked:
            self.warnings.append(
                f"y runs {WAYS[self.y_up]} in this export. Flipped {counted(len(flipped), noun)} "
                f"on which it runs {WAYS[not self.y_up]}: {names_in_order(study, flipped)}."
            )
        if unsized := {item for item in flipped if not study.items[item].height}:
            self.warnings.append(
                f"There is no image height to flip y by on {names_in_order(study, unsized)}. Each "
                "was flipped about its own middle, which keeps its shape and size but not its "
                "place on the image. Import the images, or their size (--size WxH), to keep that."
            )

    def _mirrors(self, written: set[str], *, reflect: bool) -> set[str]:
        """Names the mirror images, and returns those that are to be reflected."""
        found = reflections(self._study)
        mirrored = written & found.items
        if reflect and self._study.whole is not None:
            # Most of a subset may be of the project's mirrored side, and its exports must agree.
            in_project = written & reflections(self._study.whole).items
            if in_project.isdisjoint(mirrored) and 2 * len(in_project) > len(written - mirrored):
                mirrored = in_project
        number = counted(len(mirrored), "mirror image")
        names = names_in_order(self._study, mirrored, MOST_NAMED)
        if mirrored and reflect:
            self.warnings.append(Note(f"Reflected {number} from left to right: {names}."))
        elif mirrored:
            self.warnings.append(
                f"The export holds {number}, not reflected: {names}. Procrustes analysis, as by "
                "geomorph's gpagen, needs them reflected: choose Reflect mirror images (--reflect)."
            )
        if reflect:
            self._relabelled = found.relabelled & written
            self.warnings += found.remarks(self._study, written)
        self.warnings += repeat_remarks(self._study, found.found, written)
        return mirrored if reflect else set()

    def _flip(self, item: str, *, across: bool, over: bool) -> _Flip:
        record = self._study.items[item]
        width, height = record.width or self._span(item, 0), record.height or self._span(item, 1)
        return _Flip(width if across else None, height if over else None)

    def _span(self, item: str, axis: int) -> float:
        """The least and greatest coordinate of all that an item has, added: twice its middle."""
        data = self._study.data(item)
        points = [mark.point for mark in data.marks if mark.point]
        points += [end for b in data.boxes for end in ((b.xmin, b.ymin), (b.xmax, b.ymax))]
        every = np.vstack(
            [np.reshape(points, (-1, 2)), *(c.vertices for c in data.curves.values())]
        )
        return float(every[:, axis].min() + every[:, axis].max()) if len(every) else 0.0


def _images_of(contents: Contents) -> dict[str, str]:
    """The image of each predicted instance, which is no item itself."""
    entries = contents.items if contents.is_predicted else ()
    return {entry.name: entry.instance.image for entry in entries if entry.instance}


def _with_points(contents: Contents) -> set[str]:
    lists = (
        contents.curves,
        contents.marks,
        contents.means,
        contents.correspondence,
        contents.proposals,
    )
    images = _images_of(contents)
    names = {images.get(entry.item, entry.item) for entries in lists for entry in entries}
    table = contents.configurations
    return names.union(entry.name for entry in (table.items if table else ()))


def _with_boxes(contents: Contents) -> set[str]:
    tables = (table for table in (contents.boxes, contents.detections) if table is not None)
    return {t.images[k].name for t in tables for k in np.unique(t.image_index).tolist()}


def _flipped(contents: Contents, flips: Mapping[str, _Flip]) -> Contents:
    def on(item: str) -> _Flip:
        return flips.get(item, _Flip())

    means, proposals = [], []
    for mean in contents.means:
        x, y = (
            (None, None)
            if mean.x is None or mean.y is None
            else on(mean.item).point(mean.x, mean.y)
        )
        means.append(replace(mean, x=x, y=y))
    for proposal in contents.proposals:
        x, y = on(proposal.item).point(proposal.x, proposal.y)
        proposals.append(replace(proposal, x=x, y=y))
    return replace(
        contents,
        curves=[replace(e, vertices=on(e.item).points(e.vertices)) for e in contents.curves],
        marks=[replace(e, point=e.point and on(e.item).point(*e.point)) for e in contents.marks],
        items=[_with_box_flipped(entry, on(entry.name)) for entry in contents.items],
        means=means,
        proposals=proposals,
        correspondence=[
            e if e.points is None else replace(e, points=on(e.item).points(e.points))
            for e in contents.correspondence
        ],
        boxes=_flipped_boxes(contents.boxes, flips),
        detections=_flipped_boxes(contents.detections, flips),
    )


def _with_box_flipped(entry: ItemEntry, flip: _Flip) -> ItemEntry:
    if entry.instance is None or (box := entry.instance.corners) is None:
        return entry
    corners = bounds([flip.point(*box[:2]), flip.point(*box[2:])])
    return replace(entry, instance=replace(entry.instance, corners=corners))


def _flipped_boxes(table: BoxTable | None, flips: Mapping[str, _Flip]) -> BoxTable | None:
    """A flipped box's two edges change places, and so do their SDs."""
    if table is None:
        return None
    corners, statistics = table.corners.copy(), dict(table.statistics)
    lengths = [
        (flip.width, flip.height) for flip in (flips.get(e.name, _Flip()) for e in table.images)
    ]
    by_row = np.array(lengths, dtype=np.float64).reshape(-1, 2)[table.image_index]
    for axis, letter in enumerate("xy"):
        rows = ~np.isnan(by_row[:, axis])
        corners[rows, axis::2] = by_row[rows, axis, None] - corners[rows, axis::2][:, ::-1]
        if (low := f"sd_{letter}min") in statistics:
            high = f"sd_{letter}max"
            statistics[low] = np.where(rows, table.statistics[high], table.statistics[low])
            statistics[high] = np.where(rows, table.statistics[low], table.statistics[high])
    if table.poses:
        points, heights = table.poses.points.copy(), by_row[:, None, 1]
        moved = (points[..., 2] > 0) & ~np.isnan(heights)
        points[..., 1] = np.where(moved, heights - points[..., 1], points[..., 1])
        table = replace(table, poses=replace(table.poses, points=points))
    return replace(table, corners=corners, statistics=statistics)
