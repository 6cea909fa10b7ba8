"""Brings the start points and directions of curves into agreement, from their shapes alone.

Each curve is matched to a mean template by Procrustes distance, in either direction, mirrored or
not and, if closed, from every start at once by FFT. A nearly symmetric shape fits about as well
back to front, so two preferences break near-ties: the orientation of most of the set, as far as
the set has one, and not being mirrored.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import Complexes, as_complex, fit, preshapes, unit_size

_HARMONICS = 24  # each way, that describe a closed curve
_SAMPLES = 64  # points that describe an open one
_SHIFTS = 128  # start points tried before the best is refined
_TRIALS = 6  # first templates
_TRIAL_SHAPES = 60  # that the trials are run on
_ROUNDS = 5

# Costs are logarithms of squared Procrustes distance, so these are factors of misfit.
_MIRROR_COST = np.log(2.0)
_UPSIDE_DOWN_COST = np.log(3.0)
_EXACT_FIT = 1e-4  # squared distances below this are not told apart

_FREQUENCIES = np.concatenate([np.arange(-_HARMONICS, 0), np.arange(1, _HARMONICS + 1)])
_REVERSED = np.array(
    [False, True, False, True]
)  # the four readings of a curve: direction × mirroring
_MIRRORED = np.array([False, False, True, True])


@dataclass(frozen=True, eq=False)
class Alignment:
    """For each of n curves: position = start + way * t."""

    start: Floats
    way: Floats  # 1 with the order of the vertices, -1 against it
    mirrored: Bools  # whether it is a mirror image of most of the others
    start_fixed: Bools  # whether a user gave the start, which a method must then keep

    def positions(self, along: Floats, closed: bool) -> Floats:
        """From fractions of length (m) or (n, m), counted from each start and in its way."""
        positions: Floats = self.start[:, None] + self.way[:, None] * along
        return positions % 1.0 if closed else np.clip(positions, 0.0, 1.0)


@dataclass(frozen=True)
class Fix:
    """What a user has set for one curve. None is left to the fit."""

    start: float | None = None
    forward: bool | None = None
    mirrored: bool | None = None


@dataclass(frozen=True, eq=False)
class _Match:
    reading: Ints  # (n) into _REVERSED and _MIRRORED
    shift: Floats  # (n)
    shapes: Complexes  # (n, m) so read and shifted, and not yet turned
    misfit: Floats  # (n) squared Procrustes distance
    cost: float


def align(curves: Sequence[Curve], fixes: Mapping[int, Fix] | None = None) -> Alignment:
    """Align one or more curves that are all open or all closed.

    `fixes` go by the curves' indices. Fixing one curve changes nothing on the others.
    """
    closed = curves[0].closed
    shapes, start, way = _describe_closed(curves) if closed else _describe_open(curves)
    backward = shapes[:, ::-1]
    mirrored = (backward.conj(), shapes.conj()) if closed else (shapes.conj(), backward.conj())
    readings = np.stack([shapes, backward, *mirrored], axis=1)

    sample = readings[_spread(len(readings), _TRIAL_SHAPES)]
    trials = [_refine_template(sample, sample[k, 0], closed) for k in _spread(len(sample), _TRIALS)]
    # Rounded, so that the last digits do not choose between trials with the same outcome.
    template, upright, _ = min(trials, key=lambda trial: round(trial[2], 6))
    mirror_cost = _mirror_cost(sample, template, closed)
    match = _match(readings, template, closed, upright, mirror_cost)
    reading, shift = match.reading, match.shift
    ways = np.where(_REVERSED, -way[:, None], way[:, None])
    mirrorings = _MIRRORED ^ (_MIRRORED[reading].mean() > 0.5)

    given_start = np.full(len(curves), np.nan)
    for k, fix in (fixes or {}).items():
        allowed = np.ones(len(_MIRRORED), dtype=np.bool_)
        if fix.forward is not None:
            allowed &= (ways[k] > 0) == fix.forward
        if fix.mirrored is not None:
            allowed &= mirrorings == fix.mirrored
        if not allowed[reading[k]]:
            again = _match(readings[k : k + 1], template, closed, upright, _MIRROR_COST, allowed)
            reading[k], shift[k] = again.reading[0], again.shift[0]
        if closed and fix.start is not None:
            given_start[k] = fix.start

    way = ways[np.arange(len(curves)), reading]
    start = (start + way * shift) % 1.0 if closed else (way < 0).astype(np.float64)
    start_fixed = ~np.isnan(given_start)
    return Alignment(
        np.where(start_fixed, given_start, start), way, mirrorings[reading], start_fixed
    )


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _describe_open(curves: Sequence[Curve]) -> tuple[Complexes, Floats, Floats]:
    """Equally spaced points, with the start and way that make them free of the stored order."""
    grid = np.linspace(0.0, 1.0, _SAMPLES)
    shapes = preshapes(as_complex(np.array([curve.at(grid) for curve in curves])))
    backward = np.array([c.vertices[0].tolist() > c.vertices[-1].tolist() for c in curves])
    shapes[backward] = shapes[backward, ::-1]
    return shapes, 1.0 * backward, 1.0 - 2.0 * backward


def _describe_closed(curves: Sequence[Curve]) -> tuple[Complexes, Floats, Floats]:
    """Fourier coefficients, read anticlockwise from where the first harmonic points along x."""
    shapes = unit_size(np.array([_fourier(curve) for curve in curves]))
    backward = np.abs(shapes) ** 2 @ _FREQUENCIES < 0  # the signed area
    shapes[backward] = shapes[backward, ::-1]
    way = 1.0 - 2.0 * backward
    shift = -np.angle(shapes[:, _HARMONICS]) / (2 * np.pi)
    return _shifted(shapes, shift), way * shift, way


def _fourier(curve: Curve) -> Complexes:
    """Exact for the polyline, so that no sampling depends on which vertex is the first."""
    steps = np.diff(as_complex(curve.path))
    moving = np.abs(steps) > 1e-300  # dividing by less overflows
    tangents = steps[moving] / np.abs(steps[moving])
    bends = tangents - np.concatenate([tangents[-1:], tangents[:-1]])
    waves = np.empty((_HARMONICS, len(bends)), dtype=np.complex128)
    waves[0] = np.exp(-2j * np.pi * curve.knots[:-1][moving])
    for done in (2**k for k in range((_HARMONICS - 1).bit_length())):
        np.multiply(waves[: min(done, _HARMONICS - done)], waves[done - 1], waves[done : 2 * done])
    sums = np.concatenate([(waves @ bends.conj()).conj()[::-1], waves @ bends])
    coefficients: Complexes = -sums / _FREQUENCIES**2
    return coefficients


def _shifted(shapes: Complexes, shift: Floats) -> Complexes:
    moved: Complexes = shapes * np.exp(2j * np.pi * shift[:, None] * _FREQUENCIES)
    return moved


def _refine_template(
    readings: Complexes, template: Complexes, closed: bool
) -> tuple[Complexes, float, float]:
    """Refine a template. Returns it, how far the set lies one way up (0 to 1), and the cost."""
    upright, mirror_cost = 1.0, 2 * _MIRROR_COST
    for _ in range(_ROUNDS):
        match = _match(readings, template, closed, upright, mirror_cost)
        template = unit_size(fit(match.shapes, template).sum(axis=0))
        turns = np.exp(1j * np.angle(match.shapes @ template.conj()))
        template = template * np.exp(1j * np.angle(turns.sum()))
        # By the fourfold angle: shapes that are free to turn by halves or quarters can always
        # be made to look roughly upright, but not to within a few degrees.
        upright = float(np.clip(1.5 * min(abs(turns.mean()), abs((turns**4).mean())), 0.0, 1.0))
        mirror_cost = _mirror_cost(readings, template, closed, match)
    return template, upright, _match(readings, template, closed, upright, _MIRROR_COST).cost


def _mirror_cost(
    readings: Complexes, template: Complexes, closed: bool, match: _Match | None = None
) -> float:
    """The cost of mirroring: infinite if the template or any shape is nearly symmetric.

    The set then varies from left-handed to right-handed, and shape cannot tell a mirror image.
    """
    match = match or _match(readings, template, closed, 0.0, _MIRROR_COST)
    shapes = np.vstack([template, readings[:, 0]])[:, None]
    images = np.concatenate([shapes.conj(), shapes[..., ::-1].conj()], axis=1)
    handedness = 1.0 - (np.abs(_correlations(images, shapes, closed)) ** 2).max()
    return float(_MIRROR_COST if handedness > np.median(match.misfit) else np.inf)


def _correlations(shapes: Complexes, template: Complexes, closed: bool) -> Complexes:
    """Scalar products (..., shifts) of shapes (..., m) with the template."""
    products = shapes * template.conj()
    if not closed:
        return np.sum(products, axis=-1, keepdims=True)  # type: ignore[no-any-return]
    spectrum = np.zeros((*products.shape[:-1], _SHIFTS), dtype=np.complex128)
    spectrum[..., _FREQUENCIES] = products
    return np.fft.ifft(spectrum, norm="forward")


def _match(
    readings: Complexes,
    template: Complexes,
    closed: bool,
    upright: float,
    mirror_cost: float,
    allowed: Bools | None = None,
) -> _Match:
    correlations = _correlations(readings, template, closed)
    size = np.abs(correlations)
    # A mirror image may have been flipped about any axis, so it is never taken for upside down.
    tilt = np.where(_MIRRORED[:, None], 0.0, 1.0 - correlations.real / np.maximum(size, 1e-12))
    cost = np.log(1.0 + _EXACT_FIT - size**2) + upright * _UPSIDE_DOWN_COST * np.minimum(tilt, 1)
    cost[:, _MIRRORED] += mirror_cost
    if allowed is not None:
        cost[:, ~allowed] = np.inf
    # A shape's orientation chooses between its locally best fits, and must not shift one.
    cost[(size < np.roll(size, 1, -1) - 1e-12) | (size < np.roll(size, -1, -1) - 1e-12)] = np.inf
    flat = cost.reshape(len(cost), -1)
    reading, step = np.divmod(flat.argmin(axis=1), cost.shape[-1])
    shapes, shift = readings[np.arange(len(readings)), reading], step / _SHIFTS
    if closed:
        shift = _refine(shapes * template.conj(), shift)
        shapes = _shifted(shapes, shift)
    misfit = 1.0 - np.abs(shapes @ template.conj()) ** 2
    return _Match(reading, shift, shapes, misfit, float(flat.min(axis=1).mean()))


def _refine(products: Complexes, shift: Floats) -> Floats:
    """Newton's steps to the top of the squared correlation, each within one step of the grid."""
    rate = 2j * np.pi * _FREQUENCIES
    for _ in range(3):
        terms = _shifted(products, shift)
        value, slope, bend = terms.sum(axis=1), terms @ rate, terms @ rate**2
        first = (value.conj() * slope).real
        second = np.abs(slope) ** 2 + (value.conj() * bend).real
        step = np.divide(-first, second, out=np.zeros_like(first), where=second < -1e-9)
        shift = shift + np.clip(step, -1 / _SHIFTS, 1 / _SHIFTS)
    return shift
