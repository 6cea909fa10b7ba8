import random
import re
import shutil
import subprocess
import sys
import time
import unicodedata
from contextlib import closing

from gcm_studio.storage.store import PollResult, ProjectStore
from tests.storage.examples import click, edit_files, read, save

MARKER = """
import sys
from pathlib import Path
from gcm_studio.model.edits import EditLog
from gcm_studio.model.records import LandmarkMark, new_id
from gcm_studio.storage.store import ProjectStore

folder, name, count = sys.argv[1:]
store = ProjectStore.open(Path(folder))
store.poll()
for number in range(int(count) + 1):
    edit = EditLog().next_edit(LandmarkMark("leaf", name, new_id(), 1.0, 2.0), name)
    store.append(name, [edit])
    # The last edit is left to the end of the program, which never closes the store.
    if number == int(count) or store.flush().status == "saved":
        print(edit.id, flush=True)
"""


def start_marking(folder, name, count):
    command = [sys.executable, "-c", MARKER, str(folder), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_no_mark_shown_as_saved_is_lost_to_a_kill(folder, move_to):
    rng, saved = random.Random(2), set()
    for _ in range(4):
        with start_marking(folder, "ana", 10**6) as process:
            saved.add(int(process.stdout.readline()))
            time.sleep(rng.uniform(0, 0.1))
            process.kill()
            saved.update(int(line) for line in process.stdout if line.endswith("\n"))
    move_to("laptop")
    found = read(folder)
    assert saved <= {edit.id for edit in found.edits}
    assert not found.warnings


def test_programs_that_mark_at_once_keep_every_mark_and_are_seen_live(folder):
    store = ProjectStore.open(folder)
    polls = [store.poll()]
    processes = [start_marking(folder, name, 10) for name in ("ana", "ben", "ana")]
    while any(process.poll() is None for process in processes):
        polls.append(store.poll())
        time.sleep(0.05)
    polls.append(store.poll())
    made = [int(line) for process in processes for line in process.communicate()[0].split()]
    assert len(made) == 33
    assert sorted(edit.id for found in polls for edit in found.edits) == sorted(made)
    assert not any(found.warnings for found in polls)


def test_two_windows_of_one_annotator_take_a_file_each(folder):
    with closing(ProjectStore.open(folder)) as one, closing(ProjectStore.open(folder)) as two:
        for number, store in enumerate([one, two, one, two]):
            store.append("ana", [click(number)])
            store.flush()
    assert len(edit_files(folder)) == 2
    assert len(read(folder).edits) == 4


def test_one_annotator_on_two_computers_takes_a_file_on_each(folder, move_to):
    save(folder, click(1))
    move_to("laptop")
    save(folder, click(2))
    assert len(edit_files(folder)) == 2


def test_any_names_give_distinct_files_that_every_system_accepts(folder):
    names = [
        "ana",
        "Ana",
        "ANA",
        "../a/b",
        "a\\b:c?",
        "con",
        "",
        " ",
        "李",
        "é",
        "e\u0301",
        "𠀀" * 300,
    ]
    edits = [click(1, name) for name in names]
    save(folder, *edits)
    annotators = [path.name.split(".")[0] for path in edit_files(folder)]
    assert len({unicodedata.normalize("NFD", name).casefold() for name in annotators}) == len(names)
    assert all(re.fullmatch(r"[\w-]+", name) and name != "con" for name in annotators)
    assert set(read(folder).edits) == set(edits)


def test_conflict_copies_and_mailed_files_are_read_once_by_content(folder, tmp_path, move_to):
    elsewhere = shutil.copytree(folder, tmp_path / "mailed.gcm")
    save(elsewhere, first := click(1, "ben"))
    shutil.copy(edit_files(elsewhere)[0], folder / "edits" / "ben (conflicted copy).h5")
    save(elsewhere, second := click(2, "ben"))
    shutil.copy(edit_files(elsewhere)[0], folder / "edits" / "from the mail.H5")
    assert read(folder) == PollResult((first, second))


def test_ones_own_file_put_back_to_an_older_state_loses_nothing(folder, move_to):
    save(folder, first := click(1))
    (path,) = edit_files(folder)
    older = path.read_bytes()
    save(folder, second := click(2))
    path.write_bytes(older)
    save(folder, third := click(3))
    move_to("laptop")
    assert set(read(folder).edits) == {first, second, third}


def test_other_edits_that_turn_up_under_ones_own_name_are_not_overwritten(folder, move_to):
    save(folder, theirs := click(1, "ben"))
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [mine := click(1)])
        store.flush()
        anas, bens = edit_files(folder)
        bens.replace(anas)
    move_to("laptop")
    assert set(read(folder).edits) == {theirs, mine}
