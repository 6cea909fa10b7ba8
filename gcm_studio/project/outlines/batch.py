"""Outlines for all of a project's images in one step."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gcm_studio.errors import InputError, StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.item_image import grown
from gcm_studio.model.name_matching import IMAGE_SUFFIXES, path_parts
from gcm_studio.model.records import DEFAULT_CURVE, Item, ItemCurve, Region
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import read_item_image
from gcm_studio.project.segmenting.prompts import holds
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import counted, listed, quoted
from gcm_studio.vision.outlines.shapes import odd_shapes
from gcm_studio.vision.outlines.silhouette import find_silhouette
from gcm_studio.vision.outlines.threshold_checks import ThresholdSigns, threshold_signs
from gcm_studio.vision.outlines.thresholding import Foreground, Threshold

_MASK_ENDING = re.compile(r"[-_. ](mask|seg|silhouette)$")
_BORDER = 0.45  # pixels: an object that stops one pixel short keeps at least half of it clear
_BEYOND_BOX = 0.1  # of its width or height: an outline that goes further may hold a neighbour
_SET = 6  # images: fewer do not show what is usual
_SHAPE_TOLERANCE = 0.02  # of the ratio of width to height


@dataclass(frozen=True)
class Outlining:
    curve: str = DEFAULT_CURVE
    threshold: Threshold = field(default_factory=Threshold)
    replace: bool = False  # also on items that have this curve
    masks: Path | None = None  # a folder to read in place of the items' own images


@dataclass
class OutlineBatch:
    curves: list[ItemCurve] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by item: why to check its outline
    failures: dict[str, str] = field(default_factory=dict)  # by item: why it got none
    kept: int = 0  # items that had the curve already

    @property
    def summary(self) -> str:
        parts = [f"Made {counted(len(self.curves), 'outline')}."]
        if self.kept:
            parts.append(f"Kept {self.kept:,} that were there.")
        if self.failures:
            parts.append(f"Found none for {counted(len(self.failures), 'image')}.")
        return " ".join(parts)


def make_outlines(
    study: Study, folder: Path, how: Outlining, progress: Progress = no_progress
) -> OutlineBatch:
    """Reads images and changes nothing. One that fails does not stop the rest."""
    if not how.curve.strip():
        raise StudioError("A curve needs a name.")
    study = study.for_task("landmarks")
    items = [item for item in study.items.values() if item.image or how.masks]
    if not items:
        raise StudioError("The project has no images. Import a folder of them first.")
    every = (study.whole or study).items
    images = {id: every.get(region.image) for id, region in study.regions.items()}
    masked = {item.id: images.get(item.id) or item for item in items}  # whose name its mask has
    masks = None if how.masks is None else _masks_by_name(how.masks, list(masked.values()))
    made, signs = OutlineBatch(), {}
    for done, item in enumerate(items):
        progress(done / len(items))
        if how.curve in study.data(item.id).curves and not how.replace:
            made.kept += 1
            continue
        try:
            region, is_mask = study.regions.get(item.id), masks is not None
            path = _mask_of(masked[item.id], masks) if masks else (folder / item.image).resolve()
            curve, signs[item.id] = _outline(item, path, region, how.threshold, is_mask=is_mask)
        except InputError as error:  # with no path, which would crowd out the cause
            made.failures[item.id] = f"{'Its mask' if masks else 'Its file'}: {error.cause}"
            continue
        except StudioError as error:
            made.failures[item.id] = str(error)
            continue
        made.curves.append(ItemCurve(item.id, how.curve, curve))
    made.warnings = _warnings(study, made.curves, signs)
    return made


def _warnings(
    study: Study, curves: list[ItemCurve], signs: Mapping[str, ThresholdSigns]
) -> dict[str, str]:
    """A second object that most images of a set have is a label or a scale, and no warning."""
    crowded = sum(bool(one.others) for one in signs.values())
    is_usual = len(signs) >= _SET and 2 * crowded > len(signs)
    odd = odd_shapes([one.curve.vertices for one in curves]) if len(curves) >= _SET else set()
    warnings = {}
    for number, one in enumerate(curves):
        others, region = signs[one.item].others, study.regions.get(one.item)
        if region and not holds(grown(region.corners, _BEYOND_BOX), one.curve.vertices):
            warnings[one.item] = "It reaches beyond its box."
        elif others and not region and (not is_usual or number in odd):
            warnings[one.item] = f"The largest of {others + 1} objects."
        elif touches_border(study.items[one.item], one.curve):
            warnings[one.item] = "It touches the border."
        elif signs[one.item].has_faint_part:
            warnings[one.item] = "A faint part may be cut off."
        elif number in odd and signs[one.item].is_photograph:
            warnings[one.item] = "Its shape is unlike the others'."
    return warnings


def touches_border(item: Item, curve: Curve) -> bool:
    if not (item.width and item.height):
        return False
    spare = (item.width, item.height) - curve.vertices.max(axis=0)
    return bool(min(curve.vertices.min(), spare.min()) < _BORDER)


def _outline(
    item: Item, path: Path, region: Region | None, threshold: Threshold, *, is_mask: bool
) -> tuple[Curve, ThresholdSigns]:
    image = read_item_image(item, path, region)
    pixels, frame = image.pixels, image.frame
    if is_mask and abs(abs(frame.stretch[0] / frame.stretch[1]) - 1) > _SHAPE_TOLERANCE:
        size = f"{pixels.shape[1]}×{pixels.shape[0]}"
        raise StudioError(f"Its mask is {size}, and its image {item.width}×{item.height}.")
    shades = Foreground.of(pixels, threshold.channel)
    curve = find_silhouette(
        shades, threshold, within=image.in_box(pixels.shape) if region else None
    )
    return frame.curve(curve), threshold_signs(shades, threshold, curve)


def _stem(name: str) -> str:
    return "".join(path_parts(name)[-1:]).casefold()


def _masks_by_name(folder: Path, items: list[Item]) -> dict[str, list[Path]]:
    """By item id. A mask is named as its item is, perhaps with an ending such as `_mask`."""
    try:
        files = sorted(p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES)
    except OSError as error:
        raise InputError(f"the folder cannot be read: {error.strerror}", file=folder) from error
    plain: dict[str, list[Path]] = {}
    ended: dict[str, list[Path]] = {}
    for path in files:
        stem = _stem(path.name)
        plain.setdefault(stem, []).append(path)
        if _MASK_ENDING.search(stem):
            ended.setdefault(_MASK_ENDING.sub("", stem), []).append(path)
    owners: dict[str, Item] = {}
    for item in items:
        if (other := owners.setdefault(_stem(item.name), item)) is not item:
            cause = f"masks go by name, and {quoted(other.name)} and {quoted(item.name)} share one"
            raise InputError(cause, file=folder)
    masks = {item.id: ended.get(stem) or plain.get(stem, []) for stem, item in owners.items()}
    if not any(masks.values()):
        raise InputError("no mask here is named after a specimen", file=folder)
    return masks


def _mask_of(item: Item, masks: Mapping[str, list[Path]]) -> Path:
    paths = masks[item.id]
    if not paths:
        raise StudioError("No mask has its name.")
    if len(paths) > 1:
        raise StudioError(f"Several masks have its name: {listed(p.name for p in paths)}.")
    return paths[0]
