"""Procrustes coordinates, as `Contents`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gcm_studio.formats.contents import Configurations, Contents, Node
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.shape_space.space import ShapeOptions, shape_space


def procrustes(study: Study, out: Path, options: ExportOptions) -> Contents:
    """The specimens as shape space has them: on one side, and with no scale or image."""
    space = shape_space(study, ShapeOptions(options.with_curves, options.sliding, options.missing))
    entries = item_entries(study)
    items = [
        replace(
            entries[item], scale=None, width=None, height=None, link="", image_name="", tps=None
        )
        for item in space.items
    ]
    nodes = [Node(name) for name in space.point_names]
    table = Configurations(items, nodes, space.aligned, np.full(space.estimated.shape, np.nan))
    return Contents(path=out, configurations=table, warnings=space.remarks)
