import os
import socket
import sys
from pathlib import Path

import pytest

from gcm_studio.cli import display, qt_libraries
from gcm_studio.errors import StudioError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Qt aborts like this on Linux only")


@pytest.fixture(autouse=True)
def _no_display(monkeypatch, tmp_path):
    monkeypatch.setenv("QT_QPA_PLATFORM", "")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


def lack(monkeypatch, *libraries):
    monkeypatch.setattr(qt_libraries, "_loads", lambda name: name not in libraries)
    monkeypatch.setattr(display, "_load_plugin", lambda platform: None)


def test_no_display_is_said_so():
    with pytest.raises(display.NoDisplayError, match="no display"):
        display.prepare_display()


def test_a_display_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setenv("DISPLAY", "nonsense")
    with pytest.raises(display.NoDisplayError, match="DISPLAY=nonsense"):
        display.prepare_display()


def test_every_missing_package_is_named_in_one_line(monkeypatch):
    monkeypatch.setenv("DISPLAY", "nonsense")
    monkeypatch.setenv("WAYLAND_DISPLAY", "gone")
    monkeypatch.setattr(display, "_x11_answers", lambda: True)
    monkeypatch.setattr(qt_libraries.shutil, "which", lambda tool: tool == "apt-get")
    lack(monkeypatch, "libxcb-icccm.so.4", "libxcb-keysyms.so.1")
    with pytest.raises(StudioError, match=r"^.*apt-get install -y libxcb-icccm4 libxcb-keysyms1$"):
        display.prepare_display()


@pytest.mark.parametrize(
    ("lacking", "platform"), [((), "wayland"), (("libwayland-cursor.so.0",), "xcb")]
)
def test_qt_is_pointed_at_the_platform_that_will_start(monkeypatch, tmp_path, lacking, platform):
    monkeypatch.setenv("DISPLAY", "nonsense")
    monkeypatch.setenv("WAYLAND_DISPLAY", "w")
    monkeypatch.setattr(display, "_x11_answers", lambda: True)
    lack(monkeypatch, *lacking)
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind(str(Path(tmp_path, "w")))
        compositor.listen()
        display.prepare_display()
    assert os.environ["QT_QPA_PLATFORM"] == platform


def test_an_unknown_platform_is_refused_and_the_next_one_taken(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "cocoa")
    with pytest.raises(StudioError, match="no platform called cocoa"):
        display.prepare_display()
    monkeypatch.setenv("QT_QPA_PLATFORM", "cocoa;offscreen")
    display.prepare_display()
    assert os.environ["QT_QPA_PLATFORM"] == "offscreen"
