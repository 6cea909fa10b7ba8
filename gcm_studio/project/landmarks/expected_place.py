"""Where a landmark is likely to lie on a specimen, from the guide and the marks so far."""

from collections.abc import Mapping

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.protocol import Guide

_CLEARLY_BETTER = 0.25  # of the squared residual, for the marks to overrule the stated side


def expected_place(
    study: Study, guide: Guide, item: str, placed: Mapping[str, Floats], landmark: str
) -> Floats | None:
    """The guide's point, after the guide is moved, turned and scaled onto the `placed` marks.

    With no mark yet, it is the same part of the image as on the guide. None if nothing tells.
    """
    if landmark not in guide.points:
        return None
    shared = [one for one in placed if one in guide.points]
    on_guide = _laid_on(study, guide, item, [*shared, landmark])
    own = as_complex(np.array([placed[one] for one in shared]).reshape(-1, 2))
    if len(set(on_guide[:-1].tolist())) > 1:
        place, residual = _fitted(on_guide, own)
        mirrored, mirrored_residual = _fitted(on_guide.conj(), own)
        if len(shared) > 2 and mirrored_residual < _CLEARLY_BETTER * residual:
            place = mirrored
    elif shared:
        place = own[0] + on_guide[-1] - on_guide[0]
    elif study.items[item].width and study.items_and_guides[guide.item].width:
        place = on_guide[-1]
    else:
        return None
    return np.array([place.real, place.imag])


def _laid_on(study: Study, guide: Guide, item: str, landmarks: list[str]) -> Complexes:
    """The guide's points at the item's size, direction of y and side."""
    source, target = study.items_and_guides[guide.item], study.items[item]
    x, y = np.array([guide.points[one] for one in landmarks]).T
    if source.y_up != target.y_up:
        y = (source.height or 0) - y
    reflected = study.settings.reflected_side
    if (study.data(source.id).side == reflected) != (study.data(item).side == reflected):
        x = (source.width or 0) - x
    size = target.width / source.width if target.width and source.width else 1.0
    return np.asarray((x + 1j * y) * size)


def _fitted(on_guide: Complexes, own: Complexes) -> tuple[complex, float]:
    """Where the last point lands when the others are fitted to `own`, and the squared residual."""
    centred, wanted = on_guide - on_guide[:-1].mean(), own - own.mean()
    moved = centred * np.vdot(centred[:-1], wanted) / np.vdot(centred[:-1], centred[:-1])
    return complex(moved[-1] + own.mean()), float((abs(moved[:-1] - wanted) ** 2).sum())
