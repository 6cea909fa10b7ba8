import os
import random
import shutil
from contextlib import closing

import h5py
import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import app_data
from gcm_studio.model.records import Item, ItemCurve
from gcm_studio.storage.hdf5 import document
from gcm_studio.storage.hdf5.document import BadContent, Document, from_bytes, to_bytes
from gcm_studio.storage.hdf5.edit_tables import decode_edits, encode_edits
from gcm_studio.storage.store import ProjectStore, is_project
from tests.storage.examples import (
    click,
    correspondence,
    detections,
    edit_files,
    edit_of,
    read,
    save,
    snapshot,
)


def test_a_flipped_bit_is_noticed_or_harmless():
    edits = [edit_of(Item(f"id{n}", f"a specimen with the number {n}")) for n in range(20)]
    content = to_bytes(Document("ab" * 16, "edits", encode_edits(edits)))
    text = content.index(b"a specimen")
    rng, noticed = random.Random(1), 0
    for place in [text, content.index(b"abab"), *rng.sample(range(len(content)), 150)]:
        damaged = bytearray(content)
        damaged[place] ^= 1 << rng.randrange(8)
        try:
            result = from_bytes(bytes(damaged))
        except BadContent:
            noticed += 1
        else:
            assert (result.project, decode_edits(result.tables)) == ("ab" * 16, edits)
    assert noticed > 75


def test_a_zeroed_block_is_noticed_though_fletcher32_passes_it():
    values = np.arange(1.0, 100.0)
    content = to_bytes(Document("ab" * 16, "edits", {"table": {"column": values}}))
    start, length = content.index(values.tobytes()), values.nbytes + 4
    with pytest.raises(BadContent, match="damaged"):
        from_bytes(content[:start] + bytes(length) + content[start + length :])


def put(name, values):
    def spoil(file):
        del file[name]
        if values is not None:
            file[name] = values

    return spoil


def declare(**options):
    def spoil(file):
        del file["landmark_mark/repeat"]
        file.create_dataset("landmark_mark/repeat", dtype="i8", **options)

    return spoil


def make_virtual(file):
    layout = h5py.VirtualLayout((1,), "i8")
    layout[:] = h5py.VirtualSource("other.h5", "data", (1,))
    file.create_virtual_dataset("landmark_mark/extra", layout)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (put("landmark_mark", h5py.ExternalLink("other.h5", "/")), "links to data elsewhere"),
        (put("landmark_mark/repeat", h5py.SoftLink("/curve/edit_id")), "links to data elsewhere"),
        (declare(shape=(1,), external=[("other.bin", 0, 8)]), "links to data elsewhere"),
        (make_virtual, "links to data elsewhere"),
        (declare(shape=(2**28,), chunks=(1024,)), "declares more data"),
        (declare(shape=(1,), maxshape=(None,), chunks=(2**27,)), "declares more data"),
        (declare(data=[1], compression="gzip"), "wrong number of rows"),
        (put("landmark_mark/repeat", [1, 2]), "wrong number of rows"),
        (put("landmark_mark/repeat", [1.5]), "wrong kind of values"),
        (put("landmark_mark/repeat", [[1]]), "wrong kind of values"),
        (put("landmark_mark/edit_id", ["text"]), "wrong kind of values"),
        (put("landmark_mark/x.values", [np.nan]), "not a finite number"),
        (put("landmark_mark/x.values", [1.0, 2.0]), "do not add up"),
        (put("landmark_mark/item", [-1]), "do not add up"),
        (put("landmark_mark/item", None), "lacks the column item"),
        (put("landmark_mark/item.utf8", np.full(4, 255, "u1")), "broken text"),
        (put("landmark_mark/origin.utf8", np.full(7, 65, "u1")), "unknown value"),
        (put("curve/curve.xy", np.zeros((2, 2))), "curve that has no length"),
        (put("curve/curve.closed", [True, False]), "do not add up"),
        (lambda file: file.attrs.modify("format", 2), "needs a newer GCM Studio"),
        (lambda file: file.attrs.modify("project", np.bytes_("f" * 32)), "another project"),
        (lambda file: file.attrs.modify("project", np.bytes_("../x")), "not a GCM Studio file"),
        (lambda file: file.attrs.clear(), "not a GCM Studio file"),
    ],
)
def test_a_colleagues_bad_file_is_named_and_left_alone(folder, move_to, spoil, cause):
    curve = ItemCurve("leaf", "outline", Curve([[0, 0], [1, 1]], closed=False))
    save(folder, click(1, "ben"), edit_of(curve, "ben"))
    (path,) = edit_files(folder)
    with h5py.File(path, "r+") as file:
        spoil(file)
    before = path.read_bytes()
    move_to("laptop")
    save(folder, mine := click(1))
    found = read(folder)
    (warning,) = found.warnings
    assert path.name in warning
    assert cause in warning
    assert found.edits == (mine,)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("run", "column", "values", "cause"),
    [
        (detections(), "item_index", [[0, 2]], "does not list"),
        (detections(), "label_index", [[0, -1]], "does not list"),
        (detections(), "corners", np.ones((1, 2, 3)), "for each detection"),
        (detections(), "scores", [[0.5, np.inf]], "not a finite number"),
        (detections(), "id", None, "lacks the run's id"),
        (detections(), "options.utf8", np.full(2, 65, "u1"), "not JSON"),
        (correspondence(), "positions", np.full((1, 2, 3), 1.5), "outside 0 to 1"),
        (correspondence(), "positions", np.zeros((1, 3, 3)), "for each item"),
        (correspondence(), "positions", np.zeros((1, 2, 1)), "fewer than two"),
        (correspondence(), "items.values.utf8", np.full(2, 65, "u1"), "twice"),
    ],
)
def test_a_run_that_does_not_add_up_is_a_warning(folder, move_to, run, column, values, cause):
    ProjectStore.open(folder).add_import([], [run])
    with h5py.File(folder / "runs" / f"{run.id}.h5", "r+") as file:
        put(f"{run.kind}/{column}", values)(file)
    move_to("laptop")
    found = read(folder)
    assert not found.runs
    assert cause in found.warnings[0]


def test_a_file_past_the_limit_is_refused(folder):
    with (folder / "edits" / "huge.h5").open("wb") as file:
        file.truncate(document.MAX_FILE_BYTES + 1)
    assert "over the limit of 1 GiB" in read(folder).warnings[0]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_things_that_are_not_files_do_not_stop_a_poll(folder):
    os.mkfifo(folder / "edits" / "pipe.h5")
    (folder / "edits" / "folder.h5").mkdir()
    (folder / "edits" / "dangling.h5").symlink_to("nowhere")
    (folder / "edits" / "._ana.h5").write_bytes(b"macOS")
    assert len(read(folder).warnings) == 2


def test_a_half_synced_file_warns_once_and_is_read_when_whole(folder, move_to):
    save(folder, edit := click(1))
    (path,) = edit_files(folder)
    whole = path.read_bytes()
    move_to("laptop")
    store = ProjectStore.open(folder)
    path.write_bytes(b"")
    assert len(store.poll().warnings) == 1
    path.write_bytes(whole[:2000])
    assert not store.poll().warnings
    path.write_bytes(whole)
    assert store.poll().edits == (edit,)


def test_ones_own_damaged_file_is_set_aside_and_restored_from_the_safety_copy(folder, move_to):
    save(folder, edit := click(1))
    (path,) = edit_files(folder)
    path.write_bytes(b"ruined")
    found = read(folder)
    assert found.edits == (edit,)
    assert path.name in found.warnings[0]
    assert [aside.read_bytes() for aside in path.parent.glob("*.damaged")] == [b"ruined"]
    move_to("laptop")
    assert (read(folder).edits, read(folder).warnings) == ((edit,), ())


def test_a_damaged_safety_copy_costs_nothing(folder, move_to):
    save(folder, first := click(1))
    next(app_data().rglob("ana.*.h5")).write_bytes(b"ruined")
    save(folder, second := click(2))
    assert not read(folder).warnings
    move_to("laptop")
    assert set(read(folder).edits) == {first, second}


def test_a_file_damaged_while_the_project_is_open_is_written_again(folder, move_to):
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [edit := click(1)])
        store.flush()
        edit_files(folder)[0].write_bytes(b"ruined")
    assert list((folder / "edits").glob("*.damaged"))
    move_to("laptop")
    assert read(folder).edits == (edit,)


@pytest.mark.parametrize("unknown", ["remark/who", "landmark_mark/confidence"])
def test_what_a_newer_version_added_to_ones_own_file_is_kept(folder, move_to, unknown):
    save(folder, first := click(1))
    (path,) = edit_files(folder)
    with h5py.File(path, "r+") as file:
        file[unknown] = ["something new"]
    shutil.copy(path, next(app_data().rglob(path.name)))
    newer = path.read_bytes()
    save(folder, second := click(2))
    assert newer in [path.read_bytes() for path in edit_files(folder)]
    move_to("laptop")
    assert set(read(folder).edits) == {first, second}


def test_a_project_of_a_newer_format_is_refused_and_untouched(folder):
    with h5py.File(folder / "project.h5", "r+") as file:
        file.attrs["format"] = 2
    before = snapshot(folder)
    with pytest.raises(StudioError, match="format 2, which needs a newer"):
        ProjectStore.open(folder)
    assert snapshot(folder) == before


@pytest.mark.parametrize("spoil", [os.remove, lambda path: path.write_bytes(b"ruined")])
def test_marks_outlive_the_project_file_and_saving_repairs_it(folder, move_to, spoil):
    save(folder, first := click(1))
    spoil(folder / "project.h5")
    move_to("laptop")
    assert is_project(folder)
    found = read(folder)
    assert found.edits == (first,)
    assert "project.h5" in found.warnings[0]
    save(folder, second := click(2))
    found = read(folder)
    assert (set(found.edits), found.warnings) == ({first, second}, ())


def test_a_folder_with_nothing_readable_left_comes_back_from_the_safety_copy(folder, move_to):
    save(folder, edit := click(1))
    (folder / "project.h5").write_bytes(b"ruined")
    shutil.rmtree(folder / "edits")
    assert read(folder).edits == (edit,)
    move_to("laptop")
    assert read(folder).edits == (edit,)
