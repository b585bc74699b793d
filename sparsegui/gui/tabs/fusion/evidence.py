"""Shows the class, the atoms, the coefficients and the residuals of the clicked patch."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import colours_for
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.charts import BarChart, Series
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.tile_rows import TileRow, TileRows, code_tiles
from sparsegui.progress import Progress

INVITATION = "After fusing, click any picture to see why that spot came from the source it did."


class EvidencePanel(QWidget):
    """`coder` is that of the patch on show, which every view of the `link` outlines."""

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self._link, self.runner = link, JobRunner(self)
        self.coder: engine.PatchCoder | None = None
        self.summary = label(wrap=True)
        self.atoms = TileRows("Atoms used")
        self.coefficients = BarChart("Coefficients", "Atom, in the order chosen", first=1)
        self.residuals = BarChart("Residual in grey levels (RMS)", "Atoms used")
        atoms = scrolling(self.atoms, "Atoms used")
        self._details = row((atoms, 5), (self.coefficients, 4), (self.residuals, 4))
        self._details.setFixedHeight(160)
        column(self.summary, (self._details, 1), on=self)
        self.clear()

    def clear(self) -> None:
        self.runner.cancel()
        self.coder = None
        self._link.mark([])
        self.summary.setText(INVITATION)
        self._details.hide()

    def inspect(self, fused: Fused, x: int, y: int) -> None:
        def job(progress: Progress) -> engine.PatchEvidence:
            return engine.inspect_patch(fused.result, x, y, progress)

        self.runner.run(job, lambda evidence: self._show(evidence, fused.files.names))

    def _show(self, evidence: engine.PatchEvidence, names: list[str]) -> None:
        self.coder = evidence.coder
        self._link.mark([evidence.box])
        left, top, side = evidence.box
        self.summary.setText(
            f"{evidence.block_class.name.capitalize()} patch at x {left + side // 2}, "
            f"y {top + side // 2}, mostly from source {evidence.used + 1}; {evidence.coder.name} "
            f"dictionary. {evidence.rule}"
        )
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
        self._details.show()
