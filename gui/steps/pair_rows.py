"""A list of pairs of choices that the user can lengthen and shorten."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtWidgets import QWidget

from gui.widgets.basics import STRETCH, Label, button, clear, column, explained, panel, row
from gui.widgets.picker import Picker

Choices = list[tuple[str, Any] | str]


class PairRows(QWidget):
    def __init__(
        self, name: str, tips: tuple[str, str], link: str, adding: str, on_change: Callable[[], object]
    ) -> None:
        super().__init__()
        explained(self, name, tips[0])
        self._tips, self._link, self._on_change = tips, link, on_change
        self._firsts: Choices = []
        self._seconds: Callable[[Any], Choices] = lambda _: []
        self.pickers: list[tuple[Picker, Picker]] = []
        self._lines = column(spacing=3)
        self.setLayout(column(self._lines, row(button(adding, f"{adding}.", self._add), STRETCH), spacing=3))

    @property
    def pairs(self) -> tuple[tuple[Any, Any], ...]:
        """Those whose first choice has been made."""
        return tuple((first.value, second.value) for first, second in self.pickers if first.currentIndex() >= 0)

    def offer(self, firsts: Choices, seconds: Callable[[Any], Choices], pairs: Iterable[tuple[Any, Any]]) -> None:
        """The choices for the second of a pair may depend on its first."""
        self._firsts, self._seconds, self.pickers = firsts, seconds, []
        clear(self._lines)
        for pair in list(pairs) or [(None, None)]:
            self._add(*pair)

    def _add(self, first_value: Any = None, second_value: Any = None) -> None:
        def offer_seconds(value: Any, wanted: Any = None) -> None:
            choices = self._seconds(value) if value is not None else []
            second.offer(choices, value if wanted is None else wanted).setEnabled(len(choices) > 1)
            if second.currentIndex() < 0:
                second.setCurrentIndex(0)

        def choose_first(value: Any) -> None:
            offer_seconds(value)
            self._on_change()

        def remove() -> None:
            self.pickers.remove((first, second))
            line.hide()
            line.deleteLater()
            self._on_change()

        name = self.accessibleName()
        first = Picker(name, self._tips[0], choose_first, 20)
        second = Picker(f"{name}, second", self._tips[1], lambda _: self._on_change(), 20)
        first.setPlaceholderText("Choose…")
        first.offer(self._firsts, first_value)
        offer_seconds(first_value, second_value)
        line = panel(
            row(first, Label(self._link, wrap=False), second, button("Remove", "Remove this line.", remove), STRETCH)
        )
        self.pickers.append((first, second))
        self._lines.addWidget(line)
