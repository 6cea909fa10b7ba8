"""Copies the samples' images and tables out of the installation, for the tutorials."""

from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.project.samples.catalogue import list_samples

FOLDER_NAME = "sample_projects"


@dataclass(frozen=True)
class CopiedSamples:
    folder: Path
    changed: list[str]  # files that were there with other contents, relative to the folder

    @property
    def warnings(self) -> list[str]:
        return [f"{name} differs from the sample's, and was kept." for name in self.changed]


def copy_sample_files(place: Path) -> CopiedSamples:
    """Copy to `place`/sample_projects whatever is not there yet."""
    folder, changed = place.resolve() / FOLDER_NAME, []
    try:
        for sample in list_samples():
            own = {sample.folder / "about.json", sample.preview}
            for source in sorted(set(sample.folder.rglob("*.*")) - own):
                name = source.relative_to(sample.folder.parent)
                copy = folder / name
                if not copy.exists():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(source.read_bytes())
                elif copy.read_bytes() != source.read_bytes():
                    changed.append(name.as_posix())
    except OSError as error:
        cause = error.strerror or error
        raise StudioError(f"The sample files cannot be copied to {folder}: {cause}.") from error
    return CopiedSamples(folder, changed)
