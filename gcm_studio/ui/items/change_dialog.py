"""What the dialogs that edit items share: a change that may be large, and its refusal."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.specimens.following import with_specimens_following
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, label, row, set_role
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.edit_bar import EditBar


class ChangeDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.workspace = workspace
        self.status, self.job = label(wrap=True), EditBar(workspace)
        self.job.failed.connect(self.refuse)
        self.finished.connect(self.job.cancel)

    def end_with(self, verb: str, act: Callable[[], object]) -> None:
        """Add the status, and the buttons Cancel and `go`."""
        self.go = button(verb, act, role="primary")
        self.body.addWidget(self.status)
        self.body.addWidget(self.job)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))

    def apply(self, make: Callable[[Study], Change], then: Callable[[], object]) -> None:
        if self.job.running:
            self.refuse("The last change is still being made. Try again in a moment.")
            return
        try:
            change = with_specimens_following(self.workspace.study, make(self.workspace.study))
        except StudioError as error:
            self.refuse(str(error))
        else:
            records = len(change.put) + len(change.delete)
            self.job.apply("Changing", make, records=records, then=then)

    def say(self, text: str, role: str = "muted") -> None:
        self.status.setText(text)
        set_role(self.status, role)

    def refuse(self, text: str) -> None:
        self.say(text, "error")


class NameQuestion(ChangeDialog):
    """Asks for one name. `act` gets the dialog and the name, and closes the one or refuses."""

    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        title: str,
        name: str,
        act: Callable[["NameQuestion", str], object],
    ) -> None:
        super().__init__(workspace, parent, title)
        self.name = QLineEdit(name)
        self.name.setAccessibleName("Name")
        self.name.selectAll()
        self.body.addWidget(self.name)
        self.end_with(title.split()[0], lambda: act(self, self.name.text()))
        self.setMinimumWidth(440)
        self.name.setFocus()
