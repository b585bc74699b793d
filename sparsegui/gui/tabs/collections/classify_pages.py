"""What Classify shows: one sample's evidence, the confusion, the plane, and the methods."""

from __future__ import annotations

import numpy as np
from PySide6.QtWidgets import QWidget

from sparsegui.gui.tabs.collections.tasks import Answered, Trained
from sparsegui.gui.widgets.confusion_view import ConfusionView
from sparsegui.gui.widgets.controls import Legend, headline, label
from sparsegui.gui.widgets.decision_plots import CoefficientBars, ResidualBars
from sparsegui.gui.widgets.layout import Pages, column, scrolling
from sparsegui.gui.widgets.maps import ScatterPlot
from sparsegui.gui.widgets.table_view import EMPTY, TableView
from sparsegui.imaging.colours import class_colours

NAMED_CLASSES = 16
NO_EVIDENCE = "Afterwards, choose a sample to see why it got its answer."


class ClassifyPages(Pages):
    def __init__(self, comparing: QWidget) -> None:
        super().__init__()
        self.headline, self.verdict, self.legend = label(wrap=True), headline(1.25), Legend()
        self.residuals, self.coefficients = ResidualBars(), CoefficientBars("Example")
        self.matrix, self.plane = ConfusionView(), ScatterPlot("The examples in two dimensions")
        self.answers = TableView("Answers")
        self.legend.setWordWrap(True)
        self.coefficients.setMinimumHeight(130)
        evidence = column((self.residuals, 1), (self.coefficients, 1))
        self.addTab(column(self.headline, (scrolling(evidence), 1)), "Evidence")
        self.addTab(self.answers, "Answers")
        self.addTab(self.matrix, "Mix-ups")
        self.addTab(column((self.plane, 1), self.legend), "Map")
        self.addTab(comparing, "Methods")

    def show_answer(self, answered: Answered | None, row: int) -> None:
        answer = answered.answers.get(row) if answered else None
        decision, classes = (answer.decision, answer.classes) if answer else (None, ())
        for plot in (self.residuals, self.coefficients):
            plot.show_decision(decision, classes)
            plot.setVisible(answer is not None)
        name = answered.shown.names[row] if answered else ""
        self.headline.setText(f"{name}: {answer or 'not tested'}" if answered else NO_EVIDENCE)

    def show_answers(self, answered: Answered | None, has_model: bool) -> None:
        confusion = answered.confusion if answered else None
        self.answers.show_table(answered.table if answered else EMPTY)
        self.matrix.show_confusion(confusion)
        if confusion:
            total = confusion.counts.sum()
            text = f"{confusion.accuracy:.1%} of {total:,} are right, {confusion.method}."
        elif answered:
            text = f"{len(answered.answers):,} were classified."
        elif has_model:
            text = "The last model is ready for new samples. Press Train to learn and test anew."
        else:
            text = "Press Train to learn these classes."
        self.verdict.setText(text)

    def show_plane(self, trained: Trained | None, names: list[str]) -> None:
        if trained is None:
            self.plane.show_points(np.zeros((0, 2)), np.zeros(0, int), [], [])
            self.legend.show_entries([])
            return
        classes = trained.model.classes
        used = [names[at] for at in trained.rows]
        self.plane.show_points(trained.plane, trained.model.labels, classes, used)
        entries = list(zip(classes, class_colours(len(classes)), strict=True))
        self.legend.show_entries(entries if len(entries) <= NAMED_CLASSES else [])
