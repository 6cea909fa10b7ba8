"""The click tool's controls: what its keys do, as buttons, or how to get its model."""

from PySide6.QtWidgets import QWidget

from gcm_studio.ui.segmenting.click_tool import ClickTool
from gcm_studio.ui.widgets.controls import button, column, frame, label, row

_NEEDS = "This tool needs SAM, one of the optional models. It runs on this computer."


class ClickControls(QWidget):
    def __init__(self, tool: ClickTool) -> None:
        super().__init__()
        self._tool = tool
        self.get = button("Get the model…", tool.get_model, symbol="download-simple")
        self.keep = button("Keep", tool.keep, tip="Keep this object (Enter)")
        self.cycle = button("", tool.cycle, tip="Show the next of SAM's masks (V)")
        self.drop = button("Drop", tool.drop, tip="Drop this object (Esc)")
        self._missing = frame(column(label(_NEEDS, "muted", wrap=True), self.get))
        self._buttons = frame(row(self.keep, self.cycle, self.drop, spacing=4))
        self.setLayout(column(self._missing, self._buttons, tool.queue.job))
        tool.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        clicked, usable = self._tool.queue.open, self._tool.usable
        self._missing.setVisible(not usable)
        self._buttons.setVisible(usable)
        self.keep.setEnabled(clicked is not None)
        self.drop.setEnabled(clicked is not None)
        count = len(clicked.choices) if clicked else 0
        self.cycle.setEnabled(count > 1)
        self.cycle.setText(f"Mask {clicked.choice + 1}/{count}" if clicked and count else "Mask")
