"""Writes MATLAB .mat files, version 5."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Written
from gcm_studio.formats.shapes.configurations import configurations_of, sliders_of


def write_mat(contents: Contents) -> Written:
    from scipy.io import savemat

    variables: dict[str, object]
    if curves := contents.curves:
        by_name = {item.name: item for item in contents.items}
        items = [by_name[curve.item] for curve in curves]
        variables = {
            "curves": _cells([curve.vertices for curve in curves]),
            "curve_names": _cells([curve.name for curve in curves]),
            "closed": np.array([bool(curve.closed) for curve in curves]),
        }
    else:
        table = configurations_of(contents)
        items = list(table.items)
        variables = {
            "landmarks": table.points.transpose(1, 2, 0),
            "landmark_names": _cells([node.landmark for node in table.nodes]),
            "sliders": np.array(list(sliders_of(contents).values()), dtype=np.float64).T,
        }
    variables |= {
        "names": _cells([item.name for item in items]),
        "scale": np.array([item.scale for item in items], dtype=np.float64),
        "y_up": np.array([bool(item.y_up) for item in items]),
    }
    file = io.BytesIO()
    savemat(file, variables, oned_as="column")
    return Written(file.getvalue())


def _cells(values: Sequence[object]) -> NDArray[np.object_]:
    cells = np.empty(len(values), dtype=np.object_)
    for index, value in enumerate(values):
        cells[index] = value
    return cells
