"""Right hands, palm up, with fingers of varied length and spread and a thumb that swings."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .outline import Family, Knot, LandmarkNote, moved, vary

# One side of a digit: the share of its straight length, and of its half-width there.
_SIDE = ((0.2, 0.98), (0.45, 1.0), (0.65, 0.92), (0.84, 0.89), (1.0, 0.8))


@dataclass(frozen=True)
class _Digit:
    """In millimetres, from the middle of the wrist."""

    tip: str
    x: float
    y: float
    angle: float  # degrees clockwise from upright
    length: float
    half_width: float
    curl: float  # how far the tip bends sideways, as a share of length

    def at(self, along: float, across: float, name: str = "") -> Knot:
        across += self.curl * along**2 / self.length
        sin, cos = math.sin(math.radians(self.angle)), math.cos(math.radians(self.angle))
        return Knot(self.x + along * sin + across * cos, self.y + along * cos - across * sin, name)

    def knots(self) -> list[Knot]:
        radius = _SIDE[-1][1] * self.half_width
        straight = self.length - 1.1 * radius
        side = [(share * straight, width * self.half_width) for share, width in _SIDE]
        side.append((straight + 0.75 * radius, 0.68 * radius))
        left = [self.at(along, -across) for along, across in side]
        right = [self.at(along, across) for along, across in reversed(side)]
        return [*left, self.at(self.length, 0.0, self.tip), *right]


def _draw(rng: np.random.Generator) -> list[Knot]:
    spread, reach, girth = vary(rng, 1.0, 0.25), vary(rng, 1.0, 0.06), vary(rng, 1.0, 0.035)

    def finger(name: str, x: float, y: float, angle: float, length: float, half: float) -> _Digit:
        angle = vary(rng, angle * spread, 1.4)
        length = vary(rng, length * reach, 2.2)
        return _Digit(f"{name} fingertip", x, y, angle, length, half * girth, vary(rng, 0, 0.012))

    fingers = [
        finger("little", -36.0, 89.0, -27.0, 59.0, 8.2),
        finger("ring", -15.0, 101.0, -11.0, 73.0, 9.0),
        finger("middle", 8.0, 105.0, 1.0, 80.0, 9.4),
        finger("index", 31.0, 100.0, 14.0, 73.0, 9.3),
    ]
    swing = vary(rng, 0.0, 8.0)
    thumb_length, thumb_curl = vary(rng, 56.0 * reach, 2.5), vary(rng, 0.07, 0.05)
    thumb = _Digit("thumb tip", 52, 44 - 0.2 * swing, 48 + swing, thumb_length, 11.2, thumb_curl)
    arm, lean = vary(rng, 20.0, 6.0), vary(rng, 0.0, 0.1)

    knots = [
        Knot(-30.0 + lean * arm, -arm, corner=True),
        Knot(-29.5, 2.0, "wrist, little-finger side"),
        Knot(-36.0, 23.0),
        Knot(vary(rng, -41.5, 0.7), 50.0),
        Knot(-43.0, 74.0),
    ]
    webs = ("little–ring web", "ring–middle web", "middle–index web")
    for web, (left, right) in zip(webs, pairwise(fingers), strict=True):
        knots += [*left.knots(), Knot((left.x + right.x) / 2, (left.y + right.y) / 2 + 1, web)]
    knots += [*fingers[-1].knots(), Knot(40.5, 88.0), Knot(40.5, 70.0 - 0.1 * swing)]
    knots += [Knot(44.5, 59.0 - 0.25 * swing, "thumb web"), *thumb.knots()]
    knots += [
        Knot(51.0, 27.0 - 0.2 * swing),
        Knot(38.0, 13.0),
        Knot(29.5, -1.0, "wrist, thumb side"),
        Knot(29.5 + lean * arm, -arm, corner=True),
    ]
    breadth = vary(rng, 1.0, 0.04)
    return moved(knots, lambda x, y: (x * breadth, y))


def _tip(finger: str) -> LandmarkNote:
    return LandmarkNote(f"The farthest point of the {finger}, along its own axis.")


def _web(first: str, second: str) -> LandmarkNote:
    return LandmarkNote(f"The deepest point between the {first} and the {second} finger.")


FAMILY = Family(
    folder="hands",
    item="hand",
    title="Hands",
    description="22 synthetic hands with fingers of varied length and spread, and exact landmarks.",
    count=22,
    closed=True,
    draw=_draw,
    landmarks={
        "wrist, little-finger side": LandmarkNote("Where the edge of the palm meets the arm."),
        "little fingertip": _tip("little finger"),
        "little–ring web": _web("little", "ring"),
        "ring fingertip": _tip("ring finger"),
        "ring–middle web": _web("ring", "middle"),
        "middle fingertip": _tip("middle finger"),
        "middle–index web": _web("middle", "index"),
        "index fingertip": _tip("index finger"),
        "thumb web": _web("thumb", "index"),
        "thumb tip": _tip("thumb"),
        "wrist, thumb side": LandmarkNote("Where the ball of the thumb meets the arm."),
    },
    tilt=7.0,
    preview_grid=(2, 1),
)
