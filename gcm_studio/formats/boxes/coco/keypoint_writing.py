"""Writing COCO keypoints. An imported category keeps its order, and an unedited list its text."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from gcm_studio.formats.boxes.coco.entries import CocoCategory
from gcm_studio.formats.boxes.coco.keypoints import Skeleton, skeleton_of, triples_in
from gcm_studio.formats.boxes.coco.numbering import categories_of
from gcm_studio.formats.boxes.extras.notation import JsonObject
from gcm_studio.formats.contents import BoxTable, Poses
from gcm_studio.formats.extras import FileExtras
from gcm_studio.formats.pose.box_poses import ABSENT, OCCLUDED, VISIBLE
from gcm_studio.geometry.arrays import Floats


class KeypointWriter:
    def __init__(self, boxes: BoxTable, poses: Poses, files: Sequence[FileExtras]) -> None:
        self._boxes, self._poses, self._rows = boxes, poses, set(poses.rows)
        self._places = {name: place for place, name in enumerate(poses.names)}
        self._places |= {name: place for place, name in enumerate(poses.first_names)}
        self._given = {
            name: skeleton_of(msgspec.json.decode(msgspec.json.encode(each), type=CocoCategory))
            for file in reversed(files)
            for name, each in categories_of(file)
        }
        self.edited: set[int] = set()  # the rows that `update` has written afresh
        labels = np.unique(boxes.class_index[poses.rows]).tolist()
        self._columns = {boxes.classes[label].name: self._order(label) for label in labels}

    def _order(self, label: int) -> list[int]:
        """A class's landmarks: those of its category, then new ones and others that it has."""
        given = self._given.get(self._boxes.classes[label].name, Skeleton(())).names
        own = [self._places[name] for name in given if name in self._places]
        imported = {self._places.get(name) for each in self._given.values() for name in each.names}
        used = np.nan_to_num(self._poses.points[self._boxes.class_index == label]).any(axis=(0, 2))
        rest = (k for k, is_used in enumerate(used) if is_used or k not in imported or not own)
        return list(dict.fromkeys([*own, *rest]))

    def describe(self, name: str, category: JsonObject) -> None:
        """Give the category of a class its keypoints and skeleton, where they have changed."""
        if (columns := self._columns.get(name)) is None:
            return
        given = self._given.get(name)
        if given is not None and not given.names and name not in map(self._label, self.edited):
            return
        given, names = given or Skeleton(()), [self._poses.names[k] for k in columns]
        present = {frozenset(ends): ends for ends in self._ends(self._poses)}
        imported = {frozenset(ends) for each in self._given.values() for ends in self._ends(each)}
        links = [ends for ends in self._ends(given) if frozenset(ends) in present]
        links += [ends for key, ends in present.items() if key not in imported or not given.names]
        if names != given.names or links != list(self._ends(given)):
            numbers = {column: number for number, column in enumerate(columns, 1)}
            skeleton = [[numbers[a], numbers[b]] for a, b in links if {a, b} <= numbers.keys()]
            category |= {"keypoints": names, "skeleton": skeleton}

    def _ends(self, of: Skeleton | Poses) -> Iterator[tuple[int, int]]:
        places = self._places
        return ((places[a], places[b]) for a, b in of.links if a != b and {a, b} <= places.keys())

    def triples(self, row: int) -> Floats:
        return np.asarray(np.nan_to_num(self._poses.points[row, self._columns[self._label(row)]]))

    def _label(self, row: int) -> str:
        return self._boxes.classes[int(self._boxes.class_index[row])].name

    def update(self, row: int, annotation: JsonObject, *, is_imported: bool) -> None:
        if row not in self._rows:
            return
        triples, text = self.triples(row), annotation.get("keypoints")
        given = triples_in(text or msgspec.Raw()) if is_imported else None
        if given is not None and not len(given) and not triples.any():
            return
        if given is None or not np.array_equal(_as_flagged(given), triples):
            self.edited.add(row)
            flags = triples[:, 2].astype(int).tolist()
            points = zip(triples.tolist(), flags, strict=True)
            annotation["keypoints"] = [n for (x, y, _), flag in points for n in (x, y, flag)]
            annotation["num_keypoints"] = len(flags) - flags.count(ABSENT)


def _as_flagged(triples: Floats) -> Floats:
    """A file's keypoints as the marks that they were imported as would be written."""
    flags = np.where(np.isin(triples[:, 2], (ABSENT, OCCLUDED)), triples[:, 2], VISIBLE)
    return np.asarray(np.column_stack([triples[:, :2], flags]) * (flags != ABSENT)[:, None])
