"""All that `landmark-error` and the Python API say of one run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.bias import Bias, bias_of
from gcm_studio.project.predictions.difference import RunDifference, run_difference
from gcm_studio.project.predictions.errors import LandmarkErrors, landmark_errors
from gcm_studio.project.predictions.gross_errors import GrossErrors, gross_errors_of
from gcm_studio.project.predictions.pairing import ScorableRun, paired, scorable_runs
from gcm_studio.project.predictions.sigmas import (
    SigmasChoice,
    given_sigmas,
    measured_sigmas,
    write_sigmas,
)
from gcm_studio.project.predictions.verdict import AnnotatorVerdict, verdict_of
from gcm_studio.text import listed, quoted


@dataclass(frozen=True, eq=False)
class PredictionSummary:
    errors: LandmarkErrors
    verdict: AnnotatorVerdict
    bias: Bias
    gross_errors: GrossErrors
    difference: RunDifference | None
    baseline: str | None  # the name of the run that `difference` is from

    def as_json(self) -> dict[str, Any]:
        difference = self.difference
        return self.errors.as_json() | {
            "verdict": self.verdict.as_json(),
            "bias": self.bias.as_json(),
            "gross_errors": self.gross_errors.as_json(),
            "against": difference and {"run": self.baseline, **difference.as_json()},
        }


def run_named(study: Study, name: str | None, besides: str | None = None) -> ScorableRun:
    """With no name, the only run other than `besides`. Raises StudioError."""
    runs = scorable_runs(study)
    if not runs:
        raise StudioError(
            "This project has no predicted landmarks. Import a model's with --run NAME, "
            "or make proposals with propagate."
        )
    others = [run for run in runs.values() if run.name != besides]
    if name is None and len(others) == 1:
        return others[0]
    if name is None or name not in runs:
        cause = (
            f"No run of landmarks is named {quoted(name)}." if name else "Name a run with --run."
        )
        raise StudioError(f"{cause} This project has: {listed(runs, 30)}.")
    return runs[name]


def summarise_predictions(
    study: Study,
    name: str | None = None,
    *,
    against: str | None = None,
    sigmas: SigmasChoice | None = None,
    by: str | None = None,
) -> PredictionSummary:
    """Raises StudioError if there is nothing to score, or the chosen sigmas give no OKS."""
    run = run_named(study, name, besides=against)
    baseline = None if against is None else run_named(study, against)
    if baseline is run:
        raise StudioError("A run cannot be compared with itself. Name another with --against.")
    chosen = None if sigmas is None else given_sigmas(study, sigmas)
    errors = landmark_errors(study, run, chosen, by)
    pairs = errors.pairs
    if not pairs.items:
        raise StudioError(" ".join([errors.coverage, *errors.remarks]))
    if chosen and errors.oks_reason:
        raise StudioError(errors.oks_reason)
    difference = None
    if baseline:
        difference = run_difference(study, pairs, paired(study, baseline), run.name, baseline.name)
    return PredictionSummary(
        errors,
        verdict_of(study, pairs, run.name),
        bias_of(study, pairs),
        gross_errors_of(study, pairs),
        difference,
        against,
    )


def export_sigmas(study: Study, out: Path | None) -> dict[str, float]:
    """The team's sigmas by landmark name, which are also written to `out` if it is given."""
    sigmas = measured_sigmas(study)
    if out is not None:
        write_sigmas(study, sigmas, out)
    return sigmas.by_name(study)
