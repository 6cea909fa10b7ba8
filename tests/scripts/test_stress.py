import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.stress.promises import Click, Promises

ROOT = Path(__file__).parents[2]
ON_WINDOWS = sys.platform == "win32"


def stress(root, *words):
    command = [sys.executable, "-m", "scripts.stress", "--quick", *words]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


@pytest.mark.slow
@pytest.mark.timeout(1800)  # some tens of seconds of CPU, on a machine that may be busy
def test_nothing_is_lost_in_a_quick_run():
    run = stress(ROOT)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.count("none lost") == (11 if ON_WINDOWS else 12)
    assert "The screen equalled the files at 6 checkpoints." in run.stdout


def plant_fault(root, module, line):
    for folder in ("gcm_studio", "scripts", "resources", "sample_projects"):
        shutil.copytree(ROOT / folder, root / folder)
    with (root / "gcm_studio" / module).open("a") as source:
        source.write(f"\n{line}\n")


@pytest.mark.slow
@pytest.mark.timeout(1800)  # some tens of seconds of CPU, on a machine that may be busy
def test_a_window_that_misses_a_colleagues_work_is_caught(tmp_path):
    plant_fault(tmp_path, "ui/core/workspace.py", "Workspace.poll = lambda self: None")
    run = stress(tmp_path, "--only", "random_user")
    assert run.returncode == 1
    assert "records: " in run.stdout
    assert "Replay them with: python -m scripts.stress.window sharks --seed=" in run.stdout


@pytest.mark.slow
def test_a_product_that_says_saved_without_saving_is_caught(tmp_path):
    plant_fault(tmp_path, "storage/destinations.py", "Copy.write = lambda self, edition: None")
    run = stress(tmp_path, "--only", "kills")
    assert run.returncode == 1
    assert "lost on the computer" in run.stdout


def test_a_mark_must_be_as_promised_or_as_a_later_click_left_it():
    promises, key = Promises("office"), ("tip",)
    for point, status in [(1, "saved"), (2, "saved"), (3, "safety_only"), (4, "failed")]:
        promises.clicks.append(Click(key, point))
        promises.note(status)
    for computer, allowed in [("visitor", [2, 3, 4]), ("office", [3, 4])]:
        assert [p for p in range(6) if not promises.broken({key: {p}}, computer)] == allowed
        assert promises.broken({}, computer) == [key]
