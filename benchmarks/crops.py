"""The sheet of crops in the real window: on 2,000 specimens against 200, and on large images.

    python -m benchmarks.crops [200 | 2000 | large]

Each case has a process of its own. All images and marks are simulated.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.frames import Mouse, Step, aftermath, frame
from benchmarks.live_window import opened, scratch_folder
from benchmarks.timing import peak_megabytes
from gcm_studio.formats.images.reading import read_image
from gcm_studio.model.records import Item, Landmark, LandmarkMark, Record
from gcm_studio.project.open_project import OpenProject
from scripts.make_samples.wings import LANDMARKS, wing_photograph

CASES = {"200": (200, 720), "2000": (2000, 720), "large": (100, 6000)}  # specimens, and width


def make_project(folder: Path, count: int, width: int) -> Path:
    """Every specimen names one file, and the sheet reads it for each as if it were another."""
    wing, size = wing_photograph(0, size=(720, 480)), (width, width * 2 // 3)
    Image.fromarray(wing.pixels).resize(size).save(folder / "wing.jpg")
    random = np.random.default_rng(0)
    records: list[Record] = [Landmark(name, name, order) for order, name in enumerate(LANDMARKS)]
    for k in range(count):
        records.append(Item(f"s{k}", f"wing {k}", k, "../wing.jpg", *size))
        points = random.normal(wing.points, 2) * width / 720
        for name, (x, y) in zip(LANDMARKS, points.tolist(), strict=True):
            records.append(LandmarkMark(f"s{k}", "simulated", name, x, y))
    with OpenProject.create(folder / "study.gcm") as project:
        project.add_import(records, [])
    return folder / "study.gcm"


def measure(folder: Path, count: int, width: int) -> None:
    with opened(make_project(folder, count, width), "you", "review_landmarks") as page:
        aftermath(page)
        began = time.process_time()
        read_image(folder / "wing.jpg")
        decoding = time.process_time() - began
        sheet = page.view.sheet
        grid = sheet.grid

        def wait() -> float:
            pause = aftermath(page)
            while not (sheet.items and grid.complete):
                pause = max(pause, aftermath(page))
            return pause

        def fill(title: str, step: Step) -> None:
            began = time.process_time()
            pause = max(frame(step), wait())
            each = (time.process_time() - began) / len(grid.rows_in_sight()) / decoding
            print(f"  {title}: {each:.2f} decodings a tile; longest step {pause:.1f} frames")

        fill("Opening", lambda: sheet.set_open(True))
        fill("Next landmark", sheet.handlers()["next_landmark"])
        mouse, start = Mouse(grid.viewport()), np.array(grid.crop_rect(40).center().toTuple())
        mouse.move(start)
        mouse.press()
        moving = statistics.median(mouse.move(start + step) for step in range(5, 25))
        print(f"  Dragging: {moving:.1f} frames; letting go: {mouse.release():.1f}")
        wait()
        turns = [mouse.turn_wheel(-1) for _ in range(3 if count > 100 else 0)]
        while count > 100 and grid.rows_in_sight()[-1] < count - 1:
            wait()
            turns.append(frame(sheet.handlers()["next_flagged"]))
        if turns:
            print(f"  Scrolling to the end: {statistics.median(turns):.1f} frames a step")
        print(f"  Kept: {grid.loader.bytes / 1e6:.0f} MB; peak {peak_megabytes():.0f} MB")


def main() -> None:
    if len(sys.argv) == 2:
        count, width = CASES[sys.argv[1]]
        print(f"{count:,} specimens, {width:,} pixels wide")
        with scratch_folder() as folder:
            measure(folder, count, width)
    else:
        for case in CASES:
            subprocess.run([sys.executable, "-m", "benchmarks.crops", case], check=True)


if __name__ == "__main__":
    main()
