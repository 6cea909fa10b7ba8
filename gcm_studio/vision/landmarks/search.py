"""Finds the specimen: one linear template, tried at every place, turn and size, and mirrored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, linalg, ndimage

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.vision.gradients import pooling
from gcm_studio.vision.landmarks.descriptors import SidedImage
from gcm_studio.vision.landmarks.shape_prior import Pose
from gcm_studio.vision.pyramid import Pyramid, Singles

TURNS = 24
_CELL = 1 / 7  # of the span: the spacing of the template's cells
_MARGIN = 0.3  # of the span: how far from a landmark the template reaches
_PIXELS = 3  # to a step of the feature maps, which is half a cell
_HARMONICS = (1, 2, 3, 4)  # of the gradient's direction: turning a feature is then a product
_TILE = 64  # steps each way, of the pieces that are correlated at once
_FAINT = 0.03  # a gradient below this, in the image's range, is not raised to full strength
_COLOUR = 0.5  # its weight beside the edges'

_EXAMPLES = 2500
_RIDGE = 0.02
_SIZES = {1.0: 0.4, 0.9: 0.1, 1.11: 0.1, 0.7: 0.2, 1.4: 0.2}  # and their shares of the examples
_SCATTERS = (0.03, 0.06, 0.25, np.nan)  # SDs of their places in spans; the last is anywhere
_PLACE_WITHIN, _TURN_WITHIN, _SIZE_WITHIN = 0.08, 0.25, 0.17  # SDs of the peak that is learnt


@dataclass(frozen=True, eq=False)
class _Maps:
    """Features of a whole image, for one size of specimen."""

    planes: Singles  # (channels, rows, columns): the harmonics' real and imaginary parts come last
    span: float  # in pixels

    @property
    def step(self) -> float:
        return self.span * _CELL / 2


def _maps(image: Pyramid, span: float) -> _Maps:
    spacing = span * _CELL / 2 / _PIXELS
    columns, rows = (math.ceil(side / spacing / _PIXELS) for side in (image.width, image.height))
    x, y = (
        (np.arange(-1, count * _PIXELS + 1, dtype=np.float32) + 0.5) * np.float32(spacing)
        for count in (columns, rows)
    )
    places = (x[None] + 1j * y[:, None]).astype(np.complex64)
    brightness = image.brightness(places, spacing)
    gradient = np.empty((rows * _PIXELS, columns * _PIXELS), np.complex64)
    gradient.real = brightness[1:-1, 2:] - brightness[1:-1, :-2]
    gradient.imag = brightness[2:, 1:-1] - brightness[:-2, 1:-1]
    size = np.abs(gradient) + np.float32(1e-6)
    contrast = ndimage.uniform_filter(size, 4 * _PIXELS + 1) + np.float32(_FAINT)
    gradient /= size
    strength = size / contrast
    planes, harmonic = [brightness[1:-1, 1:-1], strength], strength
    for _ in _HARMONICS:
        harmonic = harmonic * gradient
        planes += [harmonic.real, harmonic.imag]
    down, across = (
        pooling(count * _PIXELS, tuple((np.arange(count) + 0.5) * _PIXELS - 0.5), _PIXELS)
        for count in (rows, columns)
    )
    middles = places[1 + _PIXELS // 2 : -1 : _PIXELS, 1 + _PIXELS // 2 : -1 : _PIXELS]
    colour = image.colour(middles, 2 * spacing * _PIXELS)
    colour -= np.median(colour, axis=(1, 2), keepdims=True)
    return _Maps(np.concatenate([_COLOUR * colour, down @ np.array(planes) @ across.T]), span)


def _turned(values: Singles, turns: NDArray[np.complex64], mirrored: NDArray[np.bool_]) -> None:
    """Makes features (n, cells, channels) those that the specimen's own frame would show."""
    harmonics = values[..., -2 * len(_HARMONICS) :].view(np.complex64)
    harmonics.imag *= np.where(mirrored, -1, 1).astype(np.float32)[:, None, None]
    harmonics *= turns.conj()[:, None, None] ** np.array(_HARMONICS)


class SpecimenSearch:
    """Ridge regression tells the seeds from their backgrounds, and from themselves turned."""

    def __init__(self, mean: Complexes, views: Sequence[SidedImage], poses: Sequence[Pose]) -> None:
        along = np.arange(-8, 9) * _CELL
        cells = (along[None] + 1j * along[:, None]).ravel()
        between = mean + (mean[:, None] - mean) * np.linspace(0, 0.5, 4)[:, None, None]
        self._cells = cells[np.abs(cells[:, None] - between.ravel()).min(axis=1) <= _MARGIN]
        self._reach = math.ceil(np.abs(self._cells).max() * 2 / _CELL) + 1
        random = np.random.default_rng(0)
        each = max(200, _EXAMPLES // len(views))
        pairs = zip(views, poses, strict=True)
        self._by_seed = [self._examples(view, pose, each, random) for view, pose in pairs]
        features, wanted = (np.concatenate(parts) for parts in zip(*self._by_seed, strict=True))
        self._gram, self._sum = features.T @ features, features.T @ wanted
        self._gram[np.diag_indices_from(self._gram)] += _RIDGE * each

    def _examples(
        self, view: SidedImage, pose: Pose, count: int, random: np.random.Generator
    ) -> tuple[Singles, Singles]:
        """Features at poses round the seed's and all over its image, and how right each is."""
        image, span, found, wanted = view.image, abs(pose.axis), [], []
        for size, share in _SIZES.items():
            number = round(count * share)
            scatter = random.choice(_SCATTERS, number)
            centres = pose.centre + span * scatter * random.normal(size=2 * number).view(complex)
            x, y = random.random((2, number))
            anywhere = image.width * x + (-1j if view.mirrored else 1j) * image.height * y
            centres = np.where(np.isnan(scatter), anywhere, centres)
            turns = np.where(
                scatter == _SCATTERS[0],
                random.normal(0, _TURN_WITHIN / 2.5, number),
                random.uniform(-np.pi, np.pi, number),
            )
            off = (np.abs(centres - pose.centre) / span / _PLACE_WITHIN) ** 2
            off += (turns / _TURN_WITHIN) ** 2 + (math.log(size) / _SIZE_WITHIN) ** 2
            axes = np.exp(1j * turns) * pose.axis / span
            found.append(self._features(_maps(image, span * size), view, centres, axes))
            wanted.append(np.exp(-0.5 * np.minimum(off, 30)))
        features = np.concatenate(found)
        features = np.column_stack([features, np.full(len(features), 3, np.float32)])
        return features, np.concatenate(wanted).astype(np.float32)

    def _features(
        self, maps: _Maps, view: SidedImage, centres: Complexes, turns: Complexes
    ) -> Singles:
        places = centres[:, None] + maps.span * turns[:, None] * self._cells
        places = (places.conj() if view.mirrored else places) / maps.step - (0.5 + 0.5j)
        padded = np.pad(maps.planes, ((0, 0), (1, 1), (1, 1)))
        _, rows, columns = padded.shape
        table = np.ascontiguousarray(padded.reshape(len(padded), -1).T)
        x, y = (places.real + 1).clip(0, columns - 1.001), (places.imag + 1).clip(0, rows - 1.001)
        values = np.zeros((*places.shape, len(padded)), np.float32)
        for row, column, share in _corners(x, y):
            values += table[row * columns + column] * share[..., None]
        _turned(values, turns.astype(np.complex64), np.full(len(turns), view.mirrored))
        return values.reshape(len(centres), -1)

    def template(self, without: int | None = None) -> "Template":
        """As learnt from all seeds, or without one."""
        gram, total = self._gram, self._sum
        if without is not None:
            features, wanted = self._by_seed[without]
            gram, total = gram - features.T @ features, total - features.T @ wanted
        weights = linalg.cho_solve(linalg.cho_factor(gram), total)
        turns = np.tile(np.exp(2j * np.pi * np.arange(TURNS) / TURNS), 2)
        mirrored = np.arange(2 * TURNS) >= TURNS
        values = np.tile(weights[:-1].reshape(len(self._cells), -1), (2 * TURNS, 1, 1))
        undone = np.where(mirrored, turns, turns.conj())
        _turned(values, undone.astype(np.complex64), mirrored)
        places = turns[:, None] * self._cells * 2 / _CELL
        places = np.where(mirrored[:, None], places.conj(), places)
        planes = np.zeros((_TILE, _TILE, 2 * TURNS, values.shape[2]), np.float32)
        pose = np.arange(2 * TURNS)[:, None]
        for row, column, share in _corners(places.real + self._reach, places.imag + self._reach):
            planes[row, column, pose] += values * share[..., None]
        spectra = fft.rfft2(planes, axes=(0, 1)).conj().reshape(-1, *planes.shape[2:])
        return Template(spectra, self._reach)


@dataclass(frozen=True, eq=False)
class Template:
    spectra: NDArray[np.complex64]  # (frequencies, poses, channels): each turn, then each mirrored
    reach: int  # in steps

    def scores(self, image: Pyramid, span: float, poses: int) -> tuple[Singles, float]:
        """The score (rows, columns, poses) of the first poses, and the pixels between rows."""
        maps, reach = _maps(image, span), self.reach
        channels, rows, columns = maps.planes.shape
        stride = _TILE - 2 * reach
        down, across = math.ceil(rows / stride), math.ceil(columns / stride)
        shape = (down * stride + 2 * reach, across * stride + 2 * reach, channels)
        padded = np.zeros(shape, np.float32)
        padded[reach : reach + rows, reach : reach + columns] = np.moveaxis(maps.planes, 0, 2)
        windows = np.lib.stride_tricks.sliding_window_view(padded, (_TILE, _TILE), axis=(0, 1))
        strips = []
        for tiles in windows[::stride, ::stride]:
            spectra = fft.rfft2(tiles.transpose(2, 3, 1, 0), axes=(0, 1))
            products = self.spectra[:, :poses] @ spectra.reshape(-1, channels, across)
            products = products.reshape(_TILE, -1, poses, across)
            kept = fft.ifft(products, axis=0, overwrite_x=True)[: min(stride, rows)]
            kept = fft.irfft(kept, axis=1)[:, :stride]
            strips.append(kept.transpose(0, 3, 1, 2).reshape(len(kept), -1, poses)[:, :columns])
        return np.concatenate(strips)[:rows], maps.step


def _corners(x: Floats, y: Floats) -> list[tuple[Ints, Ints, Singles]]:
    """The rows, columns and bilinear weights of the four cells round each place."""
    left, top = np.floor(x).astype(np.int64), np.floor(y).astype(np.int64)
    right, low = (x - left).astype(np.float32), (y - top).astype(np.float32)
    return [
        (top + down, left + across, (low if down else 1 - low) * (right if across else 1 - right))
        for down in (0, 1)
        for across in (0, 1)
    ]
