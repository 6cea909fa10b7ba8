"""Live and cold mAP against hotcoco, on 5,000 simulated images with 500,000 detections.

    python -m benchmarks.box_scores [PART ...] [--data FOLDER]

The parts are window, cold, arrays, subset and live; `pauses` runs only when it is named.
`--data` keeps the simulated files in a folder, for the next run.
"""

import argparse
import contextlib
import io
import json
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from benchmarks.live_window import (
    PaintClock,
    longest_pause,
    opened,
    report_pauses,
    scratch_folder,
)
from benchmarks.timing import Times, peak_megabytes
from gcm_studio import evaluate_boxes
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.error_kinds import ERRORS
from gcm_studio.model.change import Change
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes import box_changes
from gcm_studio.project.detections.error_analysis.cases import Selection
from gcm_studio.project.detections.scores import BoxScorer, BoxScores
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.compare.detections.compare_view import CompareDetections
from gcm_studio.ui.compare.detections.map_card import figure_text
from gcm_studio.ui.shell.project_page import ProjectPage

EDITS = ("added", "moved", "relabelled", "deleted")
REVIEWER = "you"
ROUNDS = 5
STALE = figure_text(0.0)
PARTS = ("window", "cold", "arrays", "subset", "live")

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


def pauses(page: ProjectPage) -> None:
    print("The window's longest pause, in 60 Hz frames: median and worst")
    report_pauses(page, "Open Compare", [partial(page.show_view, "evaluate")])
    view = page.view
    assert isinstance(view, CompareDetections)
    panel = view.panel

    def edit(kind: str = "moved") -> Callable[[], None]:
        change = random_edit(view.live.scores, kind, largest=True)
        longest_pause(page, partial(page.workspace.go_to, change.item))
        return partial(page.workspace.apply, change)

    report_pauses(page, "Edit a box of the largest class", map(edit, EDITS))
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
            slider = view.confidence_bar.findChild(QSlider)
            slide = [partial(slider.setValue, n) for n in (20, 300, 600)]
            report_pauses(page, "  move the confidence", slide)
    cases = [partial(view.audits.open_cases, "", Selection(kind)) for kind in ERRORS]
    report_pauses(page, "Open the cases of an error", cases)
    report_pauses(page, "Go to the next case", [partial(view.gallery.step, 1)] * 5)
    print(f"Peak memory: {peak_megabytes():.0f} MB")


class Hotcoco:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.figures: list[float | None] = []

    def load(self) -> None:
        from hotcoco import COCO

        self._truth = COCO(str(self.folder / "truth.json"))
        self._found = self._truth.load_res(str(self.folder / "detections.json"))

    def take(self, truth: dict[str, Any], found: list[dict[str, Any]]) -> None:
        from hotcoco import COCO

        COCO(truth).load_res(found)

    def evaluate(self) -> None:
        from hotcoco import COCOeval

        evaluation = COCOeval(self._truth, self._found, "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        with contextlib.redirect_stdout(io.StringIO()):
            evaluation.summarize()
        self.figures = list(evaluation.stats)

    @cached_property
    def times(self) -> Times:
        """Of a full evaluation, once the files are read."""
        self.load()
        return Times.median([Times.of(self.evaluate) for _ in range(ROUNDS)])


def drag_a_box(page: ProjectPage, view: CompareDetections) -> Callable[[], None]:
    """Move a true box of the largest class with the mouse. Returns the letting go."""
    scores, canvas, left = view.live.scores, page.canvas, Qt.MouseButton.LeftButton
    label = max(scores.per_class, key=lambda one: scores.per_class[one].truths)
    boxes = [
        (item, box)
        for item, truth in scores.truths.items()
        for box in truth.boxes
        if box.label == label and box.corners[2] - box.corners[0] > 100
    ]
    item, box = boxes[random.integers(len(boxes))]
    page.workspace.go_to(item)
    view.select(box.id)
    middle = canvas.viewport.to_screen(np.reshape(box.corners, (2, 2)).mean(axis=0))
    start = QPoint(*middle.astype(int).tolist())
    QTest.mousePress(canvas, left, pos=start)
    QTest.mouseMove(canvas, end := start + QPoint(30, 30))
    longest_pause(page)
    return partial(QTest.mouseRelease, canvas, left, pos=end)


def window(page: ProjectPage, reference: Hotcoco) -> None:
    page.show_view("evaluate")
    longest_pause(page)
    view = page.view
    assert isinstance(view, CompareDetections)
    clock, waits = PaintClock(view.panel.value.figure), []
    for _ in range(3 * ROUNDS):
        clock.label.setText(STALE)  # an edit seldom changes the mAP's four decimals
        release, before = drag_a_box(page, view), view.live.scores
        clock.start()
        release()
        clock.wait(STALE)
        longest_pause(page)
        assert view.live.scores is not before
        waits.append(clock.until(figure_text(view.live.scores.map)))
    theirs = reference.times.clock
    median, worst = statistics.median(waits), max(waits)
    print("From letting go of a box of the largest class to the painted mAP, on the clock")
    print(f"  Median: {theirs / median:.1f} times as fast as hotcoco; worst: {theirs / worst:.1f}")
    print(f"  {1000 * median:.1f} ms against {1000 * theirs:.0f}", flush=True)


def cold(project: Path, reference: Hotcoco) -> None:
    studies, results = [], []

    def read() -> None:
        with OpenProject.open(project) as reading:
            studies.append(reading.study)

    def score() -> None:
        results.append(shown(score_of(BoxScorer(), studies.pop())))

    steps = (read, score, reference.load, reference.evaluate)
    rounds = [[Times.of(step) for step in steps] for _ in range(3)]
    reading, scoring, loading, evaluating = map(Times.median, zip(*rounds, strict=True))
    print("From cold, over hotcoco's time: CPU and clock")
    print(f"  {'Scoring alone':<32}{scoring.over(evaluating)}")
    print(f"  {'With the reading of files':<32}{(reading + scoring).over(loading + evaluating)}")
    gap = largest_gap(results[0][:12], reference.figures)
    print(f"  Its 12 figures differ by {gap:.0e} at most", flush=True)


def per_image(rows: list[dict[str, Any]], keys: dict[str, str]) -> list[dict[str, Any]]:
    """COCO's rows as arrays, by rising image id. `keys` gives each array's key in a row."""
    images = defaultdict(list)
    for row in rows:
        images[row["image_id"]].append(row)
    return [
        {name: np.array([row[key] for row in images[image]]) for name, key in keys.items()}
        for image in sorted(images)
    ]


def arrays(reference: Hotcoco) -> None:
    files = (reference.folder / name for name in ("truth.json", "detections.json"))
    truth, found = (json.loads(file.read_bytes()) for file in files)
    keys = {"boxes": "bbox", "labels": "category_id"}
    true_arrays = per_image(truth["annotations"], keys | {"iscrowd": "iscrowd", "area": "area"})
    found_arrays = per_image(found, keys | {"scores": "score"})
    theirs = reference.times
    from_dicts = Times.median([Times.of(partial(reference.take, truth, found)) for _ in "123"])
    print("evaluate_boxes, over hotcoco's time: CPU and clock")
    for title, call, other in (
        ("Arrays", partial(evaluate_boxes, true_arrays, found_arrays, box_format="xywh"), theirs),
        (
            "COCO dicts, which both take in",
            partial(evaluate_boxes, truth, found),
            from_dicts + theirs,
        ),
    ):
        gap = largest_gap(list(call()["figures"].values()), reference.figures)
        own = Times.median([Times.of(call) for _ in "123"])
        print(f"  {title:<32}{own.over(other)}  {gap:.0e} from its figures", flush=True)


def score_of(scorer: BoxScorer, study: Study) -> BoxScores:
    return scorer.score(study, *study.runs(Detections).values(), Scoring())


def subset(whole: Study, reference: Hotcoco) -> None:
    scorer, items = BoxScorer(), list(whole.items)
    score_of(scorer, whole)

    def choose(chosen: list[str]) -> None:
        shown(score_of(scorer, whole.subset(chosen)))

    print("Changing the subset, hotcoco's time for all images over ours: CPU and clock")
    for title, step in (("A half", 2), ("A tenth", 10), ("All images again", 1)):
        parts = [items[first::step] for first in range(min(step, 3))]
        own = Times.median([Times.of(partial(choose, part)) for part in parts])
        study = whole.subset(parts[-1])
        gap = largest_gap(shown(score_of(scorer, study)), shown(score_of(BoxScorer(), study)))
        print(f"  {title:<32}{reference.times.over(own)}  {gap:.0e} from a fresh score", flush=True)


def live(project: OpenProject, reference: Hotcoco) -> None:
    score, other = partial(score_of, BoxScorer()), reference.times

    def edit(change: Change) -> None:
        project.apply(change)
        shown(score(project.study))

    print("An edit with no window, hotcoco's time over ours: CPU, CPU with the save, clock")
    for largest in (False, True):
        for kind in EDITS:
            ours = []
            for _ in range(ROUNDS):
                change = random_edit(score(project.study), kind, largest=largest)
                ours.append(Times.of(partial(edit, change)))
                project.store.flush()
            own, title = Times.median(ours), f"{kind}, {'largest' if largest else 'any'} class"
            print(f"  {title:<32}{other.cpu / own.thread:7.1f}{other.over(own)}", flush=True)
    gap = largest_gap(shown(score(project.study)), shown(score_of(BoxScorer(), project.study)))
    print(f"  After them all, {gap:.0e} from a fresh score")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    parts = set(options.parts or PARTS)
    if unknown := parts - {*PARTS, "pauses"}:
        parser.error(f"there is no part named {min(unknown)}")
    run = partial(subprocess.run, check=True, capture_output=True)
    with scratch_folder() as folder:
        data = options.data or folder
        source, reference = data / "study.gcm", Hotcoco(data)
        if not source.exists():
            data.mkdir(exist_ok=True)
            run([sys.executable, "-m", "benchmarks.box_workload", data])
            files = (data / "truth.json", data / "detections.json")
            run([sys.executable, "-m", "gcm_studio", "import", source, *files])
        if parts & {"window", "pauses"}:
            copy = shutil.copytree(source, folder / "window.gcm")
            with opened(copy, REVIEWER, "mark_boxes") as page:
                if "pauses" in parts:  # first, so that the peak of memory is the window's own
                    pauses(page)
                    page.view.panel.pages.setCurrentIndex(0)
                if "window" in parts:
                    window(page, reference)
        if "cold" in parts:
            cold(source, reference)
        if "arrays" in parts:
            arrays(reference)
        if parts & {"subset", "live"}:
            copy = shutil.copytree(source, folder / "live.gcm")
            with OpenProject.open(copy, REVIEWER) as project:
                if "subset" in parts:
                    subset(project.study, reference)
                if "live" in parts:
                    live(project, reference)


if __name__ == "__main__":
    main()
