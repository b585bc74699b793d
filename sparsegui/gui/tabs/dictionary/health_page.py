"""Whether the atoms differ from each other, are used, and suffice."""

import numpy as np
from PySide6.QtWidgets import QWidget

from sparsegui.gui.dialogs import tip
from sparsegui.gui.tabs.dictionary.tasks import Inspection
from sparsegui.gui.widgets.charts import BarChart, LineChart, Series
from sparsegui.gui.widgets.controls import hint, label
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column, row
from sparsegui.imaging.colours import DISTINCT

COHERENCE = "Likeness, or coherence, is 0 for unrelated atoms, and 1 for the same up to sign."


class HealthPage(QWidget):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.summary, self.matrix = label(wrap=True), ImageView(ViewLink(), "Coherence matrix")
        self.matrix.setToolTip(tip(COHERENCE))
        self.histogram = BarChart("Pairs of atoms", "Likeness", first=0.025, step=0.05)
        self.uses = BarChart("Uses in the image", "Atom")
        self.curve = LineChart("Error in grey levels", "Atoms allowed")
        matrix = column(hint("Likeness of each pair; white is 1"), (self.matrix, 1))
        upper, lower = row((matrix, 1), (self.histogram, 1)), row((self.uses, 1), (self.curve, 1))
        column(self.summary, row(*buttons, None), (upper, 1), (lower, 1), on=self)

    def show_study(self, study: Inspection | None) -> None:
        self.summary.setText(describe_health(study) if study else "")
        self.matrix.show_whole(study.coherence if study else None)
        trial, colour = study.trial if study else None, DISTINCT[1]
        self.histogram.show_series(
            [Series("Pairs", study.anatomy.histogram, colour)] if study else []
        )
        self.uses.show_series([Series("Uses", trial.usage.counts, colour)] if trial else [])
        self.curve.show_series([Series("Error", trial.curve, colour)] if trial else [])


def describe_health(study: Inspection) -> str:
    anatomy = study.anatomy
    text = (
        f"Atoms: {len(anatomy.unit_atoms)}. Greatest likeness: {anatomy.largest_coherence:.3f}. "
        f"Duplicates: {anatomy.duplicate.sum()}. "
    )
    if study.trial is None:
        return text + "Drop an image to see use and error."
    usage = study.trial.usage
    return text + f"Unused here: {np.sum(usage.counts == 0)}. Rebuilt to {usage.psnr:.2f} dB PSNR."
