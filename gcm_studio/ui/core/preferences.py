"""What the program remembers for this user on this computer."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from gcm_studio.locations import app_data

_RECENT_LIMIT = 12


@dataclass(frozen=True)
class LastPosition:
    """Where the user was in a project. The fields' names are keys in the preferences file."""

    view: str = ""
    item: str = ""
    landmark: str = ""
    turn_item: str = ""  # their place in their own list, which other views leave alone
    turn_repeat: int = 1
    unblinded: bool = False  # they have chosen to see past blind marking


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(app_data() / "preferences.ini"), QSettings.Format.IniFormat)

    def text(self, key: str) -> str:
        return str(self._settings.value(key, "", type=str))

    def state(self, key: str) -> QByteArray:
        value = self._settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def set(self, key: str, value: str | QByteArray) -> None:
        self._settings.setValue(key, value)

    def recent_projects(self) -> list[Path]:
        """The recent projects, newest first. Some may no longer exist."""
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def note_opened(self, folder: Path) -> None:
        others = [other for other in self.recent_projects() if other != folder]
        self._set_recent([folder, *others])

    def forget_project(self, folder: Path) -> None:
        self._set_recent([other for other in self.recent_projects() if other != folder])

    def _set_recent(self, folders: list[Path]) -> None:
        self.set("recent", "\n".join(map(str, folders[:_RECENT_LIMIT])))

    def place(self, folder: Path, annotator: str) -> LastPosition:
        group = _place_group(folder, annotator)
        stored: dict[str, Any] = {
            name: self._settings.value(f"{group}/{name}", default, type=type(default))
            for name, default in vars(LastPosition()).items()
        }
        return LastPosition(**stored)

    def set_place(self, folder: Path, annotator: str, place: LastPosition) -> None:
        group = _place_group(folder, annotator)
        for name, value in vars(place).items():
            self._settings.setValue(f"{group}/{name}", value)


def project_key(folder: Path, annotator: str, name: str) -> str:
    """The key of a preference that one annotator has for one project."""
    return f"{_place_group(folder, annotator)}/{name}"


def _place_group(folder: Path, annotator: str) -> str:
    return "place-" + hashlib.sha256(ascii((str(folder), annotator)).encode()).hexdigest()[:16]
