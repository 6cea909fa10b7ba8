"""The splits of a data set: those that it has, and new ones from shares and a seed."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import ROLES, role_of
from gcm_studio.model.change import Change
from gcm_studio.model.records import SPLIT, ItemField
from gcm_studio.model.splits import splits_of
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.data_sets.images import digest_of, image_files
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

DEFAULT_SHARES = "80/10/10"
_LEAKS_NAMED = 3
_EXAMPLES = "Give them as 80/20, 80/10/10 or train=70,val=15,holdout=15."


@dataclass(frozen=True)
class NewSplit:
    change: Change
    summary: list[str]
    warnings: list[str]


def known_splits(study: Study) -> dict[str, str]:
    """The split of each item that has one, by id. A lone folder named test makes no split."""
    found = {id: split for id, split in splits_of(study).items() if split}
    return found if SPLIT in study.field_names or len(set(found.values())) > 1 else {}


def split_counts(study: Study) -> dict[str, int]:
    """How many items each split has. Those with none are under ""."""
    study = study.for_task("boxes")
    splits = known_splits(study)
    return dict(Counter(splits.get(id, "") for id in study.items))


def read_shares(text: str) -> dict[str, float]:
    """Each split's share of 1. Shares with no names are those of train, val and test.

    >>> read_shares("80/20"), read_shares("fit=0.75, holdout=0.25")
    ({'train': 0.8, 'val': 0.2}, {'fit': 0.75, 'holdout': 0.25})
    """
    tidy = re.sub(r"\s*=\s*", "=", text.replace("%", " ")).strip()
    words = re.split(r"[\s/:;]+" if re.search(r"[/:;]", tidy) else r"[\s,]+", tidy)
    named = [word.rpartition("=") for word in words]
    names = [name for name, _, _ in named]
    if not any(names):
        names = list(ROLES[: len(words)])
    try:
        values = [float(value.replace(",", ".")) for _, _, value in named]
    except ValueError:
        values = []
    if not all(names) or len(set(names)) != len(values) or min(values) < 0:
        raise StudioError(f"{quoted(text)} are not the shares of splits. {_EXAMPLES}")
    total = sum(values)
    if not any(math.isclose(total, whole, rel_tol=0.011) for whole in (1, 10, 100)):
        raise StudioError(f"The shares add up to {total:g}, not to 100. {_EXAMPLES}")
    return {name: value / total for name, value in zip(names, values, strict=True) if value}


def make_split(study: Study, shares: str, seed: int = 0, *, reassign: bool = False) -> NewSplit:
    """Assign the items that have no split or, with `reassign`, all. Raises StudioError."""
    study = study.for_task("boxes")  # specimens follow their image
    earlier, noun = known_splits(study), study.item_noun
    kept = {} if reassign else earlier
    spelt = {role_of(name): name for name in kept.values() if role_of(name)}
    wanted = {spelt.get(name, name): share for name, share in read_shares(shares).items()}
    if not study.items:
        raise StudioError("The project has nothing to split.")
    if len(kept) == len(study.items):
        raise StudioError(
            f"Every {noun} has a split already. To replace it, reassign them (--reassign)."
        )
    groups = sorted(_identical(study), key=lambda group: _rank(study, group, seed))
    splits, warnings = dict(kept), []
    free: defaultdict[bool, list[list[str]]] = defaultdict(list)
    leaked = []
    for group in groups:
        if have := sorted({kept[id] for id in group if id in kept}):
            splits |= {id: have[0] for id in group if id not in kept}
            leaked += [study.items[id].name for id in group if have[1:]]
        else:
            # Marked items are what an export holds, so they get the shares among themselves.
            free[any(study.data(id).annotators for id in group)].append(group)
    for own in free.values():
        splits |= _assigned(own, wanted)

    new = Counter(split for id, split in splits.items() if id not in kept)
    counts = ", ".join(f"{name} {new[name]:,}" for name in dict.fromkeys([*wanted, *new]))
    summary = [f"A split of {counted(new.total(), noun)}, with seed {seed}: {counts}."]
    if kept:
        summary.append(f"Unchanged: {counted(len(kept), noun)} with an earlier split.")
    if twins := sum(len(group) for group in groups if group[1:]) - len(leaked):
        summary.append(f"Kept together: {counted(twins, noun)} with identical image files.")
    if moved := sum(splits[id] != split for id, split in earlier.items()):
        warnings.append(f"In another split than before: {counted(moved, noun)}.")
    if leaked:
        warnings.append(f"Identical images were already in different splits: {listed(leaked)}.")
    if empty := [name for name in wanted if name not in splits.values()]:
        warnings.append(f"There are too few {noun}s to give any to {listed(empty)}.")
    return NewSplit(Change("make a split", put=_records(study, splits)), summary, warnings)


def leaks(study: Study) -> list[dict[str, str]]:
    """Each set of identical images that spans splits: the split by item id. Raises StudioError."""
    splits = known_splits(study)
    if len(set(splits.values())) < 2:
        return []
    groups = ({id: splits[id] for id in group if id in splits} for group in _identical(study))
    return [group for group in groups if len(set(group.values())) > 1]


def leak_warnings(study: Study, found: Sequence[Mapping[str, str]]) -> list[str]:
    if not found:
        return []
    named = [
        " = ".join(
            f"{listed([study.items[id].name])} ({listed([split])})" for id, split in group.items()
        )
        for group in found[:_LEAKS_NAMED]
    ]
    more = f"; and {len(found) - len(named):,} more" if found[_LEAKS_NAMED:] else ""
    return [
        f"Identical files are in more than one split, so scores will be too high: "
        f"{counted(len(found), 'image')} ({'; '.join(named)}{more})."
    ]


def _identical(study: Study) -> list[list[str]]:
    """Item ids, grouped by their image's bytes. A file is read only if another has its size."""
    files = image_files(study)
    sizes = {path: path.stat().st_size for path in files.values()}
    uses = Counter(sizes.values())
    digests: dict[Path, object] = {
        path: digest_of(path) if uses[size] > 1 else path
        for path, size in cancellable(sizes.items())
    }
    groups: defaultdict[object, list[str]] = defaultdict(list)
    for id, item in study.items.items():
        groups[digests[files[id]] if id in files else (item.image, item.image or id)].append(id)
    return list(groups.values())


def _rank(study: Study, group: Sequence[str], seed: int) -> bytes:
    """A place in the shuffle that depends on no library's version, and on no order of import."""
    name = min(study.items[id].name for id in group)
    return hashlib.sha256(f"{seed} {name}".encode(errors="surrogatepass")).digest()


def _assigned(groups: Sequence[list[str]], shares: Mapping[str, float]) -> dict[str, str]:
    """Each group goes to the split that lacks most. Large ones go first, so small ones even out."""
    total = sum(map(len, groups))
    lacking = {name: share * total for name, share in shares.items()}
    empty, splits = list(shares), dict[str, str]()
    for place, group in enumerate(sorted(groups, key=len, reverse=True)):
        are_last = len(groups) - place <= len(empty)
        name = max(empty if are_last else lacking, key=lacking.__getitem__)
        lacking[name] -= len(group)
        empty = [other for other in empty if other != name]
        splits |= dict.fromkeys(group, name)
    return splits


def _records(study: Study, splits: Mapping[str, str]) -> tuple[ItemField, ...]:
    orders = {r.name: r.order for id in study.items for r in study.data(id).all(ItemField)}
    order = orders.get(SPLIT, max(orders.values(), default=-1) + 1)
    return tuple(
        ItemField(id, SPLIT, split, order)
        for id, split in splits.items()
        if study.data(id).fields.get(SPLIT) != split
    )
