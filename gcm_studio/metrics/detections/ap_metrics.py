"""The rules by which detections are scored, as data."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats

COCO_THRESHOLDS = np.linspace(0.5, 0.95, 10)
COCO_CAPS = (1, 10, 100)  # detections of one class on one image
COCO_SIZES = np.array([[0, 1e10], [0, 32**2], [32**2, 96**2], [96**2, 1e10]])  # all, s, m, l


class ApMetric(StrEnum):
    VOC07 = "voc07"
    VOC12 = "voc12"
    COCO = "coco"


@dataclass(frozen=True)
class Scoring:
    """A metric, and the IoU at which its curves and matches are given."""

    metric: ApMetric = ApMetric.COCO
    iou: float = 0.5

    @property
    def is_coco(self) -> bool:
        return self.metric == ApMetric.COCO

    @property
    def thresholds(self) -> Floats:
        """Every IoU at which boxes are matched. The last is always `iou`."""
        if not self.is_coco:
            return np.array([self.iou])
        return np.append(COCO_THRESHOLDS, min(self.iou, 1 - 1e-10))

    @property
    def pad(self) -> float:
        """What is added to a width or height: VOC counts both edge pixels."""
        return 0.0 if self.is_coco else 1.0

    @property
    def cap(self) -> float:
        return COCO_CAPS[-1] if self.is_coco else np.inf

    def in_size(self, areas: Floats) -> Bools:
        """(sizes, n): which size ranges each area falls in. The first is all sizes."""
        if not self.is_coco:
            return np.ones((1, len(areas)), dtype=bool)
        # A width of 32 comes back from its corners as 32 ± 1e-14, which must not cross a limit.
        areas = areas.round(7)
        return (areas >= COCO_SIZES[:, :1]) & (areas <= COCO_SIZES[:, 1:])

    def describe(self, *, at_iou: bool = False) -> str:
        """The words that stand beside a score.

        >>> Scoring(ApMetric.COCO).describe(), Scoring(ApMetric.VOC07, 0.3).describe()
        ('coco, IoU 0.50:0.95', 'voc07, IoU 0.30')
        """
        if self.is_coco and not at_iou:
            return "coco, IoU 0.50:0.95"
        return f"{self.metric}, IoU {np.format_float_positional(self.iou, min_digits=2)}"
