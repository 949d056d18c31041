"""A form with a box for each column that the model reads."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime, QLocale, Qt, QTimeZone, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.base.wording import shortened
from engine.tables.habits import DURATION
from engine.use.fields import Field, Value
from gui.widgets.basics import Label, explained
from gui.widgets.picker import Picker

if TYPE_CHECKING:
    from engine.tables.table import Table

_DAY, _MOMENT = "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss"
_WRONG = "QLineEdit { border: 2px solid rgb(213, 70, 30); }"


def values_in(table: "Table", row: int, fields: Sequence[Field]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for field in fields:
        column = table.column(field.name) if table.has(field.name) else None
        value = column.value_at(row) if column and column.kind == field.kind else None
        values[field.name] = float(column.values[row]) if column and value and field.kind == "date" else value
    return values


def _locale() -> QLocale:
    """With no mark for thousands, so that 1,500 and 1.500 are never taken for each other."""
    locale = QLocale()
    locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator | QLocale.NumberOption.RejectGroupSeparator)
    return locale


def _text_of(field: Field, value: Value) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if field.kind == "date":
        return QDateTime.fromSecsSinceEpoch(round(value), QTimeZone.utc()).toString(_MOMENT).removesuffix(" 00:00:00")
    return _locale().toString(value * (100 if field.unit == "%" else 1), "g", 14)


def _value_of(field: Field, text: str) -> Value:
    """Raises ValueError for what cannot be read."""
    if not (text := text.strip()) or field.kind in ("category", "text"):
        return text or None
    if field.kind == "date":
        moment = QDateTime.fromString(text + " 00:00:00" * (len(text) == len(_DAY)) + "Z", Qt.DateFormat.ISODate)
        if not moment.isValid():
            raise ValueError(f'"{field.name}" needs a date such as 2024-12-31.')
        return float(moment.toSecsSinceEpoch())
    number, is_read = _locale().toDouble(text)
    if not is_read or not abs(number) < 1e100:
        raise ValueError(f'"{field.name}" needs a number such as {_locale().toString(1234.5)}.')
    return number / (100 if field.unit == "%" else 1)


class RowForm(QWidget):
    edited = Signal(str)  # The column's name.

    def __init__(self) -> None:
        super().__init__()
        self._form, self._fields = QFormLayout(self), list[Field]()
        self.boxes: dict[str, QLineEdit] = {}

    def show_fields(self, fields: list[Field]) -> None:
        while self._form.rowCount():
            self._form.removeRow(0)
        self._fields, self.boxes = fields, {}
        for field in fields:
            control = self._box(field)
            box = control.lineEdit() if isinstance(control, QComboBox) else control
            assert isinstance(box, QLineEdit)
            box.setPlaceholderText("blank")
            box.textChanged.connect(partial(self._announce, field.name))
            self.boxes[field.name] = box
            unit = f" ({'seconds' if field.unit == DURATION else field.unit})" if field.unit else ""
            self._form.addRow(Label(shortened(field.name, 22) + unit, wrap=False), control)

    def fill(self, values: Mapping[str, Value]) -> None:
        self.blockSignals(True)
        for field in self._fields:
            self.boxes[field.name].setText(_text_of(field, values.get(field.name)))
        self.blockSignals(False)

    def values(self) -> dict[str, Value]:
        """Raises ValueError, and marks the box, for one that cannot be read."""
        values = {}
        for field in self._fields:
            box = self.boxes[field.name]
            try:
                values[field.name] = _value_of(field, box.text())
            except ValueError:
                box.setStyleSheet(_WRONG)
                raise
            if box.styleSheet():
                box.setStyleSheet("")
        return values

    def _box(self, field: Field) -> QWidget:
        tip = f'This row\'s "{field.name}".'
        if not field.labels:
            return explained(QLineEdit(), field.name, tip)
        picker = Picker(field.name, tip).offer(field.labels, None)
        picker.setEditable(True)
        picker.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        return picker

    def _announce(self, name: str, _: str) -> None:
        self.edited.emit(name)
