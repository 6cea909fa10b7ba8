"""A perceptron with one hidden layer, small enough to train in a second."""

import numpy as np

from gcm_studio.tasks import check_cancelled
from gcm_studio.vision.pyramid import Singles

_HIDDEN, _STEPS, _BATCH = 64, 900, 384
_RATE, _DECAY = 0.01, 0.02
_NOISE = 0.35  # SDs added to each feature, so that no single one is relied on


class PixelClassifier:
    """Learns the log-odds of `targets` (n, outputs) from `samples` (n, features), with Adam."""

    def __init__(self, samples: Singles, targets: Singles, steps: int = _STEPS) -> None:
        random = np.random.default_rng(0)
        self._mean, self._sd = samples.mean(axis=0), samples.std(axis=0) + np.float32(1e-3)
        inputs, (count, features) = (samples - self._mean) / self._sd, samples.shape
        shapes = (features, _HIDDEN), (1, _HIDDEN), (_HIDDEN, targets.shape[1]), (1, 1)
        self._weights = [random.standard_normal(s, np.float32) * np.float32(0.1) for s in shapes]
        first, bias, second, offset = self._weights
        moments = [(np.zeros_like(w), np.zeros_like(w)) for w in self._weights]
        noise = random.standard_normal((16 * _BATCH, features), np.float32) * np.float32(_NOISE)
        for step in range(steps):
            check_cancelled()
            rows, start = random.integers(count, size=_BATCH), random.integers(15 * _BATCH)
            batch = inputs[rows] + noise[start : start + _BATCH]
            hidden = np.maximum(batch @ first + bias, 0)
            errors = (chance(hidden @ second + offset) - targets[rows]) / _BATCH
            back = (errors @ second.T) * (hidden > 0)
            slopes = batch.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum()
            rate = _RATE * min((step + 1) / 30, 1 - step / steps)
            for weight, slope, (mean, square) in zip(self._weights, slopes, moments, strict=True):
                mean += 0.1 * (slope - mean)
                square += max(0.01, 1 / (step + 1)) * (slope * slope - square)
                weight -= rate * (mean / (np.sqrt(square) + 1e-7) + _DECAY * weight)

    def log_odds(self, planes: Singles) -> Singles:
        """(outputs, rows, columns) from (features, rows, columns)."""
        first, bias, second, offset = self._weights
        first = first / self._sd[:, None]
        hidden = first.T @ planes.reshape(len(planes), -1)
        hidden += (bias - self._mean @ first).T
        odds = second.T @ np.maximum(hidden, 0, out=hidden) + offset
        return np.asarray(odds.reshape(-1, *planes.shape[1:]))


def chance(log_odds: Singles) -> Singles:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * log_odds))
