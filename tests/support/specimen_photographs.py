"""Synthetic photographs of one specimen on uneven ground, beside a scale card."""

import numpy as np
from PIL import Image

from gcm_studio import Project
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ItemCurve
from gcm_studio.project.open_project import OpenProject
from gcm_studio.vision.outlines.regions import coverage, mask_iou

SHAPE = (120, 200)


def true_outline(number):
    random, angles = np.random.default_rng(number), np.linspace(0, 2 * np.pi, 200, endpoint=False)
    places = (45 * np.cos(angles) + 24j * np.sin(angles)) * (1 + 0.12 * np.cos(3 * angles))
    places = places * np.exp(1j * random.uniform(-0.6, 0.6)) + random.uniform(115, 135) + 64j
    return np.column_stack([places.real, places.imag])


def photograph(number, specimen=True):
    pixels = np.linspace(90, 190, SHAPE[1])[None, :, None] * np.ones((*SHAPE, 3))
    y, x = np.indices((100, 50))
    pixels[10:110, 8:58] = np.where((x // 10 + y // 10) % 2, 250, 20)[..., None]
    if specimen:
        pixels += coverage(true_outline(number), SHAPE)[..., None] * ((170, 110, 50) - pixels)
    pixels += np.random.default_rng(number).normal(0, 3, pixels.shape)
    return pixels.clip(0, 255).astype(np.uint8)


def overlap(curve, number):
    masks = (coverage(vertices, SHAPE) > 0.5 for vertices in (curve.vertices, true_outline(number)))
    return mask_iou(*masks)


def seeded_project(folder, count, seeds=1):
    """Its images are named by number, and the first have their true outlines."""
    (folder / "images").mkdir()
    for number in range(count):
        Image.fromarray(photograph(number)).save(folder / "images" / f"{number}.png")
    project = Project(folder / "study.gcm")
    project.import_files(folder / "images")
    with OpenProject.open(project.folder) as opened:
        curves = [Curve(true_outline(number), closed=True) for number in range(seeds)]
        pairs = zip(opened.study.items, curves, strict=False)
        opened.add_import([ItemCurve(item, "outline", curve) for item, curve in pairs])
    return project
