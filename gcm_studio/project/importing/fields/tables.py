"""Joins a table of fields to the items, by the column that holds their names."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, FieldTable
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.csv_tables import CSV
from gcm_studio.formats.tables.field_tables import value_in
from gcm_studio.formats.tables.headers import find_columns
from gcm_studio.model.name_matching import path_parts
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import counted, distinct, listed, quoted


def join_field_tables(draft: Draft, files: Sequence[Contents], named: Sequence[Path]) -> None:
    """A table that does not join is an error if the user named it, and is otherwise skipped."""
    for file in files:
        if file.field_table is not None:
            try:
                _join(draft, file.field_table, file.path)
            except InputError as error:
                if file.path in named:
                    raise
                draft.warnings.append(f"Skipped {error}.")


def _join(draft: Draft, table: FieldTable, path: Path) -> None:
    if not table.rows and table.name_column is not None:
        raise InputError("there are no rows below the header", file=path)
    place, items = _name_column(draft, table)
    names, noun = table.column(place), draft.study.item_noun
    given = [name for name in names if name]
    has_points = 2 * len({*given}) <= len({tuple(row) for row in table.rows.values() if row[place]})
    has_sizes = {"class", "width", "height"} <= find_columns(table.header).keys()
    if has_points or (not items and (table.name_column is None or has_sizes)):
        list(CSV.read([Source(path)]))  # it says which columns of coordinates it expects
    if not items:
        known = listed((item.name for item in draft.study.items.values()), 3)
        advice = f"the project has {known}" if known else "import those first, or with it"
        raise InputError(
            "it has no coordinates, such as x,y or xmin,ymin,xmax,ymax, so was read as fields, but "
            f"no row names a specimen or image: it has {listed(given, 3) or 'none'}; {advice}. "
            "If it does hold coordinates, say which column is which (--column ROLE=HEADER)",
            file=path,
        )
    for line, row in table.rows.items():
        if any(row[len(table.header) :]):
            cause = f"the row has {counted(len(row), 'cell')}, but the header has"
            raise InputError(f"{cause} {len(table.header)}", file=path, line=line)
    limits.check_names(table.header, path)
    columns = [n for n, title in enumerate(table.header) if title and n != place]
    titles = dict(zip(columns, distinct(table.header[n] for n in columns), strict=True))
    for name, row in zip(names, table.rows.values(), strict=True):
        for item in items.get(name, ()):
            draft.give_fields(item, {title: value_in(table, row[n]) for n, title in titles.items()})

    joined = {item for own in items.values() for item in own}
    by = quoted(table.header[place]) if table.header[place] else f"column {place + 1}"
    draft.summary.append(f"{path.name} is joined by {by} to {counted(len(joined), noun)}.")
    rows = zip(table.rows, names, strict=True)
    if lost := [name or f"line {line}" for line, name in rows if name not in items]:
        draft.warnings.append(
            f"{path.name}: skipped {counted(len(lost), 'row')} whose name fits no {noun}, or "
            f"several: {listed(lost)}."
        )
    if bare := [item.name for item in draft.study.items.values() if item.id not in joined]:
        draft.warnings.append(
            f"{path.name} has no row for {counted(len(bare), noun)}: {listed(bare)}."
        )
    unread = (n for n in range(len(table.header)) if n != place and n not in titles)
    if untitled := [str(n + 1) for n in unread if any(table.column(n))]:
        draft.warnings.append(f"{path.name}: skipped column {listed(untitled)}, with no header.")


def _name_column(draft: Draft, table: FieldTable) -> tuple[int, dict[str, list[str]]]:
    """The column that names the most items, and their ids by its names."""
    by_image = defaultdict(list)  # specimens may share an image, or be named otherwise
    for item in draft.study.items.values():
        if item.image:
            by_image[path_parts(item.image)[-1].casefold()].append(item)
    best: tuple[int, dict[str, list[str]]] = (table.name_column or 0, {})
    for place in dict.fromkeys([best[0], *range(len(table.header))]):
        names = set(table.column(place)) - {""}
        items = {name: [item.id] for name, item in draft.items.match(names).items()}
        for name in names - items.keys():
            shown = by_image.get(path_parts(name)[-1].casefold(), [])
            if len({item.image for item in shown}) == 1:
                items[name] = [item.id for item in shown]
        # Ages or lengths may by chance equal the names of a few numbered items.
        is_likely = place == table.name_column or 2 * len(names) > len(table.rows)
        if is_likely and len(items) > len(best[1]):
            best = (place, items)
        if len(best[1]) >= min(len(table.rows), len(draft.study.items)):
            break
    return best
