import errno
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from gcm_studio.project.samples import catalogue
from gcm_studio.storage import atomic
from gcm_studio.storage.identity import create_project, is_project


@pytest.fixture
def mac(monkeypatch):
    """A stand-in for macOS, which notes each flush and fails full ones with `refusal`."""
    system = SimpleNamespace(calls=[], refusal=None, F_FULLFSYNC=51)

    def fcntl(_descriptor, command):
        system.calls.append(command)
        if system.refusal:
            raise OSError(system.refusal, "refused")

    system.fcntl = fcntl
    monkeypatch.setitem(sys.modules, "fcntl", system)
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(atomic.os, "fsync", lambda _: system.calls.append("fsync"))
    return system


def test_macos_flushes_the_drives_own_cache(mac, tmp_path):
    atomic.replace_file(tmp_path / "file", b"new")
    assert set(mac.calls) == {51}


@pytest.mark.parametrize("refusal", [errno.ENOTSUP, errno.EINVAL, errno.ENOTTY])
def test_a_file_system_that_refuses_a_full_flush_gets_a_plain_one(mac, tmp_path, refusal):
    mac.refusal = refusal
    atomic.replace_file(tmp_path / "file", b"new")
    assert mac.calls[:2] == [51, "fsync"]
    assert (tmp_path / "file").read_bytes() == b"new"


def test_a_full_flush_that_fails_to_write_keeps_the_old_file(mac, tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    mac.refusal = errno.EIO
    with pytest.raises(OSError, match="refused"):
        atomic.replace_file(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"old"


def test_a_sample_is_made_though_a_scanner_holds_its_fresh_folder(monkeypatch, tmp_path):
    refusals, replace = [PermissionError(errno.EACCES, "in use")] * 2, Path.replace

    def scanned(source, target):
        if source.is_dir() and refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", scanned)
    monkeypatch.setattr(catalogue, "_build", lambda _, draft: create_project(draft))
    sample = SimpleNamespace(name="leaves", project_folder=tmp_path / "leaves.gcm")
    assert is_project(catalogue.sample_project(sample))
    assert not refusals
