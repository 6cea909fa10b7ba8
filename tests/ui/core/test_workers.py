import sys
import threading
import time
from functools import partial

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from gcm_studio.errors import StudioError
from gcm_studio.tasks import check_cancelled
from gcm_studio.ui.core.workers import Latest


def test_workers_that_end_as_their_page_is_deleted_deliver_nothing_and_crash_nothing(qtbot):
    results, interval = [], sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for round_number in range(1000):
            page = QObject()
            for number in range(4):
                worker = Latest(page)
                worker.done.connect(results.append)
                worker.request(partial(time.sleep, 1e-5 * ((round_number + number) % 10)))
            page.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            QApplication.processEvents()
    finally:
        sys.setswitchinterval(interval)
    assert results == []


@pytest.fixture
def page(qapp):
    return QObject()


def collecting(page, **options):
    worker, results = Latest(page, **options), []
    worker.done.connect(results.append)
    return worker, results


def fail_with(error):
    raise error


def until_cancelled(started, ended):
    started.set()
    try:
        for _ in range(10_000):
            check_cancelled()
            time.sleep(0.001)
    except Exception:
        ended.set()
        raise


def test_work_runs_on_another_thread_and_its_result_comes_on_this_one(qtbot, page):
    worker, results = collecting(page)
    worker.done.connect(lambda _: results.append(threading.current_thread()))
    worker.request(threading.current_thread)
    assert worker.busy
    qtbot.waitUntil(lambda: not worker.busy)
    worked_on, delivered_on = results
    assert worked_on is not threading.main_thread()
    assert delivered_on is threading.main_thread()


def test_of_the_waiting_requests_only_the_newest_runs(qtbot, page):
    worker, results = collecting(page)
    ran, superseded = [], []
    worker.done.connect(lambda _: superseded.append(worker.superseded))
    for number in range(4):
        worker.request(lambda number=number: ran.append(number) or number)
    qtbot.waitUntil(lambda: not worker.busy)
    assert (ran, results, superseded) == ([0, 3], [0, 3], [True, False])


def test_dropping_discards_the_running_and_the_waiting_request_but_not_the_next(qtbot, page):
    worker, results = collecting(page)
    worker.request(lambda: "running")
    worker.request(lambda: "waiting")
    worker.drop()
    qtbot.waitUntil(lambda: not worker.busy)
    worker.request(lambda: "dropped")
    worker.drop()
    worker.request(lambda: check_cancelled() or "next")
    qtbot.waitUntil(lambda: not worker.busy)
    assert results == ["next"]


@pytest.mark.parametrize("how", ["drop", "delete"])
def test_work_is_cancelled_when_it_is_dropped_or_its_worker_is_deleted(qtbot, page, how):
    worker, results = collecting(page)
    started, ended = threading.Event(), threading.Event()
    worker.request(partial(until_cancelled, started, ended))
    assert started.wait(10)
    if how == "drop":
        worker.drop()
    else:
        worker.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert ended.wait(10)
    qtbot.wait(10)
    assert results == []


def test_an_expected_error_is_handed_over_and_any_other_is_raised(qtbot, page):
    worker, results = collecting(page, catch=StudioError)
    failures, expected, fault = [], StudioError("no"), KeyError("fault")
    worker.failed.connect(failures.append)
    with qtbot.captureExceptions() as raised:
        for work in (partial(fail_with, expected), partial(fail_with, fault), lambda: "after"):
            worker.request(work)
            qtbot.waitUntil(lambda: not worker.busy)
    assert (failures, [error for _, error, _ in raised], results) == (
        [expected],
        [fault],
        ["after"],
    )
