"""A reader that knows nothing of the product but docs/storage.md."""

import re
from collections import defaultdict
from pathlib import Path

import h5py

PAGE = (Path(__file__).parents[2] / "docs" / "storage.md").read_text(encoding="utf-8")


def _tables():
    """By heading: the type of each column, and the names of the key's."""
    types, keys = {}, {}
    for heading, rows in re.findall(r"^#### `?(.+?)`?\n\n((?:\|.*\n)+)", PAGE, re.MULTILINE):
        cells = [row.split(" | ") for row in rows.splitlines()[2:]]
        types[heading] = {name: row[1] for row in cells for name in re.findall(r"`(\w+)`", row[0])}
        keys[heading] = re.findall(r"\*\*`(\w+)`\*\*", rows)
    return types, keys


TYPES, KEYS = _tables()
_PLAIN = {"integer": "int64", "float": "float64", "truth value": "bool"}


def _split(values, counts):
    ends = counts.cumsum().tolist()
    return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def column(group, name, kind):
    own = group[name][()]
    if kind.startswith("optional "):
        values = iter(column(group, f"{name}.values", kind.removeprefix("optional ")))
        return [next(values) if present else None for present in own]
    if kind.startswith("tuple of "):
        return _split(column(group, f"{name}.values", kind.removeprefix("tuple of ")), own)
    if kind == "text":
        return _split(group[f"{name}.utf8"][()].tobytes().decode(), own)
    if kind == "curve":
        parts = zip(group[f"{name}.closed"][()], _split(group[f"{name}.xy"][()], own), strict=True)
        return [{"closed": bool(closed), "vertices": xy.tolist()} for closed, xy in parts]
    assert own.dtype == _PLAIN[kind.removesuffix(" array")]
    return own.tolist()


def rows_in(file):
    """Each row, with its kind."""
    shared = "Every kind of run" if file.attrs["content"] == b"run" else "Every kind of record"
    for kind, group in file.items():
        types = TYPES[shared] | TYPES[kind]
        assert {name.split(".")[0] for name in group} <= types.keys()
        types = {name: types[name] for name in types if name in group}  # later ones are missing
        columns = [column(group, name, types[name]) for name in types]
        for values in zip(*columns, strict=True):
            yield kind, dict(zip(types, values, strict=True))


def read_project(folder):
    """The present records, and the runs, each by kind."""
    edits, records, runs = defaultdict(list), defaultdict(list), defaultdict(list)
    for path in folder.glob("*/*.h5"):
        with h5py.File(path) as file:
            for kind, row in rows_in(file):
                if "edit_id" in row:
                    edits[kind, *(row[name] for name in KEYS[kind])].append(row)
                else:
                    runs[kind].append(row)
    for (kind, *_), rows in edits.items():
        replaced = {older for row in rows for older in row["edit_replaces"]}
        shown = max(
            (row for row in rows if row["edit_id"] not in replaced),
            key=lambda row: (not row["edit_deleted"], row["edit_time"], row["edit_id"]),
        )
        if not shown["edit_deleted"]:
            records[kind].append({name: shown[name] for name in TYPES[kind] if name in shown})
    return records, runs
