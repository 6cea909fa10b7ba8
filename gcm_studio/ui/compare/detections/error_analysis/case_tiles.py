"""Cases as cropped thumbnails. Tiles are laid out a page at a time, as the user scrolls."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from gcm_studio.metrics.detections.error_kinds import Outcome
from gcm_studio.project.detections.error_analysis.cases import Case, Cases
from gcm_studio.ui.boxes.box_layer import BLANK, BoxLayer
from gcm_studio.ui.compare.detections.box_styles import case_boxes
from gcm_studio.ui.compare.detections.error_analysis.crops import Crops, close_view
from gcm_studio.ui.compare.detections.error_analysis.page import OUTCOME_WORDS
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import tooltip
from gcm_studio.ui.widgets.table import ROOT, Index

_TILE, _CROP, _LINE = QSize(120, 148), QRect(0, 0, 112, 106), 16
_PAGE = 120


class _CaseModel(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.cases: Cases | None = None
        self.laid_out = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.laid_out

    def canFetchMore(self, parent: Index) -> bool:
        return self.laid_out < len(self.cases or ())

    def fetchMore(self, parent: Index) -> None:
        self.reach(self.laid_out)

    def reach(self, place: int) -> None:
        end = min(place + _PAGE, len(self.cases or ()))
        if self.laid_out <= place < end:
            self.beginInsertRows(ROOT, self.laid_out, end - 1)
            self.laid_out = end
            self.endInsertRows()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if self.cases and role == Qt.ItemDataRole.ToolTipRole:
            case, study = self.cases.at(index.row()), self.cases.scores.study
            return tooltip("\n".join([*captions(self.cases, case), study.items[case.item].name]))
        return None


def captions(cases: Cases, case: Case) -> tuple[str, str]:
    """What was detected, and what is wrong with it."""
    classes = cases.scores.study.classes
    name, words = classes[case.label].name, OUTCOME_WORDS[case.outcome]
    if case.true_label and case.outcome == Outcome.WRONG_CLASS:
        words = f"Truth: {classes[case.true_label].name}"
    return name if case.score is None else f"{case.score:.2f} {name}", words


def _caption(painter: QPainter, line: int, text: str, colour: str) -> None:
    area = QRect(1, _CROP.height() + 3 + line * _LINE, _CROP.width() - 1, _LINE)
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class _CaseDelegate(QStyledItemDelegate):
    def __init__(self, owner: "CaseTiles", model: _CaseModel) -> None:
        super().__init__(owner)
        self._owner, self._model = owner, model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _TILE

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (cases := self._model.cases):
            return
        case = cases.at(index.row())
        item, status = cases.scores.study.items[case.item], self._owner.status(case)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().accent))
            painter.setBrush(QColor(colours().accent_soft))
            painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        painter.translate(option.rect.x() + 4, option.rect.y() + 4)
        detected, wrong = captions(cases, case)
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        _caption(painter, 0, detected, colours().text)
        _caption(painter, 1, status or wrong, colours().good if status else colours().muted)
        painter.setClipRect(_CROP, Qt.ClipOperation.IntersectClip)
        painter.fillRect(_CROP, BLANK)
        viewport = close_view(case, item, _CROP)
        crop = self._owner.crops.get(item, viewport, painter.device().devicePixelRatioF())
        if crop is not None:
            painter.drawImage(0, 0, crop)
        BoxLayer.of(case_boxes(case)).paint(painter, viewport)
        if status:
            painter.fillRect(_CROP, translucent(colours().surface, 0.55))
        painter.restore()


class CaseTiles(QListView):
    def __init__(self, workspace: Workspace, status: Callable[[Case], str]) -> None:
        super().__init__()
        self.status, self.crops = status, Crops(workspace.project.folder, self)
        self._model = _CaseModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_CaseDelegate(self, self._model))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(_TILE.height() + 2)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.crops.loaded.connect(self.redraw)
        self.verticalScrollBar().valueChanged.connect(self.crops.forget_waiting)

    def redraw(self) -> None:
        self.viewport().update()

    def show_cases(self, cases: Cases | None) -> None:
        self.crops.forget_waiting()
        self._model.beginResetModel()
        self._model.cases, self._model.laid_out = cases, min(len(cases or ()), _PAGE)
        self._model.endResetModel()
        self.scrollToTop()

    def go_to(self, place: int) -> None:
        self._model.reach(place)
        self.setCurrentIndex(self._model.index(place))
