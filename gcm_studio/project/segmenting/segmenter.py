"""Answers clicks with masks, and holds the last few embeddings in memory."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.boxes import Corners, between
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.item_image import ItemImage, PixelFrame, PixelWindow
from gcm_studio.model.records import Item, Region
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import image_window, load_image
from gcm_studio.project.models import masks
from gcm_studio.project.segmenting.candidates import MaskCandidate, mask_candidate
from gcm_studio.project.segmenting.prompts import Gesture, holds
from gcm_studio.vision.outlines.refining import refined_outline

_MOST_EMBEDDINGS = 6


class ImagePart(NamedTuple):
    """What an embedding is of. An item that is relinked or turned over is another."""

    item: Item
    crop: Corners | None = None  # in the item's coordinates; None is all that `load_image` gives
    region: Region | None = None  # the item's


@dataclass(frozen=True, eq=False)
class _Embedded:
    embedding: masks.Embedding
    frame: PixelFrame  # from the embedded pixels to the item's coordinates


class Segmenter:
    """Any thread may call it. All but `has` and `crops_of` block, and may raise StudioError."""

    def __init__(self) -> None:
        self._embedded: OrderedDict[ImagePart, _Embedded] = OrderedDict()
        self._turns: dict[ImagePart, threading.Lock] = {}  # so that none is computed twice at once
        self._lock = threading.Lock()
        self._image: tuple[ImagePart, ItemImage] | None = None

    def has(self, part: ImagePart) -> bool:
        return part in self._embedded

    def crops_of(self, item: Item) -> list[Corners]:
        with self._lock:
            return [part.crop for part in self._embedded if part.crop and part.item == item]

    def embed(self, study: Study, part: ImagePart, *, urgent: bool = True) -> _Embedded:
        with self._turns.setdefault(part, threading.Lock()):
            embedded = self._embedded.get(part) or self._compute(study, part, urgent)
            if not self._embedded:  # it may have come from the disk, with the model not yet loaded
                masks.predict_masks(embedded.embedding, [(0, 0)], [1], urgent=urgent)
            with self._lock:
                self._embedded[part] = embedded
                self._embedded.move_to_end(part)
                while len(self._embedded) > _MOST_EMBEDDINGS:
                    self._embedded.popitem(last=False)
        return embedded

    def answer(
        self,
        study: Study,
        part: ImagePart,
        gestures: Sequence[Gesture],
        previous: MaskCandidate | None = None,
    ) -> list[MaskCandidate]:
        """Masks for all the gestures, best first. `previous` answered all but the last.

        An object that reaches beyond the crop is looked for in the whole image instead.
        """
        crop = previous.crop if previous else part.crop
        if crop and all(holds(crop, gesture.points) for gesture in gestures):
            found = self._masks(study, part._replace(crop=crop), gestures, previous)
            whole = [one for one in found if not _is_cut(one, part.item)]
            if whole and whole[0] is found[0]:
                return whole
        return self._masks(study, part._replace(crop=None), gestures, previous)

    def outline(self, study: Study, item: Item, mask: MaskCandidate) -> Curve:
        """The edge of the mask's largest piece, refined on the image's own pixels."""
        image = self._pixels(study, ImagePart(item, mask.crop, study.regions.get(item.id)))
        return image.frame.curve(refined_outline(image.pixels, mask.logits))

    def _masks(
        self,
        study: Study,
        part: ImagePart,
        gestures: Sequence[Gesture],
        previous: MaskCandidate | None,
    ) -> list[MaskCandidate]:
        embedded = self.embed(study, part)
        embedding, frame = embedded.embedding, embedded.frame
        clicks = [gesture for gesture in gestures if not gesture.is_box]
        points = np.reshape([click.points for click in clicks], (-1, 2))
        if part.region and not holds(
            (0, 0, embedding.width, embedding.height), frame.to_pixels(points)
        ):
            raise StudioError("That is outside this specimen's box.")
        adds = np.array([click.adds for click in clicks], dtype=bool)
        boxes = [frame.to_pixels(gesture.points) for gesture in gestures if gesture.is_box]
        box = between(*boxes[0].ravel().tolist()) if boxes else None
        answer = masks.predict_masks(
            embedding,
            frame.to_pixels(points),
            adds.astype(int),
            box=box,
            previous=previous.logits if previous and previous.crop == part.crop else None,
            several=len(gestures) == 1,  # SAM is trained to give one mask once there is no doubt
            urgent=True,
        )
        cell = np.divide((embedding.width, embedding.height), answer.logits.shape[:0:-1])
        cells = PixelFrame(frame.stretch * cell, frame.origin)
        found = (
            mask_candidate(answer.logits[index], cells, part.crop, points[adds], bool(boxes))
            for index in np.argsort(-answer.scores)
        )
        return [one for one in found if one is not None]

    def _compute(self, study: Study, part: ImagePart, urgent: bool) -> _Embedded:
        if part.crop is None:
            embedding = masks.item_embedding(study, part.item.id, urgent=urgent)
            return _Embedded(embedding, image_window(study, part.item.id).frame)
        image = self._pixels(study, part)
        embedding = masks.pixel_embedding(study, part.item.id, image.pixels, urgent=urgent)
        return _Embedded(embedding, image.frame)

    def _pixels(self, study: Study, part: ImagePart) -> ItemImage:
        last, whole = self._image, part._replace(crop=None)
        if last is None or last[0] != whole:
            self._image = last = (whole, load_image(study, part.item.id))
        image = last[1]
        if part.crop is None:
            return image
        window = PixelWindow.of(image.frame, image.pixels.shape[1::-1], part.crop)
        return ItemImage(window.cut(image.pixels), window.frame)


def _is_cut(mask: MaskCandidate, item: Item) -> bool:
    """Whether it reaches an edge of its crop that is not an edge of the image."""
    assert mask.crop is not None
    reaches = np.abs(np.subtract(mask.corners, mask.crop)) <= np.abs(mask.frame.stretch).max()
    return bool((reaches & ~np.isclose(mask.crop, (0, 0, item.width or 0, item.height or 0))).any())
