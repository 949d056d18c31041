"""Ticking the models to try, each with its sentence and, once ticked, one or more sets of settings."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from engine.methods.declarations import Catalogue, Method
from engine.study.choices import Choice
from gui.widgets.basics import STRETCH, Label, check_box, column, link, panel, remover, row
from gui.widgets.number_box import SettingBoxes


class _Entry(QWidget):
    def __init__(self, method: Method, on_change: Callable[[Sequence[Choice]], None]) -> None:
        super().__init__()
        self._method, self._on_change, self._choices = method, on_change, list[Choice]()
        self.tick = check_box(method.label, method.advice, lambda on: on_change([Choice(method.name)] * on))
        tip = "Test it once more in the same run, with other settings."
        self._again = link("Add with other settings", tip, self._add)
        self._lines, self._settings = list[tuple[QWidget, SettingBoxes, QPushButton]](), column(spacing=6)
        below = column(Label(method.advice, "quiet"), self._settings, spacing=2)
        below.setContentsMargins(22, 0, 0, 0)
        self.setLayout(column(row(self.tick, STRETCH, self._again), below, spacing=0))

    def show_choices(self, choices: list[Choice], with_settings: bool) -> None:
        """Settings that tell two choices apart are always shown."""
        self._choices, has_settings = choices, bool(choices and self._method.parameters)
        self.tick.setChecked(bool(choices))
        self._again.setVisible(has_settings and with_settings)
        shown = choices if has_settings and (with_settings or choices[1:]) else []
        for position in range(len(self._lines), len(shown)):
            boxes = SettingBoxes(self._method, partial(self._put, position))
            removing = remover("Do not test these settings.", partial(self._put, position))
            self._lines.append((line := panel(row(boxes, removing, STRETCH)), boxes, removing))
            self._settings.addWidget(line)
        for position, (line, boxes, removing) in enumerate(self._lines):
            line.setVisible(position < len(shown))
            removing.setVisible(len(shown) > 1)
            if position < len(shown):
                boxes.show_choice(shown[position])

    def _add(self) -> None:
        self._on_change([*self._choices, self._method.unlike(self._choices)])

    def _put(self, position: int, *choices: Choice) -> None:
        self._on_change([*self._choices[:position], *choices, *self._choices[position + 1 :]])


class Checklist(QWidget):
    def __init__(self, catalogue: Catalogue, on_change: Callable[[tuple[Choice, ...]], None]) -> None:
        super().__init__()
        self._on_change = on_change
        self._choices: tuple[Choice, ...] = ()
        self._entries = {method.name: _Entry(method, partial(self._change, method.name)) for method in catalogue}
        self.setLayout(column(*self._entries.values(), spacing=5))

    def show_choices(self, choices: tuple[Choice, ...], offered: Collection[str], with_settings: bool) -> None:
        self._choices = choices
        for name, entry in self._entries.items():
            own = [choice for choice in choices if choice.name == name]
            entry.setVisible(name in offered or bool(own))
            entry.show_choices(own, with_settings)

    def _change(self, name: str, own: Sequence[Choice]) -> None:
        if choices := [*(choice for choice in self._choices if choice.name != name), *own]:
            self._on_change(tuple(sorted(choices, key=lambda choice: list(self._entries).index(choice.name))))
        else:  # A study needs at least one.
            self._entries[name].tick.setChecked(True)
