"""Runs of detections side by side as plain values, for the command line and for scripts."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.comparing.detections import ComparedRow, SideBySide, agreement_text
from gcm_studio.project.comparing.differences import DRAWS, Difference
from gcm_studio.project.detections.landmark_boxes import runs_with_boxes
from gcm_studio.project.detections.map_summary import run_named, scoring_named


def runs_side_by_side(
    study: Study, runs: Sequence[str] | None, against: str | None, protocol: str, iou: float | None
) -> SideBySide:
    """Without `runs`, all of them. Without `against`, the first is the baseline."""
    scoring = scoring_named(protocol, iou)
    given = [runs] if isinstance(runs, str) else list(runs or runs_with_boxes(study))
    names = dict.fromkeys(given if against is None else [against, *given])
    chosen = [run_named(study, name) for name in names]
    if len(chosen) < 2:
        known = ", ".join(runs_with_boxes(study)) or "none"
        raise StudioError(f"A comparison needs two runs of detections. This project has: {known}.")
    return SideBySide(study, chosen, scoring, at_iou=iou is not None)


def plain_difference(difference: Difference) -> dict[str, Any]:
    ends = difference.interval and list(difference.interval)
    return {"difference": difference.value, "interval": ends, "verdict": str(difference.verdict)}


def plain_comparison(runs: SideBySide, by: str | None) -> dict[str, Any]:
    """The object that `gcm-studio compare --json` prints."""

    def plain(row: ComparedRow) -> dict[str, Any]:
        differences = {name: plain_difference(one) for name, one in row.differences.items()}
        return {"images": row.images, "ap": row.aps, "differences": differences}

    tables = {} if by is None else {"by": runs.by_field(by)}
    tables |= {"by_class": runs.by_class(), "by_size": runs.by_size()}
    overall, agreement = runs.overall(), runs.agreement()
    findings = [one.describe(run, runs.baseline, "mAP") for run, one in overall.differences.items()]
    figures = ("images", "f1", "f1_75")
    return {
        "runs": list(runs.scores),
        "against": runs.baseline,
        "description": runs.description,
        "images": runs.images,
        "draws": DRAWS,
        "overall": plain(overall),
        **{key: {name: plain(row) for name, row in rows.items()} for key, rows in tables.items()},
        "best_f1": runs.best_f1(),
        "agreement": agreement and {key: asdict(agreement)[key] for key in figures},
        "findings": findings + ([agreement_text(agreement)] if agreement else []),
        "notes": runs.notes(),
    }
