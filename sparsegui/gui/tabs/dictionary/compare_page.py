"""A second dictionary beside the first."""

from PySide6.QtWidgets import QWidget

from sparsegui.analysis.dictionaries.arranging import arrange
from sparsegui.gui.shelf import BUNDLED, DictionaryChoice, Shelf
from sparsegui.gui.tabs.dictionary.health_page import describe_health
from sparsegui.gui.tabs.dictionary.tasks import Comparison, Inspection
from sparsegui.gui.widgets.charts import LineChart, Series
from sparsegui.gui.widgets.controls import Legend, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.mosaic_view import MosaicView
from sparsegui.imaging.colours import DISTINCT


class ComparePage(QWidget):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shown: Comparison | None = None
        self._order = "stored"
        self.choice = DictionaryChoice(shelf, "Choose one…", BUNDLED, "Compare with")
        self.view, self.summary, self.legend = MosaicView("Other atoms"), label(wrap=True), Legend()
        self.view.hint = "Choose a second dictionary above."
        self.curves = LineChart("Error in grey levels", "Atoms allowed")
        below = row((column(self.legend, self.summary, None), 1), (self.curves, 1))
        below.setFixedHeight(166)
        column(self.choice, (self.view, 1), below, on=self)

    def show_comparison(
        self, first: Inspection | None = None, found: Comparison | None = None
    ) -> None:
        self._shown = found
        self.sort(self._order)
        lines, series = [], []
        if first and found:
            sides = ("Left", first, DISTINCT[1]), ("Right", found.other, DISTINCT[0])
            lines = [f"{name}. {describe_health(study)}" for name, study, _ in sides]
            series = [
                Series(name, study.trial.curve, rgb) for name, study, rgb in sides if study.trial
            ]
            if found.twins is not None:
                lines.append(f"{found.twins:.0%} of the left atoms have a near twin.")
        self.summary.setText("\n".join(lines))
        self.legend.show_entries((each.name, each.colour) for each in series)
        self.curves.show_series(series)

    def sort(self, order: str) -> None:
        self._order = order
        if self._shown is None:
            self.view.show_atoms(None)
            return
        other = self._shown.other
        uses = other.trial.usage.counts if other.trial else None
        self.view.show_atoms(other.dictionary, arrange(other.anatomy, uses, order, "all"))
