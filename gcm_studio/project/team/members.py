"""Who has done how much, and the changes that add and remove annotators."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from gcm_studio.errors import StudioError
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.team.assignments import assignments_of, team_of
from gcm_studio.project.traces.tracing import trace_state

_LONGEST_NAME = 80


@dataclass
class AnnotatorProgress:
    """One annotator's progress through their list or, if they have none, through every item."""

    name: str
    given: int = 0  # entries of their list, with the repeats
    repeats: int = 0
    done: int = 0
    begun: int = 0  # and not yet done
    marks: int = 0  # on any item, in any repeat


def team_progress(study: Study, task: str) -> list[AnnotatorProgress]:
    """Each annotator's progress at a task: "landmarks" or "boxes"."""
    team = {name: AnnotatorProgress(name) for name in team_of(study)}
    listed = {name for item in study.items for name in study.data(item).assignments}
    for item in yielding_to_gui(study.items):
        data = study.data(item)
        for name, own in data.assignments.items():
            team[name].given += len(own)
            team[name].repeats += sum(one.repeat > 1 for one in own)
        counts, done = _box_repeats(data) if task == "boxes" else _landmark_repeats(study, data)
        for name, repeat in counts.keys() | done:
            member = team[name]
            member.marks += counts[name, repeat]
            asked = [one.repeat for one in data.assignments.get(name, ())]
            if repeat in (asked if name in listed else [1]):
                member.done += (name, repeat) in done
                member.begun += (name, repeat) not in done
    return list(team.values())


def add_annotators(study: Study, typed: str) -> Change:
    """Add names separated by commas, semicolons, tabs or lines. Letter case is ignored."""
    known = {name.casefold() for name in team_of(study)}
    new = []
    for part in re.split(r"[,;\t\r\n]", typed):
        name = unicodedata.normalize("NFC", " ".join(part.split()))
        if len(name) > _LONGEST_NAME:
            raise StudioError(f"A name has at most {_LONGEST_NAME} letters. Put commas between.")
        if name and name.casefold() not in known:
            known.add(name.casefold())
            new.append(Annotator(name))
    if not new:
        raise StudioError("Type a name that is not on the team yet.")
    return Change(f"add {new[0].name if len(new) == 1 else 'annotators'}", tuple(new))


def take_back_list(study: Study, name: str) -> Change:
    return Change(f"take back the list of {name}", delete=tuple(assignments_of(study, name)))


def remove_annotator(study: Study, name: str) -> Change:
    if name in study.annotators:
        raise StudioError(f"{name} has made marks, and so stays on the team.")
    added = [annotator for annotator in study.catalogue.all(Annotator) if annotator.name == name]
    return Change(f"remove {name}", delete=(*added, *assignments_of(study, name)))


_AnnotatorRepeat = tuple[str, int]


def _landmark_repeats(
    study: Study, data: ItemData
) -> tuple[Counter[_AnnotatorRepeat], set[_AnnotatorRepeat]]:
    landmarks = study.landmarks
    counts = Counter((m.annotator, m.repeat) for m in data.marks if m.landmark in landmarks)
    done = {one for one, count in counts.items() if count == len(landmarks)}
    if not (entries := study.protocol_curves):
        return counts, done
    counts.update((t.annotator, t.repeat) for t in data.traces if t.curve in entries)

    def has_traced(one: _AnnotatorRepeat) -> bool:
        marks, traces = data.marks_by(*one), data.traces_by(*one)
        states = (trace_state(entry, data, traces.get(id), marks) for id, entry in entries.items())
        return "not traced yet" not in states

    return counts, set(filter(has_traced, done if landmarks else counts))


def _box_repeats(data: ItemData) -> tuple[Counter[_AnnotatorRepeat], set[_AnnotatorRepeat]]:
    counts = Counter((box.annotator, box.repeat) for box in data.boxes)
    return counts, {(done.annotator, done.repeat) for done in data.finished}
