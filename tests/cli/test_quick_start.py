import subprocess
import sys

import pytest

from gcm_studio.cli.main import only_opens_window
from gcm_studio.cli.registry import app


def test_a_folder_named_like_a_command_or_option_does_not_hide_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["--help", "--x=1", *(command.name for command in app.registered_commands)]:
        (tmp_path / name).mkdir()
        assert not only_opens_window([name])


@pytest.mark.parametrize("with_project", [False, True])
def test_the_window_opens_without_the_parser(tmp_path, with_project):
    script = """
import sys
from gcm_studio.cli import main, window
window.open_window = lambda project: print(project, "typer" in sys.modules)
main.main()
"""
    command = [sys.executable, "-c", script, *[tmp_path] * with_project]
    printed = subprocess.check_output(command, encoding="utf-8")
    assert printed == f"{tmp_path if with_project else None} False\n"
