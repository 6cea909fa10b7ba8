"""The speed and accuracy of proposals on photographs. With no part named, all of them.

time    five seeds on the real wings, learning included, beside dlib
refit   a refit after a correction, over the time of one image
large   24-megapixel and 16-bit images, over the time to decode them
many    time and memory at 2,000 images, against 200
seeds   the error at 2, 5, 10 and 20 seeds on each real set, beside dlib
clicks  the clicks of a simulated reviewer on each real set
"""

import argparse
import multiprocessing
import os
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from benchmarks.photographs import accuracy, speed
from benchmarks.photographs.sets import real_folders
from gcm_studio.locations import HOME_VARIABLE

Result = TypeVar("Result")


def apart(measure: Callable[..., Result], *arguments: object) -> Result:
    """In a new process with an empty cache, so that no measurement helps the next."""
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(measure, *arguments).result()


def print_time(options: argparse.Namespace) -> None:
    print(f"{'Seconds, learning included':40}{'CPU':>8}{'clock':>8}  our clock over it")
    for folder in real_folders(options.sets or ["fly_wings"]):
        ours = apart(speed.our_cost, folder, options.images)
        title = f"{folder.name}, {ours.proposed + speed.SEEDS} images"
        print(f"{title:40}{ours.cpu:8.2f}{ours.clock:8.2f}")
        print(f"{'  of which learning':40}{ours.learning_cpu:8.2f}{ours.learning_clock:8.2f}")
        for threads in sorted({1, os.cpu_count() or 1}) if options.dlib else ():
            dlib = apart(speed.dlib_cost, folder, options.images, options.dlib, threads)
            title = f"  dlib, threads: {threads}"
            print(f"{title:40}{dlib.cpu:8.2f}{dlib.clock:8.2f}{ours.clock / dlib.clock:8.2f}")


def print_refit(options: argparse.Namespace) -> None:
    print(f"{'Refit over one image, CPU time':40}{'correction':>12}{'far drag':>12}")
    for folder in real_folders(options.sets):
        near, far = apart(speed.refit_ratios, folder, options.images)
        print(f"{folder.name:40}{near:12.2f}{far:12.2f}")


def print_large(options: argparse.Namespace) -> None:
    title = f"{options.megapixels:g} megapixels, CPU seconds"
    print(f"{title:40}{'decoding':>10}{'an image':>10}{'ratio':>8}{'learning':>10}")
    for encoding in speed.ENCODINGS:
        cost, decoding = apart(speed.large_cost, encoding, options.megapixels, options.large)
        each = cost.cpu_per_image
        print(
            f"{encoding:40}{decoding:10.2f}{each:10.2f}{each / decoding:8.1f}"
            f"{cost.learning_cpu:10.1f}"
        )


def print_many(options: argparse.Namespace) -> None:
    counts = max(options.many // 10, speed.SEEDS + 1), options.many
    (few, few_peak), (many, many_peak) = (apart(speed.many_cost, count) for count in counts)
    print(f"{'Images':40}{counts[0]:10,}{counts[1]:10,}   ratio")
    for title, small, large in (
        ("Clock seconds, learning included", few.clock, many.clock),
        ("Clock ms for each image", 1000 * few.clock_per_image, 1000 * many.clock_per_image),
        ("CPU ms for each image", 1000 * few.cpu_per_image, 1000 * many.cpu_per_image),
        ("Peak memory, MB", few_peak, many_peak),
    ):
        print(f"{title:40}{small:10.1f}{large:10.1f}{large / small:8.2f}")


def print_seeds(options: argparse.Namespace) -> None:
    folders = real_folders(options.sets)
    print(
        "Median error in % of the span, % of gross errors, % of error in the most uncertain fifth"
    )
    print(" " * 16 + "".join(f"{folder.name:>20}" for folder in folders) + "  geometric mean")
    methods = {"ours": (accuracy.our_accuracy, ())}
    if options.dlib:
        methods["dlib"] = (accuracy.dlib_accuracy, (options.dlib,))
    for count in options.seeds:
        for name, (measure, more) in methods.items():
            row = [apart(measure, folder, options.images, count, *more) for folder in folders]
            cells = "".join(f"{a.median:10.2f}{a.gross:5.0f}{a.uncertain_fifth:5.0f}" for a in row)
            typical = statistics.geometric_mean(each.median for each in row)
            print(f"{count:3} seeds, {name} {cells.replace('nan', '  -')}{typical:16.2f}")


def print_clicks(options: argparse.Namespace) -> None:
    title = f"Correcting beyond {options.tolerance:g}% of the span"
    print(f"{title:40}{'clicks':>8}{'by hand':>8}{'share':>8}")
    for folder in real_folders(options.sets):
        limit = options.tolerance / 100
        clicks, by_hand = apart(accuracy.clicks_and_marks, folder, options.images, limit)
        print(f"{folder.name:40}{clicks:8}{by_hand:8}{clicks / by_hand:8.1%}")


PARTS = {
    "time": print_time,
    "refit": print_refit,
    "large": print_large,
    "many": print_many,
    "seeds": print_seeds,
    "clicks": print_clicks,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.photographs",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART")
    add("--dlib", type=Path, metavar="PYTHON", help="a Python that has dlib; without it, no dlib")
    add("--sets", nargs="+", metavar="NAME", help="only these real sets")
    add("--images", type=int, metavar="N", help="only the first N images of each real set")
    add("--megapixels", type=float, default=24, help="for `large`")
    add("--large", type=int, default=6, metavar="N", help="images for `large`, besides the seeds")
    add("--many", type=int, default=2000, metavar="N", help="images for `many`")
    add("--seeds", type=int, nargs="+", default=[2, 5, 10, 20], metavar="N", help="for `seeds`")
    add("--tolerance", type=float, default=2, help="for `clicks`, in %% of the span")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in options.parts or PARTS:
        PARTS[part](options)
        print(flush=True)


if __name__ == "__main__":
    main()
