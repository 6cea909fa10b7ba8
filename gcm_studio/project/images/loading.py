"""Reads an item's image, with the map between its pixels and the item's coordinates."""

from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_image
from gcm_studio.model.item_image import ItemImage, PixelFrame
from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.text import quoted


def read_item_image(item: Item, path: Path) -> ItemImage:
    """From `path`, which is the item's own file or a mask of it. Raises InputError."""
    pixels = read_image(path)
    return ItemImage(pixels, PixelFrame.of(item, pixels.shape))


def load_image(study: Study, item_id: str) -> ItemImage:
    """The image that an item links to. Raises StudioError if there is none, or it is unreadable."""
    return read_item_image(study.items[item_id], image_path(study, item_id))


def image_path(study: Study, item_id: str) -> Path:
    """The file that an item links to. Raises StudioError if it links to none."""
    item = study.items[item_id]
    if not item.image or study.folder is None:
        raise StudioError(f"The {study.item_noun} {quoted(item.name)} has no image file.")
    return (study.folder / item.image).resolve()
