"""Live gcm against the literal reference, and cold gcm at ten times the specimens, all simulated.

python -m benchmarks.gcm_scores
"""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.live_window import (
    longest_pause,
    opened,
    report_pauses,
    scratch_folder,
    seconds_until,
)
from benchmarks.pairwise_gcm import pairwise_gcm
from benchmarks.timing import Times
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import DEFAULT_CURVE, Item, ItemCurve, Landmark, LandmarkMark, Record
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.gcm.scores import GcmScorer
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm, snapshot_of
from gcm_studio.ui.shell.project_page import ProjectPage

SHAPES, LANDMARKS, VERTICES, POINTS = 2000, 20, 200, 128
ANNOTATORS = ("a", "b", "c", "d", "e")
RUN = "simulated"
FIGURES = ("geodesic_fraction", "geodesic", "mahalanobis")

random = np.random.default_rng(0)


def simulated(shapes: int, *, closed: bool) -> tuple[list[Record], list[Correspondence]]:
    """Lobed outlines that everyone has marked, and a run that is a little off."""
    names = [f"landmark {number}" for number in range(LANDMARKS)]
    records: list[Record] = [Landmark(n, n, order, DEFAULT_CURVE) for order, n in enumerate(names)]
    angle = np.linspace(0, 2 * np.pi if closed else 4.5, VERTICES, endpoint=False)
    lobes = np.array([np.cos(2 * angle), np.sin(3 * angle + 1), np.sin(5 * angle)])
    items, versions = [f"shape {number}" for number in range(shapes)], []
    for order, item in enumerate(items):
        radius = 100 + random.normal([30, 25, 15], 3) @ lobes
        curve = Curve(radius[:, None] * np.c_[np.cos(angle), np.sin(angle)], closed=closed)
        records += [Item(item, item, order), ItemCurve(item, DEFAULT_CURVE, curve)]
        versions.append(curve.version)
        true = random.normal((np.arange(LANDMARKS) + 0.5) / LANDMARKS, 0.004)
        for annotator in ANNOTATORS:
            positions = curve.wrap(random.normal(true, 0.002))
            clicks = zip(names, curve.at(positions).tolist(), positions.tolist(), strict=True)
            records += (
                LandmarkMark(item, annotator, name, *point, position, curve.version)
                for name, point, position in clicks
            )
    t = np.linspace(0, 1, POINTS, endpoint=not closed)
    warped = (t + random.normal(0, 0.01, (shapes, 1)) * np.sin(2 * np.pi * t)).clip(0, 1)
    run = Correspondence(
        name=RUN, items=tuple(items), curve_versions=tuple(versions), positions=warped
    )
    return records, [run]


def random_move(study: Study) -> Change:
    item, landmark = random.choice(list(study.items)), random.choice(list(study.landmarks))
    marking = ItemMarking(study, str(item), ANNOTATORS[0])
    return marking.place(str(landmark), marking.points()[landmark] + random.normal(0, 2, 2))


def shown(scorer: GcmScorer, study: Study) -> dict[str, float | None]:
    """The window's worker scores `arclength` and the run, and the panel reads the figures."""
    score = snapshot_of(scorer, study, DEFAULT_CURVE).scores[RUN]
    return {name: getattr(score, name).value for name in FIGURES}


def by_reference(study: Study) -> Callable[[], dict[str, float]]:
    """gcm by its definition, with the marks gathered first so that only the sums are timed."""
    curves, marks = [], []
    for item in study.items:
        data = study.data(item)
        curves.append(curve := data.curves[DEFAULT_CURVE])
        own = [data.marks_by(annotator) for annotator in study.annotators]
        marks.append([[each[name].position_on(curve) for name in study.landmarks] for each in own])
    positions = study.runs(Correspondence)[RUN].positions
    lengths = np.array([curve.length for curve in curves])
    return partial(pairwise_gcm, positions, np.array(marks), lengths, closed=curves[0].closed)


def live(project: OpenProject) -> Times:
    """Returns the reference's time."""
    scorer, times, theirs = GcmScorer(), [], {}

    def edit(change: Change) -> None:
        project.apply(change)
        shown(scorer, project.study)

    shown(scorer, project.study)
    for _ in range(25):
        times.append(Times.of(partial(edit, random_move(project.study))))
        project.store.flush()
    reference, own = by_reference(project.study), Times.median(times)
    other = Times.of(lambda: theirs.update(reference()))
    gap = max(abs(value / theirs[name] - 1) for name, value in shown(scorer, project.study).items())
    print(f"  Live, the reference's time over ours (CPU, clock): {other.over(own)}")
    print(f"    {1000 * own.cpu:.1f} ms against {other.cpu:.1f} s; figures differ by {gap:.0e}")
    return other


def from_cold(*, closed: bool) -> None:
    """Each study is new, so that its consensus and its `arclength` run are worked out too."""

    def cold(shapes: int) -> Times:
        study = Study.of(*simulated(shapes, closed=closed))
        return Times.of(partial(shown, GcmScorer(), study))

    few, many = Times.median([cold(SHAPES // 10) for _ in range(3)]), cold(SHAPES)
    print(f"  Cold, {SHAPES:,} specimens over {SHAPES // 10} (CPU, clock): {many.over(few)}")
    print(f"    {many.cpu:.1f} s against {few.cpu:.2f} s", flush=True)


def use_window(page: ProjectPage) -> float:
    """Returns the seconds from a move in Mark until the panel has its figures."""
    workspace, scores = page.workspace, page.workspace.shared(LiveGcm)

    def move() -> Callable[[], None]:
        change = random_move(workspace.study)
        workspace.go_to(change.item)
        longest_pause(page)
        return partial(workspace.apply, change)

    print("The window's longest pause, in 60 Hz frames: median and worst")
    report_pauses(page, "Score from cold", [partial(scores.choose_run, RUN)])
    report_pauses(page, "Move a landmark", (move() for _ in range(3)))
    wait = statistics.median(seconds_until(scores.scored, move()) for _ in range(5))
    report_pauses(page, "Open Review", [partial(page.show_view, "review_landmarks")])
    handlers = page.handlers()
    report_pauses(page, "Go to the next outlier or specimen", [handlers["next_flagged"]] * 3)
    report_pauses(page, "A mark moves", (move() for _ in range(3)))
    tabs = [partial(scores.choose_breakdown, one) for one in ("specimens", "runs", "landmarks")]
    report_pauses(page, "Change the gcm panel's table", tabs)
    return wait


def made(folder: Path, *, closed: bool) -> Path:
    with OpenProject.create(folder) as project:
        project.add_import(*simulated(SHAPES, closed=closed))
    return folder


def main() -> None:
    with scratch_folder() as scratch:
        for closed in (False, True):
            print("Closed curves" if closed else "Open curves", flush=True)
            folder = made(scratch / f"{closed}.gcm", closed=closed)
            with OpenProject.open(folder, ANNOTATORS[0]) as project:
                reference = live(project)
            from_cold(closed=closed)
        with opened(folder, ANNOTATORS[0], "mark_landmarks") as page:
            wait = use_window(page)
        print(f"In the window, the reference's time over ours: {reference.clock / wait:.0f}")


if __name__ == "__main__":
    main()
