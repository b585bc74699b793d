"""Two columns of a table against each other, coloured by a third."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.arrays import Array
from sparsegui.files.variables import Variable
from sparsegui.gui.tabs.collections.listing import Listing
from sparsegui.gui.widgets.controls import Legend, drop_down, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.maps import ScatterPlot
from sparsegui.imaging.colours import class_colours

MOST_DRAWN, MOST_NAMED, LONGEST_WORD = 4000, 16, 24
MOST_COMPARED = 50  # columns, of which the most telling pair is shown at first
JITTER = 0.3  # categories are spread so far to each side, or their points would be one


class Scatter(QWidget):
    """`axes` are the titles that the user chose. Until then it shows the most telling pair."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.axes: tuple[str, ...] = ()
        self._listing: Listing | None = None
        self._colourings: list[Variable] = []
        self._places, self._drawn, self._marked = np.zeros((0, 2)), np.zeros(0, int), -1
        self.plot, self.legend, self.note = ScatterPlot("Scatter plot"), Legend(), label(wrap=True)
        self.across = drop_down("Across", "The column along the plot.")
        self.up = drop_down("Up", "The column up the plot.")
        self.colour = drop_down("Colour", "What the points are coloured by.")
        self.legend.setWordWrap(True)
        boxes = row(
            *(label("Plot"), (self.up, 3), label("by"), (self.across, 3)),
            *(label("Colour"), (self.colour, 2)),
        )
        column(boxes, (self.plot, 1), self.legend, self.note, on=self)
        for box in (self.across, self.up):
            box.activated.connect(self._choose_axes)
        self.colour.activated.connect(self._draw)
        self.plot.chosen.connect(lambda at: self.chosen.emit(int(self._drawn[at])))

    def show_listing(self, listing: Listing | None) -> None:
        self._listing, self._marked = listing, -1
        self._colourings = [at for at in listing.variables if at.words] if listing else []
        variables = listing.collection.variables if listing else []
        titles = [each.title for each in variables]
        self.colour.clear()
        self.colour.addItems([*(each.title for each in self._colourings), "Nothing"])
        if listing and not (listing.results or listing.collection.classes):
            self.colour.setCurrentIndex(len(self._colourings))
        kept = self.axes and set(self.axes) <= set(titles)
        axes = self.axes if kept else telling_pair(variables, self._colouring())
        for box, title in zip((self.across, self.up), axes, strict=False):
            box.clear()
            box.addItems(titles)
            box.setCurrentIndex(titles.index(title))
        self._draw()

    def mark(self, number: int) -> None:
        self._marked = number
        self.plot.mark(self._places[number] if number >= 0 else None)

    def _choose_axes(self) -> None:
        self.axes = self.across.currentText(), self.up.currentText()
        self._draw()

    def _colouring(self) -> Variable | None:
        return [*self._colourings, None][self.colour.currentIndex()]

    def _draw(self) -> None:
        if not (listing := self._listing):
            return
        names, colouring = listing.collection.names, self._colouring()
        axes = [listing.collection.variables[box.currentIndex()] for box in (self.across, self.up)]
        random = np.random.default_rng(0)
        self._places = np.column_stack([_positions(each, random) for each in axes])
        whole = np.flatnonzero(~np.isnan(self._places).any(axis=1))
        words = [*(colouring.words or () if colouring else ()), "none"]
        values = colouring.values if colouring else np.full(len(names), np.nan)
        labels = np.nan_to_num(values, nan=len(words) - 1).astype(int)
        self._drawn = drawn = _thinned(random.permutation(whole), labels)
        self.plot.show_points(
            self._places[drawn], labels[drawn], words, [names[at] for at in drawn]
        )
        self.plot.name_axes([each.title for each in axes], [each.words for each in axes])
        self.plot.numbers = listing.table(whole, [*filter(None, [colouring]), *axes])
        self.mark(self._marked)
        used, colours = np.unique(labels).tolist() if colouring else [], class_colours(len(words))
        entries = [(words[at][:LONGEST_WORD], colours[at]) for at in used]
        self.legend.show_entries(entries if len(entries) <= MOST_NAMED else [])
        why = "the rest lack a value" if len(drawn) == len(whole) else "drawn at random"
        self.note.setText(f"{len(drawn):,} of {len(names):,} rows; {why}.")
        self.note.setVisible(len(drawn) < len(names))


def _positions(variable: Variable, random: np.random.Generator) -> Array:
    spread = 0 if variable.words is None else JITTER
    return variable.values + random.uniform(-spread, spread, len(variable.values))


def _thinned(shuffled: Array, labels: Array) -> Array:
    """Each colour keeps its share, but a rare one is not lost."""
    rare = np.bincount(labels)[labels[shuffled]] <= MOST_DRAWN // 100
    return np.sort(shuffled[np.argsort(~rare, kind="stable")[:MOST_DRAWN]])


def telling_pair(variables: Sequence[Variable], colouring: Variable | None) -> list[str]:
    """The number that parts the colours best, and the best of what that leaves unexplained."""
    numbers = [each for each in variables if each.words is None][:MOST_COMPARED]
    if len(numbers) < 3 or colouring is None or np.isnan(colouring.values).all():
        ranked = [*numbers, *(each for each in variables if each.words is not None)]
        return [each.title for each in (ranked * 2)[:2]]
    rows = np.flatnonzero(~np.isnan(colouring.values))
    rows = rows[:: len(rows) // MOST_DRAWN + 1]
    labels = np.unique(colouring.values[rows], return_inverse=True)[1]
    known = np.ma.masked_invalid(np.column_stack([each.values[rows] for each in numbers]))
    table = ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)
    first = int(_parting(table, labels).argmax())
    best = table[:, first]
    left = _parting(table - np.outer(best, best @ table) / (best @ best + 1e-9), labels)
    left[first] = -1
    return [numbers[first].title, numbers[int(left.argmax())].title]


def _parting(table: Array, labels: Array) -> Array:
    """The share of each centred column's variance that lies between the colours."""
    sums = np.array([np.bincount(labels, each) for each in table.T])
    return (sums**2 / np.bincount(labels)).sum(axis=1) / ((table**2).sum(axis=0) + 1e-9)
