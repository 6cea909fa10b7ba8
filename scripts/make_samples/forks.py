"""Four-tined forks from above, tines to the left, with heads and handles of varied proportions."""

from dataclasses import replace

import numpy as np

from .outline import Family, Knot, LandmarkNote, vary


def _side(rng: np.random.Generator, half: float, root: float) -> list[Knot]:
    """One edge, in millimetres, from beside the tines' roots to just short of the handle's end."""
    shoulder = root + vary(rng, 12.0, 2.5)
    neck, neck_half = shoulder + vary(rng, 26.0, 4.0), vary(rng, 3.1, 0.45)
    end, grip_half = vary(rng, 190.0, 11.0), vary(rng, 9.0, 1.4)
    grip = end - vary(rng, 19.0, 4.0)
    return [
        Knot(root - 6.0, half),
        Knot(shoulder, 0.9 * half, "shoulder"),
        Knot(shoulder + 6.5, 0.6 * half),
        Knot(shoulder + 13.0, neck_half + 1.1),
        Knot(neck, neck_half, "neck"),
        Knot(neck + 0.3 * (grip - neck), neck_half + 0.17 * (grip_half - neck_half)),
        Knot(neck + 0.68 * (grip - neck), neck_half + 0.68 * (grip_half - neck_half)),
        Knot(grip, grip_half, "grip"),
        Knot(end - 0.38 * (end - grip), 0.84 * grip_half),
        Knot(end - 1.6, 0.42 * grip_half),
        Knot(end, 0.0, "handle end"),
    ]


def _draw(rng: np.random.Generator) -> list[Knot]:
    half, root = vary(rng, 14.0, 1.3), vary(rng, 45.0, 5.5)
    splay, setback = vary(rng, 0.98, 0.05), vary(rng, 1.2, 0.7)
    slot = half * vary(rng, 0.22, 0.02)
    tine = (2 * half - 3 * slot) / 4
    knots = []
    for number in range(4):  # from the bottom upward
        middle = -half + tine / 2 + number * (tine + slot)
        x = vary(rng, setback if number in (0, 3) else 0.0, 0.3)
        y = middle * splay + vary(rng, 0.0, 0.2)
        half_way = (0.45 * y + 0.55 * middle, 0.43 * tine)
        if number > 0:
            knots.append(Knot(root - 3.5, middle - tine / 2))
        knots += [
            Knot(root / 2, half_way[0] - half_way[1]),
            Knot(x + 6.0, y - 0.23 * tine),
            Knot(x, y, f"tine {4 - number} tip", corner=True),
            Knot(x + 6.0, y + 0.23 * tine),
            Knot(root / 2, half_way[0] + half_way[1]),
        ]
        if number < 3:
            knots.append(Knot(root - 3.5, middle + tine / 2))
            knots.append(Knot(root, middle + (tine + slot) / 2, f"slot {3 - number}"))
    *side, end = _side(rng, half, root)
    knots += [replace(knot, name=f"upper {knot.name}") for knot in side]
    knots += [end, *(Knot(knot.x, -knot.y, f"lower {knot.name}") for knot in reversed(side))]
    # The spline breaks at the first knot, so that must be a tip.
    return knots[2:] + knots[:2]


def _notes() -> dict[str, LandmarkNote]:
    notes = {}
    for number in range(1, 5):
        notes[f"tine {number} tip"] = LandmarkNote(f"The point of tine {number}, from the top.")
        if number < 4:
            deepest = f"The deepest point between tines {number} and {number + 1}."
            notes[f"slot {number}"] = LandmarkNote(deepest)
    return notes | {
        "lower shoulder": LandmarkNote("Where the head's lower edge turns in towards the neck."),
        "lower neck": LandmarkNote("The lower edge, where the fork is narrowest."),
        "handle end": LandmarkNote("The far end of the handle."),
        "upper neck": LandmarkNote("The upper edge, where the fork is narrowest."),
        "upper shoulder": LandmarkNote("Where the head's upper edge turns in towards the neck."),
    }


FAMILY = Family(
    folder="forks",
    item="fork",
    title="Forks",
    description="20 synthetic forks, whose four like tines are easy to match wrongly.",
    count=20,
    closed=True,
    draw=_draw,
    landmarks=_notes(),
    tilt=6.0,
    preview_grid=(1, 3),
)
