"""The shape space of the subset, kept up with its edits off the window's thread."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.items.field_groups import FieldGroups, field_groups
from gcm_studio.project.shape_space.space import ShapeOptions, ShapeSpace, ShapeSpaceCache
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace


@dataclass(frozen=True)
class PlotChoices:
    """What the user has chosen. It is remembered for each project."""

    options: ShapeOptions
    field: str = ""
    axes: tuple[int, int] = (0, 1)  # components, counted from 0
    repeats: bool = True


@dataclass(frozen=True, eq=False)
class GroupedSpace:
    space: ShapeSpace
    groups: FieldGroups


def _grouped(
    cache: ShapeSpaceCache, study: Study, options: ShapeOptions, field: str, repeats: bool
) -> GroupedSpace:
    space = cache.of(study, options, repeats=repeats)
    return GroupedSpace(space, field_groups(study, space.items, field))


class LiveShapeSpace(QObject):
    """It computes only while some view that shows it is in sight."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._cache = workspace, ShapeSpaceCache()
        self._key = project_key(workspace.project.folder, "", "shape_space")
        self.choices = self._remembered()
        self.result: GroupedSpace | None = None
        self.problem = ""  # why there is no result; empty until the first has been tried
        self._watchers: list[tuple[Callable[[], bool], Callable[[], bool]]] = []
        self._asked: tuple[Study, ShapeOptions, str, bool] | None = None
        self._worker = Latest(self, catch=StudioError)
        self._worker.done.connect(self._take)
        self._worker.failed.connect(self._fail)
        workspace.study_changed.connect(self.refresh)
        workspace.visibility_changed.connect(self.refresh)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def field(self) -> str:
        """The chosen field, if it exists and this user may see it."""
        workspace, field = self._workspace, self.choices.field
        return field if field in workspace.field_names and not workspace.hides_fields else ""

    @property
    def axes(self) -> tuple[int, int]:
        """The chosen components, if the result has that many."""
        count = len(self.result.space.explained) if self.result else 0
        return self.choices.axes if max(self.choices.axes) < count else (0, int(count > 1))

    def watch(self, in_sight: Callable[[], bool], plots: Callable[[], bool] = lambda: True) -> None:
        """The repeats are worked out only while a watcher in sight `plots` them."""
        self._watchers.append((in_sight, plots))

    def choose(self, choices: PlotChoices) -> None:
        self.choices = choices
        self._workspace.preferences.set(self._key, json.dumps(asdict(choices)))
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        plotting = [plots() for in_sight, plots in self._watchers if in_sight()]
        if not plotting:
            return
        wanted = (self._workspace.subset, self.choices.options, self.field, any(plotting))
        if not self._asked or self._asked[0] is not wanted[0] or self._asked[1:] != wanted[1:]:
            self._asked = wanted
            self._worker.request(partial(_grouped, self._cache, *wanted))

    def _remembered(self) -> PlotChoices:
        try:
            stored = PlotChoices(**json.loads(self._workspace.preferences.text(self._key)))
            options, (across, up) = ShapeOptions(**vars(stored)["options"]), stored.axes
        except (ValueError, TypeError, StudioError):  # none, or another version's
            return PlotChoices(ShapeOptions())
        return replace(stored, options=options, axes=(across, up))

    def _take(self, result: GroupedSpace) -> None:
        self.result, self.problem = result, ""
        self.changed.emit()

    def _fail(self, error: StudioError) -> None:
        self.result, self.problem = None, str(error)
        self.changed.emit()
