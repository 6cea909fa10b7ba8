import pytest

from scripts import run


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """A checkout whose .venv exists, and the pip commands that are run in it."""
    for name in ("pyproject.toml", "constraints.txt", "python"):
        (tmp_path / name).write_text("one")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(run, "STAMP", tmp_path / "stamp")
    monkeypatch.setattr(run, "find_pip", lambda: ["pip"])
    ran = []
    monkeypatch.setattr(run, "succeeds", lambda *command: ran.append(command) or True)
    return ran


def test_it_installs_again_only_for_the_tools_or_changed_pins(commands, tmp_path):
    counts = []
    for with_tools in (False, False, True, True, False):
        run.install(with_tools=with_tools)
        counts.append(len(commands))
    assert counts == [1, 1, 2, 2, 2]
    (tmp_path / "constraints.txt").write_text("two")
    run.install(with_tools=False)
    assert len(commands) == 3


@pytest.mark.usefixtures("commands")
def test_a_failed_install_is_not_taken_for_done(monkeypatch):
    monkeypatch.setattr(run, "succeeds", lambda *command: False)
    with pytest.raises(SystemExit, match="could not be installed"):
        run.install(with_tools=False)
    assert not run.STAMP.exists()


def test_without_wheels_it_names_a_python_and_builds_nothing(commands, monkeypatch):
    monkeypatch.setattr(run, "succeeds", lambda *command: commands.append(command))
    with pytest.raises(SystemExit, match=r"no wheel for this Python.*Python 3\.13"):
        run.install(with_tools=False)
    assert [command[command.index("--only-binary") + 1] for command in commands] == [":all:"] * 2


def test_the_models_are_installed_when_asked_for_and_then_kept(commands, tmp_path):
    run.install(with_tools=False)
    run.install(with_tools=False, with_models=True)
    run.install(with_tools=False)
    (tmp_path / "constraints.txt").write_text("two")
    run.install(with_tools=True)
    asked = [command[command.index("--editable") + 1] for command in commands]
    assert asked == [".", ".[models]", ".[dev,models]"]
