"""What is stored may change only with the format's number. docs/storage.md says how."""

import json
import zipfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin, get_type_hints

import h5py
import pytest

from gcm_studio.model.edits import Edit
from gcm_studio.model.records import RECORD_TYPES
from gcm_studio.model.runs import RUN_TYPES
from gcm_studio.model.settings import Settings
from gcm_studio.storage.hdf5.document import FORMAT
from gcm_studio.storage.hdf5.schema import encode_rows, fields_of
from tests.storage.documented_reader import KEYS, PAGE

EXAMPLE = Path(__file__).parent / f"format_{FORMAT}"
ADVICE = "The stored schema has changed, which needs a new format: see docs/storage.md."


def test_the_tables_and_columns_are_those_of_the_frozen_example():
    frozen, present = {}, {}
    for path in EXAMPLE.glob("study.gcm/*/*.h5"):
        with h5py.File(path) as file:
            assert file.attrs["format"] == FORMAT
            frozen |= {f"{k}/{name}": data.dtype for k in file for name, data in file[k].items()}
    of_edits = fields_of(Edit, prefix="edit_", without="record")
    for kind in (*RECORD_TYPES, *RUN_TYPES):
        table = encode_rows(fields_of(kind) + (of_edits if kind in RECORD_TYPES else ()), [])
        present |= {f"{kind.kind}/{name}": data.dtype for name, data in table.items()}
    assert present == frozen, ADVICE


def test_the_choices_of_values_are_those_of_the_frozen_example():
    rows = json.loads((EXAMPLE / "expected.json").read_text(encoding="utf-8"))
    present, frozen = defaultdict(set), defaultdict(set)
    for kind in (*RECORD_TYPES, *RUN_TYPES):
        for name, hint in get_type_hints(kind).items():
            if get_origin(hint) is Literal:
                present[name].update(get_args(hint))
                frozen[name].update(r[name] for r in (rows["records"] | rows["runs"])[kind.kind])
    assert present == frozen != {}, ADVICE


@pytest.mark.parametrize("kind", RECORD_TYPES)
def test_a_key_is_made_of_the_documented_columns(kind):
    names = SimpleNamespace(kind=kind.kind, **{name: name for name in kind.__struct_fields__})
    assert kind.key.fget(names) == (kind.kind, *KEYS[kind.kind]), ADVICE


def test_the_label_of_a_pack_is_that_of_the_frozen_example():
    with zipfile.ZipFile(EXAMPLE / "work.gcmreturn") as archive:
        label = json.loads(archive.read("gcm-studio.json"))
    assert (label["format"], tuple(label)) == (
        archive.FORMAT,
        archive.PackLabel.__struct_fields__,
    ), ADVICE


@pytest.mark.parametrize("name", Settings.__struct_fields__)
def test_each_setting_is_documented_with_its_default(name):
    assert f"| `{name}` | {json.dumps(getattr(Settings(), name))} |" in PAGE
