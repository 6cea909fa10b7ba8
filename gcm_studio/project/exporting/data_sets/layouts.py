"""Lays out boxes as the data sets that training programs read: YOLO, VOC and COCO."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from gcm_studio.formats.boxes.box_folders import NO_SPLIT, ROLES, role_of, split_folders
from gcm_studio.formats.boxes.coco.numbering import coco_ids
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.format import Format, Written
from gcm_studio.model.records import SPLIT
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.data_sets.image_names import names_in_place, names_of_copies
from gcm_studio.project.exporting.data_sets.images import ExportedImage, image_files, usable_images
from gcm_studio.project.exporting.data_sets.splits import known_splits, leak_warnings, leaks
from gcm_studio.project.exporting.saving import ExportFiles, files_of
from gcm_studio.text import counted, listed

Gather = Callable[[Study], Contents]


@dataclass(frozen=True)
class _DataSet:
    study: Study  # of the items that are exported
    contents: Contents
    gather: Gather
    format: Format
    splits: Mapping[str, str]  # by item id
    images: Mapping[str, ExportedImage] = field(default_factory=dict)  # likewise

    def write(self, contents: Contents) -> Written:
        assert self.format.write is not None
        return self.format.write(contents)

    def changed(self, change: Callable[[str, ItemEntry], ItemEntry]) -> Contents:
        """The contents, with each exported item's entry changed. `change` also gets its id."""
        ids = {entry.name: id for id, entry in item_entries(self.study).items()}
        contents, table = self.contents, self.contents.boxes
        assert table is not None

        def each(entries: Iterable[ItemEntry]) -> list[ItemEntry]:
            return [change(ids[e.name], e) if e.name in ids else e for e in entries]

        boxes = replace(table, images=each(table.images))
        return replace(contents, items=each(contents.items), boxes=boxes)


def lay_out(
    study: Study,
    contents: Contents,
    gather: Gather,
    chosen: Format,
    *,
    images: str | None,
    by_split: bool,
) -> ExportFiles:
    """The files of true boxes in a format of `DATA_SETS`. `by_split` is for COCO's folder.

    `gather` gives the `contents` of any part of the study.
    """
    assert contents.boxes is not None
    warnings: list[str] = []
    exported = {each.name for each in contents.boxes.images}
    own = study.subset(id for id, each in item_entries(study).items() if each.name in exported)
    files: dict[str, ExportedImage] = {}
    if images:
        files, remarks = usable_images(own, images)
        warnings += remarks
        if len(files) < len(own.items):
            own = own.subset(files)
            contents = replace(gather(own), items=contents.items)
    splits = {id: split for id, split in known_splits(study).items() if id in own.items}
    data_set = _DataSet(own, contents, gather, chosen, splits, files)
    is_one_file = chosen.name == "coco" and not by_split
    laid_out = _one_coco_file(data_set) if is_one_file else DATA_SETS[chosen.name](data_set)
    unsplit = [item.name for id, item in own.items.items() if id not in splits]
    if splits and unsplit and not is_one_file:
        warnings.append(
            f"With no split, so in none that is trained on or scored: "
            f"{counted(len(unsplit), 'image')} ({listed(unsplit)}). Make a split to assign them."
        )
    elif images and not splits:
        warnings.append("There are no splits, so no image is held out. Make a split first.")
    warnings += leak_warnings(own, leaks(own))
    return replace(laid_out, warnings=[*warnings, *laid_out.warnings])


def _yolo(data: _DataSet) -> ExportFiles:
    out, files = data.contents.path, image_files(data.study)
    names, warnings = (
        names_of_copies(data.study, data.splits, flat=True) if data.images else ({}, [])
    )

    def placed(id: str, entry: ItemEntry) -> ItemEntry:
        fields = {**entry.fields, SPLIT: data.splits.get(id, "")}
        return replace(entry, fields=fields, image=files.get(id), file_name=names.get(id, ""))

    written = data.write(replace(data.changed(placed), with_images=bool(data.images)))
    entries = item_entries(data.study)
    images = {out / written.images[entries[id].name]: each for id, each in data.images.items()}
    # YOLO trains on all that these folders hold, and takes an image with no labels for empty.
    patterns = ["labels/**/*.txt", "*/labels/**/*.txt", *(["images/**/*.*"] if images else [])]
    found = files_of(out, written, data.format)
    return replace(found, images=images, patterns=patterns, warnings=[*warnings, *found.warnings])


def _voc(data: _DataSet) -> ExportFiles:
    out = data.contents.path
    if out.name == "Annotations" and (out.parent / "ImageSets").is_dir():
        out = out.parent  # the lists belong beside that folder
    names, warnings = names_of_copies(data.study, {}, flat=True) if data.images else ({}, [])
    contents = data.changed(
        lambda id, entry: replace(
            entry,
            name=names.get(id, entry.name),
            file_name=names.get(id, ""),
            fields={**entry.fields, SPLIT: data.splits.get(id, "")},
        )
    )
    written = data.write(contents)
    assert contents.boxes is not None
    assert not isinstance(written.content, bytes)
    lists: defaultdict[str, list[str]] = defaultdict(list)
    folders = split_folders(data.splits.values())
    for image, file in zip(contents.boxes.images, written.content, strict=True):
        if split := image.fields[SPLIT]:
            lists[folders[split]].append(file.removesuffix(".xml"))
    fitted = [name for name in lists if role_of(name) in ("train", "val")]
    if fitted[1:] and "trainval" not in lists:
        lists["trainval"] = [stem for name in fitted for stem in lists[name]]
    if data.images and not lists:
        lists["trainval"] = [file.removesuffix(".xml") for file in written.content]
    has_tree = data.images or (out / "Annotations").is_dir()
    found = files_of(out / "Annotations" if has_tree else out, written, data.format)
    sets = {
        out / "ImageSets" / "Main" / f"{name}.txt": "".join(f"{s}\n" for s in stems).encode()
        for name, stems in lists.items()
    }
    return replace(
        found,
        out=out,
        contents={**found.contents, **sets},
        images={out / "JPEGImages" / names[id]: each for id, each in data.images.items()},
        patterns=[f"ImageSets/Main/{name}.txt" for name in (*ROLES, "trainval") if sets],
        warnings=[*warnings, *found.warnings],
    )


def _coco_names(data: _DataSet) -> tuple[dict[str, str], list[str]]:
    return (
        names_of_copies(data.study, {}, flat=False) if data.images else names_in_place(data.study)
    )


def _one_coco_file(data: _DataSet) -> ExportFiles:
    out, (names, warnings) = data.contents.path, _coco_names(data)
    written = data.write(data.changed(lambda id, e: replace(e, file_name=names.get(id, ""))))
    if len(merged := sorted(set(data.splits.values()))) > 1:
        warnings.append(
            f"One COCO file merges the splits {listed(merged)}. "
            "To keep them apart, export COCO with a file for each split (coco-splits)."
        )
    found = files_of(out, written, data.format)
    images = {out.parent / "images" / names[id]: each for id, each in data.images.items()}
    return replace(found, images=images, warnings=[*warnings, *found.warnings])


def _coco(data: _DataSet) -> ExportFiles:
    out, (names, warnings) = data.contents.path, _coco_names(data)
    # Files that came with ids keep their own names, and so each its own root, as COCO's do.
    keeps_names = not data.images and all(item.source_id for item in data.study.items.values())
    warnings = [] if keeps_names else warnings
    # The rest get the ids of the whole project, so that results on any split can be joined.
    numbers = coco_ids(data.contents.items)
    ids = {id: str(numbers.get(e.name, "")) for id, e in item_entries(data.study).items()}
    folders, files = split_folders(data.splits.values()), {}
    for split in dict.fromkeys(data.splits.get(id, "") for id in data.study.items):
        part = data.study.subset(id for id in ids if data.splits.get(id, "") == split)
        if keeps_names:
            names, remarks = names_in_place(part)
            warnings += remarks

        def named(id: str, entry: ItemEntry, names: Mapping[str, str] = names) -> ItemEntry:
            return replace(entry, source_id=entry.source_id or ids[id], file_name=names.get(id, ""))

        written = data.write(replace(data, study=part, contents=data.gather(part)).changed(named))
        assert isinstance(written.content, bytes)
        ending = f"_{folders.get(split, NO_SPLIT)}" if data.splits else ""
        files[out / "annotations" / f"instances{ending}.json"] = written.content
        warnings += written.warnings
    return ExportFiles(
        out,
        files,
        list(dict.fromkeys(warnings)),
        images={out / "images" / names[id]: each for id, each in data.images.items()},
        patterns=["annotations/instances*.json"],
    )


DATA_SETS: dict[str, Callable[[_DataSet], ExportFiles]] = {
    "yolo": _yolo,
    "voc": _voc,
    "coco": _coco,
}
"""By the name of the format."""
