"""The linear shape model of corresponding points, and the older measures of its quality.

Shapes are scaled to a sum of squares of 1. A distance between two is then the root mean square
distance of their points, as a share of a shape's root mean square radius.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import as_complex, fit, mean_shape, preshapes

CUT_OFF = 0.003**2  # a mode with less variance than this counts as noise
MOST_LEFT_OUT = 50  # shapes that `generality` leaves out in turn
_LEFT_OUT_BASIS = 100  # leading modes, at least, within which it refits the model
_NO_VARIANCE = 1e-20


def procrustes_align(points: Floats, mirrored: Bools | None = None) -> Floats:
    """Shapes (n, m, 2) centred, scaled and turned onto their mean; `mirrored` (n) are flipped.

    Together they lie the way that the unflipped ones did on average.
    """
    flipped = np.zeros(len(points), dtype=np.bool_) if mirrored is None else np.asarray(mirrored)
    shapes = preshapes(as_complex(points))
    shapes[flipped] = shapes[flipped].conj()
    aligned = fit(shapes, mean_shape(shapes))
    aligned *= np.exp(1j * np.angle(np.vdot(aligned[~flipped], shapes[~flipped])))
    return np.stack([aligned.real, aligned.imag], axis=-1)


@dataclass(frozen=True, eq=False)
class ShapeModel:
    """Principal components, largest first. Modes with no variance are left out.

    >>> model = ShapeModel.of(np.array([[[0.0, 0], [1, 0]], [[0, 0], [5, 0]]]))
    >>> model.variances.round(9).tolist(), model.shape(np.array([1.0])).round(9).tolist()
    ([4.0], [[0.0, 0.0], [5.0, 0.0]])
    """

    mean: Floats  # (m, 2)
    modes: Floats  # (k, m, 2), orthonormal
    variances: Floats  # (k), with the divisor n

    @classmethod
    def of(cls, aligned: Floats) -> "ShapeModel":
        """From aligned shapes (n, m, 2)."""
        mean = aligned.mean(axis=0)
        _, sizes, axes = np.linalg.svd(_flat(aligned - mean), full_matrices=False)
        variances = sizes**2 / len(aligned)
        axes = axes[variances > _NO_VARIANCE]
        # A mode's sign is arbitrary, and would otherwise differ between machines.
        axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
        return cls(mean, axes.reshape(len(axes), *mean.shape), variances[: len(axes)])

    def shape(self, deviations: Floats) -> Floats:
        """The shape (m, 2) that lies so many SDs from the mean along the first modes."""
        count = len(deviations)
        weights = deviations * np.sqrt(self.variances[:count])
        return self.mean + np.tensordot(weights, self.modes[:count], axes=1)

    def scores(self, aligned: Floats) -> Floats:
        """How far (n, k) shapes (n, m, 2) lie along each mode."""
        return _flat(aligned - self.mean) @ _flat(self.modes).T


def description_length(variances: Floats, cut_off: float = CUT_OFF) -> float:
    """Each mode costs 1 + log(λ/λcut) above the cut-off, and λ/λcut below it.

    >>> description_length(np.array([np.e, 0.5]), cut_off=1.0)
    2.5
    """
    ratios = variances / cut_off
    return float((np.log(np.maximum(ratios, 1.0)) + np.minimum(ratios, 1.0)).sum())


def compactness(aligned: Floats, modes: int) -> Floats:
    """The variance in the first 1, 2, ... `modes` modes. Lower is taken for better."""
    return _padded(np.cumsum(ShapeModel.of(aligned).variances[:modes]), modes)


def specificity(aligned: Floats, modes: int, samples: int = 1000, seed: int = 0) -> Floats:
    """For 1 to `modes` modes: the mean distance from a random shape to the nearest given one."""
    model = ShapeModel.of(aligned)
    scores = model.scores(aligned)
    normal = np.random.default_rng(seed).standard_normal((modes, samples))
    squared = np.tile((scores**2).sum(axis=1), (samples, 1))
    means = []
    for mode, variance in enumerate(model.variances[:modes]):
        drawn = normal[mode, :, None] * np.sqrt(variance)
        squared += drawn * (drawn - 2 * scores[:, mode])
        means.append(np.sqrt(squared.min(axis=1).clip(0)).mean())
    return _padded(np.array(means), modes)


def generality(aligned: Floats, modes: int) -> Floats:
    """For 1 to `modes` modes: the mean distance from a shape to its fit by the others' model.

    The alignment is not repeated. Of more than 50 shapes, 50 evenly spread ones are left out in
    turn, and of more than 100 modes, the others' model is sought among the leading 100.
    """
    count = len(aligned)
    scores = ShapeModel.of(aligned).scores(aligned)
    if not scores.size:
        return np.zeros(modes)
    leading = scores[:, : max(_LEFT_OUT_BASIS, 2 * modes)]
    scatter, stretch = leading.T @ leading, count / (count - 1)
    errors = []
    for k in np.linspace(0, count - 1, min(count, MOST_LEFT_OUT)).round().astype(np.int64):
        sizes, axes = np.linalg.eigh(scatter - stretch * np.outer(leading[k], leading[k]))
        along = np.where(sizes > 1e-12 * scatter[0, 0], leading[k] @ axes, 0.0)[::-1][:modes]
        left = (scores[k] @ scores[k] - np.cumsum(along**2)).clip(0)
        errors.append(stretch * np.sqrt(left))  # the others' mean lies that much further off
    return _padded(np.mean(errors, axis=0), modes)


def _flat(shapes: Floats) -> Floats:
    return shapes.reshape(len(shapes), 2 * shapes.shape[1])


def _padded(values: Floats, modes: int) -> Floats:
    """Modes that the model lacks change nothing."""
    return np.pad(values, (0, modes - len(values)), "edge") if len(values) else np.zeros(modes)
