"""Specimens whose names only count them, so that those of two files may or may not be the same."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.formats.shapes.point_rows import landmark_name
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import as_text, listed

_COUNTER = re.compile(r"(?:specimen )?(0|[1-9][0-9]{0,8})")

_Part = tuple[str, str, int, str]  # "mark" or "curve", annotator, repeat, and its name
_Parts = dict[_Part, object]  # a mark's point, or the bytes of a curve's vertices


def with_counters_settled(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """The files, in which new specimens that share a number with others have their file's name.

    Raises ChoiceNeeded where a file would replace most of a numbered specimen's coordinates.
    """
    if not any(map(_is_counted, files)):
        return list(files)
    known, settled = _in_project(draft), []
    for file in files:
        if _is_counted(file):
            own = _in_file(draft, file)
            prefix = _prefix(draft, file, own, known)
            names = {name: prefix + name for name in file.item_names}
            for name, parts in own.items():
                known[names[name]] = known.get(names[name], {}) | parts
            if prefix:
                draft.summary.append(
                    f"The numbered specimens of {file.path.name} are {listed(names.values(), 3)}."
                )
            file = file.with_items_renamed(names)
        settled.append(file)
    return settled


def has_counters(files: Sequence[Contents]) -> bool:
    return any(map(_is_counted, files))


def _is_counted(file: Contents) -> bool:
    """Whether its names count from 0 or 1. Catalogue numbers are real names."""
    if not (file.marks or file.curves) or any(entry.image_name for entry in file.items):
        return False
    found = [_COUNTER.fullmatch(name) for name in file.item_names]
    return all(found) and min(int(each[1]) for each in found if each) <= 1


def _prefix(
    draft: Draft, file: Contents, own: Mapping[str, _Parts], known: Mapping[str, _Parts]
) -> str:
    """What goes before the file's numbers: nothing, unless its specimens are or were new ones."""
    same, prefixes = draft.options.same_specimens, _prefixes(file)
    free, used = next(prefixes), []
    while any(free + name in known for name in own):
        used.append(free)
        free = next(prefixes)
    used = [*used, ""]

    def replaced(prefix: str) -> list[str]:
        return [prefix + n for n in own if _differ(own[n], known.get(prefix + n, {}))]

    def is_there(prefix: str) -> bool:
        pairs = ((own[name], known.get(prefix + name, {})) for name in own)
        return any(new.items() & old.items() for new, old in pairs) and not replaced(prefix)

    if (home := next(filter(is_there, used), None)) is not None:
        return home
    if same is False:
        return free if used[1:] or any(known.get(name) for name in own) else ""
    if same or not replaced(used[0]):
        return used[0]
    raise ChoiceNeeded(
        f"{file.path.name} only numbers its specimens, and these numbers already have other "
        f"coordinates: {listed(replaced(used[0]))}. Are they the same specimens?",
        option="same_specimens",
        choices=[
            Choice("Add them as new specimens", False, "--new-specimens"),
            Choice("They are the same specimens", True, "--same-specimens"),
        ],
        file=file.path,
    )


def _prefixes(file: Contents) -> Iterator[str]:
    stem, folder = as_text(file.path.stem), as_text(file.path.absolute().parent.name)
    yield from (f"{stem} ", f"{folder} {stem} ")
    yield from (f"{stem} ({number}) " for number in count(2))


def _differ(new: _Parts, old: _Parts) -> bool:
    """A corrected file moves a few points, and another specimen has most of them elsewhere."""
    shared = [part for part in new if part in old and new[part] and old[part]]
    return 2 * sum(new[part] != old[part] for part in shared) > len(shared)


def _in_project(draft: Draft) -> dict[str, _Parts]:
    study, known = draft.before, {}
    for item in study.items.values():
        data = study.data(item.id)
        parts: _Parts = {
            ("mark", m.annotator, m.repeat, study.landmarks[m.landmark].name): m.point
            for m in data.marks
            if m.landmark in study.landmarks
        }
        for annotator in {"", *data.annotators}:
            parts |= {
                ("curve", annotator, 1, n): c.vertices.tobytes() for n, c in data.curves.items()
            }
        known[item.name] = known[item.id] = parts  # the id is the name that it had at first
    return known


def _in_file(draft: Draft, file: Contents) -> dict[str, _Parts]:
    protocol = [landmark.name for landmark in draft.before.landmarks.values()]
    is_renamed = file.numbered and landmark_name(0) not in protocol
    names = {landmark_name(k): name for k, name in enumerate(protocol)} if is_renamed else {}
    own: defaultdict[str, _Parts] = defaultdict(dict)
    annotator = ""  # whose marks come with the curves; another's are a second trace
    for mark in file.marks:
        annotator = draft.options.annotator_for(mark.annotator)
        landmark = names.get(mark.landmark, mark.landmark)
        own[mark.item]["mark", annotator, mark.repeat, landmark] = mark.point
    for curve in file.curves:
        own[curve.item]["curve", annotator, 1, curve.name] = curve.vertices.tobytes()
    return own
