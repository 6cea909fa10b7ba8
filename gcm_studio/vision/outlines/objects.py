"""Choosing one connected object of a mask, with no label kept for each pixel."""

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Ints

_BAND_PIXELS = 500_000  # labelled at once; a label takes four bytes


class MaskObjects:
    """The objects of a mask, numbered from 1. Pixels that meet at a corner are joined.

    Bands of rows are labelled one by one, and parts that touch across two bands are then united.
    """

    def __init__(self, bits: NDArray[np.uint8], width: int, counted: Bools | None = None) -> None:
        """`bits` are the mask's rows, from `np.packbits`.

        With `counted`, only those pixels add to `areas`.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        self._bits, self._width, self._step = bits, width, max(1, _BAND_PIXELS // width)
        self._before = [0]  # for each band, the parts in those above it
        areas, touching = [np.zeros(1, np.int64)], [np.zeros((2, 0), np.int64)]
        above = np.zeros(width, np.int64)
        for band, top in enumerate(range(0, len(bits), self._step)):
            labels, count = self._labels(band)
            own = labels if counted is None else labels[counted[top : top + self._step]]
            areas.append(np.bincount(own.ravel(), minlength=count + 1)[1:])
            first, last = (np.where(row, row + self._before[-1], 0) for row in labels[[0, -1]])
            for pair in ((above, first), (above[1:], first[:-1]), (above[:-1], first[1:])):
                touching.append(np.stack(pair)[:, np.all(pair, axis=0)])
            above = last
            self._before.append(self._before[-1] + count)
        upper, lower = np.hstack(touching)
        parts = self._before[-1] + 1
        links = coo_array((np.ones(len(upper), bool), (upper, lower)), shape=(parts, parts))
        self._object_of: Ints = connected_components(links, directed=False)[1]
        self.areas = np.bincount(self._object_of, np.concatenate(areas)).astype(np.int64)

    def at(self, row: int, column: int) -> int:
        """0 on the background."""
        band, row = divmod(row, self._step)
        label = self._labels(band)[0][row, column]
        return int(self._object_of[label + self._before[band]]) if label else 0

    def first_pixel(self, number: int) -> tuple[int, int]:
        """The row and column of the leftmost pixel in an object's top row."""
        part = int((self._object_of == number).argmax())
        band = int(np.searchsorted(self._before, part)) - 1
        labels = self._labels(band)[0]
        row, column = divmod(int((labels == part - self._before[band]).argmax()), labels.shape[1])
        return band * self._step + row, column

    def _labels(self, band: int) -> tuple[Ints, int]:
        from scipy import ndimage

        bits = self._bits[band * self._step : (band + 1) * self._step]
        rows = np.unpackbits(bits, axis=1, count=self._width)
        labels, count = ndimage.label(rows, structure=np.ones((3, 3)))
        return labels, count
