"""Changes that fix how one curve is read: its start, its direction, and whether it is mirrored."""

from msgspec.structs import replace

from gcm_studio.model.change import Change
from gcm_studio.model.records import Orientation
from gcm_studio.model.study import Study


def stored_orientation(study: Study, item: str, curve: str) -> Orientation | None:
    """The orientation that a user has fixed on the curve as it is now, or None."""
    data = study.data(item)
    stored = data.records.get((Orientation.kind, item, curve))
    if not isinstance(stored, Orientation) or curve not in data.curves:
        return None
    return stored if stored.curve_version == data.curves[curve].version else None


def orientation_of(study: Study, item: str, curve: str) -> Orientation:
    """What is fixed on the curve as it is now, which may be nothing."""
    blank = Orientation(item, curve, study.data(item).curves[curve].version)
    return stored_orientation(study, item, curve) or blank


def is_fixed(orientation: Orientation) -> bool:
    return (orientation.start, orientation.forward, orientation.mirrored) != (None, None, None)


def fix_start(orientation: Orientation, position: float) -> Change:
    return _change("move the start", replace(orientation, start=position))


def fix_direction(orientation: Orientation, *, forward: bool) -> Change:
    return _change("reverse the direction", replace(orientation, forward=forward))


def fix_mirroring(orientation: Orientation, *, mirrored: bool) -> Change:
    return _change("change the mirroring", replace(orientation, mirrored=mirrored))


def release(orientation: Orientation) -> Change:
    return Change("make the orientation automatic", delete=(orientation,), item=orientation.item)


def _change(label: str, orientation: Orientation) -> Change:
    return Change(label, (orientation,), item=orientation.item)
