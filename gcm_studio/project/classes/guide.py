"""What annotators are shown of each class: an instruction, and crops of good boxes."""

import base64
import io
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import stretched
from gcm_studio.formats.protocol_file import MOST_EXAMPLES, SavedClassGuide, SavedExample
from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.change import Change
from gcm_studio.model.records import ClassExample, ClassInstruction, Record, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.project.images.loading import load_image

_SIDE = 192  # pixels, at most
_MARGIN = 0.2  # of the box's longer side


def instruction_of(study: Study, label: str) -> str:
    found = study.catalogue.records.get((ClassInstruction.kind, label))
    return found.text if isinstance(found, ClassInstruction) else ""


def examples_of(study: Study, label: str) -> list[ClassExample]:
    """With those of the classes that were merged into it."""
    merges, every = study.catalogue.class_merges, study.catalogue.all(ClassExample)
    own = (one for one in every if merges.get(one.label, one.label) == label)
    return sorted(own, key=lambda one: (one.label != label, one.order, one.id))


def has_guides(study: Study) -> bool:
    told = any(one.text for one in study.catalogue.all(ClassInstruction))
    return told or bool(study.catalogue.all(ClassExample))


def jpeg_of(example: ClassExample) -> bytes:
    """Empty if what is stored is damaged."""
    try:
        return base64.b64decode(example.image)
    except ValueError:
        return b""


def edit_guide(
    study: Study, label: str, instruction: str, removed: Sequence[ClassExample] = ()
) -> Change:
    text = instruction.strip()
    put = (ClassInstruction(label, text),) if text != instruction_of(study, label) else ()
    return Change(f"edit the instructions of {study.classes[label].name}", put, tuple(removed))


def crop_example(study: Study, item: str, corners: Corners) -> SavedExample:
    """A box with some of its surroundings. It decodes the image, so call it from a worker."""
    from PIL import Image

    image = load_image(study, item)
    low, high = np.sort(image.frame.to_pixels(np.reshape(corners, (2, 2))), axis=0)
    reach = (0.5 + _MARGIN) * max(*(high - low), 8)
    left, top = (max(math.floor(middle - reach), 0) for middle in (low + high) / 2)
    right, bottom = (max(math.ceil(middle + reach), 0) for middle in (low + high) / 2)
    pixels = image.pixels[top:bottom, left:right]
    if not pixels.size:
        raise StudioError("That box lies outside its image.")
    crop = Image.fromarray(pixels if pixels.dtype == np.uint8 else stretched(pixels)).convert("RGB")
    crop.thumbnail((_SIDE, _SIDE))
    content = io.BytesIO()
    crop.save(content, "JPEG", quality=88)
    shrink = np.divide(crop.size, pixels.shape[1::-1])
    xmin, ymin, xmax, ymax = ((np.array([low, high]) - (left, top)) * shrink).ravel().tolist()
    return SavedExample(content.getvalue(), (xmin, ymin, xmax, ymax))


def add_example(study: Study, label: str, crop: SavedExample) -> Change:
    label = study.catalogue.class_merges.get(label, label)
    if label not in study.classes:
        raise StudioError("That box has none of the project's classes.")
    name, present = study.classes[label].name, examples_of(study, label)
    if crop.image in map(jpeg_of, present):
        raise StudioError(f"That box is an example of {name} already.")
    if len(present) >= MOST_EXAMPLES:
        raise StudioError(f"A class has at most {MOST_EXAMPLES} examples. Remove one first.")
    order = max((one.order for one in present), default=-1) + 1
    return Change(f"add an example of {name}", (_stored(label, crop, order),))


def saved_guides(study: Study) -> Iterator[SavedClassGuide]:
    for label in offered_classes(study):
        examples = [SavedExample(jpeg_of(one), one.corners) for one in examples_of(study, label.id)]
        if (text := instruction_of(study, label.id)) or examples:
            yield SavedClassGuide(label.name, text, examples)


def adopted_guides(
    study: Study, guides: Sequence[SavedClassGuide], ids: Mapping[str, str]
) -> Iterator[Record]:
    """`ids` gives the class of each name. Examples join those that the class has."""
    for guide in guides:
        label = ids[guide.name]
        if guide.instruction:
            yield ClassInstruction(label, guide.instruction)
        present = {jpeg_of(one) for one in examples_of(study, label)}
        fresh = (one for one in guide.examples if one.image not in present)
        yield from (_stored(label, one, n) for n, one in enumerate(fresh, len(present)))


def _stored(label: str, crop: SavedExample, order: int) -> ClassExample:
    return ClassExample(new_id(), label, base64.b64encode(crop.image).decode(), crop.box, order)
