"""A run as a table of one row, named for the run's kind."""

import json
from collections.abc import Mapping

from gcm_studio.model.runs import RUN_TYPES, Run
from gcm_studio.storage.hdf5.document import BadContent, NewerFormat, Table
from gcm_studio.storage.hdf5.schema import decode_columns, encode_rows, fields_of


def encode_run(run: Run) -> Mapping[str, Table]:
    """Raises BadContent for a run that could not be read back."""
    kind: type = type(run)
    tables = {run.kind: encode_rows(fields_of(kind), [run])}
    decode_run(tables)
    return tables


def decode_run(tables: Mapping[str, Table]) -> Run:
    """Raises BadContent."""
    kinds: dict[str, type] = {each.kind: each for each in RUN_TYPES}
    kind = next((kind for kind in tables if kind in kinds), None)
    if kind is None:
        raise NewerFormat("holds a kind of run that needs a newer GCM Studio")
    if not {"id", "created"} <= tables[kind].keys():
        raise BadContent("lacks the run's id or time")  # their defaults differ on each reading
    columns = decode_columns(fields_of(kinds[kind]), tables[kind], rows=1)
    run: Run = kinds[kind](**{name: values[0] for name, values in columns.items()})
    _check_options(run)
    if fault := run.fault():
        raise BadContent(fault)
    return run


def _check_options(run: Run) -> None:
    try:
        json.loads(run.options)
    except (ValueError, RecursionError) as error:
        raise BadContent("has options that are not JSON") from error
