"""Images with a red, a green and a blue dot, and a model that finds them at once."""

from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
from PIL import Image

from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study

NAMES = ("red", "green", "blue")
SIZE = (96, 64)


def dots(k):
    """The centres on image k. Red and green are 40 apart, which is the span."""
    return np.array([[20, 16], [60, 16], [40, 44]]) + np.array([k % 20, k % 7], float)


def draw(path, points, zoom=1):
    pixels = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    for channel, (x, y) in enumerate(np.array(points, int)):
        pixels[y - 3 : y + 3, x - 3 : x + 3, channel] = 255
    Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1)).save(path)


def marks(k, names=NAMES):
    places = zip(NAMES, dots(k).tolist(), strict=True)
    return [LandmarkMark(f"s{k}", "ann", name, x, y) for name, (x, y) in places if name in names]


def dotted_records(folder, count=8, seeds=3):
    records = [Landmark(name, name, order) for order, name in enumerate(NAMES)] if seeds else []
    for k in range(count):
        draw(folder / f"s{k}.png", dots(k))
        records.append(Item(f"s{k}", f"s{k}", k, f"s{k}.png", *SIZE))
    return records + [mark for k in range(seeds) for mark in marks(k)]


def dotted_study(folder, count=8, seeds=3):
    return with_records(Study(folder=folder), *dotted_records(folder, count, seeds))


def with_records(study, *records):
    return study.with_records({record.key: record for record in records})


@dataclass
class DotFinder:
    """Stands for `LandmarkModel`, and keeps count. Uncertainty grows to the right."""

    learnt: list = field(default_factory=list)  # the seeds of each model
    predicted: list = field(default_factory=list)  # the known points of each image

    def __call__(self, seeds, progress=None):
        self.learnt.append(seeds)

        def predict(pixels, known=None, earlier=None):
            self.predicted.append(known)
            return self._locate(pixels, len(seeds[0].points), len(seeds))

        def left_out(k):
            located = self._locate(seeds[k].pixels, len(seeds[0].points), len(seeds))
            located.points[:, 0] += 2
            return located

        return SimpleNamespace(predict=predict, left_out=left_out)

    def reset(self):
        self.learnt.clear()
        self.predicted.clear()

    @staticmethod
    def _locate(pixels, landmarks, seeds):
        rows, columns = np.indices(pixels.shape[:2]) + 0.5
        found = pixels.max() > 100
        points = np.full((landmarks, 2), 10.0)
        for channel in range(3 if found else 0):
            weights = np.where(pixels[..., channel] > 50, pixels[..., channel], 0)
            points[channel] = [np.average(axis, weights=weights) for axis in (columns, rows)]
        return SimpleNamespace(
            points=points,
            uncertainty=points[:, 0] / 100 / seeds,
            span=max(abs(points[1, 0] - points[0, 0]), 1),
            mirrored=points[1, 0] < points[0, 0],
            has_specimen=found,
        )
