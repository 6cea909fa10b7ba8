"""File access that a command cannot go on without, kept off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.gui_priority import end_gui_priority
from gcm_studio.ui.core.gui_thread import post_to_gui_thread
from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

T = TypeVar("T")

SECONDS_UNSEEN = 0.5  # a shorter wait shows no dialog


class StoppedWaiting(StudioError):
    """The user would wait no longer. The work goes on, since a call to a drive cannot be ended."""


def wait_for_drive(
    parent: QWidget,
    title: str,
    work: Callable[[], T],
    *,
    discard: Callable[[T], object] = lambda _: None,
) -> T:
    """What `work` returns or raises on another thread. A long wait shows a dialog to end it.

    Raises StoppedWaiting. A result that comes after that is given to `discard`, on any thread.
    """
    outcome: Future[T] = Future()
    # A pool's threads would keep the program from ending.
    threading.Thread(target=_run, args=(work, outcome), daemon=True).start()
    end_gui_priority()
    if not wait([outcome], SECONDS_UNSEEN).done:
        dialog = Dialog(parent.window(), title)
        dialog.setMinimumWidth(360)
        bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
        bar.setFixedHeight(6)
        dialog.body.addWidget(bar)
        dialog.body.addLayout(row(None, button("Stop waiting", dialog.reject)))
        dialog.setFocus()  # not the button, which keys that were meant for the window would press
        outcome.add_done_callback(lambda _: post_to_gui_thread(dialog, dialog.accept))
        dialog.exec()
    if not outcome.done():
        outcome.add_done_callback(lambda late: late.exception() or discard(late.result()))
        raise StoppedWaiting("You stopped waiting for the drive, which has not answered yet.")
    return outcome.result()


def _run(work: Callable[[], T], outcome: Future[T]) -> None:
    try:
        outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)
