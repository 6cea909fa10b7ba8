"""Importing, opening and reviewing large simulated studies, beside another checkout.

python -m benchmarks.growth [import] [open] [review] [--against CHECKOUT] [--share 0.1]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import HOME_VARIABLE

LANDMARKS, VERTICES = 30, 200
STUDIES = {"import": (2000, 5), "open": (2000, 5), "review": (100, 50)}  # specimens, annotators
HERE = Path(__file__).parent


def write_tables(folder: Path, specimens: int, annotators: int) -> None:
    """Lobed outlines, and everyone's marks on them."""
    random = np.random.default_rng(0)
    angle = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    lobes = np.array([np.cos(2 * angle), np.sin(3 * angle + 1), np.sin(5 * angle)])
    curves, marks = ["shape,x,y"], ["shape,annotator,landmark,x,y"]
    for n in range(specimens):
        radius = 100 + random.normal([30, 25, 15], 3) @ lobes
        vertices = (200 + radius[:, None] * np.c_[np.cos(angle), np.sin(angle)]).round(2)
        curves += [f"s{n},{x},{y}" for x, y in vertices.tolist()]
        curve = Curve(vertices, closed=True)
        true = random.normal((np.arange(LANDMARKS) + 0.5) / LANDMARKS, 0.002)
        for who in range(annotators):
            points = curve.at(curve.wrap(random.normal(true, 0.002))).tolist()
            marks += [f"s{n},a{who},p{k},{x},{y}" for k, (x, y) in enumerate(points)]
    folder.mkdir(parents=True)
    (folder / "curves.csv").write_text("\n".join(curves))
    (folder / "marks.csv").write_text("\n".join(marks))


def run(step: str, checkout: Path, tables: Path, work: Path) -> dict[str, float]:
    """In a new process, on the checkout's code."""
    environment = os.environ | {
        "PYTHONPATH": str(checkout),
        HOME_VARIABLE: tempfile.mkdtemp(dir=tables),  # or a project would open in its last tab
        "OPENBLAS_NUM_THREADS": "1",
        "QT_QPA_PLATFORM": "offscreen",
    }
    command = [sys.executable, "-P", HERE / "growth_step.py", step, tables, work]
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", help=", ".join(STUDIES))
    parser.add_argument("--against", type=Path, help="a checkout of another version")
    parser.add_argument("--share", type=float, default=1.0, help="of the specimens, to be quick")
    given = parser.parse_args()
    checkouts = [HERE.parent, *([given.against.resolve()] if given.against else [])]
    print(f"{'CPU seconds':<44}{'this':>8}{'other':>8}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as name:
        for step in given.steps or STUDIES:
            specimens, annotators = STUDIES[step]
            specimens = round(specimens * given.share)
            folder = Path(name, f"{annotators} annotators")
            works = [folder / f"checkout {n}" for n in range(len(checkouts))]
            if not folder.exists():
                write_tables(folder / "small", 6, annotators)
                write_tables(folder / "large", specimens, annotators)
                # Each checkout imports for itself. Review's project is made by this one alone.
                pairs = zip(checkouts, works, strict=True) if step != "review" else ()
                imports = [run("import", checkout, folder, work) for checkout, work in pairs]
            if step == "review":
                run("import", checkouts[0], folder, works[0])
                figures = [run(step, checkout, folder, works[0]) for checkout in checkouts]
            elif step == "open":
                figures = [run(step, c, folder, w) for c, w in zip(checkouts, works, strict=True)]
            else:
                figures = imports
            print(f"{specimens:,} specimens, {LANDMARKS} landmarks, {annotators} annotators")
            for title, own in figures[0].items():
                others = "".join(f"{f[title]:8.2f}{f[title] / own:8.1f}" for f in figures[1:])
                print(f"  {title:<42}{own:8.2f}{others}", flush=True)


if __name__ == "__main__":
    main()
