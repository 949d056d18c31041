"""The controls that say which rows meet a condition, for a step and for the grid's filters."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QWidget

from engine.study.steps import Filter
from gui.widgets.basics import STRETCH, button, column, explained, panel, row
from gui.widgets.picker import Picker
from gui.widgets.tick_list import TickList

if TYPE_CHECKING:
    from engine.pages.data.profile import ColumnProfile

_FOR_ANY = [("is", "="), ("is not", "!="), ("is missing", "missing")]
_FOR_AMOUNTS = [("is at least", ">="), ("is more than", ">"), ("is at most", "<="), ("is less than", "<")]


class ConditionForm(QWidget):
    def __init__(self, on_change: Callable[[], object]) -> None:
        super().__init__()
        explained(self, "Condition", "What the column's value must be.")
        self._name, self._on_change = "", on_change
        self.comparison = Picker("Test", "How to test it.", lambda _: self._announce())
        self.value = explained(QComboBox(editable=True), "Value", "A number, a category, or a date such as 2024-01-31.")
        self.labels = TickList("Values", "The commonest values. Tick those that meet the condition.")
        self.labels.setFixedHeight(7 * self.fontMetrics().height())
        ticks = (
            button(text, f"Tick {text.lower()}.", partial(self._tick_all, on))
            for text, on in (("All", True), ("None", False))
        )
        self._ticking = panel(row(self.labels, column(*ticks, STRETCH, spacing=3)))
        line = row(self.comparison, self.value, STRETCH)
        line.setStretch(1, 100)
        self.setLayout(column(line, self._ticking))
        self.value.currentTextChanged.connect(lambda: on_change())
        self.labels.itemChanged.connect(lambda: on_change())

    def offer(self, profile: "ColumnProfile", old: Filter | None = None) -> None:
        self._name, labels = profile.name, profile.common_labels
        choices = [*_FOR_AMOUNTS, *_FOR_ANY]
        if profile.kind not in ("number", "date"):
            choices = [*_FOR_ANY, ("contains", "contains")]
            choices.insert(0 if profile.distinct <= len(labels) else len(choices), ("is one of", "in"))
        self.comparison.offer(
            choices, old.comparison if old else "contains" if profile.kind == "text" else choices[0][1]
        )
        self.value.clear()
        self.value.addItems(labels if profile.kind != "text" else [])
        self.value.setCurrentText(old.value if old and old.value else self.value.currentText())
        self.labels.clear()
        for label in dict.fromkeys([*labels, *(old.values if old else ()), *[""] * bool(profile.missing_share)]):
            self.labels.add(label or "(blank)", label, bool(old and label in old.values))
        self._announce()

    def condition(self, keep: bool = True) -> Filter | None:
        """None until it is filled in."""
        match comparison := self.comparison.value:
            case "missing":
                return Filter(self._name, comparison, keep=keep)
            case "in":
                return (
                    Filter(self._name, comparison, keep=keep, values=ticked)
                    if (ticked := self.labels.ticked())
                    else None
                )
        return Filter(self._name, comparison, text, keep) if (text := self.value.currentText()).strip() else None

    def _tick_all(self, is_ticked: bool) -> None:
        self.labels.tick_all(is_ticked)
        self._on_change()

    def _announce(self) -> None:
        self.value.setVisible(self.comparison.value not in ("missing", "in"))
        self._ticking.setVisible(self.comparison.value == "in")
        self._on_change()
