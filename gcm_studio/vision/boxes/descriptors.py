"""Describes a box by the mean edges, colour and features in a grid of cells over and round it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import uniform_filter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.vision.boxes.anchors import around, sides, sizes
from gcm_studio.vision.gradients import DIRECTIONS
from gcm_studio.vision.pyramid import Singles

BOX_PIXELS = 32  # the size to which a box is scaled before its edges are measured
SYMMETRIES = 8  # the bits of one say: flip x, flip y, and then swap x and y
_MOST_PIXELS = 2e6  # of an enlarged image
_DARK = 24.0  # grey levels added before a logarithm or a ratio, to keep noise in shadows down
_FAINT = 0.03  # a gradient of log brightness, under which an edge is not raised to full strength
_CAST = 0.7  # the share of an image's median colour that is put down to its lighting
_HUE, _IN_VIEW = 1.5, 0.3  # weights, beside that of brightness
_CONTRAST_SD, _LIGHT_SD, _SIZE_SD = 0.35, 0.05, 0.25  # of logarithms, in varied examples
_BATCH = 2048  # boxes that are described at once, which bounds the memory
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_UNITS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class BoxDescriptors:
    """Of n boxes. The outermost cells lie outside the box."""

    edges: Singles  # (n, rows, columns, DIRECTIONS)
    colours: Singles  # (n, rows, columns, 4): brightness, two of colour, and the share in view
    layout: Singles  # (n, rows, columns, channels) of the features
    content: Singles  # (n, more channels) of the features, over the whole box
    shape: Singles  # (n, 2) logarithms of the width and height

    def parts(self) -> list[Singles]:
        return [self.edges, self.colours, self.layout, self.content, self.shape]

    def take(self, rows: NDArray[Any]) -> "BoxDescriptors":
        return BoxDescriptors(*(part[rows] for part in self.parts()))

    def varied(self, random: np.random.Generator) -> "BoxDescriptors":
        """As if each object were of another size and contrast, and in another light."""

        def noise(spread: float, *shape: int) -> Singles:
            return random.normal(0, spread, (len(self.shape), *shape)).astype(np.float32)

        contrast = np.exp(noise(_CONTRAST_SD, 1, 1, 1))
        tones = self.colours[..., :3]
        mean = tones.mean(axis=(1, 2), keepdims=True)
        tones = (tones - mean) * contrast + mean * np.sqrt(contrast) + noise(_LIGHT_SD, 1, 1, 3)
        colours = np.concatenate([tones, self.colours[..., 3:]], axis=-1)
        edges, shape = self.edges * contrast ** np.float32(0.3), self.shape + noise(_SIZE_SD, 1)
        return BoxDescriptors(np.asarray(edges), colours, self.layout, self.content, shape)

    def turned(self, symmetry: int) -> "BoxDescriptors":
        """As if the image had been flipped. The features are taken to move without changing."""
        grids, order = [self.edges, self.colours, self.layout], np.arange(DIRECTIONS)
        shape = self.shape
        if symmetry & 1:
            grids, order = [g[:, :, ::-1] for g in grids], np.roll(order[::-1], DIRECTIONS // 2 + 1)
        if symmetry & 2:
            grids, order = [g[:, ::-1] for g in grids], np.roll(order[::-1], 1)
        if symmetry & 4:
            grids = [g.swapaxes(1, 2) for g in grids]
            order, shape = np.roll(order[::-1], DIRECTIONS // 4 + 1), shape[:, ::-1]
        edges = grids[0][..., order] if symmetry else grids[0]
        return BoxDescriptors(edges, grids[1], grids[2], self.content, shape)


def turned_offsets(offsets: Floats, symmetry: int) -> Floats:
    """What `BoxDescriptors.turned` does to the offsets from a box to its object."""
    flipped = offsets * np.array([-1 if symmetry & 1 else 1, -1 if symmetry & 2 else 1, 1, 1])
    return np.asarray(flipped[:, [1, 0, 3, 2]] if symmetry & 4 else flipped)


def joined(batches: list[BoxDescriptors]) -> BoxDescriptors:
    parts = zip(*(batch.parts() for batch in batches), strict=True)
    return BoxDescriptors(*(np.concatenate(part) for part in parts))


class SummedArea:
    """Gives the mean of planes (rows, columns, channels) over any rectangles of an image."""

    def __init__(self, planes: Singles, width: int, height: int) -> None:
        rows, columns, channels = planes.shape
        self._scale = (columns / width, rows / height)
        # Sums about the mean stay small enough for single precision.
        self._mean = planes.mean(axis=0).mean(axis=0)
        self._sums = np.zeros((rows + 1, columns + 1, channels), np.float32)
        np.cumsum(planes - self._mean, axis=0, out=self._sums[1:, 1:])
        np.cumsum(self._sums, axis=1, out=self._sums)

    def means(self, xs: Floats, ys: Floats) -> Singles:
        """(n, rows, columns, channels) between lines (n, columns + 1) and (n, rows + 1).

        Beyond the image, its edge goes on.
        """
        rows, columns, channels = self._sums.shape
        left, across, widths = _lines(xs * self._scale[0], columns - 1)
        top, down, heights = _lines(ys * self._scale[1], rows - 1)
        flat, first = self._sums.reshape(-1, channels), top[:, :, None] * columns + left[:, None]
        across, down = across[:, None, :, None], down[:, :, None, None]
        upper = _between(flat.take(first, axis=0), flat.take(first + 1, axis=0), across)
        first += columns
        lower = _between(flat.take(first, axis=0), flat.take(first + 1, axis=0), across)
        means = np.diff(np.diff(_between(upper, lower, down), axis=1), axis=2)
        means /= (heights[:, :, None] * widths[:, None])[..., None]
        means += self._mean
        return means


def _lines(places: Floats, count: int) -> tuple[NDArray[np.intp], Singles, Singles]:
    """The cell of each line, how far into it or beyond it the line lies, and the lines' gaps."""
    cells = places.clip(0, count - 1).astype(np.intp)
    return cells, (places - cells).astype(np.float32), np.diff(places).astype(np.float32)


def _between(start: Singles, end: Singles, share: Singles) -> Singles:
    end -= start
    end *= share
    end += start
    return end


class DescribedImage:
    """An image whose boxes can be described. `layout` and `content` are grids that tile it."""

    def __init__(self, pixels: NDArray[np.uint8], layout: Singles, content: Singles) -> None:
        self._image = Image.fromarray(pixels).convert("RGB")
        self.width, self.height = self._image.size
        self._layout = SummedArea(layout, self.width, self.height)
        self._content = SummedArea(content, self.width, self.height)
        self._levels: dict[int, SummedArea] = {}
        step = max(1, max(self._image.size) // 100)
        usual = np.median(_colours(np.asarray(self._image)[::step, ::step]), axis=(0, 1))
        self._cast = (usual * _CAST).astype(np.float32)
        room = math.log2(_MOST_PIXELS / (self.width * self.height))
        self._finest = -int(min(max(room, 0), 2))

    def describe(self, boxes: Floats, cells: int) -> BoxDescriptors:
        """Of one box or more, with `cells` cells each way inside each."""
        steps, levels = np.arange(-1, cells + 2) / cells, self._level_of(sizes(boxes))
        xs, ys = (boxes[:, [k]] + steps * sides(boxes)[:, [k]] for k in (0, 1))
        fine = np.empty((len(boxes), cells + 2, cells + 2, DIRECTIONS + 4), np.float32)
        for level in np.unique(levels).tolist():
            own = levels == level
            fine[own] = self._fine(level, xs[own], ys[own])
        return self._descriptors(boxes, fine, self._layout.means(xs, ys))

    def anchors(self, shape: Floats, cells: int) -> Iterator[tuple[Floats, BoxDescriptors]]:
        """Boxes of one width and height, on a grid over the whole image, in batches."""
        step, window = shape / cells, (cells + 2, cells + 2)
        xs, ys = (
            _spread(side, one, cells)
            for side, one in zip((self.width, self.height), step.tolist(), strict=True)
        )
        level = int(self._level_of(np.sqrt(shape.prod())))
        batch = max(1, _BATCH // len(xs))
        for first in range(0, len(ys) - cells - 2, batch):
            lines = ys[first : first + batch + cells + 2]
            down, across = np.indices((len(lines) - cells - 2, len(xs) - cells - 2)).reshape(2, -1)
            # Every other one, as on a chessboard, is nearly as close to any box as all would be.
            taken = (first + down + across) % 2 == 0
            down, across = down[taken], across[taken]
            if not len(down):
                continue
            fine, layout = (
                np.moveaxis(sliding_window_view(means[0], window, (0, 1)), 2, -1)[down, across]
                for means in (
                    self._fine(level, xs[None], lines[None]),
                    self._layout.means(xs[None], lines[None]),
                )
            )
            boxes = around(np.column_stack([xs[across + 1], lines[down + 1]]) + shape / 2, shape)
            yield boxes, self._descriptors(boxes, fine, layout)

    def _descriptors(self, boxes: Floats, fine: Singles, layout: Singles) -> BoxDescriptors:
        content = self._content.means(boxes[:, ::2], boxes[:, 1::2])[:, 0, 0]
        shape = np.log(sides(boxes)).astype(np.float32)
        return BoxDescriptors(
            fine[..., :DIRECTIONS], fine[..., DIRECTIONS:], layout, content, shape
        )

    def _fine(self, level: int, xs: Floats, ys: Floats) -> Singles:
        if level not in self._levels:
            self._levels[level] = SummedArea(self._planes(level), self.width, self.height)
        means = self._levels[level].means(xs, ys)
        across, down = (
            np.diff(lines.clip(0, side)) / np.diff(lines)
            for lines, side in ((xs, self.width), (ys, self.height))
        )
        in_view = (down[:, :, None] * across[:, None])[..., None].astype(np.float32)
        edges = np.sqrt(np.maximum(means[..., :DIRECTIONS], 0) * in_view)
        return np.concatenate(
            [edges, means[..., DIRECTIONS:], in_view * np.float32(_IN_VIEW)], axis=-1
        )

    def _level_of(self, box_sizes: Floats) -> NDArray[np.intp]:
        """Levels are a factor of √2 apart, and level 0 is the image itself."""
        levels = np.rint(2 * np.log2(box_sizes / BOX_PIXELS)).astype(np.intp)
        return np.asarray(np.maximum(levels, self._finest))

    def _planes(self, level: int) -> Singles:
        """Edge directions and colours, at half the level's resolution."""
        columns, rows = (max(2, round(side * 2 ** (-level / 2) / 2)) for side in self._image.size)
        image = self._image.resize((2 * columns, 2 * rows), Image.Resampling.BILINEAR)
        brightness = np.log(np.asarray(image.convert("L"), np.float32) + np.float32(_DARK))
        down, across = np.gradient(brightness)
        size = np.sqrt(across * across + down * down) + np.float32(1e-6)
        scale = np.sqrt(size * (uniform_filter(size, BOX_PIXELS // 2 + 1) + np.float32(_FAINT)))
        gradient = np.stack([across / scale, down / scale], axis=-1)
        edges = np.zeros((rows * columns, DIRECTIONS), np.float32)
        for row, column in np.ndindex(2, 2):
            along = gradient[row::2, column::2].reshape(-1, 2) @ _UNITS
            edges += np.square(np.maximum(along, 0, out=along), out=along)
        colours = _colours(np.asarray(image.reduce(2))) - self._cast
        return np.concatenate([edges.reshape(rows, columns, -1), colours], axis=-1)


def _spread(side: int, step: float, cells: int) -> Floats:
    """Grid lines about the middle of an image, for boxes that reach a cell beyond it at most."""
    count = max(math.ceil(side / step) + 1, cells) + 2
    return np.asarray(side / 2 + step * (np.arange(count + 1) - count / 2), np.float64)


def _colours(pixels: NDArray[Any]) -> Singles:
    """Log brightness, red against green, and blue against yellow."""
    red, green, blue = np.moveaxis(pixels.astype(np.float32), 2, 0)
    total = (red + green + blue) / 3 + np.float32(_DARK)
    hues = (_HUE * (red - green) / total, _HUE * (blue - (red + green) / 2) / total)
    return np.stack([np.log(total), *hues], axis=-1)
