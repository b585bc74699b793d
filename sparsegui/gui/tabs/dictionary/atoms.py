"""The mosaic with its sorting and filtering, and the selected atom enlarged."""

import numpy as np
from PySide6.QtWidgets import QWidget

from sparsegui.analysis.dictionaries.arranging import FILTERS, ORDERS, arrange
from sparsegui.arrays import Array
from sparsegui.gui.tabs.dictionary.tasks import Inspection
from sparsegui.gui.widgets.controls import drop_down, hint, label
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.mosaic_view import MosaicView
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.sparse.dictionary import Dictionary

NEIGHBOURS = 6


class AtomsPanel(QWidget):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self._study: Inspection | None = None
        self.view, self.count = MosaicView("Atoms"), label()
        self.order = drop_down("Sort", titles=ORDERS)
        self.filter = drop_down("Show", titles=FILTERS)
        for choice in (self.order, self.filter):
            choice.setMinimumWidth(1)
            choice.activated.connect(self.rearrange)
        self.enlarged, self.neighbours = TileRows("Selected atom", 76), TileRows("Nearest atoms")
        self.wave = hint()
        self.wave.setIndent(8)
        beside = column(self.neighbours, self.wave, None)
        details = scrolling(row(self.enlarged, (beside, 1)), "Selected atom")
        details.setFixedHeight(136)
        self.view.selection_changed.connect(self._describe)
        head = row((self.order, 1), (self.filter, 1))
        column(head, (self.view, 1), row((self.count, 1), *buttons), details, on=self)

    def show_study(self, study: Inspection | None) -> None:
        if not (study and self._study and study.dictionary is self._study.dictionary):
            self.view.selected = []
            self.filter.setCurrentIndex(0)
        self._study, chosen = study, self.filter.currentData()
        while self.filter.count() > len(FILTERS):
            self.filter.removeItem(len(FILTERS))
        if study and study.dictionary.classes is not None:
            for number in np.unique(study.dictionary.classes).tolist():
                self.filter.addItem(f"Class {number + 1}", number)
        for key in ("used", "dead"):
            self.filter.model().item(self.filter.findData(key)).setEnabled(self._uses() is not None)  # type: ignore[attr-defined]
        self.filter.setCurrentIndex(max(self.filter.findData(chosen), 0))
        self.rearrange()

    def show_unmeasured(self, dictionary: Dictionary) -> None:
        """Just the atoms, in their own order, while they are being learned."""
        self._study, self.view.selected = None, []
        self.view.show_atoms(dictionary)
        self.count.setText(f"{len(dictionary.atoms)} atoms")

    def rearrange(self) -> None:
        if (study := self._study) is None:
            self.view.show_atoms(None)
            self.count.setText("")
            return
        chosen = self.order.currentData(), self.filter.currentData()
        order = arrange(study.anatomy, self._uses(), *chosen)
        self.view.show_atoms(study.dictionary, order)
        side, total = study.dictionary.side, len(study.dictionary.atoms)
        kind = "colour atoms" if study.dictionary.colours > 1 else "atoms"
        some = f"{len(order)} of " if len(order) < total else ""
        self.count.setText(f"{some}{total} {kind}, {side}×{side}")

    def _uses(self) -> Array | None:
        return self._study.trial.usage.counts if self._study and self._study.trial else None

    def _describe(self) -> None:
        if self._study is None or not self.view.selected:
            self.enlarged.show_rows([])
            self.neighbours.show_rows([])
            self.wave.setText("Click an atom to see it enlarged, and where it is used.")
            return
        anatomy, index, uses = self._study.anatomy, self.view.selected[-1], self._uses()
        atoms = anatomy.unit_atoms.reshape(-1, *anatomy.dictionary.shape)
        spectrum = anatomy.spectrum(index)
        tiles = [Tile(atoms[index], "atom"), Tile(2 * spectrum - spectrum.max(), "spectrum")]
        used = "" if uses is None else f", in {uses[index]} patches"
        self.enlarged.show_rows([TileRow(f"#{index}{used}", tiles)])
        near, likeness = anatomy.nearest(index, NEIGHBOURS)
        title = f"Most like it, up to {likeness.max(initial=0):.0%}"
        self.neighbours.show_rows([TileRow(title, [Tile(atoms[at], str(at)) for at in near])])
        self.wave.setText(
            f"Stripes at {anatomy.orientations[index]:.0f}°, "
            f"{anatomy.frequencies[index]:.2f} cycles per pixel"
        )
