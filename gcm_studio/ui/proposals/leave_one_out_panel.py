"""The leave-one-out error of each proposed landmark, beside the guide image."""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.images.scales import length_unit
from gcm_studio.project.proposals.seed_choice import guiding_curves
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.guide_image import GuideImage
from gcm_studio.ui.widgets.controls import label, row
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.table import Column

_MEANING = (
    "Each seed was left out in turn, and its landmarks were proposed from the other seeds. "
    "This is their mean distance from its marks. A curve's is across it, between marked landmarks."
)


def errors_as_lengths(study: Study, run: Proposals) -> tuple[Floats, str]:
    """The error of each landmark of the run, NaN if unknown, and its unit.

    A run that holds only fractions of the curve's length has them taken of the seeds' mean length.
    """
    seeds = [study.items[item] for item in run.seeds if item in study.items]
    own_unit = "px" if all(item.image for item in seeds) else "units"
    if len(run.expected_px):
        in_mm = (run.expected_mm >= 0).any()
        errors, unit = (run.expected_mm, "mm") if in_mm else (run.expected_px, own_unit)
        return np.where(errors >= 0, errors, np.nan), unit
    scale = length_unit(seeds, own_unit)
    errors = np.full(len(run.landmarks), np.nan)
    for column, landmark in enumerate(map(study.landmarks.get, run.landmarks)):
        if landmark is None or run.expected[column] < 0:
            continue
        lengths = [
            factor * max(own)
            for item, factor in zip(seeds, scale.factors, strict=True)
            if (own := _curve_lengths(study, item.id, landmark.curve))
        ]
        if lengths:
            errors[column] = run.expected[column] * np.mean(lengths)
    return errors, scale.name


def _curve_errors(study: Study, run: Proposals, unit: str) -> dict[str, float]:
    """By name. Millimetres go by the seeds' mean scale."""
    scales = [study.items[item].scale or np.nan for item in run.seeds if item in study.items]
    factor = 1.0 if unit != "mm" else float(np.mean(scales)) if scales else np.nan
    return {
        study.protocol_curves[id].name: factor * error if error >= 0 else np.nan
        for id, error in zip(run.curves, run.curve_expected_px.tolist(), strict=True)
        if id in study.protocol_curves
    }


def _curve_lengths(study: Study, item: str, name: str) -> list[float]:
    """Of the curve that a landmark lies on. A free one goes by those that guide it."""
    curves = study.data(item).curves
    names = [name] if name else guiding_curves(study) if curves else []
    return [curves[each].length for each in names if each in curves]


class LeaveOneOutPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Leave-one-out error")
        self._workspace = workspace
        self._basis: object = None
        self._errors = (np.empty(0), "")
        self.mean = label(role="muted", tip=_MEANING)
        self.header.addWidget(self.mean)
        self.table = BarTable()
        self.table.row_chosen.connect(self._choose)
        both = row()
        both.addWidget(GuideImage(workspace), 2)
        both.addWidget(self.table, 3)
        self.body.addLayout(both, 1)

    def show_run(self, run: Proposals) -> None:
        landmarks, chosen = self._workspace.study.landmarks, self._workspace.landmark
        study = self._workspace.study
        if self._basis != (basis := (run.id, study.catalogue)):
            self._basis, self._errors = basis, errors_as_lengths(study, run)
        lengths, unit = self._errors
        known = dict(zip(run.landmarks, lengths.tolist(), strict=True))
        errors = np.array([known.get(landmark, np.nan) for landmark in landmarks])
        mean = np.nan if np.isnan(errors).all() else float(np.nanmean(errors))
        decimals = int(np.clip(1 - np.floor(np.log10(mean)), 1, 6)) if mean > 0 else 1
        names = [f"{number}  {each.name}" for number, each in enumerate(landmarks.values(), 1)]
        curves = _curve_errors(study, run, unit)
        names, errors = [*names, *curves], np.append(errors, list(curves.values()))
        columns = [Column("Landmark", names), Column(unit, errors, f"{{:.{decimals}f}}", _MEANING)]
        self.table.show_bars(columns, errors)
        self.table.choose_row(list(landmarks).index(chosen) if chosen else None)
        self.mean.setText("" if np.isnan(mean) else f"mean {mean:.{decimals}f} {unit}")

    def _choose(self, at: int) -> None:
        landmarks = list(self._workspace.study.landmarks)
        self._workspace.choose_landmark(landmarks[at] if at < len(landmarks) else "")
