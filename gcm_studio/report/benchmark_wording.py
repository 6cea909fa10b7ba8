"""The words and numbers of a benchmark, the same in the window and in every file."""

from gcm_studio.project.benchmark.scoring import DRAWS, FIGURES, BootstrapEstimate
from gcm_studio.project.benchmark.table import BenchmarkCell, BenchmarkTable
from gcm_studio.report.tables import UNDEFINED

TIED, FROM_MARKS = "*", "†"
SIGNS = {
    TIED: "cannot be told from the best: the 95% interval of their difference holds 0.",
    FROM_MARKS: "built from marks that also score it, so not a fair test, and not ranked.",
}


def title(table: BenchmarkTable) -> str:
    return f"Percent of arclength's {FIGURES[table.figure]} gcm that is left. Lower is better."


def about_intervals(table: BenchmarkTable) -> str:
    return f"95% intervals, from {DRAWS:,} draws of the specimens (random seed {table.seed})"


def percent_text(cell: BenchmarkCell) -> str:
    return UNDEFINED if cell.percent is None else f"{cell.percent.value:.1f}"


def sign(cell: BenchmarkCell) -> str:
    if cell.percent is None:
        return ""
    return FROM_MARKS if cell.from_marks else TIED if cell.may_be_best else ""


def name_in(table: BenchmarkTable, row: int, column: int) -> str:
    """A row's name for a list of differences, where an unfair win must not pass for a fair one."""
    name = table.rows[row].entry.name
    return f"{name} {FROM_MARKS}" if table.rows[row].cells[column].from_marks else name


def signs_used(table: BenchmarkTable) -> dict[str, str]:
    used = {sign(row.cells[column]) for row in table.rows for column in table.shown}
    return {one: meaning for one, meaning in SIGNS.items() if one in used}


def interval_text(estimate: BootstrapEstimate | None, style: str = ".1f") -> str:
    ends = estimate.interval if estimate else None
    return UNDEFINED if ends is None else f"{ends[0]:{style}} to {ends[1]:{style}}"


def verdict(difference: BootstrapEstimate) -> str:
    """Of a row against another, from the first minus the second."""
    ends = difference.interval
    if ends is None:
        return "too few specimens to tell"
    if not difference.excludes_zero:
        return "no clear difference"
    return "worse" if ends[0] > 0 else "better"
