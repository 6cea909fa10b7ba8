"""A run's swapped landmarks and gross errors, worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.metrics.landmarks.consensus import ratio
from gcm_studio.metrics.predictions.gross_errors import far_predictions
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.comparison import or_null
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.text import counted


@dataclass(frozen=True)
class GrossError:
    """One prediction. Ids name the item and landmarks, and points are in the item's coordinates."""

    item: str
    landmark: str
    kind: Literal["swapped", "gross"]
    other: str  # the landmark at whose true place it lies, or empty
    truth: tuple[float, float]
    predicted: tuple[float, float]
    distance: float
    relative: float  # of the specimen's size; NaN if it has none
    caption: str


@dataclass(frozen=True, eq=False)
class GrossErrors:
    study: Study
    rows: Sequence[GrossError]
    sentence: str
    remarks: list[str]

    def as_json(self) -> dict[str, Any]:
        items, landmarks = self.study.items, self.study.landmarks
        rows = [
            {
                "item": items[row.item].name,
                "landmark": landmarks[row.landmark].name,
                "kind": row.kind,
                "lies_at": landmarks[row.other].name if row.other else None,
                "distance": row.distance,
                "share_of_size": or_null(row.relative),
            }
            for row in self.rows
        ]
        return {"rows": rows, "finding": self.sentence, "notes": self.remarks}


def gross_errors_of(study: Study, pairs: PairedLandmarks) -> GrossErrors:
    truth, predicted = as_complex(pairs.truth), as_complex(pairs.predicted)
    far, errors = far_predictions(truth, predicted, pairs.size), np.abs(predicted - truth)
    shares, rows = ratio(errors, pairs.size[:, None]), []
    for row, column in np.argwhere(far.gross).tolist():
        swapped, at = far.swapped[row, column], far.lies_at[row, column]
        other = pairs.landmarks[at] if at >= 0 else ""
        caption = "Gross error"
        if other:
            caption = f"{'Swapped with' if swapped else 'Lies at'} {study.landmarks[other].name}"
        rows.append(
            GrossError(
                item=pairs.items[row],
                landmark=pairs.landmarks[column],
                kind="swapped" if swapped else "gross",
                other=other,
                truth=tuple(pairs.truth[row, column].tolist()),
                predicted=tuple(pairs.predicted[row, column].tolist()),
                distance=float(errors[row, column]),
                relative=float(shares[row, column]),
                caption=caption,
            )
        )
    rows.sort(key=lambda one: (np.nan_to_num(one.relative), one.distance), reverse=True)
    if not rows:
        return GrossErrors(study, rows, "No gross errors, and no swapped landmarks.", [])
    swaps = int(far.swapped.sum()) // 2
    among = f", with {counted(swaps, 'swapped pair')}" if swaps else ""
    sentence = (
        f"{counted(len(rows), 'gross error')} in "
        f"{counted(int(np.isfinite(errors).sum()), 'point')}, on "
        f"{counted(int(far.gross.any(axis=1).sum()), 'specimen')}"
        f"{among}: "
        f"{errors[far.gross].sum() / np.nansum(errors):.0%} of all the error."
    )
    return GrossErrors(study, rows, sentence, ["The true mark may be the one that is wrong."])
