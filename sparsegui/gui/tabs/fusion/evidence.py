"""Shows the class, the atoms, the coefficients and the residuals of the clicked patch."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.gui.dialogs import tip
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, colours_for
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.charts import BarChart, Series
from sparsegui.gui.widgets.controls import heading, hint
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.tile_rows import TileRow, TileRows, code_tiles
from sparsegui.progress import Progress


class EvidencePanel(QWidget):
    """`coder` is that of the patch on show, which every view of the `link` outlines."""

    explained = Signal(int)  # the source that the spot is from

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self._link, self.runner = link, JobRunner(self)
        self.coder: engine.PatchCoder | None = None
        self._spot: tuple[tuple[int, ...], int, int] | None = None  # on a result of this shape
        self.title = heading("")
        self.summary, self.atoms = hint(), TileRows("Atoms used", 32)
        self.coefficients = BarChart("Coefficients", "Atom", first=1)
        self.residuals = BarChart("Residual", "Atoms used")
        self.coefficients.setToolTip(tip("How strongly each source has each atom."))
        self.residuals.setToolTip(
            tip("The detail that is left after each atom. A sharp source has more.")
        )
        atoms, charts = scrolling(self.atoms, "Atoms used"), row(self.coefficients, self.residuals)
        atoms.setToolTip(tip("Each source's patch, and the numbered patterns that build it."))
        atoms.setFixedHeight(2 * self.atoms.row_height() + 4)
        column(self.title, atoms, (charts, 1), self.summary, on=self)

    def show_result(self, fused: Fused | None) -> None:
        """At the spot that was last clicked, or else at one with much detail."""
        self.runner.cancel()
        self.coder = None
        self._link.mark([])
        if fused:
            shape, *spot = self._spot or (None,)
            same = shape == fused.picture.values.shape
            self._explain(fused, *(spot if same else detailed_spot(fused.picture)))

    def inspect(self, fused: Fused, x: int, y: int) -> None:
        self._spot = fused.picture.values.shape, x, y
        self._explain(fused, x, y)

    def _explain(self, fused: Fused, x: int, y: int) -> None:
        def job(progress: Progress) -> engine.PatchEvidence:
            return engine.inspect_patch(fused.result, x, y, progress)

        self.runner.run(job, lambda evidence: self._show(evidence, fused.files.names))

    def _show(self, evidence: engine.PatchEvidence, names: list[str]) -> None:
        self.coder = evidence.coder
        self._link.mark([evidence.box], ring=True)
        self.title.setText(f"Marked spot: source {evidence.used + 1}")
        self.explained.emit(evidence.used)
        self.summary.setText(f"{evidence.rule} Click another spot.")
        colours, rows, coefficients, residuals = colours_for(len(names)), [], [], []
        # Patches share a contrast, so that a blurred one looks it.
        peak = max(float(abs(code.pursuit.patch).max()) for code in evidence.codes)
        for code in evidence.codes:
            name, colour = names[code.source], colours[code.source]
            measure = f"{len(code.pursuit.atoms)} atoms"
            if code.sharpness is not None:
                measure = f"sharpness {code.sharpness:.0f}"
            if code.brightness is not None:
                measure = f"level {code.brightness:.0f}, contrast {code.pursuit.patch.std():.1f}"
            measure += ", used" if code.source == evidence.used else ""
            title = f"{code.source + 1}  {measure}  ·  {name}"
            rows.append(TileRow(title, code_tiles(code.pursuit, peak), colour))
            coefficients.append(Series(name, code.pursuit.coefficients, colour))
            residuals.append(Series(name, code.pursuit.errors, colour))
        if len(rows) > 2:  # the one that matters must not be scrolled out of sight
            rows.insert(0, rows.pop(evidence.used - evidence.codes[0].source))
        self.atoms.show_rows(rows)
        self.coefficients.show_series(coefficients)
        self.residuals.show_series(residuals)


def detailed_spot(picture: Picture) -> tuple[int, int]:
    """The x and y of the strongest edge in the middle half of its smallest copy."""
    small, (height, width) = np.atleast_3d(picture.levels[-1])[..., 0], picture.values.shape[:2]
    top, left = len(small) // 4, small.shape[1] // 4
    middle = small[top : 3 * top + 1, left : 3 * left + 1].astype(int)
    edges = np.abs(np.diff(middle, prepend=middle[:, :1]))
    y, x = np.unravel_index(edges.argmax(), edges.shape)
    return int((left + x) * width / small.shape[1]), int((top + y) * height / len(small))
