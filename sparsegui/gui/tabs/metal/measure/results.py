"""The figures beside the picture: over all fields, field by field, and one by one."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QTableView, QWidget

from sparsegui.analysis.metallography.questions import Question
from sparsegui.gui.tabs.metal.measure.tasks import MeasuredField, SurveyFigures
from sparsegui.gui.widgets.charts import BarChart, Series
from sparsegui.gui.widgets.controls import headline
from sparsegui.gui.widgets.layout import Pages, column
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.imaging.colours import DISTINCT


class ResultPages(Pages):
    chosen = Signal(int)  # the number of a grain or particle

    def __init__(self, report: QWidget) -> None:
        self.summary, self.by_field, self.objects = map(
            TableView, ("Results", "Fields", "One by one")
        )
        self.sizes, self.headline = BarChart("Sizes", ""), headline(1.5)
        self.numbers: list[int] = []
        self._size_title = ""
        overall = column(self.headline, (self.summary, 5), (self.sizes, 4))
        overall.setMinimumHeight(1)
        pages = {"Results": overall, "Fields": self.by_field, "": self.objects, "Report": report}
        super().__init__(pages)
        self.objects.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.objects.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.objects.selectionModel().currentRowChanged.connect(self._row_chosen)

    def set_question(self, question: Question) -> None:
        self._size_title = question.sizes
        self.sizes.setVisible(bool(question.sizes))
        self.setTabText(place := self.indexOf(self.objects), question.objects)
        self.setTabVisible(place, bool(question.objects))

    def show_field(self, found: MeasuredField | None) -> None:
        self.numbers = found.numbers if found else []
        self.objects.show_table(*[found.rows] if found else [])

    def select(self, number: int) -> None:
        if number in self.numbers:
            self.setCurrentWidget(self.objects)
            self.objects.selectRow(self.numbers.index(number))

    def show_figures(self, figures: SurveyFigures | None) -> None:
        self.summary.show_table(*[figures.results] if figures else [])
        self.by_field.show_table(*[figures.by_field] if figures else [])
        self.headline.setText(figures.headline if figures else "")
        self.headline.setVisible(bool(self.headline.text()))
        if figures is None:
            self.sizes.show_series([])
            return
        sizes = figures.histogram
        self.sizes.setVisible(bool(self._size_title and sizes.counts.any()))
        self.sizes.set_positions(f"{self._size_title}, {sizes.unit}", sizes.width / 2, sizes.width)
        self.sizes.show_series([Series("Number", sizes.counts, DISTINCT[1])])

    def _row_chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.numbers[index.row()])
