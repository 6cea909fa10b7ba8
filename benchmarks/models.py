"""The CPU time and memory that each pretrained model takes for an image, in its worker process.

python -m benchmarks.models    # needs the models extra, on Linux or macOS
"""

import resource
import sys
from collections.abc import Callable

from skimage import data

from gcm_studio.project.models.availability import fetch
from gcm_studio.project.models.catalogue import DETR, FEATURES, MASKS
from gcm_studio.project.models.features import DinoFeatures
from gcm_studio.project.models.masks import Embedding, predict_masks
from gcm_studio.project.models.running import run_model, worker
from gcm_studio.vision.features import resized_rgb

_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3  # in the unit of ru_maxrss


def usage() -> tuple[float, float]:
    """The worker's CPU seconds so far, and its peak memory in MB."""
    used = worker.call("resource:getrusage", resource.RUSAGE_SELF)
    return used.ru_utime + used.ru_stime, used.ru_maxrss / _MEGABYTE


def measured(title: str, work: Callable[..., object], *arguments: object) -> object:
    before, _ = usage()
    result = work(*arguments)
    after, memory = usage()
    print(f"{title:<28}{after - before:7.1f} s{memory:8.0f} MB peak so far", flush=True)
    return result


def main() -> None:
    fetch([FEATURES, MASKS, DETR])
    pixels = data.coffee()
    measured("Starting, with DINOv2", run_model, FEATURES, "load")
    for side in (448, 896):
        measured(f"DINOv2 at {side} pixels", DinoFeatures().grid, pixels, side)
    run_model(MASKS, "load")
    square = resized_rgb(pixels, 1024, 1024)
    values = measured("SAM's embedding", run_model, MASKS, "embedding", square)
    measured("SAM's mask", predict_masks, Embedding(values, 600, 400), [(200, 200)], [1])
    run_model(DETR, "load")
    measured("DETR", run_model, DETR, "detections", pixels)


if __name__ == "__main__":
    main()
