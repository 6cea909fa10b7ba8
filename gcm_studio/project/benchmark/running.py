"""Runs a benchmark. Any thread may call it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gcm_studio.errors import StudioError
from gcm_studio.project.benchmark.plan import Entry, Plan, stored_runs
from gcm_studio.project.benchmark.scoring import FEWEST_SHAPES, FIGURES, SetScorer
from gcm_studio.project.benchmark.sources import BenchmarkSource, ShapeSet, shape_sets
from gcm_studio.project.benchmark.table import BenchmarkCell, BenchmarkRow, BenchmarkTable
from gcm_studio.project.correspondences.corresponding import Request, correspond
from gcm_studio.project.gcm.scores import RunScore
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import unused


@dataclass(frozen=True)
class _EntryResult:
    """The result of one entry on one set. The cells go by figure."""

    cells: dict[str, BenchmarkCell]
    without_seeds: dict[str, BenchmarkCell]
    notes: tuple[str, ...] = ()


def run_benchmark(
    sources: Sequence[BenchmarkSource],
    plan: Plan,
    progress: Progress = no_progress,
    figures: Sequence[str] = tuple(FIGURES),
) -> dict[str, BenchmarkTable]:
    """A table for each figure that some set has. `progress` may raise to stop the work."""
    sets, notes = shape_sets(sources, plan.curve)
    scorers = []
    for shapes in sets:
        progress(0.0)
        scorers.append(SetScorer(shapes, plan.seed))
    usable = [one for one in scorers if not all(one.why_not(figure) for figure in figures)]
    if not usable:
        reasons = [*notes, *_left_out(scorers, figures[0])] or ["Choose a project."]
        raise StudioError(" ".join(["There is nothing to score.", *reasons]))
    entries = plan.entries(sets)
    _check_annotator(plan, sets)

    outcomes: dict[tuple[SetScorer, Entry], _EntryResult] = {}

    def advance(share: float) -> None:
        progress((len(outcomes) + share) / (len(usable) * len(entries)))

    for scorer in usable:
        for entry in entries:
            advance(0.0)
            outcomes[scorer, entry] = _outcome(scorer, entry, plan, figures, advance)

    tables = {}
    for figure in figures:
        if kept := [one for one in scorers if not one.why_not(figure)]:
            found = {entry: [outcomes[one, entry] for one in kept] for entry in entries}
            tables[figure] = BenchmarkTable(
                figure,
                tuple(one.shapes.name for one in kept),
                tuple(len(one.marked) for one in kept),
                _rows(found, figure),
                (*notes, *_left_out(scorers, figure), *_notes(kept, found)),
                plan.seed,
            )
    return tables


def _check_annotator(plan: Plan, sets: Sequence[ShapeSet]) -> None:
    annotators = sorted({name for one in sets for name in one.study.annotators})
    if plan.annotator is not None and plan.annotator not in annotators:
        choices = ", ".join(annotators)
        raise StudioError(f"“{plan.annotator}” has marked nothing. The annotators: {choices}.")


def _outcome(
    scorer: SetScorer, entry: Entry, plan: Plan, figures: Sequence[str], progress: Progress
) -> _EntryResult:
    shapes, notes = scorer.shapes, []
    if entry.method is None:
        run = stored_runs(shapes).get(entry.run or "")
        if run is None:
            return _EntryResult({}, {}, ("No such run is stored.",))
    else:
        annotator = (plan.annotator or _top_annotator(shapes)) if entry.method.reads_marks else None
        request = Request(entry.method, "", shapes.curve, entry.options, annotator)
        try:
            run = correspond(shapes.study, request, lambda share, _: progress(share))
        except StudioError as error:  # the other results are still worth having
            return _EntryResult({}, {}, (str(error),))
    if run.used_annotators:
        notes.append(f"Through the marks of {', '.join(run.used_annotators)}.")
    score = scorer.score(run)
    notes += score.notes
    competes = not run.used_items and scorer.marked.issubset(score.items)
    kind = BenchmarkCell(from_marks=bool(score.seeds), competes=competes)

    def cells(of: RunScore, like: BenchmarkCell) -> dict[str, BenchmarkCell]:
        return {f: replace(like, percent=scorer.percent_left(of, f)) for f in figures}

    fair = cells(score.without_seeds, BenchmarkCell()) if score.without_seeds else {}
    return _EntryResult(cells(score, kind), fair, tuple(notes))


def _top_annotator(shapes: ShapeSet) -> str | None:
    """Who placed most landmarks on the curve. Of equals, the first by name."""
    study = shapes.study
    on_curve = {one.id for one in study.landmarks.values() if one.curve == shapes.curve}
    placed = Counter(
        mark.annotator
        for item in study.items
        for mark in study.data(item).marks
        if mark.landmark in on_curve and mark.point is not None
    )
    return max(sorted(placed), key=placed.__getitem__, default=None)


def _rows(found: dict[Entry, list[_EntryResult]], figure: str) -> tuple[BenchmarkRow, ...]:
    rows, names = [], {entry.name for entry in found}
    for entry, outcomes in found.items():
        rows.append(
            BenchmarkRow(entry, tuple(one.cells.get(figure, BenchmarkCell()) for one in outcomes))
        )
        if any(one.without_seeds for one in outcomes):
            fair = Entry(unused(f"{entry.name}, without its seeds", names), run=entry.run)
            rows.append(
                BenchmarkRow(
                    fair, tuple(one.without_seeds.get(figure, BenchmarkCell()) for one in outcomes)
                )
            )
    return tuple(rows)


def _left_out(scorers: Sequence[SetScorer], figure: str) -> list[str]:
    reasons = ((one.shapes.name, one.why_not(figure)) for one in scorers)
    return [f"{name} is left out. {reason}" for name, reason in reasons if reason]


def _notes(scorers: Sequence[SetScorer], found: dict[Entry, list[_EntryResult]]) -> list[str]:
    """The table's notes. One that holds on several sets or settings is given once."""
    where: dict[tuple[str, str], dict[str, None]] = {}
    for entry, outcomes in found.items():
        name = entry.method.name if entry.method else entry.name
        for scorer, outcome in zip(scorers, outcomes, strict=True):
            if outcome.notes:
                where.setdefault((name, " ".join(outcome.notes)), {})[scorer.shapes.name] = None
    few = [one.shapes.name for one in scorers if len(one.marked) < FEWEST_SHAPES]
    return [
        *(f"{name} has no intervals: they need {FEWEST_SHAPES} marked specimens." for name in few),
        *(f"{name} on {', '.join(sets)}: {note}" for (name, note), sets in where.items()),
    ]
