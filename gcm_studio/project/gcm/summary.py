"""One run's gcm as plain values, for the command line and for scripts."""

import math
from typing import Any

import msgspec

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.settings import Settings, setting
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.runs import ARCLENGTH, find_run
from gcm_studio.project.gcm.scores import EuclideanScorer, GcmScorer, RunScore, figures_by_name
from gcm_studio.project.items.subsets import subset_notes


def with_sigma(study: Study, floor: float | None, pooled: bool | None) -> Study:
    """The study with other σ settings, which are not stored. None keeps the project's."""
    given: dict[str, float | bool] = {}
    if floor is not None:
        given["sigma_floor"] = float(floor)  # which may be one of numpy's
    if pooled is not None:
        given["pooled_sigma"] = bool(pooled)
    try:
        msgspec.convert(given, Settings)
    except msgspec.ValidationError as error:
        raise StudioError(
            f"The σ floor is a fraction of the curve's length, above 0 and at most 1, not {floor}."
        ) from error
    records = [setting(name, value) for name, value in given.items()]
    return study.with_records({record.key: record for record in records})


def _main_figures(score: RunScore) -> dict[str, float | None]:
    return {
        "shapes": len(score.items),
        "terms": score.terms,
        "geodesic_fraction": score.geodesic_fraction.value,
        "geodesic": score.geodesic.value,
        "mahalanobis": score.mahalanobis.value,
        "percent_of_arclength": score.percent_of_arclength,
    }


def gcm_summary(study: Study, run: str = ARCLENGTH, curve: str | None = None) -> dict[str, Any]:
    """The object that `gcm-studio gcm --json` prints. An undefined figure is None."""
    curve = find_run(study, run, curve).curve
    score = GcmScorer().score(study, curve).get(run)
    if score is None:
        raise StudioError(f"The run “{run}” is on the curve “{curve}”, which no specimen has.")
    figures = figures_by_name(score, EuclideanScorer().score(score))
    known = {name: figure for name, figure in figures.items() if figure is not None}

    def rows(key: str, names: list[str], means: dict[str, Floats]) -> list[dict[str, Any]]:
        return [
            {key: name}
            | {k: None if math.isnan(v[row]) else float(v[row]) for k, v in means.items()}
            for row, name in enumerate(names)
        ]

    landmarks = [study.landmarks[landmark].name for landmark in score.landmarks]
    shapes = [study.items[item].name for item in score.items]
    return {
        "run": run,
        "curve": curve,
        **{name: figure.value for name, figure in known.items()},
        "percent_of_arclength": score.percent_of_arclength,
        "terms": score.terms,
        "mahalanobis_terms": score.mahalanobis.terms,
        "terms_without_sigma": score.terms_without_sigma,
        "terms_at_sigma_floor": score.floored_terms,
        "sigma_floor": study.settings.sigma_floor,
        "pooled_sigma": study.settings.pooled_sigma,
        "undefined": dict(score.undefined),
        "notes": [*subset_notes(study), *score.notes],
        "seeds": [study.items[item].name for item in score.seeds],
        "without_seeds": score.without_seeds and _main_figures(score.without_seeds),
        "by_landmark": rows("landmark", landmarks, {k: f.by_landmark for k, f in known.items()}),
        "by_shape": rows("shape", shapes, {k: f.by_shape for k, f in known.items()}),
    }
