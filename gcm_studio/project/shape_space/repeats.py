"""Each annotator's repeats of a specimen, as points in the specimens' shape space."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.metrics.shape_space.pca import PrincipalComponents
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.mark_grid import Who


@dataclass(frozen=True, eq=False)
class Repeats:
    """The m sets of marks on the specimens that were marked in full more than once."""

    row: Ints  # of the specimen
    annotator: tuple[str, ...]
    repeat: Ints
    scores: Floats  # (m, components)
    distances: Floats  # Procrustes distances from the specimen's consensus
    share: float | None  # the pooled variance within specimens, over the specimens' total variance
    incomplete: int = 0  # sets that lack a point, and are not among them


def marked_by(study: Study, item: str) -> set[Who]:
    """Those whose marks or traces count. Proposals accepted unmoved are nobody's observation.

    Traces that were added to another's landmarks are no second marking of the specimen.
    """
    data = study.data(item)
    marks = set(map(attrgetter("annotator", "repeat", "origin"), data.all(LandmarkMark)))
    made = {(name, repeat) for name, repeat, origin in marks if origin != "proposal"}
    traced = {(one.annotator, one.repeat) for one in data.traces if one.origin != "proposal"}
    with_marks = {(name, repeat) for name, repeat, _ in marks}
    made |= traced & with_marks if with_marks else traced
    return {who for who in made if who[0] not in study.catalogue.left_out}


def project_repeats(
    marked: Sequence[set[Who]],
    superimposed: Callable[[Who, list[int]], Mapping[int, Floats]],
    aligned: Floats,
    components: PrincipalComponents,
) -> Repeats:
    """`superimposed` gives, by row, the Procrustes coordinates of one repeat where it is whole."""
    asked: dict[Who, list[int]] = {}
    for row, own in enumerate(marked):
        for who in own if len(own) > 1 else ():
            asked.setdefault(who, []).append(row)
    found = {
        (row, *who): shape
        for who, rows in asked.items()
        for row, shape in superimposed(who, rows).items()
    }
    counts = np.bincount([row for row, _, _ in found], minlength=len(aligned))
    keys = sorted(key for key in found if counts[key[0]] > 1)
    rows = np.array([row for row, _, _ in keys], np.int64)
    shapes = np.array([found[key] for key in keys]).reshape(-1, *aligned.shape[1:])
    share = None
    if keys:
        _, first, group = np.unique(rows, return_index=True, return_inverse=True)
        means = np.add.reduceat(shapes, first)[group] / counts[rows, None, None]
        within = ((shapes - means) ** 2).sum() / (len(rows) - len(first))
        share = float(within / components.variances.sum())
    return Repeats(
        row=rows,
        annotator=tuple(annotator for _, annotator, _ in keys),
        repeat=np.array([repeat for _, _, repeat in keys], np.int64),
        scores=components.scores(shapes),
        distances=np.linalg.norm(shapes - aligned[rows], axis=(1, 2)),
        share=share,
        incomplete=sum(map(len, asked.values())) - len(found),
    )
