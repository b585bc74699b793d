"""Printing a report as PDF. Qt does it, since it finds a font for any script."""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QApplication

from sparsegui.files.outputs import replacing
from sparsegui.files.report import Figure, Report
from sparsegui.gui.widgets.picture_item import as_qimage

DOTS_AN_INCH = 96
MARGIN = 16  # mm
FOOTER = 24  # dots


def write_pdf(path: Path, report: Report) -> None:
    """Safe on any thread."""
    start_qt()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.addFileAttachment("provenance.json", json.dumps(report.provenance, indent=1).encode())
    writer.setResolution(DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[MARGIN] * 4), QPageLayout.Unit.Millimeter)
    page = QRectF(0, 0, writer.width(), writer.height() - FOOTER)
    document = _laid_out(report, writer, page.size())
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(Qt.GlobalColor.white)  # not the window's, which may be dark
    with QPainter(writer) as painter:
        for number in range(document.pageCount()):
            if number:
                writer.newPage()
            context.clip = page.translated(0, number * page.height())
            painter.save()
            painter.translate(-context.clip.topLeft())
            painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)
            painter.restore()
            footer = QRectF(0, page.height(), page.width(), FOOTER)
            where = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            name = painter.fontMetrics().elidedText(
                report.footer, Qt.TextElideMode.ElideRight, round(0.85 * page.width())
            )
            painter.drawText(footer, Qt.AlignmentFlag.AlignBottom, name)
            painter.drawText(footer, where, f"{number + 1} / {document.pageCount()}")
    with replacing(path) as stream:
        stream.write(buffer.data().data())


def _laid_out(report: Report, writer: QPdfWriter, size: QSizeF) -> QTextDocument:
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    font = document.defaultFont()
    font.setPointSize(9)
    document.setDefaultFont(font)
    for number, figure in enumerate(report.figures):
        image = _lettered(figure)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(str(number)), image)
    document.setHtml(report.html)
    document.setPageSize(size)
    _keep_together(document, size.height())
    return document


def _lettered(figure: Figure) -> QImage:
    image = as_qimage(figure.pixels).convertToFormat(QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        for each in figure.lettering:
            font = painter.font()
            font.setPixelSize(each.tall)
            painter.setFont(font)
            box = QRectF(painter.fontMetrics().boundingRect(each.text)).adjusted(-4, 0, 4, 0)
            box.moveCenter(QPointF(each.x, each.y))
            box.moveLeft(max(0, min(box.left(), image.width() - box.width())))
            if each.plate:
                painter.fillRect(box, QColor(*each.plate))
            painter.setPen(QColor(*each.colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, each.text)
    return image


def _keep_together(document: QTextDocument, height: float) -> None:
    """Move to the next page a figure that would lose its caption, or a heading its text."""
    block = document.begin()
    while block.isValid():
        box, cursor = document.documentLayout().blockBoundingRect(block), QTextCursor(block)
        style = block.blockFormat()
        bottom = box.bottom() + (100 if style.headingLevel() else 0)
        if not cursor.currentTable() and box.top() // height != bottom // height:
            style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            cursor.setBlockFormat(style)
            # Left to itself, Qt may not lay the rest out again, and would not print it.
            document.markContentsDirty(0, document.characterCount())
        block = block.next()


def start_qt() -> None:
    if not QApplication.instance():
        platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
        QApplication(["sparsegui", *platform])
