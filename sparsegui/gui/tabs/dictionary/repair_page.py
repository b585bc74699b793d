"""Paint over a scratch, and see it filled from the dictionary."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.dictionaries.blemishes import Blemishes, Daub
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, load_picture, picture_of, veil_of
from sparsegui.gui.widgets.brush_tools import BrushTools, HistoryButtons, UndoStack
from sparsegui.gui.widgets.controls import button, drop_down
from sparsegui.gui.widgets.drawing_view import DrawingView, Points
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.status import StatusLine
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Image
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

PAINT, MOST_TILES = (255, 120, 0), 24
SHOWN = "Repaired", "Original", "What is painted"
HINT = "Paint over a scratch or a blemish, a little wider than it is."


@dataclass(frozen=True)
class Repair:
    blemishes: Blemishes
    image: Image
    filled: engine.Filled
    picture: Picture
    paint: Picture


class RepairPage(QWidget):
    """`repair` is None while it is being made. It is made only while the page is on show."""

    save_asked = Signal()

    def __init__(self, status: StatusLine) -> None:
        super().__init__()
        self.blemishes: tuple[Blemishes, ...] = ()  # of every picture
        self.saved: set[Blemishes] = set()
        self.repair: Repair | None = None
        self._frame: ImageRef | None = None
        self._dictionary: Dictionary | None = None
        self._original: Picture | None = None
        self._history = UndoStack[tuple[Daub, ...]]()
        self.runner, self.view = JobRunner(self), DrawingView(ViewLink(), "Image to repair")
        self.tools = BrushTools("Paint over what is to be filled", "Take paint off", 7)
        self.history = HistoryButtons(self._step, lambda: self._change(()))
        self.shown = drop_down("Picture shown", titles=dict(enumerate(SHOWN)))
        self.save_button = button("Save image…", "Save the repaired image.", self.save_asked.emit)
        self.atoms = TileRows("Atoms that filled it", 36)
        below = scrolling(self.atoms, "Atoms that filled it")
        below.setFixedHeight(self.atoms.row_height() + 18)
        head = row(self.shown, None, self.history, self.save_button)
        column(head, row(self.tools, None), (self.view, 1), below, on=self)
        status.watch(self.runner)
        self.view.drawn.connect(self._paint)
        self.tools.changed.connect(self._show)
        self.shown.currentIndexChanged.connect(self._show)
        self._show()

    @property
    def unsaved(self) -> bool:
        return not self.saved.issuperset(self.blemishes)

    def set_inputs(self, frame: ImageRef | None, dictionary: Dictionary | None) -> None:
        if (frame, dictionary) != (self._frame, self._dictionary):
            if frame != self._frame:
                self._original, self._history = None, UndoStack()
            self._frame, self._dictionary = frame, dictionary
            self._refill()

    def set_blemishes(self, blemishes: tuple[Blemishes, ...]) -> None:
        self.blemishes = blemishes
        self._refill()

    def showEvent(self, event: QShowEvent) -> None:
        if not (self.repair or self.runner.busy):
            self._refill()

    def _own(self) -> Blemishes:
        picture = self._original.identity if self._original else PictureId()
        return next(
            (at for at in self.blemishes if at.picture.matches(picture)), Blemishes(picture)
        )

    def _paint(self, points: Points) -> None:
        daub = Daub(points, self.tools.width_box.value(), self.tools.eraser.isChecked())
        self._change((*self._own().daubs, daub))

    def _change(self, daubs: tuple[Daub, ...]) -> None:
        self._history.record(self._own().daubs)
        self._set_daubs(daubs)

    def _step(self, forward: bool) -> None:
        self._set_daubs(self._history.step(self._own().daubs, forward))

    def _set_daubs(self, daubs: tuple[Daub, ...]) -> None:
        own = self._own()
        others = [each for each in self.blemishes if each is not own]
        self.set_blemishes((*others, *([replace(own, daubs=daubs)] if daubs else [])))

    def _refill(self) -> None:
        self.runner.cancel()
        self.repair, frame, dictionary, own = None, self._frame, self._dictionary, self._own()
        self.save_button.setEnabled(False)
        if not (frame and self.isVisible() and self._original and own.daubs):
            self._show()
            if frame and self.isVisible() and not self._original:
                self.runner.run(lambda _: load_picture(frame), self._loaded)
            return
        shape = self._original.values.shape[:2]

        def job(progress: Progress) -> Repair:
            image, filled = engine.fill_frame(
                frame.refreshed(), mask := own.mask(shape), dictionary, progress
            )
            return Repair(
                own,
                image,
                filled,
                picture_of(image, frame.read()),
                veil_of(140 * mask.view(np.uint8), PAINT),
            )

        self.history.offer(self._history, True)
        self.runner.run(job, self._repaired)

    def _loaded(self, picture: Picture) -> None:
        self._original = picture
        self.view.link.set_scene(picture.values.shape[:2])
        self._show()
        self._refill()

    def _repaired(self, repair: Repair) -> None:
        self.repair = repair
        self._show()

    def _show(self) -> None:
        repair, shown = self.repair, SHOWN[self.shown.currentIndex()]
        self.view.wipe()
        self.view.set_pen(self.tools.pen_in(PAINT))
        self.view.item.show_picture(
            repair.picture if repair and shown == "Repaired" else self._original
        )
        self.view.overlay.show_picture(repair.paint if repair and shown == SHOWN[2] else None)
        self.history.offer(self._history, bool(self._own().daubs))
        self.save_button.setEnabled(repair is not None)
        if not repair:
            self.atoms.show_rows([TileRow(HINT if self._frame else "Drop an image here.", [])])
            return
        dictionary, shares = repair.filled.dictionary, repair.filled.shares
        most = [at for at in np.argsort(-shares)[:MOST_TILES] if shares[at]]
        tiles = [Tile(dictionary.atoms[at].reshape(dictionary.shape), str(at)) for at in most]
        title = f"{repair.filled.summary} These gave the most, {shares[most].sum():.0%} of it:"
        self.atoms.show_rows([TileRow(title, tiles)])
