"""Single terms of gcm: one landmark, carried from one specimen to another."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.metrics.gcm.pair_errors import landing
from gcm_studio.project.gcm.scores import RunScore


@dataclass(frozen=True)
class Term:
    """One term, by ids, so that it is the same under every run."""

    source: str
    target: str
    landmark: str


def term_error(score: RunScore, term: Term) -> float | None:
    """A term's error, as a fraction of the target's length. None if the run has no such term."""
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
    """The largest term on `target` from one source, or else of one landmark. All by index."""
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
    """The largest term of the specimen and landmark whose mean error has this rank."""
    means = score.geodesic_fraction.by_both
    cell = int(np.argsort(-means, axis=None, kind="stable")[rank])
    target, landmark = divmod(cell, means.shape[1])
    return largest_term(score, target, landmark=landmark)
