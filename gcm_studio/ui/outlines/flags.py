"""Why an outline that was made in a batch needs checking. Kept on this computer alone."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import app_data
from gcm_studio.model.study import Study
from gcm_studio.project.outlines.batch import OutlineBatch
from gcm_studio.storage.atomic import replace_file


class _Flag(msgspec.Struct, frozen=True):
    note: str
    version: str  # of the curve that it is about; empty where none was found
    image: str


_ByNameAndItem = dict[str, dict[str, _Flag]]


class Flags:
    """The flags. They are only hints, so a file that cannot be read or written is ignored."""

    def __init__(self, project: Path) -> None:
        key = hashlib.sha256(os.fsencode(project)).hexdigest()[:16]
        self._path = app_data() / "outline-flags" / f"{key}.json"
        self._flags: _ByNameAndItem = {}
        with suppress(OSError, ValueError):
            self._flags = msgspec.json.decode(self._path.read_bytes(), type=_ByNameAndItem)

    def add(self, study: Study, name: str, made: OutlineBatch) -> None:
        flags = self._flags.setdefault(name, {})
        curves = {record.item: record.curve for record in made.curves}
        for item in curves:
            flags.pop(item, None)
        for item, note in (made.failures | made.warnings).items():
            if item in study.items:
                curve = curves.get(item, study.data(item).curves.get(name))
                flags[item] = _Flag(note, _version(curve), study.items[item].image)
        self._save()

    def note(self, study: Study, name: str, item: str) -> str:
        """An item's flag, which lapses when its curve changes or its image is relinked."""
        flag = self._flags.get(name, {}).get(item)
        if flag is None or item not in study.items or flag.image != study.items[item].image:
            return ""
        return flag.note if flag.version == _version(study.data(item).curves.get(name)) else ""

    def dismiss(self, name: str, item: str) -> None:
        if self._flags.get(name, {}).pop(item, None):
            self._save()

    def _save(self) -> None:
        with suppress(OSError, UnicodeError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self._path, msgspec.json.encode(self._flags))


def _version(curve: Curve | None) -> str:
    return "" if curve is None else curve.version
