"""Principal components of Procrustes coordinates, as geomorph's gm.prcomp gives them."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats

_NEGLIGIBLE = 1e-12  # of the first component's variance
_FEWEST = 2  # a plot has two axes, even if the shapes vary along one


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    mean: Floats  # (points, 2)
    vectors: Floats  # (components, points, 2), each of length 1
    variances: Floats  # over n - 1

    def scores(self, shapes: Floats) -> Floats:
        """Of shapes (n, points, 2), as (n, components)."""
        return np.tensordot(shapes - self.mean, self.vectors, axes=([1, 2], [1, 2]))

    def with_signs(self, signs: Floats) -> "PrincipalComponents":
        return PrincipalComponents(self.mean, self.vectors * signs[:, None, None], self.variances)


def principal_components(shapes: Floats) -> PrincipalComponents:
    """Of shapes (n, points, 2). The largest loading of each component is positive."""
    mean = shapes.mean(axis=0)
    centred = (shapes - mean).reshape(len(shapes), -1)
    if len(centred) < centred.shape[1]:
        _, lengths, vectors = np.linalg.svd(centred, full_matrices=False)
        squares = lengths**2
    else:
        squares, columns = np.linalg.eigh(centred.T @ centred)
        squares, vectors = np.maximum(squares[::-1], 0.0), columns.T[::-1]
    count = max(int((squares > _NEGLIGIBLE * squares[0]).sum()), _FEWEST)
    vectors = vectors[:count]
    signs = np.sign(vectors[np.arange(count), np.abs(vectors).argmax(axis=1)])
    variances = squares[:count] / (len(shapes) - 1)
    return PrincipalComponents(mean, vectors.reshape(count, -1, 2), variances).with_signs(signs)


def agreeing_signs(scores: Floats, earlier: Floats) -> Floats:
    """For each component, the sign that keeps the same specimens' scores as they were.

    >>> agreeing_signs(np.array([[1.0, 2.0, 1.0]]), np.array([[3.0, -1.0]])).tolist()
    [1.0, -1.0, 1.0]
    """
    signs = np.ones(scores.shape[1])
    shared = min(scores.shape[1], earlier.shape[1])
    signs[:shared] = np.where((scores[:, :shared] * earlier[:, :shared]).sum(axis=0) < 0, -1, 1)
    return signs
