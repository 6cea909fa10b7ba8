"""A benchmark as text, CSV, LaTeX or JSON. Users' names stay text in each."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.metrics.gcm.bootstrap import LEVEL
from gcm_studio.project.benchmark.scoring import DRAWS, BootstrapEstimate
from gcm_studio.project.benchmark.table import BenchmarkCell, BenchmarkTable
from gcm_studio.report import benchmark_wording as wording
from gcm_studio.report.plain_text import aligned, latex, one_line
from gcm_studio.storage.atomic import replace_file

_LATEX_SIGNS = {"": "", wording.TIED: "*", wording.FROM_MARKS: r"\dagger"}


def as_text(table: BenchmarkTable) -> str:
    def grid(text: Callable[[BenchmarkCell], str], pad: str = "") -> list[str]:
        header = ["", *(table.columns[column] + pad for column in table.shown)]
        body = [[row.entry.name, *(text(row.cells[c]) for c in table.shown)] for row in table.rows]
        return aligned([header, *body])

    room = len(f" ({len(table.rows)})*")

    def ranked(cell: BenchmarkCell) -> str:
        after = (f" ({cell.rank})" if cell.rank else " ") + wording.sign(cell)
        return wording.percent_text(cell) + after.ljust(room)

    lines = [f"{wording.title(table)} Ranks are in brackets.", "", *grid(ranked, " " * room)]
    lines += [f"{sign} {meaning}" for sign, meaning in wording.signs_used(table).items()]
    lines += [
        "",
        wording.about_intervals(table),
        "",
        *grid(lambda c: wording.interval_text(c.percent)),
    ]
    best = table.best(table.overall)
    if best is not None and (others := table.differences(table.overall, best)):
        where, name = table.columns[table.overall], table.rows[best].entry.name
        body = [
            [
                wording.name_in(table, k, table.overall),
                f"{d.value:+.1f}",
                wording.interval_text(d, "+.1f"),
                wording.verdict(d),
            ]
            for k, d in others.items()
        ]
        lines += ["", f"Against {name} ({where}), in percentage points", ""]
        lines += aligned([["", "difference", "95% interval", ""], *body])
    lines += ["", *table.notes] if table.notes else []
    return "".join(one_line(line).rstrip() + "\n" for line in lines)


def as_csv(table: BenchmarkTable) -> str:
    columns: dict[str, Any] = {"method": [row.entry.name for row in table.rows]}
    for option in ("points", "nodes"):
        columns[option] = [row.entry.setting(option) for row in table.rows]
    cells = [[_cell_values(cell) for cell in row.cells] for row in table.rows]
    for key in cells[0][0]:
        for column, name in enumerate(table.columns):
            # The name comes last, so that no header can be taken for a formula.
            heading = f"{table.figure} {key}" if key == "percent" else key
            values = (row[column][key] for row in cells)
            columns[f"{heading}: {name}"] = [int(v) if isinstance(v, bool) else v for v in values]
    return table_bytes(columns).decode()


def as_latex(table: BenchmarkTable) -> str:
    def line(name: str, cells: Sequence[str]) -> str:
        return " & ".join([name, *cells]) + r" \\"

    def ranked(cell: BenchmarkCell) -> str:
        if cell.percent is None:
            return "--"
        number = wording.percent_text(cell)
        above = f"{cell.rank or ''}{_LATEX_SIGNS[wording.sign(cell)]}"
        return (rf"\textbf{{{number}}}" if cell.rank == 1 else number) + f"$^{{{above}}}$"

    def ends(cell: BenchmarkCell) -> str:
        found = cell.percent.interval if cell.percent else None
        return "" if found is None else rf"{{\scriptsize {found[0]:.1f}--{found[1]:.1f}}}"

    lines = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{l{'r' * len(table.shown)}}}"]
    lines += [r"\hline", line("Method", [latex(table.columns[c]) for c in table.shown]), r"\hline"]
    for row in table.rows:
        lines.append(line(latex(row.entry.name), [ranked(row.cells[c]) for c in table.shown]))
        if any(intervals := [ends(row.cells[c]) for c in table.shown]):
            lines.append(line("", intervals))
    caption = (
        f"{wording.title(table)} Raised: ranks. In small type: {wording.about_intervals(table)}."
    )
    signs = [f"$^{{{_LATEX_SIGNS[s]}}}${latex(m)}" for s, m in wording.signs_used(table).items()]
    lines += [r"\hline", r"\end{tabular}", rf"\caption{{{' '.join([latex(caption), *signs])}}}"]
    lines += [*(f"% {one_line(note)}" for note in table.notes), r"\end{table}"]
    return "\n".join(lines) + "\n"


def as_json(table: BenchmarkTable) -> str:
    names = [row.entry.name for row in table.rows]
    rows = [
        {
            "name": row.entry.name,
            "method": row.entry.method.name if row.entry.method else None,
            "run": row.entry.run,
            **{option: row.entry.setting(option) for option in ("points", "nodes", "iterations")},
            "results": dict(zip(table.columns, map(_cell_values, row.cells), strict=True)),
        }
        for row in table.rows
    ]
    differences = [
        {"column": name, "row": names[k], "minus": names[against], "difference": one.value}
        | _ends(one)
        | {"differ": one.excludes_zero}
        for column, name in enumerate(table.columns)
        for against in range(len(names))
        for k, one in table.differences(column, against).items()
        if k > against
    ]
    summary = {
        "figure": table.figure,
        "sets": [{"name": n, "shapes": s} for n, s in zip(table.sets, table.shapes, strict=True)],
        "rows": rows,
        "differences": differences,
        "bootstrap": {"draws": DRAWS, "level": LEVEL, "seed": table.seed},
        "notes": list(table.notes),
    }
    return json.dumps(summary) + "\n"


@dataclass(frozen=True)
class Form:
    title: str
    suffix: str
    write: Callable[[BenchmarkTable], str]


FORMS = {
    "text": Form("Text", ".txt", as_text),
    "csv": Form("CSV", ".csv", as_csv),
    "latex": Form("LaTeX", ".tex", as_latex),
    "json": Form("JSON", ".json", as_json),
}


def form_of(path: Path) -> str | None:
    return next((name for name, form in FORMS.items() if form.suffix == path.suffix.lower()), None)


def save_table(table: BenchmarkTable, path: Path, form: str) -> None:
    try:
        replace_file(path, FORMS[form].write(table).encode())
    except OSError as error:
        raise StudioError(f"{path} cannot be written: {error.strerror or error}.") from error


def _ends(estimate: BootstrapEstimate | None) -> dict[str, Any]:
    low, high = (estimate.interval if estimate else None) or (None, None)
    return {"low": low, "high": high}


def _cell_values(cell: BenchmarkCell) -> dict[str, Any]:
    return {
        "percent": cell.percent.value if cell.percent else None,
        "rank": cell.rank,
        **_ends(cell.percent),
        "may_be_best": cell.may_be_best,
        "from_marks": cell.from_marks,
    }
