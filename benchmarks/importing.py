"""Imports 1,000 and 10,000 simulated items of each kind into a new project, and prints the ratios.

python -m benchmarks.importing [KIND...]
"""

import io
import json
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.timing import cpu_seconds, peak_megabytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.project.importing import ImportOptions, import_into

FEW, MANY = 1_000, 10_000
Files = dict[str, str | bytes]


def outline(number: int) -> Floats:
    """50 vertices, of which every tenth is a landmark."""
    angles = np.linspace(0, 2 * np.pi, 50, endpoint=False)
    radii = 100 + np.random.default_rng(number).random(50)
    return (200 + radii * np.array([np.cos(angles), np.sin(angles)])).T.round(2)


def rows(points: Floats) -> str:
    return "".join(f"{x} {y}\n" for x, y in points.tolist())


def tables(count: int) -> Files:
    curves, marks = ["shape,x,y"], ["shape,annotator,landmark,x,y"]
    for n in range(count):
        points = outline(n).tolist()
        curves += [f"s{n},{x},{y}" for x, y in points]
        marks += [
            f"s{n},{who},{k},{x},{y}" for who in "AB" for k, (x, y) in enumerate(points[::10])
        ]
    return {"curves.csv": "\n".join(curves), "marks.csv": "\n".join(marks)}


def tps(count: int) -> Files:
    specimens = [
        f"LM=5\n{rows(outline(n)[::10])}OUTLINES=1\nPOINTS=50\n{rows(outline(n))}"
        f"IMAGE=s{n}.png\nID={n}\nSCALE=0.1\n"
        for n in range(count)
    ]
    return {"all.tps": "".join(specimens)}


def pts(count: int) -> Files:
    return {f"s{n}.pts": f"n_points: 5\n{{\n{rows(outline(n)[::10])}}}\n" for n in range(count)}


def labelme(count: int) -> Files:
    def shapes(points: list[list[float]]) -> list[dict[str, object]]:
        return [
            {"label": "rim", "shape_type": "polygon", "points": points},
            {"label": "tip", "shape_type": "point", "points": points[:1]},
        ]

    return {f"s{n}.json": json.dumps({"shapes": shapes(outline(n).tolist())}) for n in range(count)}


def yolo(count: int) -> Files:
    Image.new("RGB", (16, 16)).save(image := io.BytesIO(), "PNG")
    labels = "".join(f"{k % 2} 0.{k + 2} 0.5 0.1 0.2\n" for k in range(5))
    files: Files = {"data.yaml": "names: [cat, dog]"}
    for n in range(count):
        files |= {f"images/s{n}.png": image.getvalue(), f"labels/s{n}.txt": labels}
    return files


def voc(count: int) -> Files:
    objects = "".join(
        f"<object><name>c{k % 2}</name><bndbox><xmin>{9 * k}</xmin><ymin>1</ymin>"
        f"<xmax>{9 * k + 8}</xmax><ymax>9</ymax></bndbox></object>"
        for k in range(5)
    )
    return {f"s{n}.xml": f"<annotation>{objects}</annotation>" for n in range(count)}


def box_tables(count: int) -> Files:
    text = "class,xmin,ymin,xmax,ymax\n" + "".join(f"cat,{k},1,{k + 8},9\n" for k in range(5))
    return {f"s{n}.csv": text for n in range(count)}


KINDS: dict[str, Callable[[int], Files]] = {
    kind.__name__: kind for kind in (tables, tps, pts, labelme, yolo, voc, box_tables)
}


def write(kind: str, count: int, folder: Path) -> None:
    for name, content in KINDS[kind](count).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def measure(folder: Path, count: int) -> tuple[float, float]:
    """CPU seconds and added megabytes, once a few items have loaded all that is needed."""

    os.environ[HOME_VARIABLE] = str(folder / "home")

    def run(number: int) -> None:
        project, options = folder / f"{count} {number}.gcm", ImportOptions(closed=True)
        assert len(import_into(project, [folder / str(number)], options).study.items) == number

    run(2)
    before = peak_megabytes()
    return cpu_seconds(lambda: run(count)), peak_megabytes() - before


def main() -> None:
    print(f"{MANY:,} items against {FEW:,}")
    # A new process for each step, since a peak of memory is never forgotten.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for kind in sys.argv[1:] or KINDS:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                for count in (2, FEW, MANY):
                    fresh.submit(write, kind, count, folder / str(count)).result()
                few, many = (fresh.submit(measure, folder, n).result() for n in (FEW, MANY))
            print(
                f"{kind:11} time {many[0] / few[0]:4.1f}x ({many[0]:.1f} s)   "
                f"memory {many[1] / few[1]:4.1f}x ({many[1]:.0f} MB)",
                flush=True,
            )


if __name__ == "__main__":
    main()
