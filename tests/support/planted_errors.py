"""Simulated annotators, among whose marks swaps and gross errors are planted."""

import numpy as np

from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.review.outliers.finder import OutlierFinder
from tests.support.landmark_studies import blob, mark, shapes

NAMES = [f"L{n}" for n in range(10)]
SD = 0.003  # of the outline's length. Annotators differ by a factor of 2, and so do landmarks


def simulate(seed, annotators, *, on_curve, closed=True, items=30):
    """The study, and the planted marks. One repeat in ten has a swap, one in five a gross error."""
    random = np.random.default_rng(seed)
    curves = [blob(random, closed=closed) for _ in range(items)]
    records = shapes(curves, NAMES)
    if not on_curve:
        records = [Landmark(name, name, order) for order, name in enumerate(NAMES)]
        records += [Item(f"s{k}", f"shape {k}", k) for k in range(items)]
    sds = SD * np.outer(random.uniform(0.7, 1.4, annotators), random.uniform(0.7, 1.4, len(NAMES)))
    planted = set()
    for k, curve in enumerate(curves):
        true = np.linspace(0.07, 0.93, len(NAMES)) + random.normal(0, 0.003, len(NAMES))
        rotation = np.exp(2j * np.pi * random.random()) * random.uniform(0.5, 2)
        for annotator in range(annotators):
            error = (random.normal(size=(len(NAMES), 2)) @ [1, 1j]) * sds[annotator]
            order, luck = np.arange(len(NAMES)), random.random()
            wrong = random.choice(len(NAMES), 2, replace=False)
            if luck < 0.1:
                order[wrong] = wrong[::-1]
            elif luck < 0.3:
                wrong = wrong[:1]
                inward = 1 if true[wrong[0]] < 0.5 else -1
                way = inward if on_curve else np.exp(2j * np.pi * random.random())
                error[wrong] = random.uniform(0.06, 0.25) * way
            else:
                wrong = []
            planted |= {(f"s{k}", f"p{annotator}", NAMES[n]) for n in wrong}
            points = (curve.at(true) @ [1, 1j] + error * curve.length) * rotation
            for name, n in zip(NAMES, order, strict=True):
                if on_curve:
                    records.append(mark(curves, k, f"p{annotator}", true[n] + error[n].real, name))
                else:
                    x, y = float(points[n].real), float(points[n].imag)
                    records.append(LandmarkMark(f"s{k}", f"p{annotator}", name, x, y))
    return Study.of(records), planted


def rates(seeds, annotators, **options):
    """The shares of the planted marks, and of the clean ones, that the queue holds."""
    caught = wrong = false = clean = 0
    for seed in seeds:
        study, planted = simulate(seed, annotators, **options)
        flagged = {(s.item, *slot[:2]) for s in OutlierFinder().find(study) for slot in s.slots}
        caught, wrong = caught + len(flagged & planted), wrong + len(planted)
        false += len(flagged - planted)
        clean += sum(len(study.data(item).marks) for item in study.items) - len(planted)
    return caught / wrong, false / clean
