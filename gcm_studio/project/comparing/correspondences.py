"""The difference in gcm between two correspondences, on the specimens that both fit."""

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.metrics.gcm.bootstrap import draw_shapes, resampled_sums
from gcm_studio.metrics.landmarks.consensus import ratio
from gcm_studio.model.study import Study
from gcm_studio.project.benchmark.scoring import DRAWS, FEWEST_SHAPES
from gcm_studio.project.comparing.differences import Difference, difference_of
from gcm_studio.project.correspondences.runs import find_run
from gcm_studio.project.gcm.scores import GcmScorer


def gcm_difference(study: Study, run: str, baseline: str, curve: str) -> tuple[Difference, int]:
    """In percent of the outline, with the count of marked specimens. Seeds are left out."""
    if run == baseline:
        raise StudioError(f"The run “{run}” cannot be compared with itself.")
    find_run(study, baseline, curve)
    scores = GcmScorer().score(study, curve)
    shared = set(scores[run].items).intersection(scores[baseline].items)
    shared -= {*scores[run].seeds, *scores[baseline].seeds}
    if shared:
        scores = GcmScorer().score(study.subset(shared), curve)
    if not (shared and scores[run].terms and scores[baseline].terms):
        raise StudioError(f"“{run}” and “{baseline}” have no two marked specimens in common.")
    counts = scores[run].geodesic.counts.sum(axis=1)
    marked = sorted(item for item, count in zip(scores[run].items, counts, strict=True) if count)
    # The first row takes every specimen once, and so gives the figure itself.
    drawn = np.vstack([np.ones(len(marked)), draw_shapes(len(marked), DRAWS, [0])])
    column_of, figures = dict(zip(marked, drawn.T, strict=True)), []
    for score in (scores[run], scores[baseline]):
        assert score.carried is not None
        taken = np.array([column_of.get(item, np.zeros(len(drawn))) for item in score.items]).T
        known = np.isfinite(score.carried.truth).astype(np.float64)
        terms = ((taken @ known) ** 2 - taken**2 @ known).sum(axis=1)
        figures.append(100 * ratio(resampled_sums(score.carried, known, taken), terms))
    gap, specimens = figures[0] - figures[1], len(marked)
    found = difference_of(
        float(gap[0]), gap[1:], specimens, fewest=FEWEST_SHAPES, higher_is_better=False
    )
    return found, specimens
