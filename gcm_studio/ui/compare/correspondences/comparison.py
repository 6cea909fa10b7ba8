"""What the pages of Compare share: the runs, aligned, and which of them are shown."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from gcm_studio.metrics.gcm.euclidean import Carried
from gcm_studio.project.correspondences.aligned_runs import AlignedRun, Aligner
from gcm_studio.project.correspondences.corresponding import mirror_images_of
from gcm_studio.project.gcm.scores import RunScore
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm, Snapshot
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace

MOST_SHOWN = 2  # the most runs that stand side by side


@dataclass(frozen=True, eq=False)
class ShownRun:
    name: str
    score: RunScore
    aligned: AlignedRun
    carried: Carried
    specimen_names: list[str]
    landmark_names: list[str]
    y_up: bool
    mirror_images: frozenset[str]  # ids of items
    order: int  # among the runs

    @property
    def colour(self) -> QColor:
        return series_colour(self.order)

    @property
    def heading(self) -> str:
        gcm = self.score.geodesic_fraction.value
        return self.name if gcm is None else f"{self.name} · gcm {gcm:.2%}"


class Comparison(QObject):
    """The first run shown is the one chosen in `LiveGcm`, so that Review shows the same."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace, self.live = workspace, workspace.shared(LiveGcm)
        self.runs: dict[str, ShownRun] = {}
        self.shown: list[ShownRun] = []
        self.ready = False
        self._beside = ""
        self._asked: Snapshot | None = None
        self._aligner, self._worker = Aligner(), Latest(self)
        self._worker.done.connect(self._take)

    def catch_up(self) -> None:
        """Follow the live scores. Only an active view calls it."""
        if self.live.ready and self.live.snapshot is not self._asked:
            self._asked = self.live.snapshot
            self._worker.request(partial(_shown_runs, self._aligner, self._asked))
        if self._chosen() != self.shown:
            self._announce()

    def put_beside(self, name: str) -> None:
        self._beside = name
        self._announce()

    def choose(self, name: str) -> None:
        """Choosing the second run swaps the two."""
        if name == self._beside and self.shown:
            self._beside = self.shown[0].name
        self.live.choose_run(name)

    def _chosen(self) -> list[ShownRun]:
        first = self.live.score.run.name if self.live.score else ""
        if first not in self.runs:  # it is still being aligned, or fits no specimen
            return self.shown if self._worker.busy else []
        return [self.runs[n] for n in dict.fromkeys((first, self._beside)) if n in self.runs]

    def _take(self, runs: dict[str, ShownRun]) -> None:
        self.runs, self.ready = runs, True
        self._announce()

    def _announce(self) -> None:
        self.shown = self._chosen()
        self.changed.emit()


def _shown_runs(aligner: Aligner, snapshot: Snapshot) -> dict[str, ShownRun]:
    study, runs = snapshot.study, {}
    for order, (name, aligned) in enumerate(aligner.align(snapshot.scores).items()):
        score = snapshot.scores[name]
        assert score.carried is not None
        runs[name] = ShownRun(
            name,
            score,
            aligned,
            score.carried,
            specimen_names=[study.items[item].name for item in score.items],
            landmark_names=[study.landmarks[one].name for one in score.landmarks],
            y_up=y_direction(study).y_up,
            mirror_images=frozenset(mirror_images_of(study, score.run)).intersection(score.items),
            order=order,
        )
    return runs
