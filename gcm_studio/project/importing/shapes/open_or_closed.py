"""Whether an imported curve is open or closed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import CurveEntry
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.formats.shapes.point_rows import ends_meet
from gcm_studio.geometry.curve import Curve
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import quoted


class OpenOrClosed:
    def __init__(self, draft: Draft, entries: Sequence[CurveEntry]) -> None:
        self.guessed: dict[str, bool] = {}  # by curve name, where only the ends showed it
        self._draft = draft
        self._loops = _loops([entry for entry in entries if entry.usually_open])

    def curve(self, path: Path, entry: CurveEntry, item: str) -> Curve:
        """The entry as an open or closed curve. Raises InputError, or ChoiceNeeded."""
        return _curve(path, entry, self._is_closed(path, entry, item))

    def _is_closed(self, path: Path, entry: CurveEntry, item: str) -> bool:
        for stated in (entry.closed, self._draft.options.closed):
            if stated is not None:
                return stated
        present = self._draft.study.data(item).curves.get(entry.name)
        if present is not None and np.array_equal(present.vertices, entry.vertices):
            return present.closed
        if entry.usually_open:
            return self.guessed.setdefault(entry.name, entry.name in self._loops)
        guess = looks_closed(_curve(path, entry, closed=False))
        if guess is None or self.guessed.setdefault(entry.name, guess) != guess:
            raise ChoiceNeeded(
                "Are these curves open or closed? "
                f"The ends of {quoted(entry.item)} leave it unclear.",
                option="closed",
                choices=[
                    Choice("Closed outlines", True, "--closed"),
                    Choice("Open curves with two ends", False, "--open"),
                ],
                file=path,
                line=entry.line,
            )
        return guess


def _loops(entries: list[CurveEntry]) -> set[str]:
    """The names whose curves all end within about a step of their start."""
    ends_apart = {entry.name for entry in entries if not ends_meet(entry.vertices)}
    return {entry.name for entry in entries} - ends_apart


def _curve(path: Path, entry: CurveEntry, closed: bool) -> Curve:
    try:
        return Curve(entry.vertices, closed=closed)
    except ValueError as error:
        cause = f"the curve of {quoted(entry.item)} {error}"
        raise InputError(cause, file=path, line=entry.line) from error


def looks_closed(trace: Curve) -> bool | None:
    """Whether the ends of an open trace meet, or lie far apart. None if neither is clear."""
    steps = np.diff(trace.knots) * trace.length
    gap = float(np.hypot(*(trace.vertices[0] - trace.vertices[-1])))
    if gap <= 1.5 * steps.max() and gap <= 0.02 * trace.length:
        return True
    if len(steps) == 1 or (gap > 10 * steps.max() and gap > 0.25 * trace.diagonal):
        return False
    return None
