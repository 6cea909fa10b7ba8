"""Files of boxes count y downward. This flips their boxes onto items that count it upward."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import counted, listed

_DECIMALS = 9  # of a pixel: so that a box that is flipped twice comes back where it was


def as_items_count_y(draft: Draft, items: Sequence[str], index: Ints, corners: Floats) -> Floats:
    """`corners` (n, 4) lie on the items with the ids `items[index]`."""
    known = draft.study.items
    used = ((k, known.get(items[k])) for k in np.unique(index).tolist())
    upward = {k: item for k, item in used if item and item.y_up}
    if not upward:
        return corners
    if unsized := [item.name for item in upward.values() if not item.height]:
        raise StudioError(
            f"Boxes count y downward, but it runs upward on {listed(unsized)}, and there is no "
            "image height to flip them by. Import the images first."
        )
    heights = np.full(len(items), np.nan)
    heights[list(upward)] = [item.height for item in upward.values()]
    rows, flipped = ~np.isnan(heights[index]), corners.copy()
    flipped[rows, 1::2] = (heights[index[rows], None] - corners[rows][:, [3, 1]]).round(_DECIMALS)
    draft.summary.append(
        f"Flipped {counted(int(rows.sum()), 'box')} by the image's height, to count y upward as "
        "their specimens do."
    )
    return flipped
