"""Files that say which images are in which split: train.txt, data.yaml and VOC's ImageSets."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, SplitList
from gcm_studio.formats.format import Format
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.model.splits import is_split, split_in_name
from gcm_studio.text import counted, listed

_SPLIT_KEYS = ("train", "val", "valid", "test")
_OTHER_KEYS = ("path", "names", "nc", "download", "kpt_shape", "flip_idx", "roboflow", "masks_dir")


def _in_image_sets(path: Path) -> bool:
    return "imagesets" in (part.lower() for part in path.absolute().parts[-3:-1])


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]


def _recognises(source: Source) -> bool:
    if _in_image_sets(source.path):
        return True
    if not split_in_name(source.path.stem):
        return False
    early = _lines(source.text[:4000])[:5]
    are_images = all(PureWindowsPath(line).suffix.lower() in IMAGE_SUFFIXES for line in early)
    are_stems = is_split(source.path.stem) and all(len(line.split()) == 1 for line in early)
    return bool(early) and (are_images or (are_stems and set(",;").isdisjoint(early[0])))


def split_list(source: Source, split: str) -> SplitList:
    names = _lines(source.text)
    limits.check_names(names, source.path)
    return SplitList(split, names, source.path)


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    folder, lists, others = sources[0].path.parent, [], []
    for source in sources:
        stem = source.path.stem
        if _in_image_sets(source.path):
            # The rest are for one class, or for another of VOC's tasks.
            is_main = folder.absolute().name.lower() in ("main", "imagesets")
            is_for_class = split_in_name(stem) and not is_split(stem)
            split = stem if is_main and not is_for_class else ""
        else:
            split = split_in_name(stem) or stem
        if split:
            lists.append(split_list(source, split))
        else:
            others.append(source.path.name)
    skipped = f"Skipped {counted(len(others), 'list')} for one class or another task"
    warnings = [f"{skipped}: {listed(others, 3)}."] if others else []
    yield Contents(path=folder, split_lists=lists, warnings=warnings)


def places_of_splits(source: Source) -> Iterator[tuple[str, Path]]:
    """Each split of a data.yaml that has been read for its classes, with its folder or list.

    Its `path` is often another machine's, so each entry is also tried from the file's folder,
    with fewer and fewer of its leading parts.
    """
    import yaml

    data = yaml.load(source.text.replace("\xa0", " "), yaml.BaseLoader)
    top = source.path.parent
    others = [key for key in data if key not in (*_SPLIT_KEYS, *_OTHER_KEYS)]
    for key in (*_SPLIT_KEYS, *others):
        entries = data.get(key) or []
        for entry in entries if isinstance(entries, list) else [entries]:
            parts = [part for part in str(entry).replace("\\", "/").split("/") if part]
            places = [top.joinpath(*parts[start:]) for start in range(len(parts))]
            places.insert(1, top / str(data.get("path", "")) / "/".join(parts))
            place = next(filter(os.path.exists, places), None)
            # A split with a name of its own is known by the folder of that name.
            if place and (key in _SPLIT_KEYS or key in (place.stem, place.parent.name)):
                yield key, place


SPLIT_LIST = Format(
    name="split-list",
    title="List of a split's images",
    suffixes=(".txt",),
    recognises=_recognises,
    read=_read,
)
