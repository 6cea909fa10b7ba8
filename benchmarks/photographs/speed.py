"""The time and memory that proposals on photographs take, each from an empty cache."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image

from benchmarks.photographs.dlib_reference import DlibResult, run_dlib
from benchmarks.photographs.sets import equal_steps, real_study, spans, synthetic_study
from benchmarks.proposals import with_marks, with_seeds_only
from benchmarks.timing import cpu_seconds, peak_megabytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.propagation import ProposalSet, propagate
from scripts.make_samples.wings import wing_photograph

SEEDS = 5
ENCODINGS = {
    "JPEG": (".jpg", {"quality": 92}),
    "16-bit PNG": (".png", {"compress_level": 1}),
    "16-bit TIFF, LZW": (".tif", {"compression": "tiff_lzw"}),
    "16-bit TIFF, uncompressed": (".tif", {}),
}
_REFITS = 10
_DISTINCT_WINGS = 50


@dataclass(frozen=True)
class Cost:
    """In seconds. Learning includes the leave-one-out errors."""

    cpu: float
    clock: float
    learning_cpu: float
    learning_clock: float
    proposed: int  # images

    @property
    def cpu_per_image(self) -> float:
        return (self.cpu - self.learning_cpu) / self.proposed

    @property
    def clock_per_image(self) -> float:
        return (self.clock - self.learning_clock) / self.proposed


def _timed(study: Study, seeds: Sequence[str]) -> tuple[ProposalSet, Cost]:
    def now() -> Floats:
        return np.array([time.process_time(), time.perf_counter()])

    began, learnt = now(), []
    proposal_set, _ = propagate(study, seeds, started=lambda _: learnt.append(now()))
    return proposal_set, Cost(*(now() - began), *(learnt[0] - began), len(proposal_set.proposals))


def _cost(full: Study) -> Cost:
    seeds = equal_steps(full, SEEDS)
    return _timed(with_seeds_only(full, seeds), seeds)[1]


def our_cost(folder: Path, most: int | None) -> Cost:
    return _cost(real_study(folder, most))


def dlib_cost(folder: Path, most: int | None, python: Path, threads: int) -> DlibResult:
    full = real_study(folder, most)
    return run_dlib(python, full, equal_steps(full, SEEDS), threads)


def refit_ratios(folder: Path, most: int | None) -> list[float]:
    """A refit's median CPU time over one image's: after a correction, and after a far drag."""
    full = real_study(folder, most)
    seeds, span = equal_steps(full, SEEDS), spans(full)
    study = with_seeds_only(full, seeds)
    proposal_set, cost = _timed(study, seeds)
    ratios = []
    for drag in (0.0, 0.3):  # of the span, from the true place
        times = []
        for item in list(proposal_set.proposals)[:_REFITS]:
            mark = next(mark for mark in full.data(item).marks if mark.point)
            corrected = with_marks(study, [replace(mark, x=mark.x + drag * span[item])])
            times.append(cpu_seconds(partial(proposal_set.refit, corrected, item)))
        ratios.append(statistics.median(times) / cost.cpu_per_image)
    return ratios


def large_cost(encoding: str, megapixels: float, count: int) -> tuple[Cost, float]:
    """The cost on large synthetic wings, and Pillow's CPU time to decode one into an array."""
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    suffix, options = ENCODINGS[encoding]
    random = np.random.default_rng(0)

    def write(number: int, path: Path) -> Floats:
        """With a sensor's noise at full size, or the file would be unusually quick to decode."""
        wing = wing_photograph(number, (round(1.5 * height), height))
        pixels = wing.pixels.clip(max=248)
        if encoding.startswith("16-bit"):
            pixels = pixels[..., 1].astype(np.uint16) << 8
        noise = 8 * 256 ** (pixels.itemsize - 1)
        pixels += random.integers(noise, size=pixels.shape, dtype=pixels.dtype)
        Image.fromarray(pixels).save(path, **options)
        return wing.points

    def decode(path: Path) -> None:
        with Image.open(path) as image:
            np.asarray(image)

    full = synthetic_study(SEEDS + count, suffix, write)
    paths = [full.folder / item.image for item in full.items.values()]
    decoding = statistics.median(cpu_seconds(partial(decode, path)) for path in paths)
    return _cost(full), decoding


def many_cost(count: int) -> tuple[Cost, float]:
    """The cost on synthetic wings of 720 × 480 pixels, and the peak memory in megabytes."""
    drawn = cache(partial(wing_photograph, size=(720, 480)))

    def write(number: int, path: Path) -> Floats:
        """The wings repeat, each time moved a little further, so that no two images are equal."""
        shift, seed = divmod(number, _DISTINCT_WINGS)
        wing = drawn(seed)
        Image.fromarray(np.pad(wing.pixels, ((0, 0), (shift, 0), (0, 0)), "edge")).save(path)
        return wing.points + np.array([shift, 0])

    full = synthetic_study(count, ".jpg", write)
    drawn.cache_clear()
    return _cost(full), peak_megabytes()
