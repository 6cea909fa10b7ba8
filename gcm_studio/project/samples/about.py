"""The form of a sample's `about.json`."""

from msgspec import Struct


class ImportStep(Struct, frozen=True, omit_defaults=True):
    """One use of the importer."""

    files: tuple[str, ...]  # or folders, relative to the sample's
    closed: bool | None = None
    run: str | None = None


class About(Struct, frozen=True, omit_defaults=True):
    title: str
    description: str
    order: int  # among the samples; the first is the default
    preview: str  # an image in the sample's folder
    imports: tuple[ImportStep, ...]
    instructions: dict[str, str] = {}  # by landmark name
    proposes: bool = False  # it opens in Propose, and its marked specimens are the seeds
