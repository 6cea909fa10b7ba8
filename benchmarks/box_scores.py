"""Live and cold mAP against hotcoco, on 5,000 simulated images with 500,000 detections.

    python -m benchmarks.box_scores

The window comes first, so that the peak of memory is its own.
"""

import contextlib
import io
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt

from benchmarks.live_window import (
    longest_pause,
    opened,
    report_pauses,
    scratch_folder,
    seconds_until,
)
from benchmarks.timing import Times, peak_megabytes
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.error_kinds import ERRORS
from gcm_studio.model.change import Change
from gcm_studio.model.runs import Detections
from gcm_studio.project.boxes import box_changes
from gcm_studio.project.detections.error_analysis.cases import Selection
from gcm_studio.project.detections.scores import BoxScorer, BoxScores, score_boxes
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.compare.detections.compare_view import CompareDetections
from gcm_studio.ui.shell.project_page import ProjectPage

EDITS = ("added", "moved", "relabelled", "deleted")
REVIEWER = "you"
ROUNDS = 15

random = np.random.default_rng(0)


def random_edit(scores: BoxScores, kind: str, *, largest: bool) -> Change:
    """To a true box of the largest class, or to any. Relabelling moves it to the second largest."""
    first, second, *_ = sorted(scores.per_class, key=lambda one: -scores.per_class[one].truths)
    boxes = [
        (item, box)
        for item, truth in scores.truths.items()
        for box in truth.boxes
        if box.label == first or not largest
    ]
    item, box = boxes[random.integers(len(boxes))]
    state = box_changes.BoxState.of(box)
    shift = 0.15 * (box.corners[2] - box.corners[0])
    moved = replace(state, corners=tuple(edge + shift for edge in box.corners))
    relabelled = replace(state, label=first if box.label == second else second)
    if kind == "added":
        return box_changes.add_true_box(scores.study, item, REVIEWER, moved)
    if kind == "deleted":
        return box_changes.reject_true_box(scores.study, item, REVIEWER, box)
    new = moved if kind == "moved" else relabelled
    return box_changes.correct_true_box(scores.study, item, REVIEWER, box, new)


def shown(scores: BoxScores) -> list[float | None]:
    """All that the panel shows of a score."""
    scores.notes()
    of_classes = [
        figure
        for one in scores.per_class.values()
        for figure in (one.ap, one.ap_at_iou, one.true_positives, one.false_positives, one.misses)
    ]
    return [*scores.figures.values(), scores.map, scores.map_at_iou, *of_classes]


def largest_gap(one: list[float | None], other: list[float | None]) -> float:
    return max(0.0 if a == b else abs(a - b) for a, b in zip(one, other, strict=True))


def use_window(page: ProjectPage) -> dict[str, float]:
    """Returns the seconds from each kind of edit until the panel has its figures."""
    print("The window's longest pause, in 60 Hz frames: median and worst")
    report_pauses(page, "Open Compare", [partial(page.show_view, "evaluate")])
    view = page.view
    assert isinstance(view, CompareDetections)
    panel, waits = view.panel, {}

    def edit(kind: str = "moved") -> Callable[[], None]:
        change = random_edit(view.live.scores, kind, largest=True)
        longest_pause(page, partial(page.workspace.go_to, change.item))
        return partial(page.workspace.apply, change)

    report_pauses(page, "Edit a box of the largest class", map(edit, EDITS))
    for kind in EDITS:
        waits[kind] = statistics.median(seconds_until(view.live.changed, edit(kind)) for _ in "123")
    sort, rising = view.ranked.table.sortByColumn, Qt.SortOrder.AscendingOrder
    report_pauses(page, "Sort its detections", [partial(sort, n, rising) for n in (1, 4, -1)])
    report_pauses(page, "Move the IoU slider", [partial(panel.iou.setValue, n) for n in (95, 50)])
    for title, audit in (
        ("Errors", panel.errors),
        ("Confusion", panel.confusion),
        ("Threshold", panel.threshold),
    ):
        report_pauses(page, f"Open {title}", [partial(panel.pages.setCurrentWidget, audit)])
        report_pauses(page, "  edit a box", map(edit, EDITS[:2]))
        if audit is not panel.errors:
            slide = [partial(audit.bar.slider.setValue, n) for n in (20, 300, 600)]
            report_pauses(page, "  move the confidence", slide)
    cases = [partial(view.audits.open_cases, "", Selection(kind)) for kind in ERRORS]
    report_pauses(page, "Open the cases of an error", cases)
    report_pauses(page, "Go to the next case", [partial(view.gallery.step, 1)] * 5)
    print(f"Peak memory: {peak_megabytes():.0f} MB")
    return waits


class Hotcoco:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.figures: list[float | None] = []

    def load(self) -> None:
        from hotcoco import COCO

        self._truth = COCO(str(self.folder / "truth.json"))
        self._found = self._truth.load_res(str(self.folder / "detections.json"))

    def evaluate(self) -> None:
        from hotcoco import COCOeval

        evaluation = COCOeval(self._truth, self._found, "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        with contextlib.redirect_stdout(io.StringIO()):
            evaluation.summarize()
        self.figures = list(evaluation.stats)


def from_cold(project: Path, reference: Hotcoco) -> None:
    studies, results = [], []

    def read() -> None:
        with OpenProject.open(project) as reading:
            studies.append(reading.study)

    def score() -> None:
        study = studies.pop()
        results.append(shown(score_boxes(study, *study.runs(Detections).values(), Scoring())))

    steps = (read, score, reference.load, reference.evaluate)
    rounds = [[Times.of(step) for step in steps] for _ in range(5)]
    reading, scoring, loading, evaluating = map(Times.median, zip(*rounds, strict=True))
    print("From cold, over hotcoco's time: CPU and clock")
    print(f"  {'Scoring alone':<32}{scoring.over(evaluating)}")
    print(f"  {'With the reading of files':<32}{(reading + scoring).over(loading + evaluating)}")
    print(
        f"  Its 12 figures differ by {largest_gap(results[0][:12], reference.figures):.0e} at most"
    )


def live(project: OpenProject, reference: Hotcoco, window_waits: dict[str, float]) -> None:
    (run,), scorer = project.study.runs(Detections).values(), BoxScorer()
    score = partial(scorer.score, run=run, scoring=Scoring())

    def edit(change: Change) -> None:
        project.apply(change)
        shown(score(project.study))

    print("Live, hotcoco's time over ours: CPU, CPU with the save, clock, clock in the window")
    for largest in (False, True):
        for kind in EDITS:
            ours, theirs = [], []
            for round_number in range(ROUNDS):
                change = random_edit(score(project.study), kind, largest=largest)
                ours.append(Times.of(partial(edit, change)))
                project.store.flush()
                if round_number % 5 == 2:
                    theirs.append(Times.of(reference.evaluate))
            own, other = Times.median(ours), Times.median(theirs)
            fresh = score_boxes(project.study, run, Scoring())
            gap = largest_gap(shown(score(project.study)), shown(fresh))
            title = f"{kind}, {'largest' if largest else 'any'} class"
            in_window = f"{other.clock / window_waits[kind]:7.1f}" if largest else ""
            ratios = f"{other.cpu / own.thread:7.1f}{other.over(own)}{in_window:7}"
            took = f"{1000 * own.thread:.1f} ms against {1000 * other.cpu:.0f}"
            print(f"  {title:<32}{ratios}  {took}, {gap:.0e} from a fresh score", flush=True)


def main() -> None:
    run = partial(subprocess.run, check=True, capture_output=True)
    with scratch_folder() as folder:
        run([sys.executable, "-m", "benchmarks.box_workload", folder])
        for name in ("window.gcm", "study.gcm"):
            files = (folder / "truth.json", folder / "detections.json")
            run([sys.executable, "-m", "gcm_studio", "import", folder / name, *files])
        with opened(folder / "window.gcm", REVIEWER, "mark_boxes") as page:
            waits = use_window(page)
        reference = Hotcoco(folder)
        from_cold(folder / "study.gcm", reference)
        with OpenProject.open(folder / "study.gcm", REVIEWER) as project:
            live(project, reference, waits)


if __name__ == "__main__":
    main()
