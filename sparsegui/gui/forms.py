"""A form made from a settings dataclass."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from sparsegui.errors import InputError
from sparsegui.gui.widgets.controls import button, drop_down, named
from sparsegui.gui.widgets.layout import GAP, column, fold
from sparsegui.gui.widgets.number_editors import OptionalNumber, OptionalSlider, ShareSlider
from sparsegui.settings import Setting, Settings

Chosen = TypeVar("Chosen", bound=Settings)


class SettingsForm(QWidget, Generic[Chosen]):
    """Expert settings fold away, and those that do not apply are hidden.

    `editors` holds each field's widget by name.
    """

    changed = Signal()

    def __init__(self, kind: type[Chosen]) -> None:
        super().__init__()
        self._kind = kind
        self._idle: Collection[str] = ()
        self.editors: dict[str, Any] = {}
        plain, expert = QWidget(), QWidget()
        forms = QFormLayout(plain), QFormLayout(expert)
        for name, setting in kind.declarations().items():
            editor = self.editors[name] = self._editor(setting)
            named(editor, setting.label, setting.help)
            if isinstance(editor, QCheckBox):
                forms[setting.expert].addRow(editor)
            else:
                forms[setting.expert].addRow(setting.label, editor)
        self._reset = button(
            "Reset all settings", "Go back to the defaults.", lambda: self.set_value(kind())
        )
        forms[1].addRow(self._reset)
        self._forms, self._valid = forms, kind()
        for form in forms:
            form.setContentsMargins(0, 0, 0, 0)
            form.setSpacing(GAP)
            form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        column(plain, folded := fold("Expert settings", expert), on=self)
        folded.setVisible(any(setting.expert for setting in kind.declarations().values()))
        self.set_value(kind())
        self.changed.connect(self._show_what_applies)
        self._show_what_applies()

    def value(self) -> Chosen:
        """A hidden setting keeps its value, unless that is one which would be refused."""
        values = self._entered()
        for name, setting in self._kind.declarations().items():
            if not setting.applies_to(values):
                try:
                    setting.check(values[name])
                except InputError:
                    values[name] = setting.default
        return self._kind(**values)

    def last_valid(self) -> Chosen:
        """The value, or while one is being typed that does not fit, the last one asked for."""
        with suppress(InputError):
            self._valid = self.value()
        return self._valid

    def hide_idle(self, names: Collection[str]) -> None:
        """These do nothing to the data at hand. One that is off its default stays in sight."""
        self._idle = names
        self._show_what_applies()

    def add_expert_row(self, editor: QWidget) -> None:
        self._forms[1].insertRow(self._forms[1].rowCount() - 1, editor)
        self.setTabOrder(editor.focusProxy() or editor, self._reset)

    def set_value(self, settings: Chosen) -> None:
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, QComboBox):
                editor.setCurrentIndex(editor.findData(value))
            elif isinstance(editor, QCheckBox):
                editor.setChecked(value)
            else:
                editor.setValue(value)

    def _entered(self) -> dict[str, Any]:
        return {name: _value_of(editor) for name, editor in self.editors.items()}

    def _show_what_applies(self) -> None:
        values = self._entered()
        for name, setting in self._kind.declarations().items():
            if setting.applies:
                idle = name in self._idle and values[name] == setting.default
                shown = setting.applies_to(values) and not idle
                self._forms[setting.expert].setRowVisible(self.editors[name], shown)

    def _editor(self, setting: Setting) -> QWidget:
        if setting.choices is not None:
            choice = drop_down(setting.label, titles=setting.choices)
            choice.setMinimumWidth(choice.fontMetrics().averageCharWidth() * 14)
            choice.currentIndexChanged.connect(self.changed)
            return choice
        if isinstance(setting.default, bool):
            switch = QCheckBox(setting.label)
            switch.toggled.connect(self.changed)
            return switch
        if setting.default is None and setting.slider:
            level = OptionalSlider(setting)
            level.changed.connect(self.changed)
            return level
        if setting.default is None:
            optional = OptionalNumber(setting.unset)
            optional.textChanged.connect(self.changed)
            return optional
        if setting.slider:
            share = ShareSlider(setting.bounds[1])
            share.slider.valueChanged.connect(self.changed)
            return share
        number: Any = QSpinBox() if isinstance(setting.default, int) else QDoubleSpinBox()
        if isinstance(number, QDoubleSpinBox) and 0 < setting.bounds[0] < 0.01:
            number.setDecimals(3)
        number.setRange(*setting.bounds)
        if isinstance(number, QDoubleSpinBox):
            number.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        number.setSpecialValueText(setting.unset)
        number.setSuffix(f" {setting.unit}".rstrip())
        number.valueChanged.connect(self.changed)
        return number


def _value_of(editor: Any) -> Any:
    if isinstance(editor, QComboBox):
        return editor.currentData()
    return editor.isChecked() if isinstance(editor, QCheckBox) else editor.value()
