"""The files that trouble leaves beside a stored file: how they are named, and when they go."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from gcm_studio.storage.atomic import rename
from gcm_studio.storage.names import EDITS, RUNS, digest

KEEP_DAYS = 30

_BACKUP = re.compile(r"\.(kept|recovered)-[0-9a-f]{8}(?=\.h5$)")
_ASIDE = re.compile(r"(?P<name>.+)\.(?P<day>\d{8})-\d{6}-[0-9a-f]{4}(?P<restored>\.restored)?")
_DRAFT = re.compile(r"\..+\.h5\.[0-9a-f]{8}\.tmp")


def backup_path(path: Path, how: Literal["kept", "recovered"], content: bytes) -> Path:
    """Where another state of a file goes. It is read there like any other."""
    return _original(path).with_suffix(f".{how}-{digest(content)}.h5")


def copies_of(path: Path) -> list[Path]:
    """A file and its backups, as far as they are there."""
    return [one for one in _listed(path.parent) if _original(one) == _original(path)]


def set_aside(path: Path, *, restored: bool) -> None:
    """Keep an unreadable file under a name that is no longer read.

    `restored` says that a sound copy takes its place, so that it need not be kept for ever.
    """
    when = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    rename(path, path.with_name(f"{path.name}.{when}{'.restored' if restored else ''}.damaged"))


def awaits_recovery(path: Path) -> bool:
    """Whether this file was ever set aside with no sound copy to take its place."""
    matches = filter(None, map(_aside, _listed(path.parent)))
    return any(match["name"] == path.name and not match["restored"] for match in matches)


def sweep(root: Path) -> None:
    """Delete old drafts of killed saves, and old damaged files that were restored."""
    limit = time.time() - KEEP_DAYS * 86_400
    last_day = time.strftime("%Y%m%d", time.localtime(limit))
    for path in [*_listed(root), *_listed(root / EDITS), *_listed(root / RUNS)]:
        with suppress(OSError):
            if match := _aside(path):
                spent = bool(match["restored"]) and match["day"] < last_day
            else:
                spent = bool(_DRAFT.fullmatch(path.name)) and path.stat().st_mtime < limit
            if spent:
                path.unlink()


def _original(path: Path) -> Path:
    return path.with_name(_BACKUP.sub("", path.name))


def _aside(path: Path) -> re.Match[str] | None:
    return _ASIDE.fullmatch(path.stem) if path.suffix == ".damaged" else None


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
