"""Crops of the truth, each joined to its prediction. A drag is the reviewer's override."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.project.landmarks.truth import LandmarkTruthCache
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.specimen_tool import paint_predictions
from gcm_studio.ui.crops.sheet_points import PointRanking, SheetPoints
from gcm_studio.ui.review.landmarks.review_sheet import OverridingSheet


@dataclass(frozen=True, eq=False)
class PairedPoints(SheetPoints):
    scored: ScoredRun | None = None


class PredictionSheet(OverridingSheet):
    def __init__(self, live: LivePredictions) -> None:
        super().__init__(live.workspace)
        self._live, self._truth = live, LandmarkTruthCache()

    def hint(self) -> str:
        return "✛ true, ◇ predicted. Drag in a tile to correct the truth."

    def refusal(self) -> str:
        scored = self._live.scored
        return "" if scored and scored.row else "No predicted specimen has true landmarks yet."

    def reader(self) -> Callable[[], PairedPoints]:
        assert self._live.scored is not None
        return partial(_read, self._truth, self._live.scored)

    def paint_under(
        self, painter: QPainter, viewport: Viewport, shown: SheetPoints, item: str, landmark: str
    ) -> None:
        assert isinstance(shown, PairedPoints)
        assert shown.scored is not None
        paint_predictions(painter, viewport, shown.scored, item, landmark)


def _read(cache: LandmarkTruthCache, scored: ScoredRun) -> PairedPoints:
    pairs = scored.pairs
    truth = cache.of(scored.study, pairs.items)
    columns = [truth.column[landmark] for landmark in pairs.landmarks]
    points = truth.x + 1j * truth.y
    points[:, columns] = as_complex(pairs.truth)
    errors: Floats = np.full(points.shape, np.nan)
    errors[:, columns] = pairs.distances
    meaning = "The prediction's distance from the truth"
    ranking = PointRanking(
        "Largest error first", errors, "{} off", meaning, "Not predicted", unit=pairs.unit
    )
    shown = PairedPoints.of(scored.study, truth, points)
    return replace(shown, rankings=(ranking,), scored=scored)
