"""The built-in method: finds a specimen by the colour and texture of a few outlined ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.vision.outlines.cutting import best_region
from gcm_studio.vision.outlines.pixel_classifier import PixelClassifier, chance
from gcm_studio.vision.outlines.pixel_features import (
    colour_bins,
    colour_planes,
    edge_strength,
    log_frequency,
    pixel_features,
)
from gcm_studio.vision.outlines.regions import coverage, depth, main_part, shape_at, smoothed
from gcm_studio.vision.outlines.shapes import SeedShapes
from gcm_studio.vision.outlines.variants import varied
from gcm_studio.vision.pyramid import Singles

_SPECIMEN = 80.0  # pixels: the root of a specimen's area in the image that is classified
_SIDES = (256, 512)  # the least and the greatest longer side of that image
_VARIANTS = 16  # of all seeds together, in other light and at other sizes
_SAMPLES = 1200  # of each variant: inside, outside, near the edge and on it
_BIASES = (-3, -1.5, 0, 1, 2, 3, 4)  # log-odds, as the next five are
_SURE = 4.0
_EDGE_COST = 10.0  # of a pixel's length of outline where the image has no edge
_SHAPE = 1.7  # for lying well inside the fitted shape
_OWN_COLOURS = 0.5  # the weight of the image's own colours
_BIAS = 0.35  # the weight of the best of the biases
_SLACK = 6.0  # pixels by which the fitted shape may be off
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class OutlinedImage:
    pixels: NDArray[np.uint8]
    outline: Floats  # vertices, as shares of the width and the height

    def coverage(self, shape: tuple[int, ...]) -> Singles:
        return coverage(self.outline * shape[1::-1], shape)


@dataclass(frozen=True, eq=False)
class CoarseMask:
    """Planes of one size that cover the whole image."""

    odds: Singles  # positive inside the specimen
    likeness: Singles  # from 0 to 1: how much each place looks like the seeds' specimens


class TextureModel:
    def __init__(self, seeds: Sequence[OutlinedImage], progress: Progress = no_progress) -> None:
        shares = [
            np.sqrt(seed.coverage(shape_at(seed.pixels.shape, 128)).sum() + 1) / 128
            for seed in seeds
        ]
        self.side = int(np.clip(_SPECIMEN / np.median(shares), *_SIDES))
        self._masks = [seed.coverage(shape_at(seed.pixels.shape, 256)) > 0.5 for seed in seeds]
        random, self._samples = np.random.default_rng(0), []
        for done, seed in enumerate(seeds):
            progress(done / len(seeds))
            variants = _variants(seed, self.side, max(3, _VARIANTS // len(seeds)), random)
            self._samples.append(np.concatenate([_sampled(*one, random) for one in variants]))
        self._classifier = _trained(self._samples)

    def find(
        self,
        pixels: NDArray[np.uint8],
        without: int | None = None,
        within: Callable[[tuple[int, ...]], Bools] | None = None,
    ) -> CoarseMask:
        """`without` is the number of a seed to leave out, which means learning again.

        `within` says where the specimen may lie, on a plane of a given shape.
        """
        others = [rows for k, rows in enumerate(self._samples) if k != without]
        classifier = self._classifier if without is None else _trained(others)
        planes = colour_planes(_at_side(pixels, self.side))
        odds, rim = classifier.log_odds(pixel_features(planes))
        if within:
            odds = np.where(within(odds.shape), odds, np.float32(-3 * _SURE))
        shapes = SeedShapes([mask for k, mask in enumerate(self._masks) if k != without])
        return CoarseMask(smoothed(_adapted(planes, odds, rim, shapes), 0.6) - 0.5, chance(odds))


def _adapted(planes: Singles, odds: Singles, rim: Singles, shapes: SeedShapes) -> Singles:
    """The region, found again with the seeds' shape and the colours that this image shows."""
    edges, bins = edge_strength(planes), colour_bins(smoothed(planes, 0.6))
    flat = np.exp(-edges / (2 * edges.mean() + np.float32(1e-6)))
    cost = _EDGE_COST * (np.float32(0.05) + flat * (1 - chance(rim)))
    own, bias = _likeliest_part(odds, cost, shapes)
    odds, region = (odds + _BIAS * bias).clip(-_SURE, _SURE), own.astype(np.float32)
    for _ in range(_ROUNDS):
        if not own.any():
            break
        near = np.exp(np.minimum(depth(own), 0) / 30) * ~own
        colours = (log_frequency(bins, own) - log_frequency(bins, near)).clip(-4, 4)
        prior = (depth(shapes.fitted(own)) / _SLACK).clip(-1, 1)
        region = best_region(odds + _OWN_COLOURS * colours + _SHAPE * prior, cost)
        own = main_part(region > 0.5, own)
    return np.asarray(region * (depth(own) > -2))


def _likeliest_part(odds: Singles, cost: Singles, shapes: SeedShapes) -> tuple[Bools, float]:
    """The odds of an image unlike the seeds are all too low or too high, so levels are tried.

    The best gives a part that is shaped like a seed, and has its edge where edges are cheap.
    """
    from scipy.ndimage import binary_erosion

    soft, found = smoothed(odds.clip(-6, 6), 1.5), []
    likeness, nearby = chance(odds), smoothed(cost, 1.0)
    for bias in _BIASES:
        own = main_part(soft + bias > 0, likeness)
        if own.any() and not own.all():
            rim = own ^ binary_erosion(own, border_value=1)
            on_edges = 1 - nearby[rim].mean() / _EDGE_COST
            held = likeness[own].sum() / (likeness.sum() + 1e-9)
            score = shapes.similarity(own) + 0.5 * on_edges + 0.3 * held - 0.01 * abs(bias)
            found.append((score, bias, own))
    _, bias, own = max(found, key=lambda one: one[0], default=(0, 0, odds > 0))
    return own, bias


def _at_side(pixels: NDArray[np.uint8], side: float) -> NDArray[np.uint8]:
    size = shape_at(pixels.shape, side)[::-1]
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.HAMMING))


def _variants(
    seed: OutlinedImage, side: int, count: int, random: np.random.Generator
) -> Iterator[tuple[Singles, Bools]]:
    """The seed as it is, and then at other sizes, in other light and among other objects."""
    for number in range(count):
        zoom = 1.3 ** random.uniform(-1, 1) if number else 1
        pixels = np.atleast_3d(_at_side(seed.pixels, side * zoom)).astype(np.float32)
        inside = seed.coverage(pixels.shape)
        yield colour_planes(varied(pixels, inside, random) if number else pixels), inside > 0.5


def _sampled(planes: Singles, mask: Bools, random: np.random.Generator) -> Singles:
    """Rows of features, each followed by whether it is inside and whether it is on the edge."""
    features, inward = pixel_features(planes), depth(mask).ravel()
    edges = edge_strength(planes).ravel().astype(float) + 1e-6
    groups = inward > 0, inward < 0, (inward < 0) * edges, np.abs(inward) < 6, np.abs(inward) < 2
    rows = np.concatenate(
        [random.choice(len(g), _SAMPLES, p=g / g.sum()) for g in groups if g.any()]
    )
    targets = np.stack([inward[rows] > 0, np.abs(inward[rows]) < 1.2], axis=1)
    return np.hstack([features.reshape(len(features), -1)[:, rows].T, targets], dtype=np.float32)


def _trained(samples: Sequence[Singles]) -> PixelClassifier:
    table = np.concatenate(samples)
    return PixelClassifier(table[:, :-2], table[:, -2:])
