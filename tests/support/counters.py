"""Images of large red discs and small blue squares, with their true boxes."""

import numpy as np
from PIL import Image, ImageDraw

SIZE = (128, 96)
CLASSES = ("disc", "square")


def counters(seed, count=4):
    """Pixels, boxes and labels. Each lies somewhere in a cell of its own."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.normal(190, 6, (*SIZE[::-1], 3)).astype(np.uint8))
    boxes, labels = [], np.arange(count) % 2
    for cell, label in zip(random.permutation(6), labels, strict=False):
        side = random.integers(18, 23) if label else random.integers(30, 37)
        x, y = np.array([cell % 3 * 42, cell // 3 * 48]) + random.integers(0, 42 - side, 2)
        draw = ImageDraw.Draw(image)
        shape, colour = (draw.rectangle, "#3050c0") if label else (draw.ellipse, "#b03020")
        shape([x, y, x + side - 1, y + side - 1], colour)
        boxes.append([x, y, x + side, y + side])
    return np.asarray(image), np.array(boxes, float).reshape(-1, 4), labels
