"""Ticking the models or encoders to try, each with its sentence and, once ticked, its settings."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.methods.declarations import Catalogue, Method
from engine.study import Choice, Setting
from gui.widgets.basics import Label, check_box, column, panel
from gui.widgets.number_box import setting_box


class _Entry(QWidget):
    def __init__(
        self, method: Method, on_tick: Callable[[bool], None], on_edit: Callable[[str, Setting], None]
    ) -> None:
        super().__init__()
        self._method = method
        self.tick = check_box(method.title, method.advice, on_tick)
        self._boxes = {
            setting.name: setting_box(setting, partial(on_edit, setting.name)) for setting in method.parameters
        }
        grid = QGridLayout()
        grid.setContentsMargins(0, 2, 0, 2)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(2, 1)
        for position, box in enumerate(self._boxes.values()):
            grid.addWidget(Label(box.accessibleName(), wrap=False), position, 0)
            grid.addWidget(box, position, 1)
        self._settings = panel(grid)
        below = column(Label(method.advice, "quiet"), self._settings, spacing=0)
        below.setContentsMargins(22, 0, 0, 0)
        self.setLayout(column(self.tick, below, spacing=0))

    def show_choice(self, choice: Choice | None, with_settings: bool) -> None:
        self.tick.setChecked(choice is not None)
        self._settings.setVisible(bool(choice and self._boxes and with_settings))
        for name, value in self._method.settings(choice).items() if choice else ():
            self._boxes[name].show_value(value)


class Checklist(QWidget):
    def __init__(self, catalogue: Catalogue, on_change: Callable[[tuple[Choice, ...]], None]) -> None:
        super().__init__()
        self._on_change = on_change
        self._choices: tuple[Choice, ...] = ()
        self._entries = {
            method.name: _Entry(method, partial(self._tick, method.name), partial(self._edit, method.name))
            for method in catalogue
        }
        self.setLayout(column(*self._entries.values(), spacing=5))

    def show_choices(self, choices: tuple[Choice, ...], offered: Collection[str], with_settings: bool = True) -> None:
        self._choices = choices
        for name, entry in self._entries.items():
            choice = self._first(name)
            entry.setVisible(name in offered or choice is not None)
            entry.show_choice(choice, with_settings)

    def _first(self, name: str) -> Choice | None:
        return next((choice for choice in self._choices if choice.name == name), None)

    def _tick(self, name: str, is_ticked: bool) -> None:
        others = [choice for choice in self._choices if choice.name != name]
        if choices := [*others, Choice(name)] if is_ticked else others:
            self._on_change(tuple(sorted(choices, key=lambda choice: list(self._entries).index(choice.name))))
        else:  # A study needs at least one.
            self._entries[name].tick.setChecked(True)

    def _edit(self, name: str, parameter: str, value: Setting) -> None:
        edited = self._first(name)
        choices = (old.with_parameters(**{parameter: value}) if old is edited else old for old in self._choices)
        self._on_change(tuple(choices))
