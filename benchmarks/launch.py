"""The CPU time from launch to a usable window, against a bare script that shows an empty plot."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FIRST_WINDOW = Path(__file__).resolve().parents[1] / "scripts" / "first_window.py"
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
LAUNCHES = {
    "bare script": ["-c", BARE],
    "start page": [str(FIRST_WINDOW)],
    "sharks": [str(FIRST_WINDOW), "demo", "sharks"],
    "fruit": [str(FIRST_WINDOW), "demo", "fruit"],
}


def launch(arguments: list[str], home: str) -> dict[str, float]:
    # An installed program starts from compiled files, whatever this shell says about them.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(home, "compiled"))}
    environment = os.environ | compiled | {"GCM_STUDIO_HOME": home}
    output = subprocess.check_output([sys.executable, *arguments], env=environment)
    times: dict[str, float] = json.loads(output)
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        rounds = [
            {name: launch(arguments, home) for name, arguments in LAUNCHES.items()}
            for _ in range(ROUNDS + 1)
        ][1:]  # the first round compiles, and makes the samples' copies
    bare = min(times["bare script"]["usable"] for times in rounds)
    print(f"{'':12} {'usable':>16} {'with all scores':>16}")
    for name in LAUNCHES:
        best = [min(times[name][moment] for times in rounds) for moment in ("usable", "scored")]
        print(f"{name:12}", *(f"{seconds:6.2f} s, {seconds / bare:4.2f} ×" for seconds in best))


if __name__ == "__main__":
    main()
