"""Makes a change of very many records without holding up the window."""

from collections.abc import Callable, Iterator
from functools import partial

from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.open_project import PreparedChange
from gcm_studio.tasks import Progress
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.job_bar import JobBar

AT_ONCE = 500  # records: so few are changed sooner than a bar could be seen


class EditBar(JobBar):
    """If another edit comes in meanwhile, the change is worked out again from the new study.

    The last try is made on the window's thread, so that busy colleagues cannot put it off for ever.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._tries: Iterator[Callable[[], None]] = iter(())
        self._then: Callable[[], object] = lambda: None
        self.done.connect(self._commit)
        self.failed.connect(workspace.warned)

    def apply(
        self,
        title: str,
        make: Callable[[Study], Change],
        *,
        records: int,
        then: Callable[[], object],
        read_ahead: Callable[[Study], object] = lambda _: None,
    ) -> None:
        """`read_ahead` gets the study to be, off the window's thread, to fill caches from."""
        project = self._workspace.project

        def at_once() -> None:
            self._workspace.apply(make(project.study))
            then()

        def prepare(progress: Progress) -> PreparedChange:
            prepared = project.prepare(make)
            progress(0.7)
            read_ahead(prepared.study)
            return prepared

        aside = [partial(self.run, title, prepare)] * (2 if records > AT_ONCE else 0)
        self._tries, self._then = iter([*aside, at_once]), then
        next(self._tries)()

    def _commit(self, prepared: PreparedChange) -> None:
        if prepared.commit():
            self._then()
        else:
            next(self._tries)()
