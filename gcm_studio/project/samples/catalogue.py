"""The samples that come with the program, and the user's own copies of them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.locations import bundled, projects_folder
from gcm_studio.model.records import Record, new_id
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.samples.about import About
from gcm_studio.storage.atomic import rename
from gcm_studio.storage.identity import is_project, safety_copies


@dataclass(frozen=True)
class Sample:
    folder: Path  # of its plain files
    about: About

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def preview(self) -> Path:
        return self.folder / self.about.preview

    @property
    def project_folder(self) -> Path:
        """Where the user's copy is, or will be."""
        return projects_folder() / "Samples" / f"{self.about.title} (synthetic).gcm"


def list_samples() -> list[Sample]:
    found = [
        Sample(path.parent, msgspec.json.decode(path.read_bytes(), type=About))
        for path in bundled("sample_projects").glob("*/about.json")
    ]
    return sorted(found, key=lambda sample: sample.about.order)


def find_sample(name: str | None = None) -> Sample:
    """By its folder's name or its title. With no name, the first."""
    samples = list_samples()
    for sample in samples:
        if name is None or name.casefold() in (sample.name, sample.about.title.casefold()):
            return sample
    names = ", ".join(sample.name for sample in samples)
    raise StudioError(f"There is no sample named “{name}”. The samples are {names}.")


def _copied_to(folder: Path) -> list[Sample]:
    """By the names of the folder and its parent, so that the window need not ask its drive."""
    return [each for each in list_samples() if folder.parts[-2:] == each.project_folder.parts[-2:]]


def is_sample_project(folder: Path) -> bool:
    """Whether a project is the user's copy of a sample."""
    return bool(_copied_to(folder))


def is_proposing_sample(folder: Path) -> bool:
    """Whether a project is the user's copy of a sample that opens with proposals."""
    return any(each.about.proposes for each in _copied_to(folder))


def sample_project(sample: Sample) -> Path:
    """The folder of the user's copy, which is made if there is none and never overwritten."""
    folder = sample.project_folder
    if is_project(folder):
        return folder
    # It is built beside its place, so that a copy cut short is never taken for a whole one.
    draft = folder.with_name(f".{sample.name}-{new_id()}").resolve()
    try:
        if folder.exists():
            if not folder.is_dir() or any(folder.iterdir()):
                raise StudioError(
                    f"{folder} is not a project. Move it to make room for the sample."
                )
            folder.rmdir()
        _build(sample, draft)
        rename(draft, folder)
    except OSError as error:
        if not is_project(folder):  # another window may just have made it
            cause = error.strerror or error
            raise StudioError(f"The sample cannot be copied to {folder}: {cause}.") from error
    finally:
        for leftover in (draft, safety_copies(draft)):
            shutil.rmtree(leftover, ignore_errors=True)
    return folder


def _build(sample: Sample, folder: Path) -> None:
    from gcm_studio.project.importing import ImportOptions, plan_import

    records: dict[object, Record] = {}
    runs: list[Run] = []
    study = Study()
    with OpenProject.create(folder) as project:
        for step in sample.about.imports:
            paths = [_own_path(sample.folder / name, folder) for name in step.files]
            options = ImportOptions(closed=step.closed, run=step.run)
            plan = plan_import(study, folder, paths, options)
            study = plan.study
            records |= {record.key: record for record in plan.records}
            runs += plan.runs
        for landmark in study.landmarks.values():
            instruction = sample.about.instructions.get(landmark.name, "")
            records[landmark.key] = replace(landmark, instruction=instruction)
        project.add_import(list(records.values()), runs)


def _own_path(source: Path, project: Path) -> Path:
    """A folder of images is copied into the project, which then outlives this installation."""
    if not source.is_dir():
        return source
    copy = project / source.name
    copy.mkdir()
    for image in source.iterdir():
        shutil.copyfile(image, copy / image.name)
    return copy
