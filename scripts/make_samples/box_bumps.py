"""The paper's box-bumps: a rectangle with a bump somewhere along its top, and 61 exact points."""

import math

import numpy as np

from .outline import Family, Knot, LandmarkNote

_WIDTH, _HEIGHT, _RADIUS = 10.0, 4.0, 1.3
_BUMP_STEPS = 14

# Each stretch: the landmark that starts it, its name, and the equal steps that it is cut into.
_STRETCHES = (
    ("top left corner", "top left edge", 8),
    ("left foot of bump", "bump", _BUMP_STEPS),
    ("right foot of bump", "top right edge", 8),
    ("top right corner", "right side", 7),
    ("bottom right corner", "bottom", 17),
    ("bottom left corner", "left side", 7),
)


def _notes() -> dict[str, LandmarkNote]:
    notes = {}
    for start, stretch, steps in _STRETCHES:
        notes[start] = LandmarkNote(f"The sharp turn at the {start}.")
        for step in range(1, steps):
            where = f"{step}/{steps} of the way along the {stretch}, clockwise from the {start}."
            notes[f"{stretch} {step}/{steps}"] = LandmarkNote(where)
    return notes


_NOTES = _notes()


def _draw(rng: np.random.Generator) -> list[Knot]:
    centre = float(rng.uniform(_RADIUS + 0.7, _WIDTH - _RADIUS - 0.7))
    turns = [(0.0, _HEIGHT), (centre - _RADIUS, _HEIGHT), (centre + _RADIUS, _HEIGHT)]
    turns += [(_WIDTH, _HEIGHT), (_WIDTH, 0.0), (0.0, 0.0), (0.0, _HEIGHT)]
    names = iter(_NOTES)
    knots = []
    for number, (_, stretch, steps) in enumerate(_STRETCHES):
        for step in range(steps):
            share = step / steps
            if stretch == "bump":
                x = centre - _RADIUS * math.cos(math.pi * share)
                y = _HEIGHT + _RADIUS * math.sin(math.pi * share)
            else:
                (x0, y0), (x1, y1) = turns[number : number + 2]
                x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
            knots.append(Knot(x, y, next(names), corner=step == 0))
    return knots


FAMILY = Family(
    folder="box-bumps",
    item="box",
    title="Box-bumps",
    description="24 synthetic boxes with a sliding bump, and 61 exact points on each.",
    count=24,
    closed=True,
    draw=_draw,
    landmarks=_NOTES,
    tilt=0.0,
    scale=0.0,
)
