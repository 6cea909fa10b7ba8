"""Matches curves to a template by dynamic programming, weighing all matches and not one best.

The template has a row for each point. A match takes each row to a sample of the curve, never
going back, and costs the squared differences of their features plus a penalty for stretch. The
forward-backward recursion gives each row's probability over the samples, at exp(-cost). Its mean
is smoother and more accurate than the single best match, and its spread gives the uncertainty.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gcm_studio.correspondence.curve_features import Singles
from gcm_studio.geometry.arrays import Floats, Ints

FINE = 4  # samples of a curve to one cell of the template
BAND = 0.25  # of the length: how far a point may lie from where equal spacing puts it

_STIFFNESS = 2.0
_ROWS_UNSCALED = 4  # between rescalings of the weights: few enough that none can underflow
_WORST_COST = 30.0  # above a row's best: keeps one outlying place from excluding a match
_STEPS = np.arange(2 * FINE + 3)  # samples from one row to the next; numpy is quick up to 11
_STEP_WEIGHTS = np.exp(-_STIFFNESS * FINE * (np.sqrt(_STEPS / FINE) - 1) ** 2)


def offsets(cells: int) -> Floats:
    """The states of a row: how far its match lies from equal spacing, as fractions of length."""
    reach = round(BAND * cells * FINE)
    return np.arange(-reach, reach + 1) / (cells * FINE)


def likelihoods(features: Singles, template: Floats, closed: bool) -> Singles:
    """How well each state fits each row (rows, n, states), from features (n, k, samples).

    The template is (k, rows), or (n, k, rows) for one each. The ends of open curves match.
    """
    steps = features.shape[-1] - 1
    reach = len(offsets(steps // FINE)) // 2
    index = np.arange(-reach, steps + reach + 1)
    padded = features[:, :, index % steps if closed else np.clip(index, 0, steps)]
    squares = (padded**2).sum(axis=1, keepdims=True)
    padded = np.ascontiguousarray(np.concatenate([padded, squares], axis=1))
    rows = template.shape[-1]
    windows = sliding_window_view(padded, 2 * reach + 1, axis=2)[:, :, : rows * FINE : FINE]
    each = template.reshape(-1, *template.shape[-2:])
    factors = np.hstack([2 * each, -np.ones((len(each), 1, rows))], dtype=np.float32)
    by_row = np.ascontiguousarray(factors.transpose(2, 0, 1))[:, :, None]
    fit: Singles = (by_row @ windows.transpose(2, 0, 1, 3))[:, :, 0]
    fit -= fit.max(axis=2, keepdims=True)
    np.exp(np.maximum(fit, -_WORST_COST, out=fit), out=fit)
    if not closed:
        sample = FINE * np.arange(rows)[:, None] + np.arange(-reach, reach + 1)
        possible = (sample >= 0) & (sample <= steps)
        possible[[0, -1]] = sample[[0, -1]] == [[0], [steps]]
        fit *= possible[:, None]
    return fit


def pin(fit: Singles, rows: Ints, curves: Ints, offset: Floats) -> None:
    """Hold rows of curves at given offsets from equal spacing, as far as the band reaches."""
    reach = fit.shape[2] // 2
    state = np.clip(offset * reach / BAND, -reach, reach)[:, None]
    fit[rows, curves] = np.maximum(1.0 - np.abs(np.arange(-reach, reach + 1) - state), 1e-37)


def posteriors(fit: Singles, closed: bool) -> Floats:
    """The probability of each state (rows, n, states), given the likelihoods of all rows."""
    rows, count, _ = fit.shape
    # A closed curve has no first row, so each pass gets a run-up from a quarter of a lap before.
    run_up = rows // 4 if closed else 0
    # The backward pass is the forward pass of the reversed rows and states: one sweep does both.
    both = _sweep(np.hstack([fit, fit[::-1, :, ::-1]]), np.arange(-run_up, rows) % rows)
    forward = both[:, :count] * both[::-1, count:, ::-1]
    forward *= fit
    forward /= forward.sum(axis=2, keepdims=True)
    return forward


def mean_match(posterior: Floats, closed: bool) -> Floats:
    """Fractions of length (n, rows) that never fall, and on a closed curve span at most a lap."""
    rows = len(posterior)
    cells = rows if closed else rows - 1
    return in_order(np.arange(rows) / cells + (posterior @ offsets(cells)).T, closed)


def in_order(along: Floats, closed: bool) -> Floats:
    """The rows of `along` (n, m), levelled where they would step back."""
    if closed:
        along = np.minimum(along, along[:, :1] + 1.0)
    return np.maximum.accumulate(along if closed else np.clip(along, 0.0, 1.0), axis=1)


def _sweep(fit: Singles, order: Ints) -> Floats:
    """For each row, the weight of each state from the rows before it in `order`."""
    _, count, states = fit.shape
    arrived = np.empty(fit.shape)
    # All the curves lie in one line, with gaps between them, so that one convolution serves.
    line = np.zeros((count, states + len(_STEPS)))
    flat, filled, weights = line.ravel(), line[:, :states], _STEP_WEIGHTS[::-1].copy()
    message = np.ones((count, states))
    for step, row in enumerate(order.tolist()):
        arrived[row] = message
        np.multiply(message, fit[row], out=filled)
        spread = np.correlate(flat, weights, "full")[FINE : FINE + flat.size]
        message = spread.reshape(line.shape)[:, :states]
        if step % _ROWS_UNSCALED == 0:
            # No state is ever excluded, so pins that no match can join still give an answer.
            message /= message.sum(axis=1, keepdims=True)
            message += 1e-60
    return arrived
