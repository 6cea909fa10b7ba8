import threading
import time

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.ui.widgets.job_bar import JobBar


@pytest.fixture
def bar(qtbot):
    widget = JobBar()
    qtbot.addWidget(widget)
    return widget


def endless(stopped):
    def work(progress):
        try:
            while True:
                progress(0.5)
                time.sleep(0.001)
        finally:
            stopped.set()

    return work


def test_cancelling_stops_the_work_and_a_later_job_still_gives_its_result(bar, qtbot):
    stopped = threading.Event()
    bar.run("Working", endless(stopped))
    assert bar.isVisible()
    bar.cancel_button.click()
    assert stopped.wait(30)
    assert not bar.isVisible()
    with qtbot.waitSignal(bar.done) as done:
        bar.run("Working", lambda progress: 7)
    assert done.args == [7]


def test_a_refusal_arrives_as_its_message(bar, qtbot):
    def refuse(progress):
        raise StudioError("Too few shapes.")

    with qtbot.waitSignal(bar.failed) as failed:
        bar.run("Working", refuse)
    assert failed.args == ["Too few shapes."]
    assert not bar.running
