"""Which way y runs. A specimen keeps its first direction, and later files are flipped to it."""

from collections import Counter
from dataclasses import replace

from msgspec import structs

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents
from gcm_studio.model.records import Item
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.text import counted, listed, quoted

_WAYS = {True: "upward from the bottom edge", False: "downward from the top edge"}


class Directions:
    def __init__(self, draft: Draft, items: dict[str, Item]) -> None:
        """`items`, by name, are changed in place."""
        self._draft, self._items = draft, items
        self._directed: set[str] = set()  # names of items
        runs = draft.before.runs(LandmarkPredictions).values()
        self._predicted = {item for run in runs for item in run.items}
        self._flipped: dict[str, None] = {}  # names of files

    def settle(self, file: Contents) -> Contents:
        """The file, with y as its items count it."""
        heights: dict[str, int] = {}
        asked = self._draft.options.y_up
        placed = {e.item for e in file.curves} | {e.item for e in file.marks}
        for entry in file.items:
            item = self._items[entry.name]
            y_up = entry.y_up if asked is None else asked
            if y_up is None:
                continue
            data = self._draft.before.data(item.id)
            has_points = data.curves or data.marks or data.boxes or item.id in self._predicted
            if not (item.name in self._directed or has_points or data.region):
                self._items[item.name] = structs.replace(item, y_up=y_up)
            elif y_up != item.y_up and item.name in placed:
                if item.height is None:
                    raise no_height_error(file, item)
                heights[item.name] = item.height
                self._flipped[file.path.name] = None
            if item.name in placed:
                self._directed.add(item.name)
        return _flipped(file, heights) if heights else file

    def summary(self) -> list[str]:
        uses = Counter(item.y_up for item in self._items.values() if item.name in self._directed)
        lines = [
            f"y runs {_WAYS[up]} on {counted(number, 'specimen')}." for up, number in uses.items()
        ]
        if self._flipped:
            lines.append(
                "Flipped by the image's height, to count y as their specimens do: "
                f"{listed(self._flipped)}."
            )
        return lines


def no_height_error(file: Contents, item: Item) -> InputError:
    theirs, ours = ("upward", "downward") if item.y_up else ("downward", "upward")
    return InputError(
        f"it counts y {ours}, but {quoted(item.name)} has coordinates that count y {theirs}, and "
        "there is no image size to flip them by. Import the image too, or give its size "
        f"(--size WxH). If both count alike, say that y runs {theirs} "
        f"({'--y-up' if item.y_up else '--y-down'})",
        file=file.path,
    )


def _flipped(file: Contents, heights: dict[str, int]) -> Contents:
    curves = [
        replace(e, vertices=e.vertices * (1, -1) + (0, heights[e.item])) if e.item in heights else e
        for e in file.curves
    ]
    marks = [
        replace(e, point=(e.point[0], heights[e.item] - e.point[1]))
        if e.point and e.item in heights
        else e
        for e in file.marks
    ]
    return replace(file, curves=curves, marks=marks)


def note_unstated(draft: Draft, files: list[Contents]) -> None:
    upward = NameIndex(item for item in draft.study.items.values() if item.y_up)
    if silent := [
        file.path.name
        for file in (files if upward.records else ())
        if all(entry.y_up is None for entry in file.items) and upward.match(file.item_names)
    ]:
        draft.summary.append(
            f"No direction of y is stated in {listed(silent)}, "
            "so it runs upward, as on its specimens."
        )
