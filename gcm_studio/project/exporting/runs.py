"""The kinds of run that can be exported. A new kind is one line in `RUN_EXPORTERS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal

from gcm_studio.formats.contents import Contents
from gcm_studio.model.runs import Correspondence, Detections, LandmarkPredictions
from gcm_studio.model.study import AnyRun, Study
from gcm_studio.project.correspondences.runs import ARCLENGTH, find_run
from gcm_studio.project.exporting import contents
from gcm_studio.project.exporting.predictions import landmark_predictions


@dataclass(frozen=True)
class RunExporter(Generic[AnyRun]):
    """`built_in` and `find` are for a kind that also has runs which are computed, not stored."""

    run_type: type[AnyRun]
    title: str  # in the list of exports
    task: Literal["landmarks", "boxes"]  # its `--kind`, and the formats that are offered
    contents: Callable[[Study, Path, AnyRun], Contents]
    built_in: Callable[[Study], Iterable[str]] = lambda _study: ()
    find: Callable[[Study, str, str | None], AnyRun] | None = None  # by name and curve

    def names(self, study: Study) -> list[str]:
        return list(dict.fromkeys([*self.built_in(study), *study.runs(self.run_type)]))

    def gather(self, study: Study, out: Path, name: str, curve: str | None) -> Contents:
        run = self.find(study, name, curve) if self.find else study.runs(self.run_type)[name]
        return self.contents(study, out, run)


def _baseline(study: Study) -> list[str]:
    return [ARCLENGTH] if study.curve_names else []


RUN_EXPORTERS: list[RunExporter[Any]] = [
    RunExporter(
        Correspondence, "Correspondence", "landmarks", contents.correspondence, _baseline, find_run
    ),
    RunExporter(Detections, "Detections", "boxes", contents.detections),
    RunExporter(LandmarkPredictions, "Predictions", "landmarks", landmark_predictions),
]
