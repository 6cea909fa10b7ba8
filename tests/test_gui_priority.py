import threading

from gcm_studio import gui_priority as module
from gcm_studio.gui_priority import giving_way, right_of_way


def counting(counted):
    worker = threading.Thread(target=lambda: counted.extend(giving_way(range(3))))
    worker.start()
    return worker


def test_a_worker_waits_until_the_outermost_step_has_ended(monkeypatch):
    monkeypatch.setattr(module, "_LONGEST", 60)
    counted = []
    with right_of_way():
        with right_of_way():
            worker = counting(counted)
        worker.join(0.05)
        assert counted == []
        assert list(giving_way("ab")) == ["a", "b"]  # the window never waits for itself
    worker.join()
    assert counted == [0, 1, 2]


def test_a_step_that_goes_on_and_on_does_not_stop_the_workers():
    counted = []
    with right_of_way():
        counting(counted).join(30)
        assert counted == [0, 1, 2]
