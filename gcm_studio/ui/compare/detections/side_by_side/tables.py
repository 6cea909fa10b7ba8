"""The columns of the tables that set runs side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from gcm_studio.project.comparing.detections import FEWEST_IMAGES, ComparedRow
from gcm_studio.project.comparing.differences import DRAWS, Difference, Standing
from gcm_studio.ui.items.subset_popup import NO_VALUE
from gcm_studio.ui.widgets.table import Column, Table

_INTERVAL = (
    f"Of the difference, from {DRAWS:,} resamples of the images, the same for both runs. "
    f"It needs {FEWEST_IMAGES} images with a true box."
)
_GAP = "The run's figure less the baseline's"
_SIGNS = {Standing.BETTER: "▲", Standing.WORSE: "▼", Standing.ALIKE: "≈"}
_TITLE_LETTERS = 22  # of a run's name
LEGEND = "▲ better   ▼ worse   ≈ cannot be told apart"
WORKING = "…"


class FittedTable(Table):
    """Each column is just as wide as its texts, so that many runs fit."""

    def _size_columns(self, columns: Sequence[Column]) -> None:
        header, width_of = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        for section, column in enumerate(columns):
            texts = [column.title, *map(column.text, range(len(column.values)))]
            arrow = 12 if section == header.sortIndicatorSection() else 0
            header.resizeSection(section, min(max(map(width_of, texts)) + arrow + 16, 320))


def _interval(gap: Difference, *, final: bool) -> str:
    if gap.interval is None:
        return "too few images" if final else WORKING
    return f"{_SIGNS[gap.verdict]} {gap.interval[0]:+.3f} to {gap.interval[1]:+.3f}"


def run_columns(
    row: ComparedRow, best_f1: Mapping[str, float], rules: str, iou: float, *, final: bool
) -> list[Column]:
    """A row for each run, the baseline first. Unless `final`, the intervals are still to come."""
    gaps, (baseline, *_) = list(row.differences.values()), row.aps
    words = {
        Standing.BETTER: f"Better than {baseline}",
        Standing.WORSE: f"Worse than {baseline}",
        Standing.ALIKE: f"Cannot be told apart from {baseline}",
        Standing.UNKNOWN: "Too few images to tell" if final else "Resampling the images…",
    }
    f1_tip = f"The highest F1 at any confidence, at IoU {iou:.2f}"
    return [
        Column("Run", list(row.aps)),
        Column("mAP", list(row.aps.values()), "{:.4f}", f"Mean average precision ({rules})"),
        Column(f"Best F1 at {iou:.2f}", [best_f1[name] for name in row.aps], "{:.3f}", f1_tip),
        Column("Difference in mAP", [np.nan, *(gap.value for gap in gaps)], "{:+z.4f}", _GAP),
        Column("95% interval", ["", *(_interval(gap, final=final) for gap in gaps)], tip=_INTERVAL),
        Column("Verdict", ["Baseline", *(words[gap.verdict] for gap in gaps)]),
    ]


def breakdown_columns(
    title: str, rows: Mapping[str, ComparedRow], runs: Sequence[str], rules: str, *, final: bool
) -> list[Column]:
    """A row for each class, size or value, and columns for each run."""
    each = rows.values()
    columns = [
        Column(title, [name or NO_VALUE for name in rows]),
        Column("Images", [row.images for row in each], "{:,d}", "That have such a true box"),
    ]
    for run in runs:
        head = run if len(run) <= _TITLE_LETTERS else f"{run[:9]}…{run[-12:]}"
        tip = f"Average precision of {run} ({rules})"
        columns.append(Column(head, [row.aps[run] for row in each], "{:.3f}", tip))
        if run != runs[0]:
            gaps = [row.differences[run] for row in each]
            texts = [_interval(gap, final=final) for gap in gaps]
            lows = [gap.interval[0] if gap.interval else np.inf for gap in gaps]
            columns += [
                Column("Difference", [gap.value for gap in gaps], "{:+z.3f}", _GAP),
                Column("95% interval", texts, tip=_INTERVAL, keys=np.argsort(np.argsort(lows))),
            ]
    return columns
