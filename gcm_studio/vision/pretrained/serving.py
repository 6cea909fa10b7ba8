"""The worker process: it runs the functions that its parent names, until its input is closed."""

import os
import pickle
import pkgutil
import signal
import threading
import traceback
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from gcm_studio.errors import StudioError
from gcm_studio.tasks import cancelled_by, check_cancelled


@dataclass(frozen=True)
class WorkerRequest:
    """Its number alone, sent later, cancels it."""

    number: int
    function: str  # as package.module:name
    arguments: tuple[Any, ...]
    urgent: bool
    reports: bool  # the function takes `progress`


@dataclass(frozen=True)
class WorkerReply:
    number: int
    kind: Literal["progress", "result", "error"]
    value: Any


importing = threading.Lock()  # transformers' lazy imports fail when two threads run them

_no_urgent_work = threading.Event()
_no_urgent_work.set()
_this_thread = threading.local()


def checkpoint() -> None:
    """Long work calls this often. It stops here if cancelled, and waits for urgent work."""
    if getattr(_this_thread, "background", False):
        _no_urgent_work.wait()
    check_cancelled()


class _Server:
    def __init__(self) -> None:
        # Libraries print, so the pipes are moved away from the standard streams.
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._writing = threading.Lock()
        self._cancels: dict[int, threading.Event] = {}

    def serve(self) -> None:
        urgent, background = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        while True:
            request = pickle.load(self._requests)
            if isinstance(request, WorkerRequest):
                self._cancels[request.number] = threading.Event()
                (urgent if request.urgent else background).submit(self._answer, request)
            elif cancel := self._cancels.get(request):
                cancel.set()

    def _answer(self, request: WorkerRequest) -> None:
        _this_thread.background = not request.urgent
        if request.urgent:
            _no_urgent_work.clear()
        try:
            with cancelled_by(self._cancels[request.number]):
                self._send(WorkerReply(request.number, "result", self._result(request)))
        except CancelledError:
            pass
        except BaseException as error:  # the parent waits for an answer, whatever went wrong
            traceback.print_exc()
            self._send(WorkerReply(request.number, "error", _cause(error)))
        finally:
            del self._cancels[request.number]
            if request.urgent:
                _no_urgent_work.set()

    def _result(self, request: WorkerRequest) -> Any:
        def progress(share: float) -> None:
            checkpoint()
            self._send(WorkerReply(request.number, "progress", share))

        checkpoint()
        with importing:
            function = pkgutil.resolve_name(request.function)
        return function(*request.arguments, **({"progress": progress} if request.reports else {}))

    def _send(self, reply: WorkerReply) -> None:
        message = pickle.dumps(reply, pickle.HIGHEST_PROTOCOL)
        with self._writing:
            self._replies.write(message)
            self._replies.flush()


def _cause(error: BaseException) -> str:
    if isinstance(error, StudioError):
        return str(error)
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to answer
    try:
        with suppress(EOFError):
            _Server().serve()
    finally:
        os._exit(0)  # without waiting for work that nobody wants any more
