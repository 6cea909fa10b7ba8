"""What has been learnt from the curves of a study's seeds, applied to its specimens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gcm_studio.correspondence.proposals.curve_model import CurveLandmarks, CurveModel
from gcm_studio.correspondence.proposals.free import CONTROLS, FreeModel
from gcm_studio.correspondence.proposals.shapes import Shapes
from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import columns_on
from gcm_studio.project.images.loading import load_image
from gcm_studio.project.landmarks.truth import LandmarkTruth
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.project.proposals.seed_choice import (
    LEAST_SEEDS,
    aligned,
    curve_length,
    guiding_curves,
    names_of,
    unguided,
)
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import listed, quoted

MOST_LEFT_OUT = 10  # seeds that are tried, for the leave-one-out error
UNTESTED = 0.02  # of the length: the least uncertainty of a landmark that only one seed has


@dataclass(frozen=True, eq=False)
class Placed:
    """The program's places for the landmarks of n items. NaN is where it has none."""

    points: Floats  # (n, landmarks, 2)
    positions: Floats  # (n, landmarks), NaN for a free landmark
    uncertainty: Floats
    mirrored: Bools  # (n), with y running one way
    dense: dict[str, dict[str, Floats]]  # positions, by curve name and item


@dataclass(frozen=True, eq=False)
class _Guide:
    """The curves of one name."""

    rows: Mapping[str, int]
    shapes: Shapes
    columns: list[int]  # of its landmarks in the protocol
    seeds: list[str]
    model: CurveModel | None  # none if too few seeds are marked on it
    dense: Floats | None = None  # with no model, all that is known

    @classmethod
    def unmarked(cls, rows: Mapping[str, int], shapes: Shapes, seeds: list[str]) -> "_Guide":
        """Curves with no landmarks of their own, which can still carry the free ones."""
        return cls(rows, shapes, [], seeds, model=None, dense=unguided(shapes, len(shapes.t)))

    def find(self, items: Sequence[str], marks: Floats) -> CurveLandmarks:
        rows = [self.rows[item] for item in items]
        if self.model is not None:
            return self.model.find(rows, marks)
        assert self.dense is not None
        return CurveLandmarks(marks, marks, self.dense[rows], self.shapes.alignment.mirrored[rows])


class Proposer:
    """Proposes landmarks along curves. Raises StudioError if the seeds are unusable.

    `in_images` counts the seeds that have each free landmark, if those are proposed from images.
    """

    def __init__(
        self,
        study: Study,
        truth: LandmarkTruth,
        seeds: Sequence[str],
        method: str,
        in_images: Ints | None = None,
    ) -> None:
        self.warnings: list[str] = []
        self.study, self._truth, self._seeds = study, truth, list(seeds)
        self._with_images = in_images is not None
        curves = guiding_curves(study) if study.curve_names else []
        self._guides = {name: self._guide(name, method) for name in curves}
        self._free = columns_on(study, "") if curves and seeds else []
        counts = (truth.n[[truth.row[item] for item in seeds]] > 0).sum(axis=0)
        if in_images is not None:
            counts = np.maximum(counts, in_images)
        elif not counts[self._free].any() and not any(g.model for g in self._guides.values()):
            raise StudioError(" ".join(self.warnings) or "No seed has a landmark on a curve.")
        self._untested = counts == 1
        self._free_model: FreeModel | None = None
        if self._free:
            on_seeds = self._on_curves(self._seeds, self._marks(truth, self._seeds), no_progress)
            controls = np.array([self._controls(item, on_seeds) for item in self._seeds])
            self._free_model = FreeModel(controls, self._free_marks(truth, self._seeds))
        names = [mark.name for mark in study.landmarks.values()]
        if unseen := [quoted(names[column]) for column in np.flatnonzero(counts == 0)]:
            self.warnings.append(f"No seed has {listed(unseen)}, which cannot be proposed.")
        lost = [mark for mark in study.landmarks.values() if mark.curve not in ("", *curves)]
        if lost and self._with_images:
            self.warnings.append(
                f"No specimen has the curve of {listed(quoted(mark.name) for mark in lost)}, "
                "which cannot be proposed."
            )
        if untested := [quoted(names[column]) for column in np.flatnonzero(self._untested)]:
            self.warnings.append(
                f"Only one seed has {listed(untested)}: check it on every specimen."
            )

    def place(
        self,
        items: Sequence[str],
        truth: LandmarkTruth,
        unread: frozenset[str] = frozenset(),
        progress: Progress = no_progress,
    ) -> Placed:
        """Propose around the items' marks in `truth`, ignoring those of the items in `unread`."""
        marks, free = self._marks(truth, items), self._free_marks(truth, items)
        hidden = np.array([item in unread for item in items], dtype=np.bool_)
        marks[hidden] = free[hidden] = np.nan
        placed = self._on_curves(items, marks, progress)
        for row, item in enumerate(items if self._free else ()):
            self._carry(placed, row, item, free[row])
        np.maximum(placed.uncertainty, UNTESTED * self._untested, out=placed.uncertainty)
        return placed

    def expected(self, seeds: Sequence[str]) -> Floats:
        """The mean leave-one-out error (3, landmarks) on these seeds. NaN is unknown.

        It is given as a fraction of the curve's length, in the items' coordinates, and in mm.
        """
        seeds = [item for item in seeds if item in self._seeds][:MOST_LEFT_OUT]
        placed, marks = self._empty(len(seeds)), self._marks(self._truth, seeds)
        errors, lengths = np.full_like(marks, np.nan), np.full_like(marks, np.nan)
        for name, guide in self._guides.items():
            rows = [row for row, item in enumerate(seeds) if item in guide.seeds]
            own, cells = [seeds[row] for row in rows], np.ix_(rows, guide.columns)
            if not rows:
                continue
            if guide.model is None:
                self._enter(placed, name, rows, own, guide.find(own, marks[cells]))
                continue
            among = [guide.seeds.index(item) for item in own]
            found = guide.model.left_out(among)
            self._enter(placed, name, rows, own, found)
            off = geodesic_offset(found.positions, marks[cells], closed=guide.shapes.closed)
            learnt = guide.model.seeds
            misplaced = learnt.misplaced[among]  # such a mark is no test
            off[:, learnt.columns] = np.where(misplaced, np.nan, off[:, learnt.columns])
            alone = (~np.isnan(learnt.along)).sum(axis=0) < 2
            off[:, learnt.columns[alone]] = np.nan
            errors[cells] = np.abs(off)
            lengths[cells] = [[self.study.data(item).curves[name].length] for item in own]
        free = self._free_marks(self._truth, seeds)
        for row, item in enumerate(seeds if self._free else ()):
            unmarked = np.full_like(free[row], np.nan)
            self._carry(placed, row, item, unmarked, without=self._seeds.index(item))
            misses = np.linalg.norm(placed.points[row, self._free] - free[row], axis=1)
            errors[row, self._free] = misses / self._length(item)
            lengths[row, self._free] = self._length(item)
        scales = np.array([self.study.items[item].scale or np.nan for item in seeds])[:, None]
        in_mm = errors * lengths * (np.nan if np.isnan(scales).any() else scales)
        return np.array([mean_of_known(each) for each in (errors, errors * lengths, in_mm)])

    def _guide(self, name: str, method: str) -> _Guide:
        study = self.study
        rows, shapes = aligned(study, name)
        columns = columns_on(study, name)
        lacking = [item for item in study.items if item not in rows]
        if lacking and (columns or not self._with_images):
            self.warnings.append(
                f"Nothing was proposed on the curve {quoted(name)} of {names_of(study, lacking)}: "
                "it is missing, or is not open or closed as most are."
            )
        seeds = [item for item in self._seeds if item in rows]
        if not columns:
            return _Guide.unmarked(rows, shapes, seeds)
        marks = self._marks(self._truth, seeds)[:, columns]
        marked = ~np.isnan(marks).all(axis=1)
        having, seeds = seeds, [seeds[row] for row in np.flatnonzero(marked)]
        if len(seeds) < LEAST_SEEDS:
            self.warnings.append(
                f"Too few seeds have landmarks on the curve {quoted(name)}: "
                f"{names_of(study, seeds) or 'none'}. At least {LEAST_SEEDS} are needed."
            )
            return _Guide.unmarked(rows, shapes, having)
        with_images = replace(shapes, images=[partial(load_image, study, item) for item in rows])
        model = CurveModel(with_images, [rows[item] for item in seeds], marks[marked], method)
        guide = _Guide(rows, shapes, columns, seeds, model)
        self._check_order(guide, model)
        return guide

    def _check_order(self, guide: _Guide, model: CurveModel) -> None:
        study, misplaced = self.study, model.seeds.misplaced
        names = [mark.name for mark in study.landmarks.values()]
        odd = np.flatnonzero(misplaced.any(axis=1)).tolist()
        faults = []
        for row in odd:
            marks = (quoted(names[guide.columns[k]]) for k in model.seeds.columns[misplaced[row]])
            faults.append(f"{names_of(study, [guide.seeds[row]])} (at {listed(marks)})")
        agreeing = [item for row, item in enumerate(guide.seeds) if row not in odd]
        fault = f"The order of landmarks along the curve differs on {listed(faults)}"
        if odd and (len(agreeing) < LEAST_SEEDS or len(agreeing) <= len(odd)):
            others = f" from that on {names_of(study, agreeing)}" if agreeing else ""
            raise StudioError(f"{fault}{others}. Look for swapped marks, or choose other seeds.")
        if odd:
            self.warnings.append(
                f"{fault} from that on the other seeds. Those marks were not learnt from: "
                "look for a swap."
            )

    def _on_curves(self, items: Sequence[str], marks: Floats, progress: Progress) -> Placed:
        placed = self._empty(len(items))
        for done, (name, guide) in enumerate(self._guides.items()):
            having = [row for row, item in enumerate(items) if item in guide.rows]
            batch = guide.model.batch if guide.model else len(having) + 1
            for first in range(0, len(having), batch):
                progress((done + first / len(having)) / len(self._guides))
                rows = having[first : first + batch]
                own = [items[row] for row in rows]
                found = guide.find(own, marks[np.ix_(rows, guide.columns)])
                self._enter(placed, name, rows, own, found)
        return placed

    def _empty(self, count: int) -> Placed:
        blank = np.full((count, len(self.study.landmarks)), np.nan)
        dense: dict[str, dict[str, Floats]] = {name: {} for name in self._guides}
        return Placed(
            points=np.dstack([blank, blank]),
            positions=blank,
            uncertainty=blank.copy(),
            mirrored=np.zeros(count, np.bool_),
            dense=dense,
        )

    def _enter(
        self, placed: Placed, name: str, rows: list[int], items: list[str], found: CurveLandmarks
    ) -> None:
        guide = self._guides[name]
        placed.positions[np.ix_(rows, guide.columns)] = found.positions
        placed.uncertainty[np.ix_(rows, guide.columns)] = found.uncertainty
        flipped = y_direction(self.study).flipped
        placed.mirrored[rows] |= found.mirrored != [item in flipped for item in items]
        for k, (row, item) in enumerate(zip(rows, items, strict=True)):
            curve = guide.shapes.curves[guide.rows[item]]
            placed.points[row, guide.columns] = curve.at(found.positions[k])
            placed.dense[name][item] = found.dense[k]

    def _carry(self, placed: Placed, row: int, item: str, marks: Floats, without: int = -1) -> None:
        """Enters one item's free landmarks, from the points on its curves."""
        assert self._free_model is not None
        points, spread = self._free_model.carry(self._controls(item, placed), marks, without)
        on_curves = np.nan_to_num(placed.uncertainty[row]).sum() / max(1, len(placed.points[row]))
        placed.points[row, self._free] = points
        placed.uncertainty[row, self._free] = np.hypot(spread / self._length(item), on_curves)

    def _controls(self, item: str, placed: Placed) -> Floats:
        controls = np.full((len(self._guides), CONTROLS, 2), np.nan)
        for k, (name, dense) in enumerate(placed.dense.items()):
            if item in dense:
                chosen = np.linspace(0, len(dense[item]) - 1, CONTROLS).astype(np.int64)
                controls[k] = self.study.data(item).curves[name].at(dense[item][chosen])
        return controls.reshape(-1, 2)

    def _length(self, item: str) -> float:
        return curve_length(self.study, item)

    @staticmethod
    def _marks(truth: LandmarkTruth, items: Sequence[str]) -> Floats:
        return truth.position[[truth.row[item] for item in items]]

    def _free_marks(self, truth: LandmarkTruth, items: Sequence[str]) -> Floats:
        cells = np.ix_([truth.row[item] for item in items], self._free)
        return np.stack([truth.x[cells], truth.y[cells]], axis=-1)


def mean_of_known(values: Floats) -> Floats:
    """The mean over the first axis of what is not NaN, and NaN where all are."""
    counts = (~np.isnan(values)).sum(axis=0)
    return np.where(counts > 0, np.nansum(values, axis=0) / np.maximum(counts, 1), np.nan)
