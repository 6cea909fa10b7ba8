"""The marks that statistics are made of, as arrays."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks.consensus import mean_position
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.runs import arclength_run
from gcm_studio.project.images.scales import length_unit
from gcm_studio.project.landmarks.truth import counted_marks


@dataclass(frozen=True, eq=False)
class Observations:
    """The counted marks, one a row. Items and landmarks are numbered in the project's order."""

    annotators: list[str]
    unit: str  # of `place`
    unit_remark: str
    item: Ints
    landmark: Ints
    annotator: Ints
    repeat: Ints
    place: Complexes  # x + iy or, along a curve, the signed way from the mean of the marks
    point: Complexes  # x + iy as marked, with mirror images turned back
    along: Bools  # by landmark: whether every mark lies on its curve, and is measured along it
    proposals: int  # accepted unmoved, and so not among the rows


def observe(study: Study) -> Observations:
    """The placed marks that count, after corrections."""
    columns = {landmark: column for column, landmark in enumerate(study.landmarks)}
    marks: list[LandmarkMark] = []
    rows: list[int] = []
    places, points = [np.empty(0, np.complex128)], [np.empty(0, np.complex128)]
    ways, proposals = [np.empty(0)], 0
    backward, mirrored = _orientations(study)
    for row, item in enumerate(yielding_to_gui(study.items)):
        data = study.data(item)
        placed = [mark for mark in counted_marks(data, study.catalogue) if mark.point is not None]
        own = [mark for mark in placed if mark.origin != "proposal"]
        proposals += len(placed) - len(own)
        if not own:
            continue
        curves = {id: data.curves.get(each.curve) for id, each in study.landmarks.items()}
        given = np.array([mark.place(curves[mark.landmark]) for mark in own], dtype=np.float64)
        point, way_along = as_complex(given), np.full(len(own), np.nan)
        column = np.array([columns[mark.landmark] for mark in own])
        for number, landmark in enumerate(study.landmarks.values()):
            curve, which = data.curves.get(landmark.curve), np.flatnonzero(column == number)
            if curve is not None and len(which):
                positions = np.array([own[k].position_on(curve) for k in which], dtype=np.float64)
                if not curve.passes_through(given[which], positions).all():
                    continue
                mean = mean_position(positions, curve.closed)
                way = -curve.length if (item, landmark.curve) in backward else curve.length
                way_along[which] = way * geodesic_offset(positions, mean, closed=curve.closed)
        marks += own
        rows += [row] * len(own)
        places.append(point)
        ways.append(way_along)
        points.append(point.conj() if item in mirrored else point)

    annotators = sorted({mark.annotator for mark in marks})
    numbers = {name: number for number, name in enumerate(annotators)}
    items = list(study.items.values())
    marked, within = np.unique(np.array(rows, dtype=np.int64), return_inverse=True)
    unit = length_unit(items[row] for row in marked)
    column = np.array([columns[mark.landmark] for mark in marks], dtype=np.int64)
    way_along, numbered = np.concatenate(ways), np.arange(len(columns))
    along = np.isin(numbered, column) & ~np.isin(numbered, column[np.isnan(way_along)])
    return Observations(
        annotators=annotators,
        unit=unit.name,
        unit_remark=unit.remark,
        item=np.array(rows, dtype=np.int64),
        landmark=column,
        annotator=np.array([numbers[mark.annotator] for mark in marks], dtype=np.int64),
        repeat=np.array([mark.repeat for mark in marks], dtype=np.int64),
        place=np.where(along[column], way_along, np.concatenate(places)) * unit.factors[within],
        point=np.concatenate(points),
        along=along,
        proposals=proposals,
    )


def _orientations(study: Study) -> tuple[set[tuple[str, str]], set[str]]:
    """The items and curve names that `arclength` reads backward, and the mirrored items.

    Without them a steady bias would cancel between outlines that were traced either way round.
    """
    backward: set[tuple[str, str]] = set()
    mirrored: list[set[str]] = []
    for name in sorted({landmark.curve for landmark in study.landmarks.values()}):
        if run := arclength_run(study, name):
            steps = geodesic_offset(run.positions[:, 1], run.positions[:, 0], closed=True)
            backward |= {(i, name) for i, step in zip(run.items, steps, strict=True) if step < 0}
            mirrored.append(set(run.mirrored))
    return backward, set.intersection(*mirrored) if mirrored else set()
