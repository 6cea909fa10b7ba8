"""Writing files so that a kill or a full disk leaves the old content or the new, never a mix."""

import errno
import glob
import os
import secrets
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_WRITE_FAILURES = (errno.EIO, errno.ENOSPC)  # which a second flush might not report again


def replace_file(path: Path, content: bytes) -> os.stat_result:
    """Give `path` this content, durably. Its folder must exist. Raises OSError."""
    return replace_files({path: content})[path]


def replace_files(contents: Mapping[Path, bytes]) -> dict[Path, os.stat_result]:
    """Replace several files in order, but none until all of the content is on the disk.

    Each status is taken before the rename, so it cannot be that of someone else's later file.
    """
    temporary = {p: p.with_name(f"{_prefix(p)}{secrets.token_hex(4)}.tmp") for p in contents}
    try:
        for path, content in contents.items():
            with temporary[path].open("xb") as file:
                file.write(content)
                file.flush()
                flush_to_disk(file.fileno())
        written = {path: draft.stat() for path, draft in temporary.items()}
        for path in contents:
            rename(temporary[path], path)
    except BaseException:
        for leftover in temporary.values():
            with suppress(OSError):
                leftover.unlink()
        raise
    for folder in {path.parent for path in contents}:
        _sync_folder(folder)
    return written


def flush_to_disk(descriptor: int) -> None:
    """Make what was written outlast a power cut. Raises OSError."""
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's cache. Network drives may refuse to do more.
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno in _WRITE_FAILURES:
                raise
        else:
            return
    os.fsync(descriptor)


def rename(source: Path, target: Path) -> None:
    """Move a file over another, or a folder to a free name.

    Windows refuses while a reader, such as a virus scanner, holds a file, so this retries.
    """
    for pause in _RETRY_SECONDS:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(target)


def remove_leftovers(path: Path) -> None:
    """Delete the temporary files of killed attempts on `path`. For its one writer to call."""
    for leftover in path.parent.glob(f"{glob.escape(_prefix(path))}*.tmp"):
        with suppress(OSError):
            leftover.unlink()


def _prefix(path: Path) -> str:
    return f".{path.name}."


def _sync_folder(folder: Path) -> None:
    # Makes the rename outlast a power cut. Windows and some network drives do not offer it.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush_to_disk(descriptor)
        finally:
            os.close(descriptor)
