import dataclasses
from typing import Literal

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import app_data
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import RECORD_TYPES, BoxCorrection, Item, ItemCurve, Record
from gcm_studio.model.runs import RUN_TYPES, Run
from gcm_studio.storage.hdf5 import edit_tables, run_tables
from gcm_studio.storage.hdf5.document import Document, from_bytes, to_bytes
from gcm_studio.storage.hdf5.edit_tables import decode_edits, encode_edits, joined
from gcm_studio.storage.hdf5.run_tables import decode_run, encode_run
from gcm_studio.storage.hdf5.schema import fields_of
from tests.storage.examples import (
    click,
    correspondence,
    detections,
    edit_files,
    edit_of,
    read,
    save,
)


def through_a_file(tables):
    return from_bytes(to_bytes(Document("0" * 32, "edits", tables))).tables


def assert_same_run(first, second):
    assert type(first) is type(second)
    np.testing.assert_equal(dataclasses.asdict(first), dataclasses.asdict(second))


@pytest.mark.parametrize("kind", [*RECORD_TYPES, *RUN_TYPES])
def test_every_field_of_the_model_can_be_stored(kind):
    stored = {field.stored_as for field in fields_of(kind)}
    assert stored
    assert not any(name.startswith("edit_") for name in stored)


texts = st.text(st.characters(), max_size=6)  # with NULs and lone surrogates
coordinates = st.floats(-1e99, 1e99)
curves = st.builds(
    lambda rest, closed: Curve([(0, 0), (1, 1), *rest], closed=closed),
    st.lists(st.tuples(coordinates, coordinates), max_size=3),
    st.booleans(),
)
ids = st.integers(0, 2**63 - 1)
records = (
    st.builds(Item, texts, texts, width=st.none() | ids, scale=st.none() | coordinates)
    | st.builds(ItemCurve, texts, texts, curves)
    | st.builds(BoxCorrection, texts, texts, texts, st.lists(texts, max_size=3).map(tuple))
)
edits = st.builds(Edit, ids, records, texts, coordinates, st.lists(ids).map(tuple), st.booleans())


@settings(max_examples=40)
@given(st.lists(edits, max_size=8, unique_by=lambda edit: edit.id), st.integers(0, 8))
def test_edits_come_back_exactly_however_they_are_split(edits, cut):
    tables = through_a_file(joined([encode_edits(edits[:cut]), encode_edits(edits[cut:])]))
    assert set(decode_edits(tables)) == set(edits)
    assert set(decode_edits(tables, known={edit.id for edit in edits[:cut]})) == set(edits[cut:])


NONE_FOUND = {
    "item_index": np.empty(0, int),
    "label_index": np.empty(0, int),
    "corners": np.empty((0, 4)),
    "scores": np.empty(0),
}


@pytest.mark.parametrize(
    "run", [detections(scored=False), detections(**NONE_FOUND), correspondence(used_items=("a",))]
)
def test_runs_come_back_exactly(run):
    assert_same_run(decode_run(through_a_file(encode_run(run))), run)


class Note(Record, frozen=True):
    kind = "note"
    text: str
    display_contrast: Literal["calm", "loud"] = "calm"
    weights: tuple[float, ...] = ()


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Proposals(Run):
    kind = "proposals"
    points: Floats
    trusted: Bools = dataclasses.field(default_factory=lambda: np.zeros(0, bool))


def test_a_new_kind_of_record_needs_no_storage_code(monkeypatch):
    monkeypatch.setitem(edit_tables.KINDS, "note", Note)
    edit = Edit(1, Note("torn", "loud", (0.5,)), "ana", 0.0)
    assert decode_edits(through_a_file(encode_edits([edit]))) == [edit]


def test_a_new_kind_of_run_needs_no_storage_code(monkeypatch):
    monkeypatch.setattr(run_tables, "RUN_TYPES", [Proposals])
    run = Proposals(
        name="p", items=(), points=np.arange(12.0).reshape(2, 3, 2), trusted=np.eye(2) > 0
    )
    tables = through_a_file(encode_run(run))
    assert_same_run(decode_run(tables), run)
    del tables["proposals"]["trusted"]
    assert decode_run(tables).trusted.shape == (0,)


def test_a_file_from_before_a_field_existed_takes_its_default_and_is_continued(folder, move_to):
    first, second = click(1), click(2)
    save(folder, first)
    (path,) = edit_files(folder)
    for copy in (path, *app_data().rglob(path.name)):
        with h5py.File(copy, "r+") as file:
            del file["landmark_mark/repeat"]
    save(folder, second)
    move_to("laptop")
    assert edit_files(folder) == [path]
    assert read(folder).edits == (first, second)


def test_plain_h5py_reads_the_documented_layout(folder):
    save(folder, edit_of(Item("i", "葉é", width=640)), edit_of(Item("j", "b")))
    with h5py.File(edit_files(folder)[0]) as file:
        assert file.attrs["format"] == 1
        assert file["item/name"][()].tolist() == [2, 1]
        assert file["item/name.utf8"][()].tobytes().decode() == "葉éb"
        assert file["item/width"][()].tolist() == [1, 0]
        assert file["item/width.values"][()].tolist() == [640]
        assert all(column.fletcher32 for column in file["item"].values() if column.size)
