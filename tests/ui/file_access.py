"""Records where the window's thread touches a user's files.

It sees all that goes through Python's `os` and `open`, or `h5py.File`, and not Qt's own access.
"""

import os
import sys
import threading
import traceback
from functools import cache

import h5py

_AUDITED = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename", "os.rmdir"}
_watches = []


class FileAccessWatch:
    """Within `with`, `found` gains the program's lines that touch anything under `roots`."""

    def __init__(self, monkeypatch, roots):
        self.found = set()
        self._roots = tuple(map(str, roots))
        _install_hook()
        for name in ("stat", "lstat", "access"):  # these raise no audit event
            monkeypatch.setattr(os, name, _noting(getattr(os, name), 0))
        monkeypatch.setattr(h5py.File, "__init__", _noting(h5py.File.__init__, 1))

    def __enter__(self):
        _watches.append(self)
        return self

    def __exit__(self, *_):
        _watches.remove(self)

    def note(self, path):
        if not isinstance(path, str | os.PathLike) or not str(path).startswith(self._roots):
            return
        own = [
            f"{frame.f_globals['__name__']}:{line}"
            for frame, line in traceback.walk_stack(sys._getframe())
            if frame.f_globals.get("__name__", "").startswith("gcm_studio.")
        ]
        if own:
            self.found.add(" < ".join(own[:4]))


def _note(path):
    if threading.current_thread() is threading.main_thread():
        for watch in _watches:
            watch.note(path)


def _noting(function, place):
    def noted(*arguments, **options):
        _note(arguments[place])
        return function(*arguments, **options)

    return noted


@cache
def _install_hook():
    """Once, since a hook cannot be taken out again."""
    sys.addaudithook(lambda event, values: _watches and event in _AUDITED and _note(values[0]))
