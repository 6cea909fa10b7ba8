"""Simulated images, and detectors of a chosen skill on them."""

import numpy as np

from gcm_studio.model.records import Finished, ItemField
from tests.support.box_studies import box, run_of, study_of


def scene(random, images, skills, classes=("cat", "dog"), *, flagged=False):
    """For each image: its true boxes, and each detector's rows. Hard images are hard for all."""
    found = []
    for _ in range(images):
        hardness, truths, rows = random.uniform(0.5, 1.5), [], {name: [] for name in skills}
        for place in range(random.integers(0, 5)):
            side, label = random.choice([20, 31, 60, 120]), str(random.choice(classes))
            corners = np.array([0, 0, side, side]) + 200.0 * place
            flags = {flag: flagged and random.random() < 0.1 for flag in ("crowd", "difficult")}
            truths.append((corners, label, flags))
            for name, skill in skills.items():
                for _ in range(random.integers(0, 3)):
                    shifts = random.uniform(-1, 1, 4) * min(0.15 * hardness / skill, 0.45)
                    rows[name].append((corners + side * shifts, random.uniform(0.2, 1), label))
        for name in skills:
            for _ in range(random.poisson(hardness)):
                clutter = (900, 0, 940, 40), random.uniform(0, 0.7), str(random.choice(classes))
                rows[name].append(clutter)
        found.append((truths, rows))
    return found


def study_with(images, classes=("cat", "dog")):
    """The study of a scene. Its field `light` is night on every third image, and otherwise day."""
    items, records = [f"i{n:05}" for n in range(len(images))], []
    rows = {name: [] for name in images[0][1]}
    for n, (item, (truths, found)) in enumerate(zip(items, images, strict=True)):
        records += [Finished(item, "ann"), ItemField(item, "light", "day" if n % 3 else "night")]
        records += [box(at, item=item, label=label, **flags) for at, label, flags in truths]
        for name, own in found.items():
            rows[name] += [(at, score, item, label) for at, score, label in own]
    runs = [run_of(*own, name=name) for name, own in rows.items()]
    return study_of(*records, items=items, classes=classes, runs=runs)


def records_of(study):
    own = [record for item in study.items for record in study.data(item).records.values()]
    return [*study.catalogue.records.values(), *own]
