"""Single terms of gcm: one landmark, carried from one shape to another."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.metrics.gcm.pair_errors import landing
from gcm_studio.project.gcm.scores import RunScore


@dataclass(frozen=True)
class Term:
    """By ids, so that it names the same term under every run."""

    source: str
    target: str
    landmark: str


def term_error(score: RunScore, term: Term) -> float | None:
    """As a fraction of the target's length. None if the run has no such term."""
    items, landmarks = score.items, score.landmarks
    known = term.source in items and term.target in items and term.landmark in landmarks
    if score.carried is None or not known:
        return None
    offsets = landing(score.carried, items.index(term.target))
    offset = offsets[items.index(term.source), landmarks.index(term.landmark)]
    return None if np.isnan(offset) else abs(float(offset))


def largest_term(
    score: RunScore, target: int, *, source: int | None = None, landmark: int | None = None
) -> Term | None:
    """Of the terms on `target` that are from one source, or else of one landmark. All by index."""
    if score.carried is None:
        return None
    errors = np.nan_to_num(np.abs(landing(score.carried, target)), nan=-1.0)
    if source is None:
        source = int(errors[:, landmark].argmax())
    if landmark is None:
        landmark = int(errors[source].argmax())
    term = Term(score.items[source], score.items[target], score.landmarks[landmark])
    return term if errors[source, landmark] >= 0 else None


def ranked_term(score: RunScore, rank: int) -> Term | None:
    """The largest term of the shape and landmark with the highest mean error, or the n-th next."""
    means = score.geodesic_fraction.by_both
    cell = int(np.argsort(-means, axis=None, kind="stable")[rank])
    target, landmark = divmod(cell, means.shape[1])
    return largest_term(score, target, landmark=landmark)
