"""The sigmas of OKS: COCO's, the user's, or those that this team's marks show."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.parsing.numbers import NumberError
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.sigmas import read_sigmas, sigmas_bytes, typed_sigmas
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.instances import boxes_of, coco_sigmas
from gcm_studio.project.predictions.spread import LEAST_FREEDOM, mark_spread
from gcm_studio.storage.atomic import replace_file
from gcm_studio.text import counted, listed, plain_name, quoted

SigmasChoice = str | os.PathLike[str] | float | Iterable[float] | Mapping[str, float]


@dataclass(frozen=True)
class Sigmas:
    source: Literal["coco", "given", "measured"]
    values: Mapping[str, float]  # by landmark id, in the protocol's order
    description: str  # follows "OKS with"

    def by_name(self, study: Study) -> dict[str, float]:
        return {study.landmarks[id].name: sigma for id, sigma in self.values.items()}


def default_sigmas(study: Study, landmarks: Iterable[str]) -> Sigmas:
    """COCO's for its 17 names, and otherwise the team's. Raises StudioError if there are none."""
    return _cocos(study, landmarks) or measured_sigmas(study, landmarks)


def _cocos(study: Study, landmarks: Iterable[str]) -> Sigmas | None:
    values = coco_sigmas(study)
    known = values and values.keys() >= set(landmarks)
    return Sigmas("coco", values, "COCO's sigmas") if known else None


def measured_sigmas(study: Study, landmarks: Iterable[str] | None = None) -> Sigmas:
    """As COCO defines them: sigma² is the mean of d² / area, where d lies between two marks.

    Raises StudioError unless all these landmarks, or all the protocol's, have one.
    """
    spread = mark_spread(study)
    truth = spread.truth
    if not truth.items:
        raise StudioError("No specimen is marked twice, so the sigmas cannot be measured.")
    area = boxes_of(study.whole or study, truth.items, np.stack([truth.x, truth.y], axis=-1))[1]
    sd = np.where(np.isnan(truth.rms), truth.sd, truth.rms)
    sigmas = np.sqrt(spread.pooled(2 * sd**2 / np.where(area > 0, area, np.nan)[:, None]))
    values = {id: one for id, one in zip(truth.landmarks, sigmas.tolist(), strict=True) if one > 0}
    wanted = study.landmarks if landmarks is None else landmarks
    if lacking := [study.landmarks[id].name for id in wanted if id not in values]:
        raise StudioError(
            f"The sigmas of {listed(lacking)} cannot be measured: each needs {LEAST_FREEDOM} "
            "second marks that differ from the first, on specimens with an area."
        )
    basis = f"the {spread.name} error on {counted(len(truth.items), 'specimen')}"
    return Sigmas("measured", values, f"sigmas measured from {basis}")


def given_sigmas(study: Study, choice: SigmasChoice) -> Sigmas:
    """From "coco", "measured", a file, one number for all, a list, or one for each name."""
    word = choice.strip().lower() if isinstance(choice, str) else ""
    if word == "measured":
        return measured_sigmas(study, ())
    if word == "coco":
        if sigmas := _cocos(study, ()):
            return sigmas
        raise StudioError("COCO's sigmas need its 17 landmarks, named nose, left_eye and so on.")
    try:
        values = _by_landmark(study, _numbers(choice))
    except NumberError as error:
        raise StudioError(f"A sigma {error}.") from error
    except (TypeError, ValueError) as error:
        raise StudioError("Give the sigmas as numbers.") from error
    if wrong := [study.landmarks[id].name for id, one in values.items() if not 1e-9 < one <= 1]:
        raise StudioError(
            f"A sigma is above 0 and at most 1, such as 0.025, but not that of {listed(wrong)}."
        )
    return Sigmas("given", values, "the given sigmas")


def _numbers(choice: SigmasChoice) -> list[float] | dict[str, float]:
    if isinstance(choice, Mapping):
        return {str(name): float(sigma) for name, sigma in choice.items()}
    if not isinstance(choice, str | os.PathLike):
        return [float(one) for one in (choice if isinstance(choice, Iterable) else [choice])]
    if isinstance(choice, str) and (typed := typed_sigmas(choice)):
        return typed
    # Path.is_file raises for a long list with a typing error in it.
    if not os.path.isfile(path := Path(choice).expanduser()):  # noqa: PTH113
        raise StudioError(
            f"There is no file {quoted(str(choice))}. Give the sigmas as a file, as numbers, "
            "or as coco or measured."
        )
    return read_sigmas(Source(path))


def _by_landmark(study: Study, given: list[float] | dict[str, float]) -> dict[str, float]:
    landmarks = study.landmarks
    if isinstance(given, list):
        if len(given) not in (1, len(landmarks)):
            raise StudioError(
                f"There are {len(given):,} sigmas for {counted(len(landmarks), 'landmark')}. "
                "Give one for all, or one for each in the protocol's order."
            )
        return dict(zip(landmarks, np.resize(given, len(landmarks)).tolist(), strict=True))
    loose = {plain_name(name).casefold(): sigma for name, sigma in given.items()}
    found = {
        id: given.get(one.name, loose.get(plain_name(one.name).casefold()))
        for id, one in landmarks.items()
    }
    return {id: sigma for id, sigma in found.items() if sigma is not None}


def write_sigmas(study: Study, sigmas: Sigmas, path: Path) -> None:
    """As CSV or JSON, by the file's suffix."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise StudioError(f"Sigmas are written as .json or .csv, and not as {quoted(path.name)}.")
    content = sigmas_bytes(sigmas.by_name(study), as_table=path.suffix.lower() == ".csv")
    try:
        replace_file(path, content)
    except OSError as error:
        raise StudioError(f"{path} cannot be written: {error.strerror}.") from error
