"""The time from launch to a usable window, against a bare script that shows an empty plot."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gcm_studio.project.samples.catalogue import find_sample, sample_project

FIRST_WINDOW = str(Path(__file__).resolve().parents[1] / "scripts" / "first_window.py")
ROUNDS = 10
BARE = """
import json, time
import h5py, numpy, PySide6.QtWidgets, pyqtgraph
app = PySide6.QtWidgets.QApplication([])
plot = pyqtgraph.PlotWidget()
plot.show()
while not plot.windowHandle().isExposed():
    time.sleep(0.005)
    app.processEvents()
plot.repaint()
spent = time.process_time()
print(json.dumps({"usable": spent, "scored": spent, "at": time.time()}))
"""
ONE_THREAD = "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'"  # as the window has it
COLUMNS = {"usable": "usable, CPU", "scored": "with scores, CPU", "clock": "usable, clock"}


def launch(arguments: list[str], home: str) -> dict[str, float]:
    # An installed program starts from compiled files, whatever this shell says about them.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(home, "compiled"))}
    environment = os.environ | compiled
    start = time.time()
    output = subprocess.check_output([sys.executable, *arguments], env=environment)
    times: dict[str, float] = json.loads(output)
    return times | {"clock": times["at"] - start}


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["GCM_STUDIO_HOME"] = home
        launches = {
            "bare script": ["-c", BARE],
            "bare, one BLAS thread": ["-c", ONE_THREAD + BARE],
            "start page": [FIRST_WINDOW],
        }
        for name in ("sharks", "fruit"):
            launches[name] = [FIRST_WINDOW, str(sample_project(find_sample(name)))]
        rounds = [
            {name: launch(arguments, home) for name, arguments in launches.items()}
            for _ in range(ROUNDS + 1)
        ][1:]  # the first round compiles
    best = {
        (name, column): min(times[name][column] for times in rounds)
        for name in launches
        for column in COLUMNS
    }
    print(f"{'':22}", *(f"{title:>18}" for title in COLUMNS.values()))
    for name in launches:
        pairs = [(best[name, column], best["bare script", column]) for column in COLUMNS]
        print(f"{name:22}", *(f"{own:8.2f} s, {own / bare:4.2f} ×" for own, bare in pairs))


if __name__ == "__main__":
    main()
