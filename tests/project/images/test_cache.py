import os

import numpy as np
import pytest

from gcm_studio.locations import cache_folder
from gcm_studio.project.images import cache
from gcm_studio.project.images.cache import cached


@pytest.fixture
def image(tmp_path):
    (path := tmp_path / "a.png").write_text("image")
    return path


def value(image, number, kind="kind"):
    return set(cached(image, kind, lambda: np.full(5000, number, np.int16)).tolist())


def entries():
    return list((cache_folder() / "images").iterdir())


def test_an_array_is_kept_for_its_file_and_kind(image):
    assert (value(image, 1), value(image, 2), value(image, 3, "other")) == ({1}, {1}, {3})
    image.write_text("another image")
    assert value(image, 4) == {4}


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:500], lambda b: b[:900] + b"\7" + b[901:]]
)
def test_a_damaged_entry_is_computed_again(image, damage):
    value(image, 1)
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert (value(image, 2), value(image, 3)) == ({2}, {2})


def test_a_folder_that_cannot_be_written_is_done_without(image):
    cache_folder().write_text("a file in its place")
    assert (value(image, 1), value(image, 2)) == ({1}, {2})


def test_a_full_disk_leaves_no_part_of_an_entry(image, monkeypatch):
    def write_bytes(path, _content):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", write_bytes)
    assert (value(image, 1), entries()) == ({1}, [])


def test_entries_used_longest_ago_go_first(image, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 50_000)
    for kind in "abc":
        value(image, 1, kind)
    for entry in entries():
        os.utime(entry, (1, 1))
    value(image, 2, "a")
    value(image, 1, "d")
    assert len(entries()) == 2
    assert (value(image, 2, "a"), value(image, 2, "d")) == ({1}, {1})
