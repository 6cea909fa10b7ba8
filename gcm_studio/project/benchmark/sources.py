"""What a benchmark runs on: projects and samples, and the sets of specimens in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import marked_curves
from gcm_studio.project.importing import ImportOptions, plan_import
from gcm_studio.project.items.subsets import Where, subset_notes, subset_where
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.samples.catalogue import Sample, list_samples
from gcm_studio.text import unused

MEAN, MEDIAN = "mean", "median"


@dataclass(frozen=True, eq=False)
class BenchmarkSource:
    name: str
    study: Study
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ShapeSet:
    """The curves of one name in one project: a column of the table."""

    name: str
    study: Study
    curve: str


def project_name(folder: Path) -> str:
    return folder.name.removesuffix(".gcm")


def read_project(folder: Path, where: Where = None) -> BenchmarkSource:
    with OpenProject.open(folder) as project:
        name = project_name(project.folder)
        try:
            study = subset_where(project.study, where, "landmarks")
        except StudioError as error:
            raise StudioError(f"{name}: {error}") from error
        return BenchmarkSource(name, study, (*project.warnings, *subset_notes(study)))


def shape_samples() -> list[Sample]:
    """The samples that hold curves."""
    return [one for one in list_samples() if any(s.closed is not None for s in one.about.imports)]


def read_sample(sample: Sample) -> BenchmarkSource:
    """A sample as it came with the program, whatever the user has done to their copy."""
    study = Study()
    for step in sample.about.imports:
        paths = [sample.folder / name for name in step.files]
        options = ImportOptions(closed=step.closed, run=step.run)
        study = plan_import(study, sample.folder, paths, options).study
    return BenchmarkSource(sample.name, study)


def shape_sets(
    sources: Iterable[BenchmarkSource], curve: str | None
) -> tuple[list[ShapeSet], list[str]]:
    """A set for each curve name that has landmarks, and a note on each source that has none."""
    sets: list[ShapeSet] = []
    notes: list[str] = []
    for source in sources:
        notes += [f"{source.name}: {warning}" for warning in source.warnings]
        curves = [name for name in marked_curves(source.study) if curve in (None, name)]
        if not curves:
            wanted = "a curve" if curve is None else f"a curve named “{curve}”"
            notes.append(f"{source.name} is left out. It has no landmarks on {wanted}.")
        for one in curves:
            name = source.name if len(curves) == 1 else f"{source.name}: {one}"
            taken = {MEAN, MEDIAN, *(earlier.name for earlier in sets)}
            sets.append(ShapeSet(unused(name, taken), source.study, one))
    return sets, notes
