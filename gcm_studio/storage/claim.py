"""Choosing a file that no other running copy of the program writes."""

import platform
import secrets
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.names import EDITS, digest, safe_name


@dataclass(frozen=True)
class Claim:
    name: str  # of the file, within the project
    lock: BaseFileLock | None = None

    def release(self) -> None:
        if self.lock is not None:
            self.lock.release()


def claim_file(author: str, safety_copy: Path) -> Claim:
    """This annotator's file for this device or, while that is in use, the next free one.

    Locks are local, beside the safety copy: those on network and sync drives cannot be trusted.
    """
    annotator = safe_name(author)
    try:
        device = _device(safety_copy)
        for number in count(1):
            stem = f"{annotator}.{device}" if number == 1 else f"{annotator}.{device}-{number}"
            lock = FileLock(safety_copy / f"{stem}.lock", thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            return Claim(f"{EDITS}/{stem}.h5", lock)
    except (OSError, NotImplementedError):
        pass
    # With nowhere to keep a lock, a name that was never used needs none.
    return Claim(f"{EDITS}/{annotator}.{secrets.token_hex(4)}.h5")


def _device(safety_copy: Path) -> str:
    """Differs between computers, even with one home folder, and between copies of a project."""
    token = safety_copy / "device"
    if not token.exists():
        safety_copy.mkdir(parents=True, exist_ok=True)
        replace_file(token, secrets.token_hex(16).encode())
    return digest(token.read_bytes() + digest(platform.node()).encode())
