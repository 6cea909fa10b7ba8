import configparser
import json
import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import QFile

from gcm_studio import launcher
from gcm_studio.errors import StudioError
from gcm_studio.project.samples.catalogue import find_sample, sample_project

ROOT = Path(__file__).parent.parent
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's folders and shell")


@pytest.fixture(autouse=True)
def own_menus(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))


@on_linux
def test_a_desktop_entry_quotes_its_python_and_opens_no_terminal():
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(launcher.add_launcher("linux", Path('/a b/$5 "100%"/python')), encoding="utf-8")
    fields = entry["Desktop Entry"]
    assert fields["Exec"] == r'"/a b/\\$5 \\"100%%\\"/python" -P -m gcm_studio %f'
    assert fields["Terminal"] == "false"
    with Image.open(fields["Icon"]) as icon:
        assert icon.size == (512, 512)


@on_linux
def test_a_mac_bundle_starts_its_python(tmp_path):
    python = tmp_path / "it's $here"
    python.write_text('#!/bin/sh\necho "$@"\n')
    python.chmod(0o755)
    contents = launcher.add_launcher("darwin", python) / "Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    program = contents / "MacOS" / about["CFBundleExecutable"]
    assert subprocess.check_output([program]) == b"-P -m gcm_studio\n"
    assert (contents / "Resources" / about["CFBundleIconFile"]).read_bytes().startswith(b"icns")
    assert about["LSArchitecturePriority"] == ["arm64", "x86_64"]


@pytest.mark.skipif(sys.platform != "win32", reason="Windows' shell writes the shortcut")
def test_a_windows_shortcut_names_the_python_that_has_no_console(tmp_path):
    (folder := tmp_path / "it's é").mkdir()
    (folder / "pythonw.exe").touch()
    link = launcher.add_launcher("win32", folder / "python.exe")
    assert link.is_relative_to(tmp_path)
    assert Path(QFile.symLinkTarget(str(link))).samefile(folder / "pythonw.exe")
    assert "-P -m gcm_studio".encode("utf-16-le") in link.read_bytes()


@on_linux
def test_a_menu_that_cannot_be_written_is_a_plain_error(tmp_path):
    (tmp_path / "applications").touch()
    with pytest.raises(StudioError, match="launcher cannot be written"):
        launcher.add_launcher("linux")


def test_a_project_opens_without_the_libraries_that_marking_does_not_need():
    folder = sample_project(find_sample("profiles"))
    command = [sys.executable, "-X", "importtime", ROOT / "scripts" / "first_window.py", folder]
    own = {"PYTHONPATH": str(ROOT), "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(command, env=os.environ | own, capture_output=True, check=True)
    assert json.loads(done.stdout)["title"].startswith("Face profiles")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "h5py" in loaded
    assert not loaded & {"scipy.optimize", "scipy.ndimage", "matplotlib", "skimage"}
