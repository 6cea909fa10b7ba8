"""What a benchmark is to compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from gcm_studio.correspondence.method import Method, Options
from gcm_studio.correspondence.registry import METHODS, method_named
from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.benchmark.sources import ShapeSet
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.text import unused

MOST_SETTINGS = 25  # pairs of points and nodes in a sweep
SWEPT = ("points", "nodes")


@dataclass(frozen=True)
class Entry:
    """A method at one setting, or else a stored run: a row of the table."""

    name: str
    method: Method | None = None
    options: Options = field(default_factory=Options)
    run: str | None = None

    def setting(self, option: str) -> int | None:
        """An option's value, or None if the entry does not use it."""
        used = self.method is not None and option in self.method.options
        return int(getattr(self.options, option)) if used else None


@dataclass(frozen=True)
class Plan:
    methods: tuple[Method, ...] = ()
    runs: tuple[str, ...] | None = ()  # stored ones, by name; None for all
    points: tuple[int, ...] = (Options.points,)
    nodes: tuple[int, ...] = (Options.nodes,)
    iterations: int = Options.iterations
    annotator: str | None = None  # for a method that reads marks; None: whoever marked most
    curve: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if len(self.points) * len(self.nodes) > MOST_SETTINGS:
            raise StudioError(f"A sweep takes at most {MOST_SETTINGS} pairs of points and nodes.")
        for points, nodes in product(self.points, self.nodes):
            Options(points, nodes, self.iterations)
        if self.seed < 0:
            raise StudioError("The random seed must be 0 or more.")

    def entries(self, sets: Sequence[ShapeSet]) -> list[Entry]:
        """The table's rows. A method is swept only over the options that it uses."""
        entries: dict[str, Entry] = {}
        for method, points, nodes in product(self.methods, self.points, self.nodes):
            options = Options(points, nodes, self.iterations)
            swept = [n for n in SWEPT if n in method.options and len(getattr(self, n)) > 1]
            name = ", ".join([method.name, *(f"{getattr(options, n)} {n}" for n in swept)])
            entries.setdefault(name, Entry(name, method, options))
        stored = list(dict.fromkeys(name for one in sets for name in stored_runs(one)))
        for run in stored if self.runs is None else dict.fromkeys(self.runs):
            if run not in stored:
                choices = ", ".join(stored) or "none"
                raise StudioError(f"No project stores a run named “{run}”. The runs: {choices}.")
            name = unused(f"{run} (stored)" if run in entries else run, entries)
            entries[name] = Entry(name, run=run)
        if not entries:
            raise StudioError("There is nothing to compare. Choose a method or a stored run.")
        return list(entries.values())


def stored_runs(shapes: ShapeSet) -> dict[str, Correspondence]:
    runs = shapes.study.runs(Correspondence).items()
    return {name: run for name, run in runs if run.curve == shapes.curve and name != ARCLENGTH}


def default_methods() -> tuple[Method, ...]:
    """All but `arclength`, which leaves 100% by definition. Those that read marks come last."""
    others = (method for method in METHODS if method.name != ARCLENGTH)
    return tuple(sorted(others, key=lambda method: method.reads_marks))


def methods_named(lists: Sequence[str]) -> tuple[Method, ...]:
    """The methods in lists of names with commas between. `all` stands for the defaults.

    >>> [method.name for method in methods_named(["mdl, aias", "elastic"])]
    ['mdl', 'aias', 'elastic']
    """
    methods: list[Method] = []
    for name in " ".join(lists).replace(",", " ").split():
        methods += default_methods() if name.lower() == "all" else [method_named(name)]
    return tuple(methods)


def read_numbers(text: str, what: str) -> tuple[int, ...]:
    """
    >>> read_numbers(" 128, 64;32 64,", "points")
    (32, 64, 128)
    """
    words = re.findall(r"[^\s,;]+", text)
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise StudioError(f"Give the {what} as whole numbers with commas between, not “{text}”.")
    return tuple(sorted({int(word) for word in words}))
