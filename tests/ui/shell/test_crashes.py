import subprocess
import sys

import pytest
from PySide6.QtWidgets import QLayoutItem, QPushButton, QVBoxLayout, QWidget
from shiboken6 import getAllValidWrappers

from gcm_studio.fault_log import log_crashes, log_file
from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.ui.widgets.keyboard import move_focus

CRASH_WITHOUT_STDERR = """
import faulthandler, sys
from PySide6.QtWidgets import QApplication
from gcm_studio.cli.window import show_window

def doomed_step():
    faulthandler._sigsegv()

sys.stdout = sys.stderr = None
QApplication.exec = staticmethod(doomed_step)
show_window(None)
"""


@pytest.mark.slow
def test_a_crash_is_added_to_the_log_with_no_stderr(tmp_path):
    log_file().parent.mkdir()
    log_file().write_text("earlier\n")
    run = subprocess.run([sys.executable, "-c", CRASH_WITHOUT_STDERR], cwd=tmp_path, check=False)
    assert run.returncode != 0
    assert log_file().read_text().startswith("earlier\n")
    assert "in doomed_step" in log_file().read_text()


def test_a_log_that_cannot_be_written_does_not_stop_the_start(monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, f"{__file__}/home")
    log_crashes()
    assert not log_file().exists()


def test_tab_makes_no_wrapper_that_could_outlive_a_layouts_item(qtbot):
    def wrapped_items():
        return {id(one) for one in getAllValidWrappers() if isinstance(one, QLayoutItem)}

    window = QWidget()
    qtbot.addWidget(window)
    layout, second, first = QVBoxLayout(window), QPushButton(), QPushButton()
    layout.addWidget(first)
    layout.addWidget(second)
    window.show()
    second.setFocus()
    before = wrapped_items()
    assert move_focus(window, forward=True)
    assert window.focusWidget() is first
    assert wrapped_items() <= before
