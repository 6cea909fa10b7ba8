"""The results of a benchmark for one figure: percentages, ranks, and which differences hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.benchmark.plan import Entry
from gcm_studio.project.benchmark.scoring import BootstrapEstimate
from gcm_studio.project.benchmark.sources import MEAN, MEDIAN

_SAME = 1e-9  # percentages that differ by less share a rank


@dataclass(frozen=True)
class BenchmarkCell:
    percent: BootstrapEstimate | None = None
    from_marks: bool = False  # built from marks that also score it
    competes: bool = False  # it is ranked: it used no marks, and has every marked specimen
    rank: int | None = None
    may_be_best: bool = False  # it is not first, but cannot be told from the first


@dataclass(frozen=True)
class BenchmarkRow:
    entry: Entry
    cells: tuple[BenchmarkCell, ...]


@dataclass(frozen=True, eq=False)
class BenchmarkTable:
    figure: str
    sets: tuple[str, ...]
    shapes: tuple[int, ...]  # how many of each set are marked
    by_set: tuple[BenchmarkRow, ...]
    notes: tuple[str, ...]
    seed: int

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.sets, MEAN, MEDIAN)

    @property
    def shown(self) -> range:
        """The columns worth showing: one set is its own mean and median."""
        return range(len(self.columns) if len(self.sets) > 1 else 1)

    @property
    def overall(self) -> int:
        """The column that sums the table up."""
        return len(self.sets) if len(self.sets) > 1 else 0

    @cached_property
    def rows(self) -> list[BenchmarkRow]:
        """The ranked rows, with a cell for each of `columns`."""
        cells = [
            (*row.cells, _over_sets(row.cells, np.mean), _over_sets(row.cells, np.median))
            for row in self.by_set
        ]
        ranked = zip(*map(_ranked, zip(*cells, strict=True)), strict=True)
        return [BenchmarkRow(row.entry, own) for row, own in zip(self.by_set, ranked, strict=True)]

    def best(self, column: int) -> int | None:
        return next((k for k, row in enumerate(self.rows) if row.cells[column].rank == 1), None)

    def differences(self, column: int, against: int) -> dict[int, BootstrapEstimate]:
        """Each other row minus one row, in percentage points, smallest first."""
        percents = [row.cells[column].percent for row in self.rows]
        if (base := percents[against]) is None:
            return {}
        found = {k: own.minus(base) for k, own in enumerate(percents) if own and k != against}
        return dict(sorted(found.items(), key=lambda pair: pair[1].value))

    def sweep(self, column: int, option: str) -> dict[str, dict[int, float]]:
        """Each swept method's percentage by the option's value, averaged over the other option."""
        found: dict[str, dict[int, list[float]]] = {}
        for row in self.rows:
            setting, percent = row.entry.setting(option), row.cells[column].percent
            if row.entry.method and setting and percent:
                line = found.setdefault(row.entry.method.name, {})
                line.setdefault(setting, []).append(percent.value)
        return {
            name: {setting: float(np.mean(values)) for setting, values in line.items()}
            for name, line in found.items()
            if len(line) > 1
        }


def _over_sets(cells: Sequence[BenchmarkCell], average: Callable[..., Floats]) -> BenchmarkCell:
    """A row's average over the sets. It is empty if the row lacks a set."""
    known = [cell.percent for cell in cells if cell.percent]
    if len(known) < len(cells):
        return BenchmarkCell()
    value = float(average([one.value for one in known]))
    draws = average([one.draws for one in known], axis=0)
    return BenchmarkCell(
        BootstrapEstimate(value, draws, sum(one.shapes for one in known)),
        from_marks=any(cell.from_marks for cell in cells),
        competes=all(cell.competes for cell in cells),
    )


def _ranked(cells: Sequence[BenchmarkCell]) -> list[BenchmarkCell]:
    ranked = [cell.percent for cell in cells if cell.competes and cell.percent]

    def placed(cell: BenchmarkCell) -> BenchmarkCell:
        if not (cell.competes and cell.percent):
            return cell
        rank = 1 + sum(other.value < cell.percent.value - _SAME for other in ranked)
        behind = cell.percent.minus(min(ranked, key=lambda other: other.value))
        return replace(cell, rank=rank, may_be_best=rank > 1 and behind.excludes_zero is False)

    return [placed(cell) for cell in cells]
