"""Reports the columns that an import did not read, and checks the roles that the user stated."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.tables.roles import FIELD, IGNORE, ColumnRole, TableChoices
from gcm_studio.project.importing.options import ImportOptions
from gcm_studio.text import counted, listed, quoted

_MOST_NAMED = 30  # columns


def table_choices(options: ImportOptions, paths: Sequence[Path]) -> TableChoices:
    # Beside other files, --open or --closed shows that a table of x and y is the outlines.
    has_outlines = options.closed is not None and (len(paths) > 1 or paths[0].is_dir())
    return TableChoices(
        columns=options.columns,
        are_landmarks=options.points == "landmarks" and not has_outlines,
        are_2d=options.dimensions == 2,
        are_predictions=options.marks_are == "predictions"
        or (bool(options.run) and options.marks_are != "truth"),
    )


def unread_columns(files: Sequence[Contents]) -> list[str]:
    """Warnings. Tables with the same unread columns share one, since there may be thousands."""
    tables = defaultdict(list)
    for file in files:
        if titles := tuple(column.title for column in file.columns if not column.role):
            tables[titles].append(file.path.name)
    return [
        f"{counted(len(titles), 'column')} of {listed(names, 3)} "
        f"{'was' if len(titles) == 1 else 'were'} not read: {listed(titles, _MOST_NAMED)}. "
        "If that is wrong, say which column is which (--column ROLE=HEADER)."
        for titles, names in tables.items()
    ]


def check_roles(roles: Sequence[ColumnRole], files: Sequence[Contents]) -> list[str]:
    """Warnings for stated roles that had no effect. Raises InputError for an unknown column."""
    warnings = []
    for stated in roles:
        places = ((file, stated.place_in([c.header for c in file.columns])) for file in files)
        found = [file.columns[place] for file, place in places if place is not None]
        if not found:
            table = next((file for file in files if file.columns), files[0])
            titles = listed((column.title for column in table.columns), _MOST_NAMED)
            cause = f"there is no column {quoted(stated.header)} to read as {stated.role}"
            cause += f". The columns are {titles}" if titles else ""
            raise InputError(cause, file=table.path)
        if any(column.role not in (stated.role, IGNORE) for column in found):
            why = (
                "a field needs one value for each specimen or image, and a run gives none"
                if stated.role == FIELD
                else "a table of this kind has no use for it"
            )
            warnings.append(f"{quoted(stated.header)} was not read as {stated.role}: {why}.")
    return warnings
