"""One stage of the detector: from a box's descriptor to a score by class and a better box."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.tasks import check_cancelled
from gcm_studio.vision.boxes.descriptors import SYMMETRIES, BoxDescriptors, turned_offsets
from gcm_studio.vision.pyramid import Singles

_WEIGHTS = (1.0, 1.0, 1.0, 0.5, 0.1)  # of the parts of a descriptor, in the kernel
_NARROWNESS = 0.7  # of the kernel, over the descriptors' variance
_RIDGE = 0.1
_ROUNDING = 1e-4  # a second ridge, for centres that are the same
_UPRIGHT = 0.4  # the share of examples that stay upright; the others take any symmetry
_NEAR = 0.3  # the IoU from which a box is taught its offsets


@dataclass(frozen=True)
class StagePlan:
    cells: int  # each way inside a box
    centres: int  # descriptors that the kernel is taken against
    overlaps: tuple[float, float]  # the IoUs between which the wanted score rises from 0 to 1
    spread: float  # how far its examples lie from their objects, in those objects' sides


@dataclass(frozen=True, eq=False)
class StageExamples:
    """The examples of one seed."""

    fold: int
    descriptors: BoxDescriptors
    overlaps: Floats  # (n, classes)
    offsets: Floats  # (n, 4)


class DetectorStage:
    """Kernel ridge regression on a sample of the examples (Nyström's method).

    It is also solved without each fold, which costs little.
    """

    def __init__(self, plan: StagePlan, seeds: list[StageExamples], random: np.random.Generator):
        parts, overlaps, offsets, folds = _augmented(seeds, random)
        low, high = plan.overlaps
        scores = ((overlaps - low) / (high - low)).clip(0, 1).astype(np.float32)
        # Half of the sample lies on objects, and a rare class has its part in that.
        odds = (scores / np.sqrt(scores.sum(axis=0) + 1)).sum(axis=1) + 1e-9
        odds = odds / odds.sum() + 1 / len(odds)
        chosen = np.argsort(random.exponential(size=len(odds)) / odds)[: plan.centres]
        variances = np.array([part[chosen].var(axis=0).sum() for part in parts]) + 1e-3
        variances[-1] = max(variances[-1], 0.3)  # objects of one size do not make size count more
        scales = np.sqrt(_NARROWNESS * np.array(_WEIGHTS) / sum(_WEIGHTS) / variances)
        self._scale = np.repeat(scales, [part.shape[1] for part in parts]).astype(np.float32)
        vectors = np.hstack(parts)
        del parts
        self._mean = vectors[chosen].mean(axis=0)
        centres = (vectors[chosen] - self._mean) * self._scale
        self._centres, self._bias = 2 * centres.T, np.square(centres).sum(axis=1)
        kernel = self._kernel(vectors)
        penalty, near = _RIDGE * kernel[chosen].astype(np.float64), overlaps.max(axis=1) >= _NEAR
        owners, count = folds[chosen], int(folds.max()) + 1
        scoring = _ridge(kernel, scores, folds, penalty, owners, count)
        moving = _ridge(kernel[near], offsets[near], folds[near], penalty, owners, count)
        self._weights = {k: np.hstack([scoring[k], moving[k]]) for k in scoring}

    def apply(self, descriptors: BoxDescriptors, without: int | None) -> tuple[Floats, Floats]:
        """Scores (n, classes) and offsets (n, 4), as learnt without one fold, or from all."""
        kernel = self._kernel(np.hstack(_flat(descriptors)))
        values = (kernel @ self._weights.get(without, self._weights[None])).astype(np.float64)
        return values[:, :-4], values[:, -4:]

    def _kernel(self, vectors: Singles) -> Singles:
        """It overwrites `vectors`."""
        check_cancelled()
        vectors -= self._mean
        vectors *= self._scale
        exponent: Singles = vectors @ self._centres
        exponent -= self._bias
        exponent -= np.einsum("ij,ij->i", vectors, vectors)[:, None]
        np.exp(np.maximum(exponent, -20, out=exponent), out=exponent)
        return exponent


def _flat(descriptors: BoxDescriptors) -> list[Singles]:
    return [part.reshape(len(part), -1) for part in descriptors.parts()]


def _augmented(
    seeds: list[StageExamples], random: np.random.Generator
) -> tuple[list[Singles], Floats, Floats, Ints]:
    """Descriptors by part, overlaps, offsets and folds, each example under one symmetry."""
    odds = np.full(SYMMETRIES, (1 - _UPRIGHT) / SYMMETRIES)
    odds[:2] += _UPRIGHT / 2
    batches, overlaps, offsets, folds = [], [], [], []
    for seed in seeds:
        symmetries = random.choice(SYMMETRIES, len(seed.offsets), p=odds)
        for symmetry in np.unique(symmetries).tolist():
            rows = np.flatnonzero(symmetries == symmetry)
            batches.append(_flat(seed.descriptors.take(rows).varied(random).turned(symmetry)))
            overlaps.append(seed.overlaps[rows])
            offsets.append(turned_offsets(seed.offsets[rows], symmetry))
            folds.append(np.full(len(rows), seed.fold))
    parts = [np.concatenate(part) for part in zip(*batches, strict=True)]
    return parts, np.concatenate(overlaps), np.concatenate(offsets), np.concatenate(folds)


def _ridge(
    kernel: Singles,
    targets: Floats | Singles,
    folds: Ints,
    penalty: Floats,
    owners: Ints,
    count: int,
) -> dict[int | None, Singles]:
    """The centres' weights from all folds and, if there are several, without each.

    `owners` is the fold of each centre, which is left out with it.
    """
    grams, sums = [], []
    for fold in range(count):
        rows = kernel[folds == fold].astype(np.float64)  # single precision ruins the sums
        grams.append(rows.T @ rows)
        sums.append(rows.T @ targets[folds == fold])
    gram, total = np.sum(grams, axis=0), np.sum(sums, axis=0)
    gram += penalty + _ROUNDING * np.eye(len(gram))
    weights: dict[int | None, Singles] = {None: np.linalg.solve(gram, total).astype(np.float32)}
    for fold in range(count if count > 1 else 0):
        check_cancelled()
        kept = np.flatnonzero(owners != fold)
        own = np.zeros(total.shape, np.float32)
        rest = (gram - grams[fold])[np.ix_(kept, kept)]
        own[kept] = np.linalg.solve(rest, (total - sums[fold])[kept])
        weights[fold] = own
    return weights
