import os
import subprocess
import sys

import pytest

from gcm_studio.cli import window
from gcm_studio.cli.main import main
from gcm_studio.locations import app_data
from gcm_studio.project.samples import catalogue as samples


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gcm-studio", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def windows(monkeypatch):
    opened = []
    monkeypatch.setattr(window, "show_window", lambda project: opened.append(project) or 0)
    return opened


def test_with_no_command_the_window_opens(command, windows, tmp_path):
    assert [command()[0], command(tmp_path)[0], command("demo", "profiles")[0]] == [0, 0, 0]
    assert windows == [None, tmp_path, samples.find_sample("profiles").project_folder]


def test_a_project_opens_with_or_without_the_word_open(command, windows, tmp_path):
    (folder := tmp_path / "a.gcm").mkdir()
    assert [command(folder)[0], command("open", folder)[0]] == [0, 0]
    assert windows == [folder, folder]


def test_a_mistyped_command_opens_no_window(command, windows):
    code, _, errors = command("imprt")
    assert (code, windows) == (1, [])
    assert "imprt is neither a project nor a command" in errors


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(("sample", "figure"), [("sharks", "Mahalanobis"), ("fruit", "mAP 0.")])
def test_with_no_display_demo_prints_the_scores(command, monkeypatch, sample, figure):
    for variable in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    code, output, errors = command("demo", sample)
    assert code == 0
    assert "no display" in errors
    assert output.count(figure) == 2
    assert "undefined" not in output


def test_an_unexpected_error_is_one_line_and_a_log(command, monkeypatch):
    monkeypatch.setattr(samples, "list_samples", lambda: 1 / 0)
    code, _, errors = command("demo")
    log = app_data() / "errors.log"
    assert (code, errors.count("\n")) == (1, 1)
    assert str(log) in errors
    assert "Traceback" in log.read_text(encoding="utf-8")


def test_messages_are_utf8_whatever_the_locale():
    done = subprocess.run(
        [sys.executable, "-m", "gcm_studio", "demo", "鮫"],
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    )
    assert "“鮫”. The samples are sharks, " in done.stderr.decode("utf-8")
