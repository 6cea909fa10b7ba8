"""A model and the annotators on equal terms: each against the mean of the other annotators.

Against the ground truth an annotator would gain, for their own mark is part of it. Against the mean
of the others, a model that is as good as an annotator has the same expected error.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import Complexes


@dataclass(frozen=True, eq=False)
class EqualTerms:
    """Distances (specimens, landmarks, annotators) from the mean of the others, or NaN in both."""

    model: Floats
    annotator: Floats
    missing: Bools  # (specimens, landmarks): compared, but not predicted


def equal_terms(marks: Complexes, predicted: Complexes) -> EqualTerms:
    """Of marks (specimens, landmarks, annotators) and predictions, with NaN for none.

    A missing prediction takes the largest distance that the model or an annotator has on that
    landmark, so that a model cannot gain by leaving out the points that it finds hard.

    >>> found = equal_terms(np.array([[[0, 4 + 0j]]]), np.array([[1 + 0j]]))
    >>> found.model.tolist(), found.annotator.tolist()
    ([[[3.0, 1.0]]], [[[4.0, 4.0]]])
    """
    placed = ~np.isnan(marks)
    others = placed.sum(axis=2, keepdims=True) - 1
    compared = placed & (others > 0)
    rest = (np.nansum(marks, axis=2, keepdims=True) - marks) / np.maximum(others, 1)
    annotator = np.where(compared, np.abs(marks - rest), np.nan)
    model = np.where(compared, np.abs(predicted[..., None] - rest), np.nan)
    largest = np.fmax.reduce(np.fmax(model, annotator), axis=(0, 2), keepdims=True, initial=0)
    missing = compared & np.isnan(model)
    return EqualTerms(np.where(missing, largest, model), annotator, np.any(missing, axis=2))
