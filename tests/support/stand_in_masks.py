"""Stands in for SAM: a mask is the dark regions under the clicks, or within the box."""

import threading
from types import SimpleNamespace

import numpy as np
from PIL import Image
from scipy import ndimage

from gcm_studio.project.images.loading import load_image
from gcm_studio.project.models import availability, masks
from gcm_studio.project.models.catalogue import ModelError

CELLS = 256


class StandInMasks:
    """Embeddings wait for `gate`. The next `crashes` prompts fail."""

    def __init__(self, monkeypatch):
        self.embedded, self.crashes, self.gate = [], 0, threading.Event()
        self.gate.set()
        for name in ("item_embedding", "pixel_embedding", "predict_masks"):
            monkeypatch.setattr(masks, name, getattr(self, name))
        monkeypatch.setattr(availability, "ready", lambda *models: True)

    def item_embedding(self, study, item, urgent=False):
        return self.pixel_embedding(study, item, load_image(study, item).pixels)

    def pixel_embedding(self, study, item, pixels, urgent=False):
        assert self.gate.wait(60)
        height, width = pixels.shape[:2]
        self.embedded.append((item, width, height))
        grey = (
            Image.fromarray(pixels).convert("L").resize((CELLS, CELLS), Image.Resampling.BILINEAR)
        )
        return SimpleNamespace(width=width, height=height, dark=152 - np.float32(grey))

    def predict_masks(self, embedding, points, labels, box=None, several=True, **_):
        if self.crashes:
            self.crashes -= 1
            raise ModelError("The model stopped.")
        scale = CELLS / np.array([embedding.width, embedding.height])
        regions, _ = ndimage.label(embedding.dark > 0)
        chosen = set()
        if box is not None:
            (left, top), (right, bottom) = (np.reshape(box, (2, 2)) * scale).astype(int)
            chosen = set(regions[top:bottom, left:right].ravel())
        for (x, y), adds in zip((np.array(points) * scale).astype(int), labels, strict=True):
            (chosen.add if adds else chosen.discard)(regions[y, x])
        best = np.where(np.isin(regions, list(chosen - {0})), 1, -1) * np.abs(embedding.dark)
        smaller = ndimage.minimum_filter(best, 35)
        if several:
            return SimpleNamespace(logits=np.array([smaller, best]), scores=np.array([0.5, 0.9]))
        return SimpleNamespace(logits=best[None], scores=np.array([0.9]))
