"""Keeps the lines of TPS specimens that only an export needs: ID, IMAGE, COMMENT and others."""

from collections.abc import Sequence

from gcm_studio.formats.contents import Contents
from gcm_studio.model.records import TpsLines
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import listed

_IDENTIFYING = ("ID", "IMAGE")


def add_tps_lines(draft: Draft, files: Sequence[Contents]) -> None:
    """A specimen keeps its first ID and IMAGE. Other lines replace those of their keyword."""
    given = [(entry.name, entry.tps) for file in files for entry in file.items if entry.tps]
    ids, before = draft.items_named(name for name, _ in given), draft.before
    records: dict[str, TpsLines] = {}
    replaced: dict[str, None] = {}
    for name, tps in given:
        item = ids[name]
        old = records.get(item) or next(iter(before.data(item).all(TpsLines)), TpsLines(item))
        fixed = {_keyword(line) for line in old.lines}.intersection(_IDENTIFYING)
        new = [line for line in tps.lines if _keyword(line) not in fixed]
        keywords = set(map(_keyword, new))
        kept = [line for line in old.lines if _keyword(line) not in keywords]
        for line in old.lines:
            if line not in kept and line not in new:
                replaced[f"{_keyword(line)} of {name}"] = None
        lines = old.lines if {*kept, *new} == set(old.lines) else (*kept, *new)
        records[item] = TpsLines(item, lines, tps.curves or old.curves)
    draft.put(one for one in records.values() if before.data(one.item).records.get(one.key) != one)
    if replaced:
        draft.summary.append(f"Replaces TPS lines: {listed(replaced)}.")


def _keyword(line: str) -> str:
    return line.partition("=")[0]
