"""The marks that statistics are made of, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks.consensus import mean_position
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.common_frame import CommonFrame
from gcm_studio.project.images.scales import length_unit
from gcm_studio.project.landmarks.truth import counted_marks
from gcm_studio.project.orientation.y_direction import y_direction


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
    y_up: bool = False  # the one direction of `place` and `point`
    mirrored: Sequence[str] = ()  # the names of the specimens that were reflected
    frame_remarks: Sequence[str] = ()


def observe(study: Study) -> Observations:
    """The placed marks that count, after corrections."""
    columns = {landmark: column for column, landmark in enumerate(study.landmarks)}
    marks: list[LandmarkMark] = []
    rows: list[int] = []
    points = [np.empty(0, np.complex128)]
    ways, proposals = [np.empty(0)], 0
    frame = CommonFrame(study)
    backward = frame.backward_curves()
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
        ways.append(way_along)
        points.append(point)

    annotators = sorted({mark.annotator for mark in marks})
    numbers = {name: number for number, name in enumerate(annotators)}
    items = list(study.items.values())
    marked, within = np.unique(np.array(rows, dtype=np.int64), return_inverse=True)
    unit = length_unit(items[row] for row in marked)
    column = np.array([columns[mark.landmark] for mark in marks], dtype=np.int64)
    column = frame.landmarks(np.array(rows, dtype=np.int64), column)
    way_along, numbered = np.concatenate(ways), np.arange(len(columns))
    along = np.isin(numbered, column) & ~np.isin(numbered, column[np.isnan(way_along)])
    point = frame.points(np.concatenate(points), np.array(rows, dtype=np.int64), column)
    return Observations(
        annotators=annotators,
        unit=unit.name,
        unit_remark=unit.remark,
        item=np.array(rows, dtype=np.int64),
        landmark=column,
        annotator=np.array([numbers[mark.annotator] for mark in marks], dtype=np.int64),
        repeat=np.array([mark.repeat for mark in marks], dtype=np.int64),
        place=np.asarray(np.where(along[column], way_along, point) * unit.factors[within]),
        point=point,
        along=along,
        proposals=proposals,
        y_up=y_direction(study).y_up,
        mirrored=[items[row].name for row in marked if items[row].id in frame.mirrored],
        frame_remarks=frame.remarks({items[row].id for row in marked}),
    )
