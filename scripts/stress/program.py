"""One running copy of the product: a child process that can be asked things, and killed."""

import multiprocessing
import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from gcm_studio.locations import HOME_VARIABLE

from .marker import Marker, Shown
from .promises import Click, Failure, Promises

HANG_SECONDS = 120.0

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class _Answer:
    value: object = None
    fault: str = ""


class Program:
    """A hang, a crash or an exception in the child is a Failure in the parent."""

    def __init__(self, home: Path, promises: Promises, seed: int) -> None:
        self.promises = promises
        # Forking spares each child the imports. It is safe, as the parent starts no thread.
        if sys.platform == "win32":
            context = multiprocessing.get_context("spawn")
        else:
            context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe()
        arguments = (theirs, self._pipe, home, seed)
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()

    @property
    def running(self) -> bool:
        return not self._pipe.closed

    def begin(
        self, step: Callable[Concatenate[Marker, P], object], *values: P.args, **named: P.kwargs
    ) -> None:
        """Have the child take a step, without waiting for it."""
        self._pipe.send((step, values, named))

    def do(
        self, step: Callable[Concatenate[Marker, P], T], *values: P.args, **named: P.kwargs
    ) -> T:
        self.begin(step, *values, **named)
        return cast(T, self.finish())

    def finish(self) -> object:
        """Wait for the outcome of the step that was begun."""
        if (answer := self._listen(HANG_SECONDS)) is None:
            raise Failure(f"A program hung for {HANG_SECONDS:g} seconds.")
        return answer.value

    def kill_after(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while self._listen(end - time.monotonic()) is not None:
            pass
        self.kill()

    def kill(self) -> None:
        """End the child with no warning, and take in all that the child had reported by then."""
        if self.running:
            self._process.kill()
            self._process.join()
            with self._pipe, suppress(EOFError, OSError):
                while True:
                    self._hear()
            self._process.close()

    def _listen(self, seconds: float) -> _Answer | None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and self._pipe.poll(left):
            try:
                answer = self._hear()
            except (EOFError, OSError) as error:
                self._process.join()
                raise Failure(f"A program crashed with code {self._process.exitcode}.") from error
            if answer is not None:
                return answer
        return None

    def _hear(self) -> _Answer | None:
        message: Click | Shown | _Answer = self._pipe.recv()
        if isinstance(message, Click):
            self.promises.clicks.append(message)
        elif isinstance(message, Shown):
            self.promises.note(message.status)
        elif message.fault:
            raise Failure(message.fault)
        else:
            return message
        return None


def _serve(
    pipe: "Connection[Any, Any]", parents: "Connection[Any, Any]", home: Path, seed: int
) -> None:
    parents.close()  # so that this process ends when its parent does
    os.environ[HOME_VARIABLE] = str(home)
    marker = Marker(pipe.send, seed)
    with suppress(EOFError, ConnectionError):
        while True:
            step, values, named = pipe.recv()
            try:
                answer = _Answer(step(marker, *values, **named))
            except Exception:
                answer = _Answer(fault=traceback.format_exc())
            pipe.send(answer)
