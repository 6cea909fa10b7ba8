"""How far a proposed outline can be trusted, from how it compares with the seeds and its image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.vision.outlines.learnt import OutlinedImage
from gcm_studio.vision.outlines.regions import coverage, depth, main_part, resized, shape_at
from gcm_studio.vision.outlines.shapes import SeedShapes
from gcm_studio.vision.pyramid import Singles

_SIDE = 256
_FAINT = 0.35  # the mean likeness inside an outline
_RIVAL = 0.5  # of the outline's area
_FLAGGED = 0.085  # the uncertainty from which an outline is flagged
_ON_BORDER = 0.001  # of the image
_USUAL_SHAPE = (0.15, 0.3)  # bounds on 1 - IoU of two right outlines, fitted to each other


@dataclass(frozen=True)
class OutlineCheck:
    uncertainty: float  # the expected 1 - IoU
    flag: str


class OutlineChecker:
    def __init__(self, seeds: Sequence[OutlinedImage]) -> None:
        masks = [seed.coverage(shape_at(seed.pixels.shape, _SIDE)) > 0.5 for seed in seeds]
        self._shapes = SeedShapes(masks)
        pairs = [(mask, masks[:k] + masks[k + 1 :]) for k, mask in enumerate(masks)]
        gaps = [1 - SeedShapes(others).similarity(mask) for mask, others in pairs if others]
        self._usual = float(np.clip(1.5 * max(gaps, default=0.15), *_USUAL_SHAPE))
        self._seeds_are_cut = any(_is_cut(seed.outline) for seed in seeds)

    def check(self, outline: Floats, shape: tuple[int, ...], likeness: Singles) -> OutlineCheck:
        """`outline` is in shares of an image of that shape, which `likeness` covers."""
        small = shape_at(shape, _SIDE)
        own, like = coverage(outline * small[::-1], small) > 0.5, resized(likeness, small)
        if not own.any() or like[own].mean() < _FAINT:
            return OutlineCheck(1.0, "Nothing in the image looks like the seeds.")
        unlike, disputed, rival = self.signs(own, like)
        of_shape, of_look = 1.5 * max(0.0, unlike - self._usual), 0.6 * disputed
        uncertainty, flag = min(1.0, 0.01 + 0.1 * unlike + of_shape + of_look), ""
        if rival > _RIVAL:
            uncertainty = max(uncertainty, _FLAGGED)
            flag = "Another object looks like the seeds too."
        elif uncertainty >= _FLAGGED and of_shape > of_look:
            flag = "Its shape is unlike the seeds'."
        elif uncertainty >= _FLAGGED:
            flag = "It may miss a part of the specimen, or take in background."
        elif _is_cut(outline) and not self._seeds_are_cut:
            flag = "It touches the border."
        return OutlineCheck(uncertainty, flag)

    def signs(self, own: Bools, like: Singles) -> tuple[float, float, float]:
        """How unlike the seeds' shapes it is, and two areas as shares of its own.

        One is where the likeness contradicts it, away from its edge. The other is that of the
        largest separate object.
        """
        area, joined = np.count_nonzero(own), main_part(own | (like > 0.5), own)
        wrong = np.where(own, 1 - like, like * joined) * (np.abs(depth(own)) > 1.5)
        disputed = float((2 * wrong - 0.6).clip(0, 1).sum() / area)
        rival = np.count_nonzero(main_part((like > 0.6) & ~joined)) / area
        return 1 - self._shapes.similarity(own), disputed, float(rival)


def _is_cut(outline: Floats) -> bool:
    return bool(outline.min() < _ON_BORDER or outline.max() > 1 - _ON_BORDER)
