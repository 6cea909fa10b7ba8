"""How far proposed curves lie from reference curves on the real wings, from five seeds.

No traces are published with the wings. Each reference is model-labelled: the darkest path between
two published landmarks, smoothed.

    GCM_STUDIO_DATA=FOLDER python -m benchmarks.curves
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, gaussian_filter1d, grey_closing
from scipy.sparse import diags_array
from scipy.sparse.csgraph import dijkstra

from benchmarks.real_sets import data_folder
from gcm_studio import Project
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ProtocolCurve, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import image_path
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.curve_proposer import distance_from
from gcm_studio.project.proposals.propagation import propagate
from gcm_studio.project.traces.curves import Drawing
from gcm_studio.project.traces.truth import true_places

CURVES = {
    "third vein": ("L03", "L10"),
    "fourth vein": ("L02", "L08"),
    "fifth vein": ("L01", "L07"),
    "front margin": ("L04", "L05"),
}
_SEEDS, _MARGIN = 5, 50


def darkest_path(darkness: Floats, start: Floats, end: Floats) -> Curve:
    low = np.maximum(np.minimum(start, end).astype(int) - _MARGIN, 0)
    high = np.maximum(start, end).astype(int) + _MARGIN
    part = darkness[low[1] : high[1], low[0] : high[0]]
    width, cost = part.shape[1], 1 / (1 + part.ravel()) ** 2
    steps = {1: 1.0, width: 1.0, width - 1: 2**0.5, width + 1: 2**0.5}
    cost[::width] = 1e6  # so that no path leaves one side for the other
    graph = diags_array(
        [far * (cost[k:] + cost[:-k]) for k, far in steps.items()], offsets=[*steps]
    )
    first, last = ((point.astype(int) - low) @ (1, width) for point in (start, end))
    _, before = dijkstra(graph.tocsr(), False, last, return_predecessors=True)
    path = [first]
    while path[-1] != last:
        path.append(before[path[-1]])
    points = np.column_stack(np.divmod(path, width)[::-1]) + low + 0.5
    return Curve(gaussian_filter1d(points, 3, axis=0, mode="nearest"), closed=False)


def traced_wings(folder: Path) -> tuple[Study, list[str], dict[tuple[str, str], Curve]]:
    """A project in which the seeds are traced, the seeds, and every reference curve."""
    wings = data_folder() / "photos/landmarks/fly_wings"
    Project(folder).import_files(wings / "images", wings / "marks.csv")
    with OpenProject.open(folder) as project:
        study, references = project.study, {}
        ids = {each.name: each.id for each in study.landmarks.values()}
        for item in study.items:
            grey = gaussian_filter(
                np.asarray(Image.open(image_path(study, item)).convert("F")), 1.5
            )
            darkness, places = grey_closing(grey, 15) - grey, true_places(study, item)
            for name, ends in CURVES.items():
                references[item, name] = darkest_path(darkness, *(places[ids[e]] for e in ends))
        seeds = list(study.items)[:: len(study.items) // _SEEDS][:_SEEDS]
        entries = [
            ProtocolCurve(name, name, order, start=ids[start], end=ids[end])
            for order, (name, (start, end)) in enumerate(CURVES.items())
        ]
        clicks = {key: own.at(np.linspace(0, 1, 9)).ravel() for key, own in references.items()}
        traces = [
            Trace(item, "simulated", name, tuple(clicks[item, name].tolist()))
            for item in seeds
            for name in CURVES
        ]
        project.add_import([*entries, *traces])
        return project.study, seeds, references


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study, seeds, references = traced_wings(Path(scratch) / "wings.gcm")
        others = [item for item in study.items if item not in seeds]
        bare = study.with_records({m.key: None for k in others for m in study.data(k).marks})
        for title, given in (("Landmarks proposed too", bare), ("Landmarks marked", study)):
            began = time.process_time()
            made, _ = propagate(given, seeds)
            print(f"{title}: {len(others)} wings, {time.process_time() - began:.0f} s of CPU")
            for name, expected in zip(CURVES, made.run.curve_expected_px, strict=True):
                errors = []
                for item in others:
                    knots = np.reshape(made.proposals[item].curves[name].knots, (-1, 2))
                    curve = Drawing(knots, (None,) * len(knots)).curve()
                    assert curve is not None
                    errors.append(distance_from(references[item, name], curve))
                print(
                    f"  {name}: median {np.median(errors):.2f} px, worst {max(errors):.2f} px, "
                    f"leave-one-out {expected:.2f} px"
                )


if __name__ == "__main__":
    main()
