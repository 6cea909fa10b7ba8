"""Lays out landmarks and their images for DeepLabCut, SLEAP and ML-morph."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from gcm_studio.formats.boxes.box_folders import NO_SPLIT, distinct_paths, split_folders
from gcm_studio.formats.contents import Contents, MarkEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.pose.deeplabcut import writing as deeplabcut
from gcm_studio.formats.pose.deeplabcut.writing import LABELED_DATA
from gcm_studio.formats.pose.posed_images import posed_images
from gcm_studio.formats.shapes.configurations import configurations_of
from gcm_studio.formats.shapes.point_rows import landmark_name, point_or_none
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.data_sets.image_names import names_of_copies
from gcm_studio.project.exporting.data_sets.images import ExportedImage, image_files, usable_images
from gcm_studio.project.exporting.data_sets.splits import known_splits, leak_warnings, leaks
from gcm_studio.project.exporting.saving import ExportFiles, files_of
from gcm_studio.text import Note, distinct, listed

POSE_SETS = ("deeplabcut", "sleap", "dlib", "mlmorph")
"""The names of the formats."""

_SPLIT_FILES = ("sleap", "dlib")  # the others make their own splits
_IMAGES = "images"


def lay_out_poses(
    study: Study, contents: Contents, chosen: Format, *, images: str | None, as_project: bool
) -> ExportFiles:
    """The files of landmarks in a format of `POSE_SETS`. `as_project` is DeepLabCut's folder."""
    assert chosen.write is not None
    out, whole = contents.path, study.whole or study
    # One item stands for each image's file: the image's own, or else its first specimen.
    ids = {entry.name: id for id, entry in item_entries(whole).items()}
    shown = {e.name: ids.get(e.instance.image if e.instance else e.name) for e in contents.items}
    first: dict[str, str] = {}
    owners = {
        name: first.setdefault(whole.items[id].image or id, id)
        for name in dict.fromkeys(mark.item for mark in contents.marks)
        if (id := shown.get(name))
    }
    own = whole.subset(set(owners.values()))
    splits = {id: split for id, split in known_splits(whole).items() if id in own.items}
    files: dict[str, ExportedImage] = {}
    warnings: list[str] = []
    if images:
        files, warnings = usable_images(own, images)
        own = own.subset(files)
        contents = _only(contents, {name for name, id in owners.items() if id in files})
    root = out if as_project else out.parent
    if images or as_project:
        folders = _video_folders(own, splits) if as_project else dict.fromkeys(own.items, _IMAGES)
        linked = own.subset(id for id, item in own.items.items() if item.image)
        names, remarks = names_of_copies(linked, folders, flat=True)
        bare = {id: [item.name] for id, item in own.items.items() if id not in names}
        names |= zip(bare, distinct_paths(bare.values()), strict=True)
        paths, warnings = {id: f"{folders[id]}/{n}" for id, n in names.items()}, warnings + remarks
    else:
        paths = _paths_in_place(own, root, chosen)
    copies = {root / paths[id]: image for id, image in files.items()}
    if images and chosen.name == "sleap":  # which looks from where it was started
        paths = {id: (root.resolve() / path).as_posix() for id, path in paths.items()}
    by_file = {whole.items[id].image or id: path for id, path in paths.items()}
    placed = [
        replace(e, file_name=by_file.get(whole.items[id].image or id, ""))
        if (id := shown[e.name])
        else e
        for e in contents.items
    ]
    contents = replace(contents, items=placed)
    if len(study.annotators) == 1 and not contents.is_predicted:  # DeepLabCut's scorer
        marks = [replace(mark, annotator=next(iter(study.annotators))) for mark in contents.marks]
        contents = replace(contents, marks=marks)
    found = _project(contents) if as_project else files_of(out, chosen.write(contents), chosen)
    if as_project and not images:
        warnings.append(f"To train, DeepLabCut needs the images in {LABELED_DATA} (--images copy).")
    if splits and chosen.name in _SPLIT_FILES and not contents.is_predicted:
        by_name = {name: splits.get(id, "") for name, id in owners.items() if id in own.items}
        parts = _split_files(contents, chosen, by_name)
        found = replace(found, contents={**found.contents, **parts})
        warnings.append(Note(f"Each split also has its file: {listed(p.name for p in parts)}."))
        warnings += leak_warnings(own, leaks(own))
    elif splits and (as_project or images):
        warnings.append(
            "DeepLabCut and ML-morph make their own splits. To hold images out of training, "
            "export only the subset split=train."
        )
    return replace(found, images=copies, warnings=[*warnings, *found.warnings])


def with_marks(contents: Contents) -> Contents:
    """Semilandmarks, and the points of a correspondence, become landmarks like any other."""
    if contents.marks or contents.means:
        return contents
    table = configurations_of(contents)
    names = distinct(node.landmark or landmark_name(n) for n, node in enumerate(table.nodes))
    marks = [
        MarkEntry(entry.name, name, point_or_none(point))
        for entry, points in zip(table.items, table.points.tolist(), strict=True)
        for name, point in zip(names, points, strict=True)
    ]
    return Contents(path=contents.path, items=table.items, marks=marks, protocol=names)


def _only(contents: Contents, items: set[str]) -> Contents:
    return replace(contents, marks=[mark for mark in contents.marks if mark.item in items])


def _paths_in_place(study: Study, root: Path, chosen: Format) -> dict[str, str]:
    """DeepLabCut's paths are the names that it gave. dlib's start at the XML's folder."""
    names = {id: item.name for id, item in study.items.items()}
    if chosen.name == "deeplabcut":
        return {id: name for id, name in names.items() if name.startswith(f"{LABELED_DATA}/")}
    paths, start = {}, root.resolve()
    for id, file in image_files(study).items():
        is_near = chosen.name == "dlib" and file.anchor == start.anchor
        paths[id] = (Path(os.path.relpath(file, start)) if is_near else file).as_posix()
    return paths


def _video_folders(study: Study, splits: Mapping[str, str]) -> dict[str, str]:
    """Each image's folder of labels: the one that it came from, or else its split's."""
    videos = {}
    for id, item in study.items.items():
        parts = PurePosixPath(item.name).parts
        came_from = parts[1] if len(parts) == 3 and parts[0] == LABELED_DATA else ""
        videos[id] = came_from or splits.get(id, _IMAGES)
    names = list(dict.fromkeys(videos.values()))
    safe = dict(zip(names, distinct_paths([name] for name in names), strict=True))
    return {id: f"{LABELED_DATA}/{safe[video]}" for id, video in videos.items()}


def _project(contents: Contents) -> ExportFiles:
    out, posed = contents.path, posed_images(contents, deeplabcut.TITLE)
    (scorer,) = distinct_paths([[posed.annotator]])
    files, warnings = {}, deeplabcut.warnings_of(posed)
    for folder in dict.fromkeys(image.path.rpartition("/")[0] for image in posed.images):
        table = deeplabcut.frame_table(posed, scorer, f"{folder}/")
        files[out / folder / f"CollectedData_{scorer}.csv"] = deeplabcut.csv_bytes(table)
        files[out / folder / f"CollectedData_{scorer}.h5"] = deeplabcut.table_as_hdf5(table)
    if (config := out / "config.yaml").exists():
        warnings.append(
            f"config.yaml is left as it is. DeepLabCut needs its scorer to be {scorer}."
        )
    else:
        files[config] = deeplabcut.config_bytes(posed, scorer, out.resolve(), contents.links)
    return ExportFiles(out, files, warnings)


def _split_files(
    contents: Contents, chosen: Format, splits: Mapping[str, str]
) -> dict[Path, bytes]:
    """labels.train.slp and the like. `splits` has each marked item's, by name."""
    assert chosen.write is not None
    out, files = contents.path, {}
    folders = split_folders(filter(None, splits.values()))
    for split in dict.fromkeys(splits.values()):
        written = chosen.write(_only(contents, {n for n, own in splits.items() if own == split}))
        assert isinstance(written.content, bytes)
        files[out.with_suffix(f".{folders.get(split, NO_SPLIT)}{out.suffix}")] = written.content
    return files
