"""Editors for the numbers that Qt has none for. Each has `value` and `setValue`."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from sparsegui.gui.widgets.controls import check_box, label, slider
from sparsegui.gui.widgets.layout import column, row
from sparsegui.settings import Setting


class ShareSlider(QWidget):
    """From 0 to `most`, in hundredths."""

    def __init__(self, most: float = 1) -> None:
        super().__init__()
        self.slider, number = QSlider(Qt.Orientation.Horizontal), label("0.00")
        self.slider.setMaximum(round(100 * most))
        number.setFixedWidth(number.sizeHint().width())
        self.slider.valueChanged.connect(lambda: number.setText(f"{self.value():.2f}"))
        self.setFocusProxy(self.slider)
        row((self.slider, 1), number, on=self)

    def setAccessibleName(self, name: str) -> None:
        self.slider.setAccessibleName(name)

    def value(self) -> float:
        return self.slider.value() / 100

    def setValue(self, value: float) -> None:
        self.slider.setValue(round(100 * value))


class OptionalSlider(QWidget):
    """Whole numbers, or None while its box is ticked. Moving it clears the box."""

    changed = Signal()

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.slider, self._number = slider("", "", *map(int, setting.bounds)), label("000")
        self._number.setFixedWidth(self._number.sizeHint().width())
        self.unset = check_box(setting.unset.capitalize(), "", True, lambda _: self.changed.emit())
        self.slider.valueChanged.connect(lambda: self.setValue(self.slider.value()))
        self.setFocusProxy(self.slider)
        column(row((self.slider, 1), self._number), self.unset, on=self)
        self.suggest(None)

    def setAccessibleName(self, name: str) -> None:
        self.slider.setAccessibleName(name)

    def value(self) -> float | None:
        return None if self.unset.isChecked() else float(self.slider.value())

    def setValue(self, value: float | None) -> None:
        with QSignalBlocker(self.unset):
            self.unset.setChecked(value is None)
        self._show(value)
        self.changed.emit()

    def suggest(self, value: float | None) -> None:
        """What was chosen in the user's place."""
        if self.unset.isChecked():
            self._show(value)

    def _show(self, value: float | None) -> None:
        self._number.setText("" if value is None else f"{value:.0f}")
        with QSignalBlocker(self.slider):
            self.slider.setValue(self.slider.value() if value is None else round(value))


class OptionalNumber(QLineEdit):
    """Empty for None. Takes a decimal point or comma, and any size of number."""

    def __init__(self, unset: str) -> None:
        super().__init__()
        self.setPlaceholderText(unset.capitalize())
        self.setClearButtonEnabled(True)

    def value(self) -> float | str | None:
        """What is no number stays text, for the setting's own check to refuse."""
        try:
            return float(self.text().replace(",", "."))
        except ValueError:
            return self.text().strip() or None

    def setValue(self, value: float | None) -> None:
        self.setText("" if value is None else f"{value:.12g}")
