"""What goes into the report besides the figures: the lab, the sample, and any limits."""

import re
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from sparsegui.analysis.metallography.limits import Limit
from sparsegui.errors import InputError
from sparsegui.files.images.formats import SUFFIXES
from sparsegui.gui import dialogs
from sparsegui.gui.widgets.controls import label, named
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.number_editors import OptionalNumber
from sparsegui.gui.widgets.path_choice import PathChoice
from sparsegui.gui.widgets.status import StatusLine
from sparsegui.workflows.metal.details import ReportDetails, ReportOrder

REMEMBERED = [each.name for each in fields(ReportDetails) if each.metadata["remembered"]]


class ReportPage(QWidget):
    """`limits` are by question. The lab's own details are remembered for the next report."""

    limits_changed = Signal()

    def __init__(self, status: StatusLine) -> None:
        super().__init__()
        self._status, self._question, self._titles = status, "", dict[str, str]()
        self.limits: dict[str, tuple[Limit, ...]] = {}
        self.lines: dict[str, QLineEdit] = {}
        self.bounds: dict[str, list[OptionalNumber]] = {}
        about, self._limit_form = QFormLayout(top := QWidget()), QFormLayout(bottom := QWidget())
        for each in fields(ReportDetails):
            title, hint = each.metadata["title"], each.metadata["about"].capitalize()
            self.lines[each.name] = named(QLineEdit(), title, f"{hint}.")
            about.addRow(title, self.lines[each.name])
        self.lines["sample"].setPlaceholderText("The folder's name")
        for name in REMEMBERED:
            self.lines[name].setText(str(QSettings().value(f"report/{name}", "")))
            self.lines[name].textEdited.connect(partial(_remember, name))
        self.logo = PathChoice("Logo", "The laboratory's logo.", self._ask_logo, "None")
        logo = str(QSettings().value("report/logo", ""))
        self.logo.choose(Path(logo) if logo and Path(logo).exists() else None)
        self.logo.changed.connect(self._remember_logo)
        about.addRow(self.logo)
        for form in (about, self._limit_form):
            form.setContentsMargins(0, 0, 0, 0)
        column(top, label("Limits to pass, if any"), bottom, None, on=self, margin=4)

    @property
    def details(self) -> ReportDetails:
        return ReportDetails(**{name: line.text() for name, line in self.lines.items()})

    @details.setter
    def details(self, details: ReportDetails) -> None:
        for name, line in self.lines.items():
            line.setText(getattr(details, name))

    @property
    def typed(self) -> bool:
        """Whether there is anything here that only a project would keep."""
        own = (line.text() for name, line in self.lines.items() if name not in REMEMBERED)
        return any(own) or any(self.limits.values())

    def order(self, question: str) -> ReportOrder:
        return ReportOrder(self.details, self.logo.path, self.limits.get(question, ()))

    def offer_limits(self, question: str, titles: Mapping[str, str]) -> None:
        """A limit on what is not measured now stays in sight, so that it can be removed."""
        limits = {each.key: each for each in self.limits.get(question, ())}
        titles = {**titles, **{key: key for key in limits if key not in titles}}
        if (question, titles) == (self._question, self._titles):
            return
        self._question, self._titles, self.bounds = question, titles, {}
        while self._limit_form.rowCount():
            self._limit_form.removeRow(0)
        for key, title in titles.items():
            limit, self.bounds[key] = limits.get(key, Limit(key)), []
            for word, value in (("least", limit.least), ("most", limit.most)):
                self.bounds[key].append(box := named(OptionalNumber(word), f"{title}, {word}"))
                box.setValue(value)
                box.editingFinished.connect(self._take_limits)
            self._limit_form.addRow(label(title), row(*self.bounds[key]))

    def entered_limits(self) -> tuple[Limit, ...]:
        """Refuses what is no limit, so that no report passes for want of it."""
        entered = {key: [*map(_bound_in, boxes)] for key, boxes in self.bounds.items()}
        return tuple(Limit(key, *each) for key, each in entered.items() if each != [None, None])

    def _take_limits(self) -> None:
        with self._status.reporting():
            if (limits := self.entered_limits()) != self.limits.get(self._question, ()):
                self.limits = {**self.limits, self._question: limits}
                self.limits_changed.emit()

    def _remember_logo(self) -> None:
        if self.isVisible():  # so it is the user's choice, and not a project's
            _remember("logo", str(self.logo.path or ""))

    def _ask_logo(self) -> Path | None:
        return dialogs.ask_one(self, "Images", SUFFIXES)


def _bound_in(box: OptionalNumber) -> float | None:
    if not isinstance(value := box.value(), str):
        return value
    if found := re.fullmatch(r"(\d*[.,]?\d+)\s*(%|[uµμ]m)", value):
        return float(found[1].replace(",", "."))
    raise InputError(f"A limit must be a number, and “{value}” is none.")


def _remember(name: str, text: str) -> None:
    QSettings().setValue(f"report/{name}", text)
