"""Click to outline on real masks: the wait for a click, and clicks against vertices drawn.

The user is simulated. The first click is at the mask's deepest point, and each further one at
the deepest point of the largest error. Drawing is the fewest vertices that Douglas-Peucker needs.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage.measure import approximate_polygon, find_contours

from benchmarks.live_window import scratch_folder
from benchmarks.real_sets import data_folder
from gcm_studio.model.records import Item
from gcm_studio.project.models import masks
from gcm_studio.project.models.availability import prepare
from gcm_studio.project.models.catalogue import MASKS
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.segmenting.prompts import Gesture
from gcm_studio.project.segmenting.segmenter import ImagePart, Segmenter

WANTED, MOST_CLICKS = 0.9, 10


@dataclass
class Trial:
    overlaps: list[float]  # after each click
    seconds: list[float]
    vertices: int


def filled(vertices: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    image = Image.new("1", shape[::-1])
    ImageDraw.Draw(image).polygon([tuple(point) for point in vertices - 0.5], fill=1)
    return np.asarray(image)


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    return float((a & b).sum() / (a | b).sum())


def vertices_to_draw(true: np.ndarray, wanted: float) -> int:
    edge = max(find_contours(np.pad(true, 1), 0.5), key=len)[:, ::-1] - 0.5
    for tolerance in np.geomspace(100, 0.5, 60):
        corners = approximate_polygon(edge, tolerance)
        if len(corners) > 3 and overlap(filled(corners, true.shape), true) >= wanted:
            break
    return len(corners) - 1


def next_click(true: np.ndarray, found: np.ndarray) -> Gesture:
    errors = (true & ~found, found & ~true)
    depth = np.max([ndimage.distance_transform_edt(np.pad(one, 1)) for one in errors], axis=0)
    row, column = np.subtract(np.unravel_index(depth.argmax(), depth.shape), 1)
    return Gesture(np.array([[column + 0.5, row + 0.5]]), adds=bool(true[row, column]))


def trial(project: OpenProject, item: Item, true: np.ndarray) -> Trial:
    study, segmenter, part = project.study, Segmenter(), ImagePart(item)
    segmenter.embed(study, part)
    result = Trial([], [], vertices_to_draw(true, WANTED))
    gestures, mask, found = [], None, np.zeros_like(true)
    while len(gestures) < MOST_CLICKS and max(result.overlaps, default=0) < WANTED:
        gestures.append(next_click(true, found))
        began = time.perf_counter()
        mask = segmenter.answer(study, part, gestures, mask)[0]
        result.seconds.append(time.perf_counter() - began)
        found = filled(segmenter.outline(study, item, mask).vertices, true.shape)
        result.overlaps.append(overlap(found, true))
    return result


def measure(folder: Path, scratch: Path, count: int) -> None:
    trials = []
    with OpenProject.create(scratch / f"{folder.name}.gcm") as project:
        for path in sorted((folder / "images").iterdir())[:count]:
            true = np.asarray(Image.open(folder / "masks" / f"{path.stem}.png").convert("L")) > 0
            item = Item(path.stem, path.stem, 0, path.as_posix(), *true.shape[::-1])
            project.add_import([item], [])
            trials.append(trial(project, item, true))
        noise = np.random.default_rng().integers(0, 256, (64, 64, 3), dtype=np.uint8)  # not cached
        began = time.perf_counter()
        masks.pixel_embedding(project.study, item.id, noise, urgent=True)
        embedding = time.perf_counter() - began
    reached = sum(one.overlaps[-1] >= WANTED for one in trials)
    answer = np.median([seconds for one in trials for seconds in one.seconds])
    print(
        f"{folder.name:20}{reached:>4}/{len(trials):<3}"
        f"{np.mean([len(one.overlaps) for one in trials]):8.1f}"
        f"{np.mean([one.vertices for one in trials]):10.1f}"
        f"{np.median([one.overlaps[0] for one in trials]):18.3f}{answer / embedding:19.3f}"
    )


def main() -> None:
    """The one argument is the number of images from each set: 10 unless given."""
    count, sets = int(sys.argv[1]) if sys.argv[1:] else 10, data_folder() / "photos" / "outlines"
    if not (prepared := prepare([MASKS])).usable:
        print(f"Skipped: it needs the models. {prepared.remark}")
        return
    print(f"{'':20} reached  clicks  vertices  first click's IoU  answer/embedding")
    with scratch_folder() as scratch:
        for folder in sorted(sets.iterdir()):
            measure(folder, scratch, count)


if __name__ == "__main__":
    main()
