import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from gcm_studio.project.images import pool
from gcm_studio.project.images.pool import in_parallel, one_blas_thread
from gcm_studio.tasks import cancelled_by


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 2)


def blas_threads(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_a_slow_value_does_not_hold_up_the_others():
    others_done = threading.Event()
    results = in_parallel(lambda n: n or others_done.wait(60), range(4))
    assert [next(results)[0] for _ in range(3)] == [1, 2, 3]
    others_done.set()
    assert list(results) == [(0, True)]


def test_cancelling_leaves_most_values_unstarted():
    event, started = threading.Event(), []
    with cancelled_by(event):
        results = in_parallel(started.append, range(1000))
        next(results)
        event.set()
        with pytest.raises(CancelledError):
            next(results)
    assert len(started) <= 4


def test_a_fault_in_the_work_is_raised():
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda n: 1 // n, [1, 0, 2]))


def test_blas_has_one_thread_until_the_last_of_overlapping_work_ends():
    np.eye(2) @ np.eye(2)
    with threadpool_limits(2, "blas"):
        before, results = blas_threads(), in_parallel(blas_threads, [0])
        assert next(results)[1] <= {1}
        with one_blas_thread():
            list(results)
            assert blas_threads() <= {1}
        assert blas_threads() == before
