"""What a correspondence method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gcm_studio.correspondence.alignment import Alignment, align
from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve

LIMITS = {"points": (4, 2048), "nodes": (1, 127), "iterations": (1, 10_000)}


@dataclass(frozen=True)
class Options:
    """A method's options. The defaults are the paper's."""

    points: int = 128
    nodes: int = 7  # control nodes of each reparameterisation, besides its start and end
    iterations: int = 40  # at most: a method stops once nothing moves

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise StudioError(f"The number of {name} must be from {least} to {most:,}.")


@dataclass(frozen=True, eq=False)
class Step:
    """How far a method has come."""

    share: float  # from 0 to 1
    positions: Floats | None = None  # (n, points) after each whole iteration


def _ignore(_step: Step) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Problem:
    curves: Sequence[Curve]  # n of them, all open or all closed
    alignment: Alignment
    options: Options = field(default_factory=Options)
    report: Callable[[Step], None] = _ignore  # call it several times a second; it may raise
    start: Floats | None = None  # (n, any) positions to start from, for a method that refines
    landmarks: Floats | None = None  # (n, landmarks) positions or NaN, if the method reads marks

    @classmethod
    def of(cls, curves: Sequence[Curve], options: Options | None = None) -> "Problem":
        return cls(curves, align(curves), options or Options())

    @property
    def closed(self) -> bool:
        return self.curves[0].closed

    @property
    def t(self) -> Floats:
        """The shared parameter of each point."""
        return np.linspace(0.0, 1.0, self.options.points, endpoint=not self.closed)


@dataclass(frozen=True)
class Method:
    name: str
    summary: str  # one sentence for the user
    solve: Callable[[Problem], Floats]  # positions (n, points), in 0..1
    options: tuple[str, ...] = ("points", "nodes", "iterations")  # those that it uses
    refines: bool = False  # whether it uses `Problem.start`
    reads_marks: bool = False
