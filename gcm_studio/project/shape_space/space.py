"""A study's specimens after generalised Procrustes analysis, with their principal components."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.procrustes import Complexes, as_complex, preshapes
from gcm_studio.gui_priority import yield_to_gui
from gcm_studio.metrics.shape_space.gpa import (
    as_points,
    centroid_sizes,
    procrustes_mean,
    tangent_coordinates,
)
from gcm_studio.metrics.shape_space.missing import with_estimates
from gcm_studio.metrics.shape_space.pca import (
    PrincipalComponents,
    agreeing_signs,
    principal_components,
)
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.configuration_set import ConfigurationSet
from gcm_studio.project.configurations.gathering import ConfigurationCache, configurations
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.landmarks.mark_grid import Who
from gcm_studio.project.landmarks.wireframe import link_columns
from gcm_studio.project.orientation.sides import Reflections, unpaired_curve_remarks
from gcm_studio.project.orientation.y_direction import flip_remarks, names_in_order
from gcm_studio.project.shape_space.live_sides import LiveSides
from gcm_studio.project.shape_space.live_sliding import LiveSliding
from gcm_studio.project.shape_space.one_side import on_one_side
from gcm_studio.project.shape_space.options import MISSING, SLIDING, ShapeOptions
from gcm_studio.project.shape_space.repeats import Repeats, marked_by, project_repeats
from gcm_studio.project.shape_space.specimens import (
    FEWEST_POINTS,
    FEWEST_SPECIMENS,
    usable_specimens,
)
from gcm_studio.text import counted, listed

__all__ = ["MISSING", "SLIDING", "ShapeOptions", "ShapeSpace", "ShapeSpaceCache", "shape_space"]

ESTIMATED = "estimated by thin-plate spline"  # the reason of a correction that is no observation

_NO_VARIANCE = 1e-20
_IN_A_LINE = 1e-6  # the mean shape's width, over its length


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    """n specimens of p points. Shapes have no unit, and their y runs as `y_up` says."""

    study: Study
    options: ShapeOptions
    used: ConfigurationSet  # on one side, with estimates, before sliding
    sides: Reflections
    aligned: Floats  # (n, p, 2) Procrustes coordinates, in the tangent space
    components: PrincipalComponents
    scores: Floats  # (n, components)
    own_size: Floats  # centroid sizes, in the coordinates' own units
    estimated: Bools  # (n, p)
    mirrored: Bools  # which were reflected
    left_out: Mapping[str, str]  # the reason, by id
    repeats: Repeats
    remarks: Sequence[str]

    @property
    def items(self) -> tuple[str, ...]:
        return self.used.items

    @property
    def names(self) -> tuple[str, ...]:
        return self.used.names

    @property
    def landmarks(self) -> tuple[str, ...]:
        """The ids of the first points. Semilandmarks follow them."""
        return self.used.landmarks

    @property
    def point_names(self) -> tuple[str, ...]:
        return self.used.point_names

    @property
    def y_up(self) -> bool:
        return self.used.y_up

    @property
    def mean(self) -> Floats:
        return self.components.mean

    @cached_property
    def row(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.items)}

    @property
    def total_variance(self) -> float:
        return float(self.components.variances.sum())

    @property
    def explained(self) -> Floats:
        """Each component's share of 1."""
        return self.components.variances / self.total_variance

    @cached_property
    def distances(self) -> Floats:
        """Procrustes distances from the mean, in the tangent space."""
        return np.asarray(np.linalg.norm(self.aligned - self.mean, axis=(1, 2)))

    @cached_property
    def unit(self) -> str:
        if not np.isnan(self.used.scales).all():
            return "mm"
        return "px" if any(self.study.items[item].image for item in self.items) else "units"

    @cached_property
    def centroid_size(self) -> Floats:
        """In `unit`. It is NaN for a specimen with no scale, among others that have one."""
        return self.own_size * self.used.scales if self.unit == "mm" else self.own_size

    @cached_property
    def links(self) -> list[tuple[int, int]]:
        """The wireframe: the protocol's links, and the points of each curve in turn."""
        links = link_columns(self.study)
        for curve in self.used.curves:
            path = curve.path.tolist()
            links += pairwise(path + path[:1] if curve.closed else path)
        return links

    def axis_label(self, component: int) -> str:
        return f"PC{component + 1} ({self.explained[component]:.1%})"

    def shape_at(self, scores: Mapping[int, float]) -> Floats:
        """The shape (p, 2) with these scores, by component from 0, and the mean's on the rest."""
        steps = (score * self.components.vectors[k] for k, score in scores.items())
        return sum(steps, self.mean)

    def mean_of(self, rows: Ints) -> Floats:
        return np.asarray(self.aligned[rows].mean(axis=0))


def shape_space(study: Study, options: ShapeOptions | None = None) -> ShapeSpace:
    """Raises StudioError, with what to do, if the study has no shape space."""
    return ShapeSpaceCache().of(study, options)


class ShapeSpaceCache:
    """Follows a study through its edits. The axes keep their signs, and the mean its direction.

    Use it from one thread at a time.
    """

    def __init__(self) -> None:
        self._configurations = ConfigurationCache()
        self._marked_by = ItemCache(marked_by)
        self._sides = LiveSides(self._configurations.shapes)
        self._sliding = LiveSliding()
        self._last: ShapeSpace | None = None
        self._has_repeats = False

    def of(
        self, study: Study, options: ShapeOptions | None = None, *, repeats: bool = True
    ) -> ShapeSpace:
        """Without `repeats`, which take most of the time, the result may have none."""
        options, last = options or ShapeOptions(), self._last
        is_alike = last and last.options == options and last.study.catalogue is study.catalogue
        lacks_repeats = repeats and not self._has_repeats
        if last is None or not is_alike or lacks_repeats or study.touched_since(last.study):
            last = self._last = self._analyse(study, options, repeats)
            self._has_repeats = repeats
        return last

    def _analyse(self, study: Study, options: ShapeOptions, repeats: bool) -> ShapeSpace:
        found, counts = self._gather(study, options)
        yield_to_gui()
        sides = self._sides.of(study, found, self._last_landmarks(found))
        if options.reflect:
            found = on_one_side(study, found, sides)
        specimens = usable_specimens(found, estimate=options.missing == "estimate")
        used, bending = specimens.used, options.sliding == "bending"
        slides = options.sliding != "none" and len(used.sliders) > 0
        shapes = unslid = as_complex(used.points)
        if slides:
            shapes = self._sliding.of(used, specimens.estimated, bending=bending)
        mirrored = np.array([options.reflect and item in sides.items for item in used.items])
        yield_to_gui()
        mean = procrustes_mean(shapes, self._direction(used, shapes, mirrored))
        aligned = as_points(tangent_coordinates(shapes, mean))
        yield_to_gui()
        components = self._steady(principal_components(aligned), used, aligned)
        if components.variances[0] < _NO_VARIANCE:
            raise StudioError(
                f"All {len(shapes):,} specimens have the same shape, so there is nothing to plot. "
                "Check that the same marks were not imported for each."
            )
        rows_in_study = {item: row for row, item in enumerate(found.items)}

        def superimposed(who: Who, rows: list[int]) -> dict[int, Floats]:
            own = configurations(
                study,
                curves=options.curves,
                annotator=who[0],
                repeat=who[1],
                counts=counts,
                cache=self._configurations,
            ).rows([rows_in_study[used.items[row]] for row in rows])
            own = on_one_side(study, own, sides) if options.reflect else own
            marked = as_complex(own.points)
            filled = with_estimates(marked, procrustes_mean(unslid)) if estimate else marked
            whole = centroid_sizes(filled) > 0
            filled = filled[whole]
            if slides:
                own = replace(own.rows(whole), points=as_points(filled))
                filled = self._sliding.alongside(own, np.isnan(marked[whole]))
            placed = as_points(tangent_coordinates(filled, mean))
            return dict(zip(np.array(rows)[whole].tolist(), placed, strict=True))

        estimate = options.missing == "estimate"
        marked = [self._marked_by.get(study, item) if repeats else set() for item in used.items]
        space = ShapeSpace(
            study=study,
            options=options,
            used=used,
            sides=sides,
            aligned=aligned,
            components=components,
            scores=components.scores(aligned),
            own_size=centroid_sizes(shapes),
            estimated=specimens.estimated | _fixed_by_estimate(study, used),
            mirrored=mirrored,
            left_out=specimens.left_out,
            repeats=project_repeats(marked, superimposed, aligned, components),
            remarks=(),
        )
        return replace(space, remarks=[*found.remarks, *specimens.remarks, *_remarks(space)])

    def _gather(
        self, study: Study, options: ShapeOptions
    ) -> tuple[ConfigurationSet, dict[str, int]]:
        """The consensus, less the curves that hardly a specimen has, and the counts that say so."""
        found = configurations(study, curves=options.curves, cache=self._configurations)
        counts = {
            curve.name: 0
            for curve in found.curves
            if sum(real is not None for real in curve.real) < FEWEST_SPECIMENS
        }
        if not counts or len(found.landmarks) < FEWEST_POINTS:
            return found, {}
        found = configurations(study, counts=counts, cache=self._configurations)
        remark = f"Left out {listed(counts)}, traced on fewer than {FEWEST_SPECIMENS} specimens."
        return replace(found, remarks=(*found.remarks, remark)), counts

    def _last_landmarks(self, found: ConfigurationSet) -> Complexes | None:
        last = self._last
        if last and last.options.reflect and last.landmarks == found.landmarks:
            return as_complex(last.mean[: len(last.landmarks)])
        return None

    def _direction(self, used: ConfigurationSet, shapes: Complexes, mirrored: Bools) -> Complexes:
        """The mean lies as it did, or else as the specimens that were not reflected do."""
        last = self._last
        if last and (last.point_names, last.y_up) == (used.point_names, used.y_up):
            return as_complex(last.mean)
        return np.asarray(preshapes(shapes if mirrored.all() else shapes[~mirrored]).sum(axis=0))

    def _steady(
        self, components: PrincipalComponents, used: ConfigurationSet, aligned: Floats
    ) -> PrincipalComponents:
        if (last := self._last) is None:
            return components
        if last.point_names == used.point_names:
            now, before = components.vectors, last.components.vectors
            return components.with_signs(
                agreeing_signs(now.reshape(len(now), -1).T, before.reshape(len(before), -1).T)
            )
        shared = [row for row, item in enumerate(used.items) if item in last.row]
        earlier = last.scores[[last.row[used.items[row]] for row in shared]]
        return components.with_signs(agreeing_signs(components.scores(aligned[shared]), earlier))


def _fixed_by_estimate(study: Study, used: ConfigurationSet) -> Bools:
    """The landmarks that the fix of a stray point has placed."""
    fixed = np.zeros(used.points.shape[:2], np.bool_)
    for row, item in enumerate(used.items):
        for one in study.data(item).landmark_corrections:
            if one.reason == ESTIMATED and one.landmark in used.landmarks:
                fixed[row, used.landmarks.index(one.landmark)] = True
    return fixed


def _remarks(space: ShapeSpace) -> list[str]:
    study, items = space.study, set(space.items)
    remarks = flip_remarks(study, items)
    if other := space.sides.items & items:
        which = f"{counted(len(other), 'specimen')} ({names_in_order(study, other, 5)})"
        remarks += (
            [f"Reflected {which} to the side of the others.", *space.sides.remarks(study, items)]
            if space.options.reflect
            else [f"Not reflected: {which} of the other side. Reflect them to compare shapes."]
        )
    if space.options.reflect and space.sides.relabelled & items:
        remarks += unpaired_curve_remarks(study, (curve.name for curve in space.used.curves))
    if unscaled := [space.names[row] for row in np.flatnonzero(np.isnan(space.centroid_size))]:
        remarks.append(
            f"No centroid size in mm for {counted(len(unscaled), 'specimen')} with no scale "
            f"({listed(unscaled, 5)}). Set the scale to compare sizes. Shapes are not affected."
        )
    if space.options.curves and space.options.sliding != "none" and not len(space.used.sliders):
        remarks.append("Nothing slides, because there are no semilandmarks.")
    length, width = np.linalg.svd(space.mean, compute_uv=False)
    if width < _IN_A_LINE * length:
        remarks.append("The points lie in one line. Add a landmark beside it for a grid.")
    if count := space.repeats.incomplete:
        remarks.append(f"Not plotted: {counted(count, 'repeat')} with a point missing.")
    return remarks
