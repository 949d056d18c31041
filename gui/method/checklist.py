"""Ticking the models or encoders to try, each with its sentence and, once ticked, its settings."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.methods.declarations import Catalogue, Method
from engine.study import Choice
from gui.widgets.basics import Label, check_box, column, panel
from gui.widgets.number_box import NumberBox


class _Entry(QWidget):
    def __init__(self, method: Method, on_tick: Callable[[bool], None], on_edit: Callable[[str, float], None]) -> None:
        super().__init__()
        self._method = method
        self.tick = check_box(method.label, method.advice, on_tick)
        self._boxes = {one.name: NumberBox(one, partial(on_edit, one.name)) for one in method.parameters}
        grid = QGridLayout()
        grid.setContentsMargins(0, 2, 0, 2)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(2, 1)
        for position, box in enumerate(self._boxes.values()):
            grid.addWidget(Label(box.accessibleName(), wrap=False), position, 0)
            grid.addWidget(box, position, 1)
        self._settings = panel(grid)
        below = column(Label(method.advice, "quiet"), self._settings, spacing=0)
        below.setContentsMargins(20, 0, 0, 0)
        self.setLayout(column(self.tick, below, spacing=0))

    def show_choice(self, choice: Choice | None) -> None:
        self.tick.setChecked(choice is not None)
        self._settings.setVisible(bool(choice and self._boxes))
        for name, value in self._method.settings(choice).items() if choice else ():
            self._boxes[name].show_value(value)


class Checklist(QWidget):
    def __init__(self, catalogue: Catalogue, on_change: Callable[[tuple[Choice, ...]], None]) -> None:
        super().__init__()
        self._on_change = on_change
        self._choices: tuple[Choice, ...] = ()
        self._entries = {
            one.name: _Entry(one, partial(self._tick, one.name), partial(self._edit, one.name)) for one in catalogue
        }
        self.setLayout(column(*self._entries.values(), spacing=5))

    def show_choices(self, choices: tuple[Choice, ...], offered: Collection[str]) -> None:
        self._choices = choices
        for name, entry in self._entries.items():
            choice = self._first(name)
            entry.setVisible(name in offered or choice is not None)
            entry.show_choice(choice)

    def _first(self, name: str) -> Choice | None:
        return next((choice for choice in self._choices if choice.name == name), None)

    def _tick(self, name: str, is_ticked: bool) -> None:
        choices = (*(choice for choice in self._choices if choice.name != name), *[Choice(name)] * is_ticked)
        if choices:
            self._on_change(tuple(sorted(choices, key=lambda choice: list(self._entries).index(choice.name))))
        else:  # A study needs at least one.
            self._entries[name].tick.setChecked(True)

    def _edit(self, name: str, parameter: str, value: float) -> None:
        edited = self._first(name)
        self._on_change(
            tuple(one.with_parameters(**{parameter: value}) if one is edited else one for one in self._choices)
        )
