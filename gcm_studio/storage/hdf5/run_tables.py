"""A run as a table of one row, named for the run's kind."""

import json
from collections.abc import Mapping

from gcm_studio.geometry.arrays import Ints
from gcm_studio.model.runs import RUN_TYPES, Correspondence, Detections, Proposals, Run
from gcm_studio.storage.hdf5.document import BadContent, NewerFormat, Table
from gcm_studio.storage.hdf5.schema import decode_columns, encode_rows, fields_of

KINDS: dict[str, type] = {kind.kind: kind for kind in RUN_TYPES}

_ROUNDING = 1e-9  # by which a position may lie outside 0..1


def encode_run(run: Run) -> Mapping[str, Table]:
    """Raises BadContent for a run that could not be read back."""
    tables = {run.kind: encode_rows(fields_of(KINDS[run.kind]), [run])}
    decode_run(tables)
    return tables


def decode_run(tables: Mapping[str, Table]) -> Run:
    """Raises BadContent."""
    kind = next((kind for kind in tables if kind in KINDS), None)
    if kind is None:
        raise NewerFormat("holds a kind of run that needs a newer GCM Studio")
    if not {"id", "created"} <= tables[kind].keys():
        raise BadContent("lacks the run's id or time")  # their defaults differ on each reading
    columns = decode_columns(fields_of(KINDS[kind]), tables[kind], rows=1)
    run: Run = KINDS[kind](**{name: values[0] for name, values in columns.items()})
    _check_options(run)
    if isinstance(run, Correspondence):
        _check_correspondence(run)
    elif isinstance(run, Detections):
        _check_detections(run)
    elif isinstance(run, Proposals):
        _check_proposals(run)
    return run


def _check_options(run: Run) -> None:
    try:
        json.loads(run.options)
    except (ValueError, RecursionError) as error:
        raise BadContent("has options that are not JSON") from error


def _check_correspondence(run: Correspondence) -> None:
    positions = run.positions
    if positions.ndim != 2 or not len(positions) == len(run.items) == len(run.curve_versions):
        raise BadContent("does not have one row of positions for each item")
    if run.items and positions.shape[1] < 2:
        raise BadContent("has fewer than two points on each curve")
    if len(set(run.items)) < len(run.items):
        raise BadContent("names an item twice")
    if ((positions < -_ROUNDING) | (positions > 1 + _ROUNDING)).any():
        raise BadContent("has a position outside 0 to 1")


def _check_detections(run: Detections) -> None:
    count = run.scores.size
    columns = (run.scores, run.item_index, run.label_index)
    if run.corners.shape != (count, 4) or any(column.shape != (count,) for column in columns):
        raise BadContent("does not have one image, class, box and score for each detection")
    if not (_within(run.item_index, len(run.items)) and _within(run.label_index, len(run.labels))):
        raise BadContent("has a detection of an image or class that it does not list")


def _check_proposals(run: Proposals) -> None:
    count = run.positions.size
    columns = (run.positions, run.uncertainty, run.item_index, run.landmark_index)
    if run.points.shape != (count, 2) or any(column.shape != (count,) for column in columns):
        raise BadContent("does not have one item, landmark and place for each proposal")
    if run.expected.shape != (len(run.landmarks),):
        raise BadContent("does not have one expected error for each landmark")
    known = _within(run.landmark_index, len(run.landmarks))
    if not (known and _within(run.item_index, len(run.items))):
        raise BadContent("has a proposal of an item or landmark that it does not list")


def _within(indices: Ints, count: int) -> bool:
    return bool(((indices >= 0) & (indices < count)).all())
