"""What one program did, what it said was safe, and whether that is still there."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from gcm_studio.model.records import Key

Point = tuple[float, float]
Found = Mapping[Key, Set[Point | None]]
"""Where each mark lies. One in conflict has several places, and None stands for a deletion."""


class Failure(Exception):
    """The product broke a promise."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failure(otherwise)


@dataclass(frozen=True)
class Click:
    key: Key
    point: Point | None  # None if it takes the mark away


@dataclass
class Promises:
    """It is kept by the parent process, so it outlives a kill."""

    computer: str
    clicks: list[Click] = field(default_factory=list)
    in_folder: int = 0  # how many of the clicks were shown as saved
    on_computer: int = 0  # how many were shown as saved, or as safe on this computer

    def note(self, status: str) -> None:
        """The state of saving, as it was shown after the latest click."""
        if status == "saved":
            self.in_folder = len(self.clicks)
        if status in ("saved", "safety_only"):
            self.on_computer = len(self.clicks)

    def broken(self, found: Found, computer: str) -> list[Key]:
        """The marks that `computer` finds neither as promised nor as a later click left them."""
        promised = self.on_computer if computer == self.computer else self.in_folder
        allowed = {click.key: {click.point} for click in self.clicks[:promised]}
        for click in self.clicks[promised:]:
            if click.key in allowed:
                allowed[click.key].add(click.point)
        return [key for key, points in allowed.items() if points.isdisjoint(found.get(key, {None}))]
