import sys

import pytest

from gcm_studio.cli import no_console, window
from gcm_studio.cli.main import main
from gcm_studio.locations import app_data


@pytest.fixture
def dialogs_of(monkeypatch):
    def start(*arguments, console=False):
        shown = []
        with monkeypatch.context() as patch:
            patch.setattr(no_console, "show_dialog", shown.append)
            patch.setattr(window, "prepare_display", lambda: None)
            patch.setattr(sys, "argv", ["gcm-studio", *arguments])
            if not console:
                patch.setattr(sys, "stdout", None)
                patch.setattr(sys, "stderr", None)
            with pytest.raises(SystemExit):
                main()
        return shown

    return start


@pytest.mark.parametrize("module", ["gcm_studio.ui.app", "gcm_studio.cli.registry"])
def test_a_module_that_cannot_load_is_named_with_the_log(dialogs_of, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    [text] = dialogs_of("open")
    log = app_data() / "errors.log"
    assert module in text
    assert str(log) in text
    assert "ModuleNotFoundError" in log.read_text(encoding="utf-8")


def test_a_missing_project_and_a_wrong_option_are_explained(dialogs_of):
    [text] = dialogs_of("gone.gcm")
    assert "gone.gcm is neither a project" in text
    assert str(app_data() / "errors.log") in text
    assert "No such option" in dialogs_of("--wrong")[0]


def test_no_dialog_follows_a_good_run_or_a_failure_in_a_console(dialogs_of, monkeypatch):
    monkeypatch.setattr(window, "show_window", lambda _: print("warning", file=sys.stderr) or 0)
    assert dialogs_of() == dialogs_of("gone.gcm", console=True) == []
