"""The observer error of the protocol's curves, measured across them. NaN is undefined."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks.consensus import ratio
from gcm_studio.model.study import Study
from gcm_studio.project.images.scales import length_unit
from gcm_studio.project.traces.truth import curve_truths


@dataclass(frozen=True)
class CurveRow:
    curve: str
    unit: str
    traces: int
    sd_between: float
    sd_within: float
    worst_item: str  # the id of the one on which annotators differ most; empty if none has two


def curve_errors(study: Study) -> list[CurveRow]:
    """Pooled over semilandmarks and specimens, the least reliable first."""
    traced = [item for item in study.items if study.data(item).traces]
    unit = length_unit(study.items[item] for item in traced)
    truths = [curve_truths(study, item) for item in yielding_to_gui(traced)]
    rows = []
    for entry in study.protocol_curves.values() if traced else ():
        squares, df = np.zeros((2, 2))  # each between annotators, and within them
        count, worst = 0, (0.0, "")
        for item, own, factor in zip(traced, truths, unit.factors, strict=True):
            if (truth := own.get(entry.id)) is None:
                continue
            if (others := len(truth.offsets) - 1) > 0:
                squares[0] += others * (truth.rms * factor) ** 2
                df[0] += others
                worst = max(worst, (truth.rms * factor, item))
            for repeats in truth.offsets.values():
                squares[1] += len(repeats) * repeats.var(axis=0).mean() * factor**2
                df[1] += len(repeats) - 1
                count += len(repeats)
        between, within = np.sqrt(ratio(squares, df)).tolist()
        rows.append(CurveRow(entry.name, unit.name, count, between, within, worst[1]))
    return sorted(rows, key=lambda row: -np.nan_to_num(row.sd_between, nan=-1.0))
