"""Saving a project's protocol, and taking it into another project."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.formats import limits, protocol_file
from gcm_studio.formats.images.reading import image_size
from gcm_studio.formats.protocol_file import (
    SavedCurve,
    SavedGuide,
    SavedLandmark,
    SavedProtocol,
    SavedSeed,
)
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxClass, Item, ItemCurve, Landmark, Record, new_id
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import offered_classes, require_unlocked
from gcm_studio.project.boxes.class_numbers import keeping_numbers
from gcm_studio.project.classes.guide import adopted_guides, saved_guides
from gcm_studio.project.landmarks.protocol import find_guide
from gcm_studio.project.landmarks.wireframe import link_between, link_columns
from gcm_studio.project.measurements.definitions import adopted_measurements, saved_measurements
from gcm_studio.project.traces.saved import reused_curves, saved_curves
from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.names import digest


def write_protocol(study: Study, folder: Path, out: Path, seeds: Sequence[SavedSeed] = ()) -> None:
    """`folder` is the project's. Its only marks are the guide's and seeds'. Raises StudioError."""
    guide = find_guide(study) if study.landmarks else None
    points = {one: (float(x), float(y)) for one, (x, y) in guide.points.items()} if guide else {}
    landmarks = []
    for one in study.landmarks.values():
        partner = study.landmarks.get(one.pair)
        pair = partner.name if partner and partner.pair == one.id else ""
        landmarks.append(
            SavedLandmark(one.name, one.instruction, one.curve, pair, points.get(one.id))
        )
    classes = [label.name for label in offered_classes(study)]
    if not (landmarks or classes or study.protocol_curves):
        raise StudioError("This project has no landmarks or classes yet.")
    if len({one.name for one in landmarks}) < len(landmarks) or len(set(classes)) < len(classes):
        raise StudioError("Two landmarks, or two classes, have the same name. Rename one first.")
    try:
        saved = _saved_guide(study, study.items_and_guides[guide.item], folder) if guide else None
        protocol = SavedProtocol(protocol_file.VERSION, landmarks, classes, saved, list(seeds))
        protocol.links = [(landmarks[a].name, landmarks[b].name) for a, b in link_columns(study)]
        protocol.measurements = saved_measurements(study)
        protocol.curves = saved_curves(study, guide.item if guide else "")
        protocol.class_guides = list(saved_guides(study))
        protocol.classes_locked = study.settings.classes_locked
        content = protocol_file.encode_protocol(protocol)
        limits.FILE_SIZE.check(len(content) / limits.MEGABYTE, out)
        replace_file(out, content)
    except OSError as error:
        raise StudioError(f"{error.filename or out}: {error.strerror}.") from error


def adopt_protocol(study: Study, folder: Path, saved: SavedProtocol, *, with_guide: bool) -> Change:
    """Entries of the same name keep their marks, and those that the file lacks come last.

    A guide's image is copied into `folder`, the project's. Raises StudioError.
    """
    guide = saved.guide if with_guide else None
    curves = _curve_names(study, saved)
    landmarks = _landmarks(study, saved, curves, guide is not None)
    ids = {one.name: one.id for one in reversed(landmarks)}
    records: list[Record] = [*landmarks]
    records += dict.fromkeys(link_between(ids[one], ids[other]) for one, other in saved.links)
    if guide is not None:
        records += _guide_records(study, folder, guide, curves)
    with_guide_item = study.with_records({record.key: record for record in records})
    shown = with_guide_item.settings.guide_item if guide else ""
    records += reused_curves(with_guide_item, saved.curves, shown)
    with_parts = study.with_records({record.key: record for record in records})
    records += adopted_measurements(with_parts, saved.measurements, curves)
    records += _classes(study, saved)
    return keeping_numbers(study, Change("reuse a protocol", tuple(records)))


def _saved_guide(study: Study, item: Item, folder: Path) -> SavedGuide:
    curves = [
        SavedCurve(name, curve.closed, [(x, y) for x, y in curve.vertices.tolist()])
        for name, curve in study.data(item.id).curves.items()
    ]
    if not item.image:
        return SavedGuide(item.name, curves, item.y_up)
    image = folder / item.image
    limits.GUIDE_SIZE.check(image.stat().st_size / limits.MEGABYTE, image)
    return SavedGuide(item.name, curves, item.y_up, image.suffix.lower(), image.read_bytes())


def _curve_names(study: Study, saved: SavedProtocol) -> dict[str, str]:
    """Where each side has one curve, they are the same curve, whatever they are called."""
    theirs = {one.curve for one in saved.landmarks} - {""}
    return (
        {theirs.pop(): study.curve_names[0]} if len(theirs) == len(study.curve_names) == 1 else {}
    )


def _landmarks(
    study: Study, saved: SavedProtocol, curves: dict[str, str], new_guide: bool
) -> list[Landmark]:
    present = sorted(study.catalogue.all(Landmark), key=lambda one: (one.order, one.id))
    by_name = {one.name: one for one in (*present, *study.landmarks.values())}
    for one in saved.landmarks:
        by_name.setdefault(
            one.name, Landmark(new_id(), one.name, curve=curves.get(one.curve, one.curve))
        )
    taken = {}
    for one in saved.landmarks:
        pair = by_name[one.pair].id if one.pair else ""
        landmark = replace(by_name[one.name], instruction=one.instruction, pair=pair, retired=False)
        if new_guide:
            x, y = one.guide or (None, None)
            landmark = replace(landmark, guide_x=x, guide_y=y)
        taken[landmark.id] = landmark
    rest = [
        replace(one, pair="") if one.pair in taken else one
        for one in present
        if one.id not in taken
    ]
    if new_guide:
        rest = [replace(one, guide_x=None, guide_y=None) for one in rest]
    return [replace(one, order=n) for n, one in enumerate((*taken.values(), *rest))]


def _classes(study: Study, saved: SavedProtocol) -> list[Record]:
    every, merges = study.catalogue.every_class, study.catalogue.class_merges
    by_name = {every[label].name: every[into] for label, into in merges.items()}
    by_name |= {label.name: label for label in study.classes.values()}
    if new := [name for name in saved.classes if name not in by_name or by_name[name].retired]:
        require_unlocked(study, new)
    named = {name: by_name.get(name) or BoxClass(new_id(), name) for name in saved.classes}
    taken = {label.id: replace(label, retired=False) for label in named.values()}
    rest = [label for label in study.classes.values() if label.id not in taken]
    ids = {name: label.id for name, label in named.items()}
    return [
        *(replace(label, order=n) for n, label in enumerate((*taken.values(), *rest))),
        *adopted_guides(study, saved.class_guides, ids),
        *([setting("classes_locked", True)] if saved.classes_locked and taken else []),
    ]


def _guide_records(
    study: Study, folder: Path, guide: SavedGuide, names: dict[str, str]
) -> list[Record]:
    """The guide stays apart from the study's items, unless it is one of them."""
    try:
        curves = {
            names.get(c.name, c.name): Curve(c.vertices, closed=c.closed) for c in guide.curves
        }
    except (ValueError, StudioError) as error:
        raise StudioError(f"The guide's curve cannot be used: {error}") from error
    for item in (*study.items.values(), *study.items_and_guides.values()):
        if item.name == guide.name and _is_same(study, folder, item, guide, curves):
            return [setting("guide_item", item.id)]
    item = Item(new_id(), guide.name, y_up=guide.y_up, guide_only=True)
    if guide.image:
        item = _with_image(item, folder, guide)
    on_it = [ItemCurve(item.id, name, curve) for name, curve in curves.items()]
    return [item, *on_it, setting("guide_item", item.id)]


def _is_same(
    study: Study, folder: Path, item: Item, guide: SavedGuide, curves: dict[str, Curve]
) -> bool:
    own = {name: curve.version for name, curve in study.data(item.id).curves.items()}
    if own != {name: curve.version for name, curve in curves.items()}:
        return False
    try:
        return ((folder / item.image).read_bytes() if item.image else b"") == guide.image
    except OSError:
        return False


def _with_image(item: Item, folder: Path, guide: SavedGuide) -> Item:
    link = f"images/guide-{digest(guide.image)}{guide.image_suffix}"
    try:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Path(scratch, f"guide{guide.image_suffix}")
            trial.write_bytes(guide.image)
            width, height = image_size(trial)
        (folder / link).parent.mkdir(exist_ok=True)
        replace_file(folder / link, guide.image)
    except StudioError as error:
        raise StudioError("The guide's image is damaged.") from error
    except OSError as error:
        raise StudioError(f"The guide's image cannot be stored: {error.strerror}.") from error
    return replace(item, image=link, width=width, height=height)
