"""A proposal method that reads a pixel of each specimen, and a project for it."""

import threading

import numpy as np
from PIL import Image

from gcm_studio.correspondence.proposals.curve_model import PROPOSAL_METHODS
from gcm_studio.correspondence.proposals.learned import Learned
from gcm_studio.model.records import Item
from gcm_studio.project.open_project import OpenProject
from tests.support.cornered_shapes import cornered
from tests.support.landmark_studies import mark, shapes

CURVES, _TRUTH = cornered(6, closed=True)
EXPECTED = {(k, 100 + k) for k in range(len(CURVES))}
_NAMES = tuple("abcdefgh")


def project_with_images(folder):
    """Three seeds. Image k is black, but for the value 100 + k at the item's point (30, 10).

    The files are half of their items' size, and y counts upward.
    """
    records = shapes(CURVES, _NAMES)
    for k in range(3):
        records += [mark(CURVES, k, "ann", at, n) for n, at in zip(_NAMES, _TRUTH[k], strict=True)]
    for k in range(len(CURVES)):
        pixels = np.zeros((20, 30), np.uint8)
        pixels[15, 15] = 100 + k
        Image.fromarray(pixels).save(folder / f"{k}.png")
        records.append(Item(f"s{k}", f"shape {k}", k, f"../{k}.png", 60, 40, y_up=True))
    with OpenProject.create(folder / "p.gcm") as project:
        project.add_import(records)
    return folder / "p.gcm"


def register_pixel_method(monkeypatch):
    """Returns the sets that the method "pixel" fills: (curve's number, value), and threads."""
    values, threads = set(), set()
    numbers = {curve.version: k for k, curve in enumerate(CURVES)}

    def read(given):
        for curve, load in zip(given.curves, given.images, strict=True):
            image = load()
            column, row = image.frame.to_pixels(np.array([30.0, 10.0])).astype(int)
            values.add((numbers[curve.version], int(image.pixels[row, column])))
            threads.add(threading.current_thread())

    class PixelMethod(Learned):
        def __init__(self, seeds):
            read(seeds.shapes)
            super().__init__(seeds)

        def find(self, shapes, pins):
            read(shapes)
            return super().find(shapes, pins)

    monkeypatch.setitem(PROPOSAL_METHODS, "pixel", PixelMethod)
    return values, threads
