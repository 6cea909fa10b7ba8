"""The curves of one name across a study, with their starts and directions agreed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from gcm_studio.correspondence.alignment import Alignment, Fix, align
from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.orienting import stored_orientation
from gcm_studio.project.orientation.y_direction import y_direction

Fixes = tuple[tuple[int, Fix], ...]
"""What users have fixed, by index among the curves."""


@dataclass(frozen=True, eq=False)
class CurveSet:
    """One or more curves, all open or all closed. It is shared, so nothing may write to it."""

    name: str
    items: tuple[str, ...]
    curves: tuple[Curve, ...]
    fixes: Fixes
    alignment: Alignment
    flipped: tuple[str, ...] = ()  # the items that count y the other way

    @property
    def versions(self) -> tuple[str, ...]:
        return tuple(curve.version for curve in self.curves)

    @property
    def mirrored(self) -> tuple[str, ...]:
        """The items to reflect: mirror images, or else those that count y the other way."""
        return tuple(compress(self.items, self.alignment.mirrored))


def curve_set(study: Study, name: str) -> CurveSet:
    """The aligned curves of one name: the same object while the curves stay the same."""
    curves = of_commoner_kind(curves_named(study, name))
    fixes = tuple(
        (index, Fix(fixed.start, fixed.forward, fixed.mirrored))
        for index, item in enumerate(curves)
        if (fixed := stored_orientation(study, item, name))
    )
    flipped = tuple(filter(y_direction(study).flipped.__contains__, curves))
    return align_once(name, tuple(curves), tuple(curves.values()), fixes, flipped)


@lru_cache(maxsize=8)
def align_once(
    name: str,
    items: tuple[str, ...],
    curves: tuple[Curve, ...],
    fixes: Fixes,
    flipped: tuple[str, ...],
) -> CurveSet:
    """Aligns with y running one way. Fixes and the result are of the coordinates as stored."""
    over = np.isin(items, flipped)
    alike = [
        Curve(curve.vertices * (1, -1), closed=curve.closed) if flip else curve
        for curve, flip in zip(curves, over, strict=True)
    ]
    fixed = {
        k: replace(fix, mirrored=not fix.mirrored) if over[k] and fix.mirrored is not None else fix
        for k, fix in fixes
    }
    found = align(alike, fixed)
    alignment = replace(found, mirrored=found.mirrored ^ over)
    return CurveSet(name, items, curves, fixes, alignment, flipped)


def curves_named(study: Study, curve: str) -> dict[str, Curve]:
    """The curves of one name, by item id."""
    found = ((item, study.data(item).curves.get(curve)) for item in study.items)
    return {item: shape for item, shape in found if shape is not None}


def of_commoner_kind(curves: Mapping[str, Curve]) -> dict[str, Curve]:
    """The open curves or the closed ones, whichever are more. The two cannot correspond."""
    closed = 2 * sum(curve.closed for curve in curves.values()) >= len(curves)
    return {item: curve for item, curve in curves.items() if curve.closed == closed}


def marked_curves(study: Study) -> list[str]:
    """The names of the curves that landmarks of the protocol lie on."""
    carrying = {landmark.curve for landmark in study.landmarks.values()}
    return [name for name in study.curve_names if name in carrying]


def columns_on(study: Study, curve: str) -> list[int]:
    """The places in the protocol of one curve's landmarks or, for "", of the free ones."""
    return [k for k, landmark in enumerate(study.landmarks.values()) if landmark.curve == curve]


def choose_curve(study: Study, curve: str | None = None) -> str:
    """The curve name asked for or, with none, the only one that can be meant."""
    names = study.curve_names
    if not names:
        raise StudioError("The project has no curves.")
    if curve is None:
        choices = marked_curves(study) or names
        if len(choices) > 1:
            raise StudioError(f"Choose a curve with --curve: {', '.join(choices)}.")
        return choices[0]
    if curve not in names:
        raise StudioError(f"There is no curve named “{curve}”. The curves: {', '.join(names)}.")
    return curve
