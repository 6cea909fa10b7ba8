"""Arrays that were computed from image files, kept in the user's cache folder.

Nothing depends on it: an entry that cannot be read or written is computed again.
"""

import hashlib
import io
import os
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.locations import cache_folder
from gcm_studio.storage.atomic import rename

MOST_BYTES = 2_000_000_000
_VERSION = 1  # of the entries' layout
_KEPT = 0.8  # of the limit, after the entries that were used longest ago are deleted
_BLOCK = 4096  # the least that a file takes on a disk

_lock = threading.Lock()
_sizes: dict[Path, int] = {}  # of each folder, as far as this process knows


def cached(image: Path, kind: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """What `compute` gives for a file, as long as its path, size and time of change are the same.

    `kind` names the computation, with its settings and a version that is raised when it changes.
    """
    try:
        status = image.stat()
    except OSError:
        return compute()
    key = (_VERSION, kind, str(image.resolve()), status.st_size, status.st_mtime_ns)
    name = hashlib.blake2b(ascii(key).encode(), digest_size=16).hexdigest()
    entry = cache_folder() / "images" / f"{name}.npz"
    array = _read(entry)
    if array is None:
        array = compute()
        with suppress(OSError):
            _write(entry, array)
    return array


def content_key(pixels: NDArray[Any]) -> str:
    """For the `kind` of a computation on a crop or other copy of an image."""
    digest = hashlib.blake2b(pixels.tobytes(), digest_size=16).hexdigest()
    return f"{pixels.shape} {pixels.dtype} {digest}"


def _read(entry: Path) -> NDArray[Any] | None:
    try:
        with entry.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            array: NDArray[Any] = archive["array"]  # zip checks its CRC
    except Exception:
        return None
    with suppress(OSError):
        os.utime(entry)
    return array


def _write(entry: Path, array: NDArray[Any]) -> None:
    content = io.BytesIO()
    np.savez(content, array=array)
    entry.parent.mkdir(parents=True, exist_ok=True)
    draft = entry.with_suffix(f".{secrets.token_hex(4)}.tmp")
    try:
        size = draft.write_bytes(content.getbuffer())
        rename(draft, entry)
    finally:
        draft.unlink(missing_ok=True)
    with _lock:
        folder = entry.parent
        if folder in _sizes and _sizes[folder] + size + _BLOCK <= MOST_BYTES:
            _sizes[folder] += size + _BLOCK
        else:
            _sizes[folder] = _pruned(folder)


def _pruned(folder: Path) -> int:
    """The folder's size, once it is within the limit."""
    entries = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process may be pruning too
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size + _BLOCK, path))
    total = sum(size for _, size, _ in entries)
    for _, size, path in sorted(entries) if total > MOST_BYTES else ():
        if total <= _KEPT * MOST_BYTES:
            break
        with suppress(OSError):
            path.unlink()
            total -= size
    return total
