"""The edge or ridge that runs nearest to a rough path.

The image is straightened along the path, and the best line through that strip is found by dynamic
programming. The corridor widens only until it holds an unbroken line, so a faint vein near the path
wins over a bold margin further off. The cost does not grow with the image.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve

_CORRIDORS = (0.05, 0.1, 0.22, 0.55)  # half widths, as shares of the path's length
_LEAST_CORRIDOR = 4.0  # pixels
_STATIONS = 80  # along the path, at most
_CELLS = 90  # on each side of it, at most
_PADDING = 10  # cells beyond the corridor, which the filters read
_CLEAR = 4.0  # an unbroken line is this many times the strip's texture, nearly everywhere
_FAMILIAR = 1.5  # how much a line is favoured for looking like the line so far
_SLOPE_COST = 0.5
# Each look: the derivative across the line (1 for an edge, 2 for a ridge), its sign, its scale.
_LOOKS = [
    (order, sign, cells)
    for order, cells in ((1, 1.5), (2, 1.5), (2, 3.0), (2, 5.0))
    for sign in (1, -1)
]
_GAINS = {1: 2.5, 2: 3.0}  # a step of 1 gives 1 as an edge, and less as a ridge


@dataclass(frozen=True, eq=False)
class FoundLine:
    path: Floats  # (n, 2), evenly spaced along the rough path
    is_ridge: bool
    cell: float  # pixels: how finely it was placed
    strength: float  # which nearly all of it reaches
    is_clear: bool


def nearest_line(
    pixels: NDArray[Any], rough: Curve, so_far: Curve | None = None
) -> FoundLine | None:
    """The line between the ends of `rough`, in pixels. None if the image is flat there."""
    tried = []
    for share in _CORRIDORS:
        line = line_within(pixels, rough, max(share * rough.length, _LEAST_CORRIDOR), so_far)
        if line is not None and line.is_clear:
            return line
        tried += [line] if line else []
    # With no clear line, a wider corridor has to offer a much better one.
    ranked = [(line.strength / 1.3**n, -n) for n, line in enumerate(tried)]
    return tried[-max(ranked)[1]] if tried else None


def line_within(
    pixels: NDArray[Any], rough: Curve, reach: float, so_far: Curve | None = None
) -> FoundLine | None:
    """The best line that stays within `reach` pixels of `rough`."""
    cell = max(reach / _CELLS, rough.length / 400, 0.75)
    side = int(np.ceil(reach / cell))
    centre, across, strip = _straightened(pixels, rough, cell, side)
    colours = strip.reshape(len(strip), -1)
    if np.ptp(colours, axis=1).max() < 1e-9:
        return None
    shade = np.linalg.eigh(np.atleast_2d(np.cov(colours)))[1][:, -1]
    responses = _responses(np.tensordot(shade, strip, 1))
    texture = np.median(np.abs(responses), axis=(1, 2)) + 0.01 * responses.max() + 1e-12
    favour, ceiling = np.ones(len(_LOOKS)), np.inf
    if so_far is not None:
        earlier = _responses(np.tensordot(shade, _straightened(pixels, so_far, cell, 1)[2], 1))
        levels = np.median(earlier.max(axis=2), axis=1)
        favour[levels >= 0.8 * levels.max()] = _FAMILIAR
        ceiling = 1.5 * levels.max()  # a bolder line is no better
    gains = np.log(np.maximum(np.minimum(responses, ceiling), 0) + texture.mean())
    cells_a_station = rough.length / (len(centre) - 1) / cell
    cells = _best_paths(gains, cells_a_station)
    along = np.take_along_axis(responses, cells[..., None], axis=2)[..., 0]
    strengths = np.quantile(along, 0.2, axis=1)
    look = int((favour * (strengths + np.median(along, axis=1))).argmax())
    # Again with nothing bolder than the line itself, or it would borrow a stretch of its neighbour.
    own_level = np.log(max(np.quantile(along[look], 0.4), 0) + texture.mean()) + 0.2
    offsets = _best_paths(np.minimum(gains[[look]], own_level), cells_a_station)[0] - side
    is_clear = strengths[look] > _CLEAR * texture[look] and np.abs(offsets).max() < side
    path = centre + cell * offsets[:, None] * across
    return FoundLine(path, _LOOKS[look][0] == 2, cell, float(strengths[look]), bool(is_clear))


def sample(pixels: NDArray[Any], points: Floats) -> Floats:
    """Each channel (channels, ...) at points (..., 2)."""
    from scipy.ndimage import map_coordinates

    where = points.reshape(-1, 2).T[::-1] - 0.5
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    values = [map_coordinates(p, where, np.float64, order=1, mode="nearest") for p in planes]
    return np.nan_to_num(np.reshape(values, (len(planes), *points.shape[:-1])))


def normals(path: Floats) -> Floats:
    along = np.gradient(path, axis=0)
    across: Floats = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    return across


def _straightened(
    pixels: NDArray[Any], rough: Curve, cell: float, side: int
) -> tuple[Floats, Floats, Floats]:
    """Stations (n, 2), their normals, and the image (channels, n, cells) across each."""
    from scipy.ndimage import gaussian_filter1d

    count = int(np.clip(rough.length / 2, 4, _STATIONS))
    centre = rough.at(np.linspace(0, 1, 2 * count - 1))
    across = normals(gaussian_filter1d(centre, 2.0, axis=0, mode="nearest"))
    offsets = cell * np.arange(-side - _PADDING, side + _PADDING + 1)
    strip = sample(pixels, centre[:, None] + offsets[:, None] * across[:, None])
    return centre[::2], across[::2], gaussian_filter1d(strip, 0.8, axis=1)[:, ::2]


def _responses(strip: Floats) -> Floats:
    """How much each place is like each look: (looks, stations, cells)."""
    from scipy.ndimage import gaussian_filter1d

    strip = strip - np.median(strip)
    filtered = {
        (order, cells): gaussian_filter1d(strip, cells, order=order, mode="nearest", truncate=5)
        for order, sign, cells in _LOOKS
        if sign > 0
    }
    every = [sign * _GAINS[n] * cells**n * filtered[n, cells] for n, sign, cells in _LOOKS]
    return np.array(every)[..., _PADDING:-_PADDING]


def _best_paths(gains: Floats, cells_a_station: float) -> NDArray[np.intp]:
    """For each look, the cell at each station. It starts and ends in the middle."""
    looks, stations, width = gains.shape
    most = int(np.ceil(2 * cells_a_station))
    slopes = np.arange(-most, most + 1) / cells_a_station
    costs = _SLOPE_COST * (np.hypot(1, slopes) - 1) + 0.1 * np.abs(slopes)
    totals = np.full((stations, looks, width + 2 * most), -np.inf)
    totals[0, :, most + width // 2] = 0
    windows = sliding_window_view(totals, width, axis=2)
    for station in range(1, stations):
        arriving = (windows[station - 1] - costs[:, None]).max(axis=1)
        totals[station, :, most:-most] = arriving + gains[:, station]
    cells = np.full((looks, stations), width // 2)
    for station in range(stations - 1, 0, -1):
        before = windows[station - 1, np.arange(looks), :, cells[:, station]] - costs
        cells[:, station - 1] = cells[:, station] + before.argmax(axis=1) - most
    return cells
