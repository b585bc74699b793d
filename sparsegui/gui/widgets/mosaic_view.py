"""A zoomable mosaic of atoms, in which some can be selected."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from sparsegui.arrays import Array
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.key_pointer import ARROWS
from sparsegui.imaging.colours import class_colours
from sparsegui.imaging.mosaic import Mosaic
from sparsegui.sparse.dictionary import Dictionary

PLAIN_BORDER = (30, 30, 30)


class MosaicView(ImageView):
    """Click or arrow keys select an atom; Ctrl adds one, and Shift all since the last."""

    selection_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(ViewLink(), name)
        self.mosaic = Mosaic(np.empty(0, int), 1, 1)
        self.selected: list[int] = []
        self.pointer.roams = False
        self.setAccessibleDescription("Arrow keys select an atom, and with Shift add it.")
        self.clicked.connect(self._pick)

    def show_atoms(self, dictionary: Dictionary | None, order: Array | None = None) -> None:
        """Classes colour the borders. Of the selection, what is still shown stays."""
        if dictionary is None:
            self.mosaic = Mosaic(np.empty(0, int), 1, 1)
            self.item.show_picture(None)
        else:
            atoms, classes = dictionary.atoms, dictionary.classes
            order = np.arange(len(atoms)) if order is None else order
            borders = np.broadcast_to(PLAIN_BORDER, (len(atoms), 3))
            if classes is not None:
                borders = np.array(class_colours(int(classes.max()) + 1))[classes]
            self.mosaic = Mosaic.fitting(order, dictionary.side)
            pixels = self.mosaic.draw(atoms, borders)
            self.show_whole(Picture([pixels], pixels, crisp=True))
        shown = set(self.mosaic.order.tolist())
        self.select([atom for atom in self.selected if atom in shown])

    def select(self, atoms: list[int]) -> None:
        """The last of them is the one that others describe."""
        self.selected, side = atoms, self.mosaic.side
        self.mark((*corner, side) for corner in self.mosaic.corners_of(np.array(atoms)))
        self.selection_changed.emit()

    def describe(self, point: QPointF) -> str:
        atom = self.mosaic.atom_at(point.x(), point.y())
        return "" if atom is None else f"Atom #{atom}"

    def keyPressEvent(self, event: QKeyEvent) -> None:
        order, held = self.mosaic.order.tolist(), event.modifiers()
        step = ARROWS.get(Qt.Key(event.key()))
        if not (step and order) or held & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
            return
        move = step[0] + step[1] * self.mosaic.columns
        place = order.index(self.selected[-1]) + move if self.selected else 0
        atom = order[min(max(place, 0), len(order) - 1)]
        kept = self.selected if held & Qt.KeyboardModifier.ShiftModifier else []
        self.select([*(each for each in kept if each != atom), atom])

    def _pick(self, x: float, y: float) -> None:
        atom, keys = self.mosaic.atom_at(x, y), QApplication.keyboardModifiers()
        if atom is None:
            self.select([])
        elif keys & Qt.KeyboardModifier.ControlModifier:
            others = [each for each in self.selected if each != atom]
            self.select(others if atom in self.selected else [*others, atom])
        elif keys & Qt.KeyboardModifier.ShiftModifier and self.selected:
            order = self.mosaic.order.tolist()
            first, last = sorted((order.index(self.selected[-1]), order.index(atom)))
            self.select([each for each in order[first : last + 1] if each != atom] + [atom])
        else:
            self.select([atom])
