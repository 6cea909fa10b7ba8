"""The built-in method: finds a specimen by the colour and texture of a few outlined ones."""

from collections.abc import Iterator, Sequence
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
from gcm_studio.vision.outlines.regions import coverage, depth, main_part, smoothed
from gcm_studio.vision.outlines.shapes import SeedShapes
from gcm_studio.vision.outlines.variants import varied
from gcm_studio.vision.pyramid import Singles

_SPECIMEN = 80.0  # pixels: the root of a specimen's area in the image that is classified
_SIDES = (256, 512)  # the least and the greatest longer side of that image
_VARIANTS = 16  # of all seeds together, in other light and at other sizes
_SAMPLES = 1200  # of each variant: inside, outside, near the edge and on it
_EDGE_COST, _ROUNDS, _OWN_COLOURS, _SHAPE = 6.0, 2, 0.5, 2.0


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

    def find(self, pixels: NDArray[np.uint8], without: int | None = None) -> CoarseMask:
        """`without` is the number of a seed to leave out, which means learning again."""
        others = [rows for k, rows in enumerate(self._samples) if k != without]
        classifier = self._classifier if without is None else _trained(others)
        planes = colour_planes(_at_side(pixels, self.side))
        odds, rim = classifier.log_odds(pixel_features(planes))
        shapes = SeedShapes([mask for k, mask in enumerate(self._masks) if k != without])
        return CoarseMask(smoothed(_adapted(planes, odds, rim, shapes), 0.6) - 0.5, chance(odds))


def _adapted(planes: Singles, odds: Singles, rim: Singles, shapes: SeedShapes) -> Singles:
    """The region, found again with the colours that this image shows inside and outside it."""
    edges, bins = edge_strength(planes), colour_bins(smoothed(planes, 0.6))
    odds = odds.clip(-4, 4)
    flat = np.exp(-edges / (2 * edges.mean() + np.float32(1e-6)))
    cost = _EDGE_COST * (np.float32(0.05) + flat * (1 - chance(rim)))
    region = best_region(odds, cost)
    for _ in range(_ROUNDS):
        own = main_part(region > 0.5, chance(odds))
        if not own.any():
            break
        inward = depth(own)
        near = np.exp(np.minimum(inward, 0) / 30) * ~own
        colours = (log_frequency(bins, own) - log_frequency(bins, near)).clip(-4, 4)
        prior = (depth(shapes.fitted(own)) / 6).clip(-1, 1)
        region = best_region(odds + _OWN_COLOURS * colours + _SHAPE * prior, cost)
    return region


def shape_at(shape: tuple[int, ...], side: float) -> tuple[int, int]:
    rows, columns = (max(8, round(n * side / max(shape[:2]))) for n in shape[:2])
    return rows, columns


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
