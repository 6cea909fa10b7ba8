"""The stored schema may grow, but only in ways that older readers follow. See docs/storage.md."""

import json
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin, get_type_hints

import h5py
import msgspec
import pytest

from gcm_studio.model.edits import Edit
from gcm_studio.model.records import RECORD_TYPES, LandmarkMark
from gcm_studio.model.runs import RUN_TYPES
from gcm_studio.model.settings import Settings
from gcm_studio.storage.hdf5.document import FORMAT
from gcm_studio.storage.hdf5.schema import encode_rows, fields_of
from gcm_studio.storage.packs import archive
from gcm_studio.storage.packs.additions import ORIGINAL_COLUMNS
from tests.storage.documented_reader import KEYS, PAGE, TYPES

EXAMPLE = Path(__file__).parent / "format_1"
ADVICE = "An older reader would refuse or misread this: see “Later versions” in docs/storage.md."
KINDS = {kind.kind: kind for kind in (*RECORD_TYPES, *RUN_TYPES)}
EDIT_FIELDS = fields_of(Edit, prefix="edit_", without="record")

FROZEN_KEYS = {
    "item": "id",
    "landmark": "id",
    "class": "id",
    "annotator": "name",
    "setting": "name",
    "removed_run": "run",
    "curve": "item name",
    "orientation": "item curve",
    "assignment": "item annotator repeat",
    "landmark_mark": "item annotator landmark repeat",
    "box": "item annotator id",
    "finished": "item annotator repeat",
    "box_ruling": "item id",
    "dismissed_case": "item run case",
    "landmark_ruling": "item annotator landmark repeat",
}
FROZEN_CHOICES = {
    ("landmark_mark", "origin"): {"clicked", "imported", "proposal"},
    ("box", "origin"): {"clicked", "imported", "proposal"},
    ("trace", "origin"): {"clicked", "imported", "proposal"},
    ("original_mark", "origin"): {"clicked", "imported", "proposal"},
    ("original_box", "origin"): {"clicked", "imported", "proposal"},
    ("landmark_ruling", "action"): {"keep", "exclude", "swap", "override"},
}
FROZEN_SETTINGS = {
    "sigma_floor": 0.0005,
    "pooled_sigma": False,
    "box_group_iou": 0.3,
    "box_min_share": 0.3,
    "guide_item": "",
    "blind": False,
}


@pytest.fixture(scope="module")
def frozen():
    return datasets_of(EXAMPLE)


def datasets_of(example):
    """By kind, the type of each dataset of an example."""
    tables = {}
    for path in example.glob("study.gcm/*/*.h5"):
        with h5py.File(path) as file:
            assert file.attrs["format"] == FORMAT, ADVICE
            tables |= {k: {name: data.dtype for name, data in file[k].items()} for k in file}
    return tables


def column_of(dataset):
    return dataset.split(".")[0]


def stored_fields(kind):
    return fields_of(kind) + (EDIT_FIELDS if issubclass(kind, msgspec.Struct) else ())


def key_of(kind):
    names = SimpleNamespace(kind=kind.kind, **{name: name for name in kind.__struct_fields__})
    return kind.key.fget(names)


def incompatibilities(kind, datasets):
    """How a class departs from the datasets that its kind has in the example."""
    fields, columns = stored_fields(kind), set(map(column_of, datasets))
    table = encode_rows(fields, [])
    present = {name: data.dtype for name, data in table.items() if column_of(name) in columns}
    found = {f"{column_of(n)} is removed or retyped" for n, _ in present.items() ^ datasets.items()}
    for field in fields:
        if field.stored_as not in columns and field.default is None:
            found.add(f"{field.name} is new and has no default")
    for name, hint in get_type_hints(kind).items():
        choices = set(get_args(hint)) if get_origin(hint) is Literal else None
        if name in columns and choices != FROZEN_CHOICES.get((kind.kind, name)):
            found.add(f"{name} has other choices")
    if kind.kind in FROZEN_KEYS and key_of(kind)[1:] != tuple(FROZEN_KEYS[kind.kind].split()):
        found.add("the key has changed")
    return found


@pytest.mark.parametrize("example", ["format_1", "format_1_additions"])
def test_every_kind_of_the_example_is_still_stored_compatibly(example):
    frozen = datasets_of(EXAMPLE.with_name(example))
    assert frozen.keys() <= KINDS.keys(), ADVICE
    assert len(KINDS) == len(RECORD_TYPES) + len(RUN_TYPES)
    found = {name: incompatibilities(KINDS[name], datasets) for name, datasets in frozen.items()}
    assert not any(found.values()), ADVICE


def changed_mark(*fields, without="", key=LandmarkMark.key):
    present = {f.name: (f.name, f.type, f.default) for f in msgspec.structs.fields(LandmarkMark)}
    present |= {field[0]: field for field in fields}
    kept = [field for name, field in present.items() if name != without]
    namespace = {"kind": LandmarkMark.kind, "key": key}
    return msgspec.defstruct("Mark", kept, namespace=namespace, kw_only=True)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (changed_mark(("note", str, "")), set()),
        (changed_mark(("note", str)), {"note is new and has no default"}),
        (changed_mark(without="position"), {"position is removed or retyped"}),
        (changed_mark(("repeat", float, 1.0)), {"repeat is removed or retyped"}),
        (changed_mark(("repeat", int | None, 1)), {"repeat is removed or retyped"}),
        (changed_mark(("origin", str, "clicked")), {"origin has other choices"}),
        (
            changed_mark(("origin", Literal["clicked", "imported", "proposal", "new"], "new")),
            {"origin has other choices"},
        ),
        (changed_mark(key=property(lambda m: (m.kind, m.item))), {"the key has changed"}),
    ],
)
def test_only_an_addition_with_a_default_counts_as_compatible(frozen, kind, expected):
    assert incompatibilities(kind, frozen["landmark_mark"]) == expected


def test_packs_show_older_readers_just_the_columns_of_the_example(frozen):
    expected = {kind: set(map(column_of, frozen[kind])) for kind in FROZEN_KEYS}
    assert expected == ORIGINAL_COLUMNS, ADVICE


def test_the_label_of_a_pack_only_gains_fields_with_defaults():
    with zipfile.ZipFile(EXAMPLE / "work.gcmreturn") as file:
        label = json.loads(file.read("gcm-studio.json"))
    fields = {field.name: field for field in msgspec.structs.fields(archive.PackLabel)}
    assert label["format"] == archive.FORMAT, ADVICE
    assert {name for name in fields if fields[name].required} <= label.keys() <= fields.keys()
    assert get_args(fields["content"].type) == ("pack", "return"), ADVICE


def test_settings_keep_their_names_and_defaults():
    assert FROZEN_SETTINGS.items() <= msgspec.structs.asdict(Settings()).items(), ADVICE


@pytest.mark.parametrize("kind", KINDS.values())
def test_each_column_and_key_is_documented(kind):
    is_record = kind in RECORD_TYPES
    documented = TYPES[kind.kind] | TYPES[f"Every kind of {'record' if is_record else 'run'}"]
    assert sorted(field.stored_as for field in stored_fields(kind)) == sorted(documented)
    assert not is_record or key_of(kind) == (kind.kind, *KEYS[kind.kind])


@pytest.mark.parametrize("name", Settings.__struct_fields__)
def test_each_setting_is_documented_with_its_default(name):
    assert f"| `{name}` | {json.dumps(getattr(Settings(), name))} |" in PAGE
