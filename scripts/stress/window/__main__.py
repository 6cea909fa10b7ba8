"""Take one random user through one sample, and print each step. The seed does not fix timing."""

import argparse
import faulthandler
import os
import random
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from PySide6.QtWidgets import QApplication

from gcm_studio.cli.window import show_window
from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.project.models.settings import MODELS_VARIABLE
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.shell.window import MainWindow

from ..program import Program
from ..promises import Failure, Promises, require
from . import files
from .alarms import Alarms
from .gestures import RandomUser, let_events_pass
from .screen import Painted, Screen

_STEPS_A_CHECKPOINT = 15
_HANG_SECONDS = 600
_PAUSES = (0.0, 0.1, 0.3, 1.0, 3.0)  # seconds before each look, for timers and images
# Each run ends with these views, so that even a short one compares each score of its sample.
_LAST_VIEWS = {
    "sharks": ("mark_landmarks", "compare_predictions"),
    "fruit": ("mark_boxes", "box_counts"),
    "wings": ("mark_landmarks",),
}


class Walk:
    def __init__(self, home: Path, sample: str, seed: int, steps: int) -> None:
        self._sample, self._rng, self._steps, self._step = sample, random.Random(seed), steps, 0
        # They are forked before Qt starts a thread.
        self._colleague = Program(home / "colleague", Promises("colleague"), seed)
        self._reader = Program(home / "reader", Promises("reader"), seed)
        self._folder = self._colleague.do(files.prepare, sample)
        os.environ[HOME_VARIABLE] = str(home / "window")
        self._alarms, self._painted = Alarms(), Painted()

    def run(self) -> None:
        """Start the program as a user does, with the steps in the place of Qt's event loop."""
        Preferences().set("annotator", files.ANNOTATORS[0])
        try:
            with patch.object(QApplication, "exec", self._use_window):
                show_window(self._folder)
        finally:
            sys.excepthook = sys.__excepthook__
            self._colleague.kill()
            self._reader.kill()

    def _use_window(self) -> None:
        (window,) = (one for one in QApplication.topLevelWidgets() if isinstance(one, MainWindow))
        window.showNormal()
        window.resize(1366, 768)
        user = RandomUser(window, self._folder, self._tell)
        while self._step < self._steps:
            self._take_steps(user, min(_STEPS_A_CHECKPOINT, self._steps - self._step))
            self._check(user)
        self._take_steps(user, 0)  # so that some of the colleague's edits come by no reopening
        for view in _LAST_VIEWS[self._sample]:
            user.show_view(view)
            self._check(user)
        user.reopen()
        require(window.close(), "The window would not close.")
        let_events_pass()
        self._alarms.check()

    def _take_steps(self, user: RandomUser, count: int) -> None:
        workspace = user.page.workspace
        watched = [*workspace.study.items, workspace.item].index(workspace.item)
        self._colleague.begin(files.edit, self._folder, self._rng.getrandbits(32), watched)
        for _ in range(count):
            self._step += 1
            if self._rng.random() < 0.3:
                user.page.workspace.poll()  # so that reads meet more steps than once a second
            user.step(self._rng.getrandbits(32))
            self._alarms.check()
        self._colleague.finish()

    def _check(self, user: RandomUser) -> None:
        for pause in _PAUSES:
            let_events_pass(pause)
            self._wait_for_work(user)
            user.page.workspace.poll()
            self._wait_for_work(user)
            compared = list(
                Screen(user.page, self._painted, self._reader, self._folder).comparisons()
            )
            self._alarms.check()
            wrong = [
                f"{what}: {shown} for {true}" for what, shown, true in compared if shown != true
            ]
            if not wrong:
                subjects = ", ".join(dict.fromkeys(what for what, _, _ in compared))
                self._tell(f"checked: {subjects} in {user.page.entry.id}")
                return
            self._tell(f"differs so far: {wrong[0][:100]}")
        raise Failure("\n".join([f"The view {user.page.entry.id} shows", *wrong[:5]]))

    def _wait_for_work(self, user: RandomUser) -> None:
        user.page.workspace.project.store.flush()
        let_events_pass()
        while any(worker.busy for worker in user.page.findChildren(Latest)):
            let_events_pass(0.01)

    def _tell(self, text: str) -> None:
        print(f"{self._step:4} {text}", flush=True)
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.stress.window", description=__doc__)
    parser.add_argument("sample", choices=_LAST_VIEWS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--home", type=Path, help="a new folder for the project and the log")
    options = parser.parse_args()
    os.environ[MODELS_VARIABLE] = "off"
    home = options.home or Path(tempfile.mkdtemp(prefix="gcm-stress-"))
    print(f"{options.sample}, seed {options.seed}, in {home}", flush=True)
    try:
        Walk(home.resolve(), options.sample, options.seed, options.steps).run()
    except Failure as failure:
        sys.exit(f"FAILED: {failure}")


if __name__ == "__main__":
    main()
