"""Starts the worker process, and calls functions in it.

It is a plain subprocess, because `multiprocessing` would run a user's script a second time.
"""

import itertools
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.tasks import Progress, check_cancelled
from gcm_studio.vision.pretrained.serving import WorkerReply, WorkerRequest, serve

_POLL = 0.05  # seconds between looks at whether a call was cancelled
_PRIVATE = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
_DEFAULTS = {
    "OMP_WAIT_POLICY": "PASSIVE",  # idle threads leave the cores to the window
    "PYTORCH_ENABLE_MPS_FALLBACK": "1",
}


class ModelError(StudioError):
    """A pretrained model cannot be downloaded, loaded or run."""


class WorkerProcess:
    """Starts at the first call, and again after a crash. It ends when this process does."""

    def __init__(self, *, online: bool = False) -> None:
        self._environment = _PRIVATE if online else {**_PRIVATE, "HF_HUB_OFFLINE": "1"}
        self._lock = threading.Lock()
        self._child: _Child | None = None

    def call(
        self, function: str, *arguments: Any, urgent: bool = False, progress: Progress | None = None
    ) -> Any:
        """What `function`, written as package.module:name, returns there. Raises ModelError.

        Calls run one at a time. An urgent one runs at once, and the others pause for it.
        """
        with self._lock:
            if self._child is None or self._child.ended:
                self._child = _Child(self._environment)
            child = self._child
        return child.call(function, arguments, urgent, progress)

    def close(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            child.end()


class _Child:
    def __init__(self, environment: dict[str, str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        path = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        start = f"from {serve.__module__} import serve; serve()"
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", start],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**_DEFAULTS, **os.environ, **path, **environment},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._log.close()
            raise ModelError(f"The models' process cannot be started: {error}.") from error
        self._numbers = itertools.count()
        self._waiting: dict[int, queue.SimpleQueue[WorkerReply]] = {}
        self._writing = threading.Lock()
        self._why_ended = ""
        self._reader = threading.Thread(target=self._read, name="model replies", daemon=True)
        self._reader.start()

    @property
    def ended(self) -> bool:
        return self._process.poll() is not None

    def call(
        self, function: str, arguments: tuple[Any, ...], urgent: bool, progress: Progress | None
    ) -> Any:
        number = next(self._numbers)
        replies = self._waiting[number] = queue.SimpleQueue()
        try:
            self._send(WorkerRequest(number, function, arguments, urgent, progress is not None))
            while (reply := self._next(replies)).kind == "progress":
                assert progress is not None
                progress(reply.value)
        except BaseException:
            self._send(number)
            raise
        finally:
            del self._waiting[number]
        if reply.kind == "error":
            raise ModelError(reply.value)
        return reply.value

    def end(self) -> None:
        self._process.kill()
        self._close_input()  # on Windows the process above only launches the real one
        self._reader.join()

    def _next(self, replies: queue.SimpleQueue[WorkerReply]) -> WorkerReply:
        while True:
            check_cancelled()
            why_ended = self._why_ended  # read first, so that a last reply is not missed
            with suppress(queue.Empty):
                return replies.get(timeout=_POLL)
            if why_ended:
                raise ModelError(why_ended)

    def _send(self, request: WorkerRequest | int) -> None:
        assert self._process.stdin
        message = pickle.dumps(request, pickle.HIGHEST_PROTOCOL)
        with self._writing, suppress(OSError, ValueError):  # `_read` reports that it has ended
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _close_input(self) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError):
            self._process.stdin.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output, suppress(Exception):
            while True:
                reply = pickle.load(output)
                if replies := self._waiting.get(reply.number):
                    replies.put(reply)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._close_input()
        code = self._process.wait()
        with self._log as log:
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
        last_words = f" Its last message was: {lines[-1][:200]}" if lines else ""
        self._why_ended = (
            f"The models' process ended unexpectedly (exit code {code}), perhaps for lack of "
            f"memory. It starts again when it is next needed.{last_words}"
        )
