"""One of SAM's masks, without its specks and holes, as outlines and a box."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners, areas, as_array, between
from gcm_studio.model.item_image import PixelFrame

_LEAST_LOGIT = 1e-3
_ALIKE, _PLAUSIBLE = 1.5, 1.7  # factors of size: among a class's boxes, and of a mask against them
_PART_SHARE = 0.2  # of the largest part's area: within a rough box, smaller ones are specks


@dataclass(frozen=True, eq=False)
class MaskCandidate:
    logits: NDArray[np.float32]  # over the crop; above 0 is inside
    frame: PixelFrame  # from the cells of `logits` to the item's coordinates
    parts: list[Floats]  # the edge of each piece, in the item's coordinates
    crop: Corners | None

    @property
    def corners(self) -> Corners:
        vertices = np.vstack(self.parts).round(2)
        return between(*vertices.min(axis=0).tolist(), *vertices.max(axis=0).tolist())

    @property
    def cells_across(self) -> float:
        """Its longer side, in cells of the mask: a measure of how closely it can fit."""
        return float((np.ptp(np.vstack(self.parts), axis=0) / np.abs(self.frame.stretch)).max())

    def covers(self, point: Floats) -> bool:
        column, row = np.floor(self.frame.to_pixels(point)).astype(int)
        rows, columns = self.logits.shape
        return bool(0 <= row < rows and 0 <= column < columns and self.logits[row, column] > 0)


def mask_candidate(
    logits: NDArray[np.float32],
    frame: PixelFrame,
    crop: Corners | None,
    clicks: Floats,
    boxed: bool,
) -> MaskCandidate | None:
    """The pieces nearest to `clicks` (n, 2) and, if `boxed`, the large ones. None if empty."""
    from scipy import ndimage
    from skimage.measure import find_contours

    labels, count = ndimage.label(logits > 0)
    if not count:
        return None
    areas = np.bincount(labels.ravel())[1:]
    wanted = list(np.flatnonzero(areas >= _PART_SHARE * areas.max()) + 1) if boxed else []
    rows, columns = np.nonzero(labels)
    for x, y in frame.to_pixels(clicks) - 0.5:
        nearest = np.hypot(columns - x, rows - y).argmin()
        wanted.append(labels[rows[nearest], columns[nearest]])
    inside = ndimage.binary_fill_holes(np.isin(labels, wanted))
    strength = np.maximum(np.abs(logits), _LEAST_LOGIT)
    tidy = np.where(inside, strength, -strength).astype(np.float32)
    # With its own value negated beyond the border, a piece that is cut off ends on the border.
    padded = -np.pad(strength, 1, mode="edge")
    padded[1:-1, 1:-1] = tidy
    parts = [frame.to_item(edge[:, ::-1] - 0.5) for edge in find_contours(padded, 0.0)]
    return MaskCandidate(tidy, frame, parts, crop) if parts else None


def usual_size_first(masks: list[MaskCandidate], boxes: Floats) -> list[MaskCandidate]:
    """If `boxes` (n, 4) are mostly alike in size, masks of about that size come first.

    From one click, SAM often rates a glint or a clump of cells above the cell itself.
    """
    if len(boxes) < 2 or not masks:
        return masks
    sizes = np.log(np.maximum(areas(boxes), 1e-9)) / 2
    usual = np.median(sizes)
    if np.mean(np.abs(sizes - usual) <= np.log(_ALIKE)) < 2 / 3:
        return masks
    own = np.log(np.maximum(areas(as_array(mask.corners for mask in masks)), 1e-9)) / 2
    is_odd = np.abs(own - usual) > np.log(_PLAUSIBLE)
    return [masks[index] for index in np.argsort(is_odd, kind="stable")]
