import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from gcm_studio.tasks import cancelled_by
from gcm_studio.vision.pretrained.worker import ModelError, WorkerProcess

IN = "tests.support.worker_functions:"


@pytest.fixture(scope="module")
def worker():
    with closing(WorkerProcess()) as process:
        yield process


def test_what_libraries_print_does_not_spoil_an_answer(worker):
    assert worker.call(IN + "noisy_sum", np.ones(2_000_000)) == 2_000_000


def test_the_hub_client_is_offline_and_silent_there(worker):
    assert worker.call("os:getenv", "HF_HUB_OFFLINE") == "1"
    assert worker.call("os:getenv", "HF_HUB_DISABLE_TELEMETRY") == "1"


def test_an_error_is_passed_on_and_the_process_stays(worker):
    process = worker.call("os:getpid")
    with pytest.raises(ModelError, match="No module named 'absent'"):
        worker.call("absent:function")
    assert worker.call("os:getpid") == process != os.getpid()


def test_an_urgent_call_overtakes_running_and_queued_work(worker):
    started = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        running = pool.submit(worker.call, IN + "until_released", progress=lambda _: started.set())
        assert started.wait(60)
        queued = pool.submit(worker.call, "builtins:abs", -1)
        assert worker.call("builtins:abs", -2, urgent=True) == 2
        assert (running.done(), queued.done()) == (False, False)
        worker.call(IN + "release", urgent=True)
        assert (running.result(), queued.result()) == ("released", 1)


def test_cancelling_stops_the_work_in_the_process_too(worker):
    cancel = threading.Event()
    with cancelled_by(cancel), pytest.raises(CancelledError):
        worker.call(IN + "until_released", progress=lambda _: cancel.set())
    assert worker.call("builtins:abs", -3) == 3


def test_a_crash_is_reported_and_the_next_call_starts_a_new_process(worker):
    process = worker.call("os:getpid")
    with pytest.raises(ModelError, match=r"exit code 9.*out of memory"):
        worker.call(IN + "crash")
    assert worker.call("os:getpid") != process


def test_it_ends_with_a_parent_that_dies_while_it_works(tmp_path):
    """The script has no main guard and no standard streams, as under pythonw."""
    lock = tmp_path / "lock"
    script = f"""
import os, sys
from gcm_studio.vision.pretrained.worker import WorkerProcess
sys.stdin = sys.stdout = sys.stderr = None
worker = WorkerProcess()
hold = "import sys, filelock; sys.lock = filelock.FileLock(path); sys.lock.acquire()"
worker.call("builtins:exec", hold, {{"path": {str(lock)!r}}})
worker.call("{IN}until_released", progress=lambda share: os._exit(7))
"""
    root = Path(__file__).parents[3]
    assert subprocess.run([sys.executable, "-c", script], cwd=root).returncode == 7
    with FileLock(lock, timeout=60) as held:
        assert held.is_locked
