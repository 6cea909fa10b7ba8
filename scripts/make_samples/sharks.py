"""Sharks from the side, facing left. Fins move along the body and change in size and sweep."""

import math
from collections.abc import Callable

import numpy as np
from scipy.interpolate import PchipInterpolator

from .outline import Family, Knot, LandmarkNote, moved, vary

# The body without fins, from the snout at 0 to the root of the tail at 80.
_BACK = PchipInterpolator([0, 3, 10, 20, 33, 48, 64, 80], [0, 2.0, 4.7, 7.0, 8.1, 7.0, 4.3, 1.9])
_BELLY = PchipInterpolator(
    [0, 3, 10, 20, 33, 48, 64, 80], [0, -1.7, -4.2, -6.5, -7.5, -6.4, -3.7, -1.2]
)


def _fin(
    edge: Callable[[float], float], name: str, front: float, base: float, rise: float, sweep: float
) -> list[Knot]:
    """From front to rear: a convex leading edge, the tip, a hollow trailing edge."""
    rear = front + base
    tip_x, tip_y = front + sweep * base, edge(front + base / 2) + rise
    return [
        Knot(front, edge(front), f"{name} origin", corner=True),
        Knot(front + 0.47 * sweep * base, edge(front) + 0.63 * (tip_y - edge(front))),
        Knot(tip_x, tip_y, f"{name} tip", corner=True),
        Knot((tip_x + rear) / 2 - 0.15 * base, edge(rear) + 0.45 * (tip_y - edge(rear))),
        Knot(rear, edge(rear), f"{name} rear", corner=True),
    ]


def _tail(rng: np.random.Generator, top: float, bottom: float) -> list[Knot]:
    length, angle = vary(rng, 25.0, 3.2), math.radians(vary(rng, 39.0, 6.0))
    lower, fork = vary(rng, 10.0, 1.7), vary(rng, 89.0, 0.7)

    def upper(along: float, across: float, name: str = "", corner: bool = False) -> Knot:
        x = 80.0 + length * (along * math.cos(angle) - across * math.sin(angle))
        y = top + length * (along * math.sin(angle) + across * math.cos(angle))
        return Knot(x, y, name, corner)

    return [
        Knot(80.0, top, "tail root"),
        upper(0.14, -0.02),
        upper(0.55, 0.03),
        upper(1.0, 0.0, "upper tail tip", corner=True),
        upper(0.83, -0.115, corner=True),
        upper(0.78, -0.09, corner=True),
        upper(0.5, -0.18),
        Knot(fork, 0.2, "tail fork"),
        Knot(fork + 0.1 * lower, -0.5 * lower),
        Knot(fork + 0.36 * lower, bottom - lower, "lower tail tip", corner=True),
        Knot(86.3, bottom - 0.55 * lower),
        Knot(82.5, bottom - 1.0),
        Knot(80.0, bottom),
    ]


def _draw(rng: np.random.Generator) -> list[Knot]:
    depth, paunch = vary(rng, 1.0, 0.12), vary(rng, 1.0, 0.08)

    def back(x: float) -> float:
        return depth * float(_BACK(x))

    def belly(x: float) -> float:
        return depth * paunch * float(_BELLY(x))

    def fin(name: str, front: float, base: float, rise: float, sweep: float) -> list[Knot]:
        size = vary(rng, 1.0, 0.16)
        edge = back if rise > 0 else belly
        front = vary(rng, front, 0.2 * base if base > 7 else 0.8)
        return _fin(edge, name, front, base * size**0.5, rise * size, vary(rng, sweep, 0.1))

    jaw = vary(rng, 8.0, 0.7)
    knots = [
        Knot(0.0, 0.0, "snout", corner=True),
        *(Knot(x, back(x) + lift) for x, lift in ((0.9, 0.35), (3.5, 0.1), (10, 0), (20, 0))),
        *fin("dorsal fin", 32.0, 12.5, 11.5, 0.85),
        Knot(56.0, back(56.0)),
        *fin("second dorsal fin", 65.0, 4.6, 3.2, 0.95),
        Knot(76.0, back(76.0)),
        *_tail(rng, back(80.0), belly(80.0)),
        Knot(76.5, belly(76.5)),
        *reversed(fin("anal fin", 67.5, 4.2, -2.8, 1.15)),
        *reversed(fin("pelvic fin", 52.0, 5.6, -4.0, 1.1)),
        Knot(42.0, belly(42.0)),
        *reversed(fin("pectoral fin", 23.0, 8.5, -11.0, 1.55)),
        Knot(15.0, belly(15.0)),
        Knot(jaw + 0.6, belly(jaw + 0.6), corner=True),
        Knot(jaw + 3.2, belly(jaw) + 1.3, "mouth", corner=True),
        Knot(jaw - 1.4, belly(jaw - 1.4), corner=True),
        Knot(3.0, belly(3.0) - 0.1),
        Knot(0.8, belly(0.8) - 0.3),
    ]
    arch, snout = vary(rng, 0.0, 2.2), vary(rng, 0.0, 1.4)
    return moved(
        knots, lambda x, y: (x - snout * math.exp(-x / 8), y + arch * ((x - 45) / 50) ** 2)
    )


FAMILY = Family(
    folder="sharks",
    item="shark",
    title="Sharks",
    description="22 synthetic sharks, each marked by 11 simulated annotators.",
    count=22,
    closed=True,
    draw=_draw,
    landmarks={
        "snout": LandmarkNote("The foremost point of the head.", 0.1),
        "dorsal fin origin": LandmarkNote("Where the large fin starts to rise from the back.", 0.4),
        "dorsal fin tip": LandmarkNote("The point of the large fin on the back.", 0.1),
        "dorsal fin rear": LandmarkNote("Where that fin's rear edge meets the back.", 0.22),
        "second dorsal fin tip": LandmarkNote("The point of the small fin on the back.", 0.1),
        "tail root": LandmarkNote("The top of the narrowest place before the tail.", 0.65),
        "upper tail tip": LandmarkNote("The point of the tail's upper lobe.", 0.07),
        "tail fork": LandmarkNote("The deepest point between the tail's two lobes.", 0.45),
        "lower tail tip": LandmarkNote("The point of the tail's lower lobe.", 0.08),
        "pelvic fin tip": LandmarkNote("The point of the middle one of the three lower fins.", 0.1),
        "pectoral fin tip": LandmarkNote("The point of the long fin behind the head.", 0.09),
        "pectoral fin origin": LandmarkNote("Where that fin's front edge leaves the belly.", 0.35),
    },
    tilt=4.0,
    annotators=11,
    preview_grid=(1, 1),
)
