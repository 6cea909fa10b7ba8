"""The state of a project at one moment. It never changes, so any thread may read it.

A new study shares every untouched part with the one before. Caches rely on that: they compare
an `ItemData`, or a `Catalogue`, by identity to learn what an edit touched.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec import structs

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.class_merges import final_classes, relabelled
from gcm_studio.model.edits import Conflict
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.records import (
    RECORD_TYPES,
    Annotator,
    AnnotatorRecord,
    Assignment,
    Box,
    BoxClass,
    BoxCorrection,
    ClassMapping,
    ClassMerge,
    Comment,
    CommentDone,
    Finished,
    Item,
    ItemCurve,
    ItemField,
    ItemRecord,
    ItemSide,
    Key,
    Landmark,
    LandmarkCorrection,
    LandmarkLink,
    LandmarkMark,
    Measurement,
    Orientation,
    OriginalBox,
    OriginalMark,
    PreLabel,
    ProtocolCurve,
    Record,
    Region,
    RemovedItem,
    RemovedRun,
    Setting,
    Trace,
)
from gcm_studio.model.runs import Detections, LandmarkPredictions, Run
from gcm_studio.model.settings import Settings, read_settings

R = TypeVar("R", bound=Record)
AnyRun = TypeVar("AnyRun", bound=Run)
TaskName = Literal["landmarks", "boxes"]

_ITEM_KINDS = frozenset(kind.kind for kind in RECORD_TYPES if issubclass(kind, ItemRecord))


@dataclass(frozen=True, eq=False)
class _Records:
    records: Mapping[Key, Record] = field(default_factory=dict)

    def all(self, kind: type[R]) -> list[R]:
        found: list[R] = []
        for own_kind, records in self._by_kind.items():
            if issubclass(own_kind, kind):
                found += records
        return found

    @cached_property
    def _by_kind(self) -> dict[type[Record], list[Any]]:
        found: dict[type[Record], list[Any]] = {}
        for kind, records in groupby(self.records.values(), type):
            found.setdefault(kind, []).extend(records)
        return found

    def merged(self, updates: Mapping[Key, Record | None]) -> dict[Key, Record]:
        both: dict[Key, Any] = {**self.records, **updates}
        for key in [key for key, record in updates.items() if record is None]:
            del both[key]
        return both


@dataclass(frozen=True, eq=False)
class ItemData(_Records):
    """Everything that belongs to one item, in an order that is the same on every machine."""

    # As they are stored: those of `records` that are shown under a class that theirs merged into.
    unmerged: Mapping[Key, Record] = field(default_factory=dict, repr=False)

    @cached_property
    def fields(self) -> dict[str, str]:
        return {r.name: r.value for r in sorted(self.all(ItemField), key=lambda r: r.name)}

    @cached_property
    def curves(self) -> dict[str, Curve]:
        return {r.name: r.curve for r in sorted(self.all(ItemCurve), key=lambda r: r.name)}

    @cached_property
    def side(self) -> str:
        """Empty unless one has been set."""
        return next((record.side for record in self.all(ItemSide)), "")

    @cached_property
    def region(self) -> Region | None:
        """Where it lies, if it is one of the specimens on another item's image."""
        return next(iter(self.all(Region)), None)

    @cached_property
    def orientations(self) -> frozenset[Orientation]:
        return frozenset(self.all(Orientation))

    @cached_property
    def marks(self) -> list[LandmarkMark]:
        return sorted(self.all(LandmarkMark), key=attrgetter("annotator", "landmark", "repeat"))

    @cached_property
    def traces(self) -> list[Trace]:
        return sorted(self.all(Trace), key=lambda t: (t.annotator, t.curve, t.repeat))

    @cached_property
    def boxes(self) -> list[Box]:
        return sorted(self.all(Box), key=lambda box: (box.annotator, box.order, box.id))

    @cached_property
    def pre_labels(self) -> list[PreLabel]:
        return sorted(self.all(PreLabel), key=lambda one: (one.annotator, one.id))

    @cached_property
    def finished(self) -> list[Finished]:
        return sorted(self.all(Finished), key=lambda done: (done.annotator, done.repeat))

    @cached_property
    def originals(self) -> list[OriginalMark | OriginalBox]:
        return sorted([*self.all(OriginalMark), *self.all(OriginalBox)], key=repr)

    @cached_property
    def imported(self) -> frozenset[tuple[type[Record], str, int]]:
        """The kind, annotator and repeat of each imported mark, and of each original."""
        found: set[tuple[type[Record], str, int]] = set()
        for kind in (LandmarkMark, Box):
            marks = self._by_kind.get(kind, ())
            who = {(one.annotator, one.repeat) for one in marks if one.origin == "imported"}
            found.update((kind, *one) for one in who)
        return frozenset(found.union((type(r), r.annotator, r.repeat) for r in self.originals))

    @cached_property
    def box_corrections(self) -> list[BoxCorrection]:
        return sorted(
            self.all(BoxCorrection), key=lambda correction: (correction.order, correction.id)
        )

    @cached_property
    def landmark_corrections(self) -> list[LandmarkCorrection]:
        return sorted(
            self.all(LandmarkCorrection), key=lambda r: (r.annotator, r.landmark, r.repeat)
        )

    @cached_property
    def assignments(self) -> dict[str, list[Assignment]]:
        """By annotator, in order of repeat."""
        given: dict[str, list[Assignment]] = {}
        for one in sorted(self.all(Assignment), key=lambda r: (r.annotator, r.repeat)):
            given.setdefault(one.annotator, []).append(one)
        return given

    @cached_property
    def annotators(self) -> frozenset[str]:
        return frozenset(
            record.annotator
            for kind, records in self._by_kind.items()
            if issubclass(kind, AnnotatorRecord) and kind not in (PreLabel, CommentDone)
            for record in records
        )

    @cached_property
    def comments(self) -> list[Comment]:
        return sorted(self.all(Comment), key=lambda one: (one.made, one.to, one.id))

    @cached_property
    def before_box_corrections(self) -> "ItemData":
        """The same object every time, so that caches know it."""
        return ItemData(self.merged({correction.key: None for correction in self.box_corrections}))

    def after(self, updates: Mapping[Key, Record | None]) -> "ItemData":
        unmerged = {key: one for key, one in self.unmerged.items() if key not in updates}
        data = ItemData(self.merged(updates), unmerged)
        if "boxes" in vars(self) and all(key[0] != Box.kind for key in updates):
            vars(data)["boxes"] = self.boxes  # a correction need not have thousands sorted again
        return data

    def with_merges(self, merges: Mapping[str, str]) -> "ItemData":
        """With each box under the class that its own was merged into. Itself, if none changes."""
        stored = {**self.records, **self.unmerged}
        moved = {key: new for key, one in stored.items() if (new := relabelled(one, merges))}
        unmerged = {key: stored[key] for key in moved}
        if unmerged == self.unmerged and all(self.records[k] == one for k, one in moved.items()):
            return self
        return ItemData(stored | moved, unmerged)

    def marks_by(self, annotator: str, repeat: int = 1) -> dict[str, LandmarkMark]:
        """One repeat of one annotator, by landmark id."""
        own = (m for m in self.marks if m.annotator == annotator and m.repeat == repeat)
        return {mark.landmark: mark for mark in own}

    def traces_by(self, annotator: str, repeat: int = 1) -> dict[str, Trace]:
        """One repeat of one annotator, by the id of the protocol's curve."""
        return {t.curve: t for t in self.traces if t.annotator == annotator and t.repeat == repeat}


class Catalogue(_Records):
    """Everything that belongs to the whole project. Its dicts go by id, in the project's order."""

    @cached_property
    def items_and_guides(self) -> dict[str, Item]:
        """All that can be shown: the items, and guides that came with a protocol."""
        return {r.id: r for r in sorted(self.all(Item), key=lambda r: (r.order, r.number, r.id))}

    @cached_property
    def items(self) -> dict[str, Item]:
        return {r.id: r for r in self.items_and_guides.values() if not r.guide_only}

    @cached_property
    def landmarks(self) -> dict[str, Landmark]:
        """The landmarks that are not retired."""
        ordered = sorted(self.all(Landmark), key=lambda r: (r.order, r.id))
        return {r.id: r for r in ordered if not r.retired}

    @cached_property
    def landmark_curves(self) -> tuple[tuple[str, str], ...]:
        """The id of each of `landmarks`, and the name of the curve that it lies on."""
        return tuple((landmark.id, landmark.curve) for landmark in self.landmarks.values())

    @cached_property
    def links(self) -> list[tuple[str, str]]:
        """The wireframe, between landmarks that are not retired."""
        ends = sorted((link.first, link.second) for link in self.all(LandmarkLink))
        return [both for both in ends if all(end in self.landmarks for end in both)]

    @cached_property
    def protocol_curves(self) -> dict[str, ProtocolCurve]:
        """The curves that are not retired. An end whose landmark is retired is free."""
        ordered = sorted(self.all(ProtocolCurve), key=lambda r: (r.order, r.id))
        return {
            r.id: structs.replace(
                r,
                start=r.start if r.start in self.landmarks else "",
                end=r.end if r.end in self.landmarks and not r.closed else "",
            )
            for r in ordered
            if not r.retired
        }

    @cached_property
    def measurements(self) -> dict[str, Measurement]:
        return {r.id: r for r in sorted(self.all(Measurement), key=lambda r: (r.order, r.id))}

    @cached_property
    def every_class(self) -> dict[str, BoxClass]:
        """With those that were merged, whose names and ids files and runs may still use."""
        return {r.id: r for r in sorted(self.all(BoxClass), key=lambda r: (r.order, r.id))}

    @cached_property
    def class_merges(self) -> dict[str, str]:
        """For each merged class, the id of the one of `classes` that it counts as."""
        return final_classes(self.all(ClassMerge), self.every_class)

    @cached_property
    def classes(self) -> dict[str, BoxClass]:
        """Those not merged. A retired one is not offered for new boxes, but names old ones."""
        return {id_: r for id_, r in self.every_class.items() if id_ not in self.class_merges}

    @cached_property
    def class_mappings(self) -> dict[str, dict[str, str]]:
        """By run id, the class id for each of the run's labels. It is empty for one left out."""
        mappings = self.all(ClassMapping)
        return {r.run: dict(zip(r.names, r.labels, strict=False)) for r in mappings}

    @cached_property
    def left_out(self) -> frozenset[str]:
        """The annotators whose marks do not enter the consensus."""
        return frozenset(
            annotator.name for annotator in self.all(Annotator) if not annotator.counted
        )

    @cached_property
    def removed_runs(self) -> frozenset[str]:
        return frozenset(record.run for record in self.all(RemovedRun))

    @cached_property
    def removed_items(self) -> dict[str, RemovedItem]:
        """An item that a colleague edited while it was being removed stays, as a conflict."""
        return {r.id: r for r in self.all(RemovedItem) if (Item.kind, r.id) not in self.records}

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.all(Setting))

    def without(self, items: Iterable[str]) -> "Catalogue":
        """Less some items. The guide stays on show, though it is then none of the items."""
        updates: dict[Key, Record | None] = {}
        for item in (self.items[id_] for id_ in items):
            is_guide = item.id == self.settings.guide_item
            updates[item.key] = structs.replace(item, guide_only=True) if is_guide else None
        return Catalogue(self.merged(updates)) if updates else self


_NO_DATA = ItemData()
_MOST_SUBSETS = 16  # whose catalogues and runs are remembered


@dataclass(frozen=True, eq=False)
class Study:
    catalogue: Catalogue = field(default_factory=Catalogue)
    by_item: Mapping[str, ItemData] = field(default_factory=dict)  # also of items yet to arrive
    stored_runs: Mapping[str, Run] = field(default_factory=dict)  # by id
    conflicts: tuple[Conflict, ...] = ()
    folder: Path | None = None  # of its project, where the links to images start
    whole_size: int = 0  # how many items the project has, if this is a subset of them
    whole: "Study | None" = field(default=None, repr=False)  # the project's, if this is a subset
    conditions: tuple[tuple[str, str], ...] = ()  # the fields and values that chose it, if known
    keeps_disputed: bool = False  # disputed boxes count as true, as an export may ask
    # Handed on from study to study: the last answer of `_gathered`, and the study that gave it.
    _last: dict[str, tuple["Study", set[str]]] = field(default_factory=dict, repr=False)
    # Likewise, by item ids: the catalogue and runs that `subset` last cut, and its answer.
    _subsets: dict[frozenset[str], tuple["Study", "Study"]] = field(
        default_factory=dict, repr=False
    )
    # Of a guide outside a subset. It is not in `by_item`, so that nothing counts its marks.
    _guide_data: Mapping[str, ItemData] = field(default_factory=dict, repr=False)
    # What removed items had, kept apart so that nothing counts it until their removal is undone:
    # their data by their ids, and every run as it is stored.
    removed_data: Mapping[str, ItemData] = field(default_factory=dict, repr=False)
    _whole_runs: Mapping[str, Run] = field(default_factory=dict, repr=False)
    # By item id, also of items that were removed or lie outside a subset.
    regions: Mapping[str, Region] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, records: Iterable[Record], runs: Iterable[Run] = ()) -> "Study":
        return cls().with_records({record.key: record for record in records}).with_runs(runs)

    @property
    def items(self) -> dict[str, Item]:
        return self.catalogue.items

    @property
    def items_and_guides(self) -> dict[str, Item]:
        return self.catalogue.items_and_guides

    @property
    def landmarks(self) -> dict[str, Landmark]:
        return self.catalogue.landmarks

    @property
    def protocol_curves(self) -> dict[str, ProtocolCurve]:
        return self.catalogue.protocol_curves

    @property
    def classes(self) -> dict[str, BoxClass]:
        return self.catalogue.classes

    @property
    def settings(self) -> Settings:
        return self.catalogue.settings

    def data(self, item: str) -> ItemData:
        return self.by_item.get(item) or self._guide_data.get(item, _NO_DATA)

    @cached_property
    def specimens_on(self) -> dict[str, list[str]]:
        """The ids of the specimens in boxes, in order, by the id of their image's item."""
        found: dict[str, list[str]] = {}
        for item in self.items if self.regions else ():
            if region := self.regions.get(item):
                found.setdefault(region.image, []).append(item)
        return found

    def image_of(self, item: str) -> str:
        """The id of the item whose image a specimen lies on, or else its own."""
        return self.regions[item].image if item in self.regions else item

    def _outside(self, task: TaskName) -> list[str]:
        """Boxes are drawn on an image, and landmarks placed on its specimens. No mark is hidden."""
        if task == "boxes":
            return [item for item in self.regions if not self.data(item).boxes]
        images = ((image, self.data(image)) for image in self._project.specimens_on)
        return [image for image, data in images if not (data.marks or data.traces or data.curves)]

    def for_task(self, task: TaskName) -> "Study":
        """The study of the items that belong to a task, which does not count as a subset."""
        if not self.regions:
            return self
        if task not in self._by_task:
            study = self.subset(self.items.keys() - self._outside(task))
            size = len(self.whole.for_task(task).items) if self.whole and self.whole_size else 0
            size = size or (self.whole_size and len(study.items))
            self._by_task[task] = replace(study, whole_size=size)
        return self._by_task[task]

    @property
    def _project(self) -> "Study":
        return self.whole or self

    @cached_property
    def _by_task(self) -> dict[TaskName, "Study"]:
        return {}

    def touched_since(self, earlier: "Study") -> set[str]:
        """The items whose data is not that of another study, with no loop in Python."""
        return {item for item, _ in self.by_item.items() ^ earlier.by_item.items()}

    @cached_property
    def annotators(self) -> list[str]:
        """Everyone who has marked something, by name."""
        return self._gathered("annotators", lambda data: data.annotators)

    @cached_property
    def imported_annotators(self) -> list[str]:
        """Everyone who has marks that came from a file."""
        return self._gathered("imported", lambda data: {name for _, name, _ in data.imported})

    @cached_property
    def imported_landmark_annotators(self) -> list[str]:
        kinds = (LandmarkMark, OriginalMark)
        return self._gathered(
            "imported landmarks",
            lambda data: {name for of, name, _ in data.imported if of in kinds},
        )

    @cached_property
    def assigned_annotators(self) -> list[str]:
        return self._gathered("assigned", lambda data: data.assignments.keys())

    @cached_property
    def curve_names(self) -> list[str]:
        return self._gathered("curves", lambda data: data.curves.keys())

    @cached_property
    def field_names(self) -> list[str]:
        """The fields that any item has, in the order in which they came."""
        names = self._gathered("fields", lambda data: data.fields.keys())
        return sorted(names, key=self._field_order)

    def _field_order(self, name: str) -> int:
        records = (self.data(item).records.get((ItemField.kind, item, name)) for item in self.items)
        return next(record.order for record in records if isinstance(record, ItemField))

    @property
    def item_noun(self) -> str:
        """What users call an item of this study."""
        if self.specimens_on:
            return "specimen"
        if not self.items.keys().isdisjoint(self._project.specimens_on):
            return "image"
        has_shapes = self.landmarks or self.protocol_curves or self.curve_names
        return "specimen" if has_shapes else "image"

    def runs(self, kind: type[AnyRun]) -> dict[str, AnyRun]:
        """The current runs of one kind, by name, oldest first."""
        by_age = sorted(self.stored_runs.values(), key=lambda run: (run.created, run.id))
        newest = {run.name: run for run in by_age if isinstance(run, kind)}
        removed = self.catalogue.removed_runs
        return {name: run for name, run in newest.items() if run.id not in removed}

    def with_records(self, updates: Mapping[Key, Record | None]) -> "Study":
        """The study after putting records, and deleting those given as None."""
        shared: dict[Key, Record | None] = {}
        of_item: defaultdict[Any, dict[Key, Record | None]] = defaultdict(dict)
        for key, record in updates.items():
            (of_item[key[1]] if key[0] in _ITEM_KINDS else shared)[key] = record
        removed = self.removed_data
        changed = {
            item: (removed.get(item) or self.data(item)).after(new) for item, new in of_item.items()
        }
        catalogue = Catalogue(self.catalogue.merged(shared)) if shared else self.catalogue
        if late := {item: changed.pop(item) for item in removed.keys() & changed.keys()}:
            removed = {**removed, **late}
        by_item = {**self.by_item, **changed}
        merges = catalogue.class_merges
        if merges != self.catalogue.class_merges:
            by_item = {item: data.with_merges(merges) for item, data in by_item.items()}
            removed = {item: data.with_merges(merges) for item, data in removed.items()}
        elif merges:
            by_item |= {item: data.with_merges(merges) for item, data in changed.items()}
            removed = {**removed, **{item: d.with_merges(merges) for item, d in late.items()}}
        study = replace(self, catalogue=catalogue, by_item=by_item, removed_data=removed)
        keys = ((Region.kind, item) for item in of_item)
        if placed := {key[1]: updates[key] for key in keys if key in updates}:
            regions = {**self.regions, **placed}.items()
            study = replace(study, regions={id_: r for id_, r in regions if isinstance(r, Region)})
        elif not shared and "specimens_on" in vars(self):  # a mark need not have them listed again
            vars(study)["specimens_on"] = self.specimens_on
        kinds = (RemovedItem.kind, Item.kind) if removed else (RemovedItem.kind,)
        return study._less_removed() if any(key[0] in kinds for key in shared) else study

    def with_runs(self, runs: Iterable[Run]) -> "Study":
        added = {run.id: run for run in runs}
        if not added:
            return self
        return replace(
            self,
            stored_runs={**self.stored_runs, **self._runs_less_removed(added)},
            _whole_runs={**self._whole_runs, **added},
        )

    def with_conflicts(self, conflicts: Iterable[Conflict]) -> "Study":
        """Those about removed items are left out."""
        kept = (one for one in conflicts if _item_of(one) not in self.removed_data)
        return replace(self, conflicts=tuple(kept))

    def subset(self, item_ids: Iterable[str]) -> "Study":
        """The study of these items alone, in the project's order. Other ids are ignored.

        It is for reading: its runs keep their ids, but lose their results on the other items.
        Asked again after an edit, it shares every untouched part with its last answer.
        """
        chosen = frozenset(self.items.keys() & item_ids)
        if len(chosen) == len(self.items):
            return self
        source, last = self._subsets.get(chosen, (Study(), Study()))
        same_catalogue = source.catalogue is self.catalogue
        if same_catalogue and source.stored_runs is self.stored_runs:
            runs = last.stored_runs
        else:
            same_items = source.items == self.items
            runs = {
                id_: last.stored_runs[id_]
                if same_items and source.stored_runs.get(id_) is run
                else self._run_within(run, chosen)
                for id_, run in self.stored_runs.items()
            }
        guide = self.settings.guide_item
        study = replace(
            self,
            catalogue=(
                last.catalogue
                if same_catalogue
                else self.catalogue.without(self.items.keys() - chosen)
            ),
            by_item={item: data for item, data in self.by_item.items() if item in chosen},
            stored_runs=runs,
            conflicts=tuple(one for one in self.conflicts if _concerns(one, chosen)),
            whole_size=self.whole_size or len(self.items),
            whole=self.whole or self,
            _last=last._last,
            _subsets={},
            _guide_data={} if guide in chosen else {guide: self.data(guide)},
        )
        if chosen not in self._subsets and len(self._subsets) >= _MOST_SUBSETS:
            self._subsets.clear()
        self._subsets[chosen] = (Study(self.catalogue, stored_runs=self.stored_runs), study)
        return study

    def with_data_of(self, whole: "Study", touched: Iterable[str]) -> "Study":
        """This subset, after edits to the data of the `touched` items of the whole study."""
        changed = {item: whole.data(item) for item in touched if item in self.items}
        guide = {item: whole.data(item) for item in self._guide_data}
        if not changed and guide == self._guide_data:
            return self
        by_item = {**self.by_item, **changed}
        return replace(self, by_item=by_item, _guide_data=guide, whole=whole, regions=whole.regions)

    def _less_removed(self) -> "Study":
        removed = self.catalogue.removed_items
        if removed.keys() == self.removed_data.keys():
            return self
        every = {**self.by_item, **self.removed_data}
        return replace(
            self,
            by_item={item: data for item, data in every.items() if item not in removed},
            removed_data={item: every.get(item, _NO_DATA) for item in removed},
            stored_runs={**self.stored_runs, **self._runs_less_removed(self._whole_runs)},
        )

    def _runs_less_removed(self, runs: Mapping[str, Run]) -> Mapping[str, Run]:
        removed = self.catalogue.removed_items
        if not removed:
            return runs
        gone = [Item(one.id, one.name, source_id=one.source_id) for one in removed.values()]
        items = [*self.items.values(), *gone]
        less = {}
        for id_, run in runs.items():
            matches = zip(run.items, match_items(run.items, items).tolist(), strict=True)
            names = {name for name, n in matches if n >= len(self.items)}
            rest = run.without(names) if names else run
            if isinstance(rest, Detections) and not removed.keys().isdisjoint(rest.listed):
                kept = (item for item in rest.listed if item not in removed)
                rest = replace(rest, listed=tuple(kept))
            less[id_] = rest
        return less

    def _run_within(self, run: Run, chosen: AbstractSet[str]) -> Run:
        """Results on names that match no item stay, so that they are still reported."""
        if isinstance(run, LandmarkPredictions):  # its rows may name the image of their specimen
            chosen = chosen | {self.regions[item].image for item in self.regions.keys() & chosen}
        items = list(self.items.values())
        matches = zip(run.items, match_items(run.items, items).tolist(), strict=True)
        others = {name for name, n in matches if n >= 0 and items[n].id not in chosen}
        return run.without(others) if others else run

    def _gathered(self, what: str, names_on: Callable[[ItemData], AbstractSet[str]]) -> list[str]:
        """The names on all items. Unless one was taken off, only the edited items are read."""
        items: Iterable[str] = self.items
        names: set[str] = set()
        earlier, known = self._last.get(what, (None, names))
        if earlier is not None and earlier.catalogue is self.catalogue:
            touched = self.items.keys() & self.touched_since(earlier)
            if all(names_on(earlier.data(item)) <= names_on(self.data(item)) for item in touched):
                items, names = touched, known
        names = names.union(*(names_on(self.data(item)) for item in items))
        self._last[what] = (Study(self.catalogue, self.by_item), names)
        return sorted(names)


def _concerns(conflict: Conflict, items: AbstractSet[str]) -> bool:
    """Whether a conflict is about one of these items, or about the whole project."""
    item = _item_of(conflict)
    return item is None or item in items


def _item_of(conflict: Conflict) -> str | None:
    kind, name, *_ = conflict.shown.record.key
    return str(name) if kind in _ITEM_KINDS or kind == Item.kind else None
