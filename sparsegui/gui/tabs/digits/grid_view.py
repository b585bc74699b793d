"""A table as it was read: each cell shows its own writing above its text, and can be typed."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QLineF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from sparsegui.analysis.digits.table.formats import usual_shape
from sparsegui.analysis.digits.table.grid import Cell, Grid
from sparsegui.gui.dialogs import tip
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.digits.page_view import CHECKED, CHOSEN, DOUBTFUL, outline_of
from sparsegui.gui.widgets.picture_item import as_qimage
from sparsegui.gui.widgets.table_view import Index, Role

Key = Qt.Key
CUT_OUT, WIDEST = 1.9, 20  # its height, and the greatest width of a column, in lines of text
MARGIN = 3  # pixels


class GridModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    grid: Grid | None = None

    def cell(self, index: Index) -> Cell:
        return self.grid.rows[index.row()][index.column()] if self.grid else Cell()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.grid.rows) if self.grid else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.grid.formats) if self.grid else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        written = self.cell(index).written
        if role == Role.ToolTipRole and written.doubt:
            return tip(written.doubt)
        texts = {Role.DisplayRole: str(written), Role.EditRole: written.text}
        return (texts | {Role.AccessibleDescriptionRole: written.doubt}).get(Role(role))

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if text.strip() != self.cell(index).text:
            self.typed.emit(index.row(), index.column(), text.strip())
        return True

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole or not self.grid:
            return None
        if side == Qt.Orientation.Vertical:
            return section + 1
        if self.grid.names:
            return self.grid.names[section]
        shape = usual_shape([row[section].text for row in self.grid.rows])
        return f"{section + 1}: like {shape}" if "." in shape else section + 1


class CutOuts(QStyledItemDelegate):
    picture: Picture | None = None

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        cell, (above, below) = index.model().cell(index), _halves(option)  # type: ignore[attr-defined]
        painter.save()
        painter.fillRect(option.rect, option.palette.base())
        if cell.flagged or cell.checked:
            painter.fillRect(option.rect, QColor(*(DOUBTFUL if cell.flagged else CHECKED), 70))
        painter.setPen(option.palette.text().color())
        text = option.fontMetrics.elidedText(index.data(), option.textElideMode, below.width())
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, text)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(*CHOSEN), 2))
            painter.drawRect(option.rect.adjusted(1, 1, -1, -1))
        if self.picture and not (size := _size_of(cell)).isEmpty():
            place = QRectF(
                above.topLeft(), size.scaled(above.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            place.moveCenter(QRectF(above).center())
            _draw_part(painter, self.picture, outline_of(cell), place)
        painter.restore()

    def updateEditorGeometry(self, editor: QWidget, option: Any, index: Index) -> None:
        editor.setGeometry(_halves(option)[1])


def _halves(option: Any) -> tuple[QRect, QRect]:
    """Of a cell: for its cut-out, and for its text."""
    below = QRect(option.rect)
    below.setTop(below.bottom() - option.fontMetrics.height() - MARGIN)
    return option.rect.adjusted(MARGIN, MARGIN, -MARGIN, -below.height()), below


def _size_of(cell: Cell) -> QSizeF:
    outline = outline_of(cell)
    return (
        QSizeF(*(QLineF(outline.at(0), outline.at(at)).length() for at in (1, 3)))
        if outline
        else QSizeF()
    )


def _draw_part(painter: QPainter, picture: Picture, outline: QPolygonF, place: QRectF) -> None:
    corners = place.topLeft(), place.topRight(), place.bottomRight(), place.bottomLeft()
    if not QTransform.quadToQuad(outline, QPolygonF(corners), to_place := QTransform()):
        return
    zoom = (
        painter.device().devicePixelRatioF()
        * place.height()
        / QLineF(outline.at(0), outline.at(3)).length()
    )
    level = picture.level_for(zoom)
    painter.setClipRect(place, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(to_place.scale(2**level, 2**level), True)
    painter.drawImage(0, 0, as_qimage(picture.levels[level]))


class GridView(QTableView):
    typed = Signal(object)  # texts, by row and column
    accepted = Signal(bool)  # by Enter; whether that ended typing something new
    jumped = Signal(int)  # forward or back, to a flagged cell
    paged = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.cells, self.cut_outs = GridModel(self), CutOuts(self)
        self.setModel(self.cells)
        self.setItemDelegate(self.cut_outs)
        self.setAccessibleName("Numbers read")
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.cells.typed.connect(lambda row, column, text: self.typed.emit({(row, column): text}))

    @property
    def selection(self) -> tuple[range, range]:
        """Its rows and columns."""
        chosen = self.selectedIndexes() or [self.currentIndex()]
        rows, columns = [at.row() for at in chosen], [at.column() for at in chosen]
        return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)

    def show_grid(self, grid: Grid | None, picture: Picture | None) -> None:
        """One of the same shape keeps the selection, and whatever is being typed."""
        cells, self.cut_outs.picture = self.cells, picture
        if grid is not cells.grid:
            shape = (len(grid.rows), len(grid.formats)) if grid else (0, 0)
            if reshaped := shape != (cells.rowCount(), cells.columnCount()):
                cells.beginResetModel()
            cells.grid = grid
            if reshaped:
                cells.endResetModel()
            self._fit(grid.rows if grid else ())
        for part in (self, self.horizontalHeader()):
            part.viewport().update()

    def take_typing(self) -> None:
        """Hand on what has been typed so far, before something else is shown."""
        for editor in self.findChildren(QLineEdit):
            if editor.isVisible():
                self.commitData(editor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (rows, columns) = event.key(), self.selection
        if key in (Key.Key_PageUp, Key.Key_PageDown):
            self.paged.emit(1 if key == Key.Key_PageDown else -1)
        elif key == Key.Key_F3:
            self.take_typing()
            self.jumped.emit(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif self.state() == QTableView.State.EditingState:
            super().keyPressEvent(event)
        elif not (grid := self.cells.grid):
            event.ignore()
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.accepted.emit(False)
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            self.typed.emit({(row, column): "" for row in rows for column in columns})
        elif event.matches(QKeySequence.StandardKey.Copy):
            lines = ("\t".join(str(grid.rows[y][x].written) for x in columns) for y in rows)
            QApplication.clipboard().setText("\n".join(lines))
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # by Enter
            self.accepted.emit(isinstance(editor, QLineEdit) and editor.isModified())

    def _fit(self, rows: tuple[tuple[Cell, ...], ...]) -> None:
        font = self.fontMetrics()
        height = CUT_OUT * font.height()
        self.verticalHeader().setDefaultSectionSize(round(height) + font.height() + 2 * MARGIN + 2)
        for number, column in enumerate(zip(*rows, strict=True)):
            sizes = [size for size in map(_size_of, column) if not size.isEmpty()]
            widths = [0.8 * height * each.width() / each.height() for each in sizes]
            widths += [font.horizontalAdvance(f"{each.text}?") for each in column]
            width = max(*widths, self.horizontalHeader().sectionSizeHint(number), 1.5 * height)
            self.setColumnWidth(number, round(min(width, WIDEST * font.height())) + 2 * MARGIN)
