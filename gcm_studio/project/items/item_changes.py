"""Renaming and removing items. Neither touches an image file."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import RemovedItem
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.text import counted, listed, plain_name, quoted


def rename_items(study: Study, names: Mapping[str, str], noun: str) -> Change:
    """`names` are the new ones, by id. Ids stay, so marks and runs keep their items."""
    typed = {item: name for item, name in names.items() if name != study.items[item].name}
    new = {item: plain_name(name) for item, name in typed.items()}
    if blank := [study.items[item].name for item, name in new.items() if not name]:
        raise StudioError(f"That would leave no name for {listed(blank, 4)}.")
    uses = Counter(new.get(item.id, item.name) for item in study.items.values())
    if shared := dict.fromkeys(quoted(name) for name in new.values() if uses[name] > 1):
        raise StudioError(f"Several {noun}s would be named {listed(shared, 4)}.")
    renamed = tuple(replace(study.items[item], name=name) for item, name in new.items())
    return Change(f"rename {counted(len(renamed), noun)}", renamed, item=next(iter(new), ""))


def with_their_specimens(study: Study, ids: Sequence[str]) -> list[str]:
    inside = (one for item in ids for one in study.specimens_on.get(item, ()))
    return list(dict.fromkeys([*ids, *inside]))


def remove_items(study: Study, ids: Sequence[str], noun: str) -> Change:
    """An image takes its specimens with it."""
    ids = [item for item in ids if item in study.items]
    items = tuple(study.items[item] for item in with_their_specimens(study, ids))
    if guide := next((one for one in items if one.id == study.settings.guide_item), None):
        raise StudioError(
            f"{guide.name} is the protocol's guide image. First choose another in Edit protocol."
        )
    removed = tuple(RemovedItem(item.id, item.name, item.source_id) for item in items)
    return Change(f"remove {counted(len(ids), noun)}", removed, items, next(iter(ids), ""))


def what_goes_with(study: Study, ids: Sequence[str]) -> list[str]:
    """What would leave the project with these items, such as "12 boxes"."""
    chosen = set(with_their_specimens(study, ids))
    every = [study.data(item) for item in chosen]
    counts = {
        "specimen": len(chosen.difference(ids)),
        "landmark mark": sum(len(data.marks) for data in every),
        "trace": sum(len(data.traces) for data in every),
        "box": sum(len(data.boxes) for data in every),
        "curve": sum(len(data.curves) for data in every),
        "correction": sum(len(d.box_corrections) + len(d.landmark_corrections) for d in every),
        "assignment": sum(len(own) for data in every for own in data.assignments.values()),
        "field value": sum(len(data.fields) for data in every),
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    if runs := [name for name, run in study.runs(Run).items() if not chosen.isdisjoint(run.items)]:
        parts.append(f"the results of {counted(len(runs), 'run')} ({listed(runs, 4)})")
    return parts


def shared_names(study: Study) -> list[str]:
    uses = Counter(item.name for item in study.items.values())
    return [name for name, count in uses.items() if count > 1]
