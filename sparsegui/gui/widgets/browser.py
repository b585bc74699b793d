"""Thumbnails in titled rows. Only those in sight are drawn, so there may be thousands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QTableView

from sparsegui.arrays import Array, Colour
from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.picture_item import as_qimage
from sparsegui.gui.widgets.table_view import Index, Role

SIDE = 84
LONGEST_TITLE = 120  # pixels


@dataclass(frozen=True)
class Cell:
    """`picture` gives 8-bit grey or RGB when it is drawn. `number` is reported when chosen."""

    number: int
    picture: Callable[[], Array | None]
    caption: str
    name: str
    frame: Colour | None = None


Group = tuple[str, Sequence[Cell]]


class _Rows(QAbstractTableModel):
    rows: Sequence[Group] = ()
    width = 0

    def cell(self, index: Index) -> Cell | None:
        cells = self.rows[index.row()][1] if index.isValid() else ()
        return cells[index.column()] if 0 <= index.column() < len(cells) else None

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return self.width

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if (cell := self.cell(index)) and role in (Role.ToolTipRole, Role.AccessibleTextRole):
            return tip(cell.name) if role == Role.ToolTipRole else cell.name
        return None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical and role in (Role.DisplayRole, Role.ToolTipRole):
            return self.rows[section][0] if role == Role.DisplayRole else tip(self.rows[section][0])
        return None


class _Painter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        if not (cell := index.model().cell(index)):
            return
        painter.save()
        chosen, colours = option.state & QStyle.StateFlag.State_Selected, option.palette
        if chosen:
            painter.fillRect(option.rect, colours.highlight())
        room = QRect(option.rect.left() + 4, option.rect.top() + 4, SIDE, SIDE)
        if (picture := cell.picture()) is not None:
            image = as_qimage(picture)
            size = image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRect(room.topLeft(), size)
            place.moveCenter(room.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(room := place, image)
        if cell.frame:
            painter.setPen(QPen(QColor(*cell.frame), 4))
            painter.drawRect(room)
        painter.setPen((colours.highlightedText() if chosen else colours.text()).color())
        text = option.fontMetrics.elidedText(cell.caption, Qt.TextElideMode.ElideMiddle, SIDE + 6)
        below = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
        painter.drawText(option.rect, below, text)
        painter.restore()


class Browser(QTableView):
    """A row a group. A single group wraps instead."""

    chosen = Signal(int)
    opened = Signal(int)  # by a double click or Enter

    def __init__(self) -> None:
        super().__init__()
        self.groups: Sequence[Group] = ()
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName("Thumbnails")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._cell = QSize(SIDE + 8, SIDE + 8 + self.fontMetrics().lineSpacing())
        self.setMinimumSize(self._cell * 1.5)
        self.horizontalHeader().hide()
        self.horizontalHeader().setDefaultSectionSize(self._cell.width())
        titles = self.verticalHeader()
        titles.setDefaultSectionSize(self._cell.height())
        titles.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        titles.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.selectionModel().currentChanged.connect(lambda at, _: self._report(self.chosen, at))
        self.activated.connect(lambda index: self._report(self.opened, index))

    def show_groups(self, groups: Sequence[Group]) -> None:
        self.groups = rows = groups
        if len(groups) == 1:
            cells, width = groups[0][1], self._across()
            rows = [("", cells[start : start + width]) for start in range(0, len(cells), width)]
        self.verticalHeader().setVisible(len(groups) > 1)
        widest = max((self.fontMetrics().horizontalAdvance(at) for at, _ in rows), default=0)
        self.verticalHeader().setFixedWidth(min(widest * 6 // 5 + 14, LONGEST_TITLE))
        self._rows.beginResetModel()
        self._rows.rows, self._rows.width = rows, max((len(cells) for _, cells in rows), default=0)
        self._rows.endResetModel()

    def turn_to(self, number: int) -> None:
        for row, (_, cells) in enumerate(self._rows.rows):
            for column, cell in enumerate(cells):
                if cell.number == number:
                    self.setCurrentIndex(self._rows.index(row, column))
                    return

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        wraps = len(self.groups) == 1
        if wraps and min(self._across(), len(self.groups[0][1])) != self._rows.width:
            self.show_groups(self.groups)

    def _across(self) -> int:
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        return max(1, room // self._cell.width())

    def _report(self, signal: Any, index: Index) -> None:
        if cell := self._rows.cell(index):
            signal.emit(cell.number)
