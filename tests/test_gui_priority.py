import threading

from gcm_studio import gui_priority as module
from gcm_studio.gui_priority import gui_priority, yielding_to_gui


def counting(counted):
    worker = threading.Thread(target=lambda: counted.extend(yielding_to_gui(range(3))))
    worker.start()
    return worker


def test_a_worker_waits_until_the_outermost_step_has_ended(monkeypatch):
    monkeypatch.setattr(module, "_LONGEST", 60)
    counted = []
    with gui_priority():
        with gui_priority():
            worker = counting(counted)
        worker.join(0.05)
        assert counted == []
        assert list(yielding_to_gui("ab")) == ["a", "b"]  # the window never waits for itself
    worker.join()
    assert counted == [0, 1, 2]


def test_a_step_that_goes_on_and_on_does_not_stop_the_workers():
    counted = []
    with gui_priority():
        counting(counted).join(30)
        assert counted == [0, 1, 2]
