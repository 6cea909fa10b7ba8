"""Carries a run's matches from one subset of a project to another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.matching import Matches, TruthTable, match
from gcm_studio.project.detections.joining import JoinedRun


@dataclass(frozen=True, eq=False)
class SharedMatches:
    """What is known already, since a match depends on its own image alone."""

    images: Bools  # by image number: those that need no matching
    matches: Matches  # theirs

    @classmethod
    def of(
        cls, joined: JoinedRun, earlier: JoinedRun, matches: Matches, items: Iterable[str]
    ) -> "SharedMatches":
        """From the `matches` of an `earlier` join of the run. The `items` have the same truth."""
        pairs = [(earlier.image_numbers[item], joined.image_numbers[item]) for item in items]
        was, now = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        # A name that fits two images of the project may fit just one of a subset.
        same = earlier.per_image[was] == joined.per_image[now]
        images_before = np.zeros(len(earlier.items), dtype=bool)
        images = np.zeros(len(joined.items), dtype=bool)
        images_before[was[same]] = images[now[same]] = True
        # The detections of these images come in one order in both rankings.
        shared = images_before[earlier.ranking.image]
        kept = matches.take(np.flatnonzero(shared[matches.detection]))
        place = np.cumsum(shared)[kept.detection] - 1
        detection = np.flatnonzero(images[joined.ranking.image])[place]
        return cls(images, replace(kept, detection=detection))

    def completed(self, joined: JoinedRun, truth: TruthTable, scoring: Scoring) -> Matches:
        """The matches of all of `truth`."""
        others = np.flatnonzero(~self.images[truth.cell // joined.ranking.classes])
        if not len(others):
            return self.matches
        both = Matches.joined([self.matches, match(joined.ranking, truth.take(others), scoring)])
        return both.take(np.argsort(both.detection, kind="stable"))
