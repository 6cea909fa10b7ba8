"""The import format of image files: each file becomes an item."""

from collections.abc import Iterator, Sequence

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.images.reading import image_size
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.tasks import cancellable


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    items, warnings = [], []
    for source in cancellable(sources):
        try:
            width, height = image_size(source.path)
        except InputError as error:
            warnings.append(f"Skipped {error}.")
        else:
            items.append(ItemEntry(source.path.name, "", width, height, source.path))
    yield Contents(path=sources[0].path.parent, items=items, warnings=warnings)


IMAGES = Format(
    name="images",
    title="Images",
    suffixes=tuple(sorted(IMAGE_SUFFIXES)),
    recognises=lambda _: True,
    read=_read,
)
