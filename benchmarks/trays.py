"""Landmarks on trays of real wings, from boxes that were proposed too, against each wing alone.

python -m benchmarks.trays [--turn DEGREES] [--keep FOLDER]
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.real_sets import data_folder
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners, as_array, iou
from gcm_studio.model.records import Box, BoxClass, Finished, Item, Landmark, LandmarkMark, Record
from gcm_studio.model.study import Study
from gcm_studio.project.learnt_boxes.finding import learn_boxes
from gcm_studio.project.proposals.propagation import propagate
from gcm_studio.project.specimens.from_boxes import BoxChoice, plan_specimens
from gcm_studio.vision.features import GradientFeatures

_ACROSS, _DOWN, _GAP = 2, 3, 10  # wings on a tray, and the pixels between their boxes
_ROUND_LANDMARKS = (30, 45)  # pixels, across and down, that hold the rest of a wing
_GROUND = 235
_SEEDS = 5


def with_records(study: Study, records: Iterable[Record]) -> Study:
    return study.with_records({record.key: record for record in records})


def cut_out(path: Path, points: Floats, turn: float) -> tuple[Image.Image, Floats]:
    """A wing turned by so many degrees, in its box, with its points there."""
    image = Image.open(path).convert("L")
    turned = image.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=_GROUND)
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    offsets = (points - np.divide(image.size, 2)) @ np.array([[cos, -sin], [sin, cos]])
    points = offsets + np.divide(turned.size, 2)
    left, top = (points.min(axis=0) - _ROUND_LANDMARKS).clip(0).astype(int)
    right, bottom = np.minimum(points.max(axis=0) + _ROUND_LANDMARKS, turned.size).astype(int)
    return turned.crop((left, top, right, bottom)), points - (left, top)


def paste(wings: Sequence[Image.Image], out: Path) -> list[Corners]:
    """Column by column, each wing close under the last."""
    boxes: list[Corners] = []
    left = _GAP
    for first in range(0, len(wings), _DOWN):
        top = _GAP
        for wing in wings[first : first + _DOWN]:
            boxes.append((left, top, left + wing.width, top + wing.height))
            top += wing.height + _GAP
        left = int(max(box[2] for box in boxes)) + _GAP
    tray = Image.new("L", (1400, 1500), _GROUND)
    for wing, box in zip(wings, boxes, strict=True):
        tray.paste(wing, (int(box[0]), int(box[1])))
    tray.save(out)
    return boxes


def report(
    title: str, study: Study, truth: Mapping[str, Floats], seeds: list[str], scored: list[str]
) -> None:
    names = [f"L{k}" for k in range(len(truth[seeds[0]]))]
    records: list[Record] = [Landmark(name, name, order) for order, name in enumerate(names)]
    for item in seeds:
        places = zip(names, truth[item].tolist(), strict=True)
        records += [LandmarkMark(item, "simulated", name, x, y) for name, (x, y) in places]
    found = propagate(with_records(study, records).subset([*seeds, *scored]), seeds)[0].proposals
    points = np.array([[(p.x, p.y) for p in found[item].landmarks.values()] for item in scored])
    errors = np.linalg.norm(points - [truth[item] for item in scored], axis=2)
    print(
        f"{title}: {len(scored)} wings, median {np.median(errors):.2f} px, mean "
        f"{errors.mean():.2f}, greatest {errors.max():.1f}, "
        f"{sum(bool(found[item].flag) for item in scored)} flagged"
    )


def measure(source: Path, folder: Path, turn: float) -> None:
    rows = defaultdict(list)
    with (source / "marks.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            rows[row["item"]].append((float(row["x"]), float(row["y"])))
    marks = {name: np.array(points) for name, points in rows.items()}
    names, count, random = list(marks), _ACROSS * _DOWN, np.random.default_rng(0)
    trays = {f"tray{k // count}": names[k : k + count] for k in range(0, len(names), count)}
    drawn, others = list(trays)[:_SEEDS], list(trays)[_SEEDS:]
    seeds, scored = [trays[k][0] for k in drawn], [name for k in others for name in trays[k]]
    alone = (Item(name, name, k, f"images/{name}.jpg") for k, name in enumerate(names))
    report("Each alone", with_records(Study(folder=source), alone), marks, seeds, scored)

    records: list[Record] = [BoxClass("wing", "wing")]
    boxes, placed = {}, {}
    for order, (tray, own) in enumerate(trays.items()):
        turns = random.uniform(-turn, turn, len(own))
        cut = [
            cut_out(source / "images" / f"{name}.jpg", marks[name], angle)
            for name, angle in zip(own, turns, strict=True)
        ]
        boxes[tray] = paste([wing for wing, _ in cut], folder / f"{tray}.png")
        for name, (_, points), box in zip(own, cut, boxes[tray], strict=True):
            placed[name] = points + box[:2]
        records.append(Item(tray, tray, order, f"{tray}.png", 1400, 1500))

    def boxed(study: Study, given: Mapping[str, Sequence[Corners]]) -> Study:
        for tray, own in given.items():
            made = (Box(tray, "simulated", f"{tray}/{k}", "wing", *b) for k, b in enumerate(own))
            study = with_records(study, [*made, Finished(tray, "simulated")])
        return study

    study = boxed(with_records(Study(folder=folder), records), {k: boxes[k] for k in drawn})
    learnt = learn_boxes(study, drawn, GradientFeatures())
    proposed = {
        tray: list(map(tuple, found.corners[found.scores >= learnt.confidence].tolist()))
        for tray, found in learnt.find_all(study, others)
    }
    for title, given in (("True boxes", {k: boxes[k] for k in others}), ("Proposed", proposed)):
        whole = boxed(study, given)
        whole = with_records(whole, plan_specimens(whole, BoxChoice(list(trays))).put)
        specimen = {}
        for tray, items in whole.specimens_on.items():
            corners = as_array(whole.regions[item].corners for item in items)
            overlaps = iou(as_array(boxes[tray])[:, None], corners)
            for name, own in zip(trays[tray], overlaps, strict=True):
                if own.max() >= 0.5:
                    specimen[name] = items[own.argmax()]
        truth = {item: placed[name] for name, item in specimen.items()}
        found = [specimen[name] for name in scored if name in specimen]
        title = f"{title} ({sum(map(len, given.values()))})"
        report(title, whole, truth, [specimen[name] for name in seeds], found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turn", type=float, default=0, help="the most that a wing is turned by")
    parser.add_argument("--keep", type=Path, help="a folder to leave the trays in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = data_folder() / "photos" / "landmarks" / "fly_wings"
        measure(source, options.keep or Path(folder), options.turn)


if __name__ == "__main__":
    main()
