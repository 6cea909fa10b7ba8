"""Small edits and runs, and short ways to store and read them."""

import time
from contextlib import closing

import numpy as np

from gcm_studio.model.edits import EditLog
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.runs import Correspondence, Detections
from gcm_studio.storage.store import ProjectStore


def edit_of(record, author="ana"):
    return EditLog().next_edit(record, author)


def click(landmark, author="ana"):
    return edit_of(LandmarkMark("leaf", author, str(landmark), 1.5, 2.5), author)


def detections(**changes):
    fields = {
        "items": ("a", "b"),
        "labels": ("cat",),
        "item_index": np.array([1, 0]),
        "label_index": np.array([0, 0]),
        "corners": np.array([[0.0, 0, 10, 10], [1, 2, 3, 4]]),
        "scores": np.array([0.9, 0.1]),
    }
    return Detections(name="detector", **fields | changes)


def correspondence(**changes):
    fields = {
        "items": ("a", "b"),
        "curve_versions": ("v", "w"),
        "positions": np.array([[0, 0.5, 1], [0, 0.25, 1]]),
    }
    return Correspondence(name="method", **fields | changes)


def save(folder, *edits):
    with closing(ProjectStore.open(folder)) as store:
        store.poll()
        for edit in edits:
            store.append(edit.author, [edit])


def read(folder):
    with closing(ProjectStore.open(folder)) as store:
        return store.poll()


def edit_files(folder):
    return sorted((folder / "edits").glob("*.h5"))


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
