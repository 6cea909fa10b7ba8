"""The entries of a COCO file, and the corners and scores of their boxes."""

from collections.abc import Sequence
from itertools import chain
from typing import Annotated

import numpy as np
from msgspec import Meta, Raw, Struct

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.box_rules import (
    check_pixels,
    corners_from_sizes,
)
from gcm_studio.formats.boxes.coco.numbering import CocoId
from gcm_studio.formats.parsing.table import MAX_REPEAT
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted

_Side = Annotated[float, Meta(ge=0, le=1e9)]


class CocoBox(Struct, gc=False):
    image_id: CocoId
    category_id: CocoId
    score: float | None = None
    keypoints: Raw = Raw()


class CocoResult(CocoBox, gc=False, kw_only=True):
    bbox: tuple[float, float, float, float] | None = None
    file_name: str = ""
    category_name: str = ""

    def __post_init__(self) -> None:
        if self.bbox is None and not self.keypoints:
            raise ValueError("a result with no `keypoints` is missing required field `bbox`")


class CocoAnnotation(CocoBox, gc=False):
    bbox: tuple[float, ...] | None = None
    area: float | None = None
    iscrowd: bool | float | None = None
    difficult: bool | float | None = None
    rater_id: CocoId | None = None
    repeat: Annotated[int, Meta(ge=1, le=MAX_REPEAT)] = 1

    def __post_init__(self) -> None:
        if self.bbox and len(self.bbox) != 4:
            raise ValueError(f"a bbox has {counted(len(self.bbox), 'number')}, not 4")


class CocoImage(Struct):
    id: CocoId
    file_name: str | None = None
    coco_url: str | None = None
    width: _Side | None = None
    height: _Side | None = None
    rater_list: list[CocoId] | None = None


class CocoCategory(Struct):
    id: CocoId
    name: CocoId | None = None
    supercategory: object = None
    keypoints: object = None
    skeleton: object = None


class CocoDataSet(Struct):
    images: list[CocoImage]
    annotations: list[CocoAnnotation] | None = None
    categories: list[CocoCategory] = []


def box_error(source: Source, boxes: Sequence[CocoBox], row: int, cause: str) -> InputError:
    return source.error(f"{cause} (box {row + 1:,}, with image_id {boxes[row].image_id!r})")


def corners_in(source: Source, boxes: Sequence[CocoResult | CocoAnnotation]) -> Floats:
    """NaN for an annotation with no bbox."""
    given = (box.bbox or (np.nan,) * 4 for box in boxes)
    values = np.fromiter(chain.from_iterable(given), dtype=np.float64).reshape(-1, 4)
    rows = np.flatnonzero(~np.isnan(values[:, 0]))
    check_pixels(values[rows], lambda row, cause: box_error(source, boxes, int(rows[row]), cause))
    with np.errstate(over="ignore", invalid="ignore"):
        return corners_from_sizes(values)


def scores_in(source: Source, boxes: Sequence[CocoBox]) -> Floats | None:
    scores = np.array([box.score for box in boxes], dtype=np.float64)
    usable = np.isfinite(scores)
    if usable.all():
        return scores
    if usable.any():
        raise box_error(source, boxes, int(usable.argmin()), "a box has no score, as others do")
    return None
