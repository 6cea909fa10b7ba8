"""The CPU time from launch to a usable window, against a bare script that shows an empty plot."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gcm_studio.project.samples import find_sample, sample_project

FIRST_WINDOW = str(Path(__file__).resolve().parents[1] / "scripts" / "first_window.py")
ROUNDS = 5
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
print(json.dumps({"usable": time.process_time(), "scored": time.process_time()}))
"""


def launch(arguments: list[str], home: str) -> dict[str, float]:
    # An installed program starts from compiled files, whatever this shell says about them.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(home, "compiled"))}
    environment = os.environ | compiled
    output = subprocess.check_output([sys.executable, *arguments], env=environment)
    times: dict[str, float] = json.loads(output)
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["GCM_STUDIO_HOME"] = home
        launches = {"bare script": ["-c", BARE], "start page": [FIRST_WINDOW]}
        for name in ("sharks", "fruit"):
            launches[name] = [FIRST_WINDOW, str(sample_project(find_sample(name)))]
        rounds = [
            {name: launch(arguments, home) for name, arguments in launches.items()}
            for _ in range(ROUNDS + 1)
        ][1:]  # the first round compiles
    bare = min(times["bare script"]["usable"] for times in rounds)
    print(f"{'':12} {'usable':>16} {'with all scores':>16}")
    for name in launches:
        best = [min(times[name][moment] for times in rounds) for moment in ("usable", "scored")]
        print(f"{name:12}", *(f"{seconds:6.2f} s, {seconds / bare:4.2f} ×" for seconds in best))


if __name__ == "__main__":
    main()
