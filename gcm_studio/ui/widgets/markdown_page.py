"""Shows Markdown files with wide margins, smooth images, and links that reach headings."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
)
from PySide6.QtWidgets import QTextBrowser

from gcm_studio.ui.core.theme import colours

_TEXT_WIDTH = 700  # pixels, and that of images
_MARGIN = 20


def anchor_of(heading: str) -> str:
    """What a link calls a heading.

    >>> anchor_of("Compare: score a detector")
    'compare-score-a-detector'
    """
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


class MarkdownPage(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setMinimumWidth(_TEXT_WIDTH + 3 * _MARGIN)  # one for the scroll bar
        self.sourceChanged.connect(self._apply_style)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Qt would shrink an image by dropping pixels."""
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not content:
            return content
        ratio = self.devicePixelRatioF()
        image = QImage.fromData(content).scaledToWidth(
            round(_TEXT_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(image) as painter:
            painter.setPen(QColor(colours().border))
            painter.drawRect(image.rect().adjusted(0, 0, -1, -1))
        image.setDevicePixelRatio(ratio)
        return image

    def _apply_style(self, source: QUrl) -> None:
        document = self.document()
        edit = QTextCursor(document)
        edit.beginEditBlock()  # so that the page is laid out once
        document.setDocumentMargin(_MARGIN)
        blocks = list(map(document.findBlockByNumber, range(document.blockCount())))
        for block in blocks:
            _space(block)
        for child in document.rootFrame().childFrames():
            if isinstance(child, QTextTable):
                _style_table(child)
        edit.endEditBlock()
        for block in blocks:  # Qt makes no anchors of Markdown's headings
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == source.fragment():
                self._scroll_to(block)
                break

    def _scroll_to(self, block: QTextBlock) -> None:
        layout = self.document().documentLayout()
        layout.documentSize()  # finishes the layout, and so the range of the scroll bar
        self.verticalScrollBar().setValue(round(layout.blockBoundingRect(block).top()) - _MARGIN)


def _space(block: QTextBlock) -> None:
    cursor, style = QTextCursor(block), block.blockFormat()
    if cursor.currentTable() is not None:
        return
    if style.headingLevel():
        style.setTopMargin(22)
        style.setBottomMargin(8)
    elif style.hasProperty(QTextFormat.Property.BlockCodeLanguage):
        style.setNonBreakableLines(False)
        style.setBackground(QColor(colours().window))
        style.setTopMargin(0)
        style.setBottomMargin(0)
    else:
        gap = 4 if block.textList() else 10
        style.setTopMargin(gap)
        style.setBottomMargin(gap)
    cursor.setBlockFormat(style)


def _style_table(table: QTextTable) -> None:
    """A line under each row, and no others."""
    style = table.format()
    style.setBorder(0)
    style.setBorderCollapse(True)
    style.setCellSpacing(0)
    style.setCellPadding(6)
    style.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))  # 100 rounds to more
    style.setTopMargin(6)
    table.setFormat(style)
    line = QTextTableCellFormat()
    line.setBottomBorder(1)
    line.setBottomBorderStyle(style.BorderStyle.BorderStyle_Solid)
    line.setBottomBorderBrush(QColor(colours().border))
    for row in range(table.rows()):
        for column in range(table.columns()):
            table.cellAt(row, column).setFormat(line)
