"""Shape space on 2,000 specimens of 100 points: after one edit, against from scratch.

    python -m benchmarks.shape_analysis

All marks and traces are simulated.
"""

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_seconds
from gcm_studio.model.records import Item, Landmark, LandmarkMark, ProtocolCurve, Record, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.shape_space.outliers import shape_outliers
from gcm_studio.project.shape_space.space import ShapeOptions, ShapeSpaceCache, shape_space

SPECIMENS, POINTS, EDITS = 2000, 100, 3


def simulated(landmarks: int) -> Study:
    """The other points are semilandmarks, on an arch from the first landmark to the second."""
    random = np.random.default_rng(0)
    typical = np.vstack(
        [[[0, 0], [600, 0]], random.uniform((0, 50), (600, 400), (landmarks - 2, 2))]
    )
    records: list[Record] = [Landmark(f"L{k}", f"L{k}", k) for k in range(landmarks)]
    if landmarks < POINTS:
        records.append(ProtocolCurve("arch", "arch", 0, False, "L0", "L1", POINTS - landmarks))
    for number in range(SPECIMENS):
        item, shear = f"s{number}", random.normal(np.eye(2), (0.05, 0.02))
        points = random.normal(typical, 4) @ shear
        records.append(Item(item, item, number))
        records += [
            LandmarkMark(item, "simulated", f"L{k}", *p) for k, p in enumerate(points.tolist())
        ]
        if landmarks < POINTS:
            inner = random.normal([[120, -120], [300, -200], [500, -90]], 10) @ shear
            clicks = np.vstack([points[0], inner, points[1]]).ravel().tolist()
            records.append(Trace(item, "simulated", "arch", tuple(clicks)))
    return Study.of(records)


def measure(title: str, study: Study, options: ShapeOptions) -> None:
    cache = ShapeSpaceCache()
    scratch, edits = cpu_seconds(lambda: cache.of(study, options)), []
    for number in range(EDITS):
        mark = study.data(f"s{number}").marks[0]
        study = study.with_records({mark.key: replace(mark, x=(mark.x or 0) + 20)})
        edits.append(cpu_seconds(lambda edited=study: cache.of(edited, options)))
    live, edit = cache.of(study, options), float(np.median(edits))
    outliers = cpu_seconds(lambda: shape_outliers(live))
    gap = np.abs(live.distances - shape_space(study, options).distances).max()
    print(f"{title:28}{scratch:9.2f}{edit:9.3f}{scratch / edit:7.0f}{outliers:10.3f}{gap:12.0e}")


def main() -> None:
    print(
        f"{'CPU seconds':28}{'scratch':>9}{'edit':>9}{'ratio':>7}{'outliers':>10}{'live-fresh':>12}"
    )
    with threadpool_limits(1):
        measure("100 landmarks", simulated(POINTS), ShapeOptions())
        traced = simulated(12)
        for sliding in ("none", "bending"):
            measure(f"12 + 88, sliding {sliding}", traced, ShapeOptions(sliding=sliding))


if __name__ == "__main__":
    main()
