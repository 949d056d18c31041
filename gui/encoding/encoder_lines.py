"""The encoders of a study: those to compare, and any that one column always has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.base.wording import shortened
from engine.methods.inputs.encoders import ENCODERS
from engine.study.choices import Choice, Study
from gui.widgets.basics import STRETCH, Label, column, menu_button, plain_tip, remover, row
from gui.widgets.number_box import SettingBoxes
from gui.widgets.picker import Picker

_WITH_NOISE = f"{ENCODERS['loo'].label} with noise", Choice("loo", (("sigma", 0.05),))
_PLAIN = [(method.label, Choice(method.name)) for method in ENCODERS]
OFFERED = dict(sorted([*_PLAIN, _WITH_NOISE], key=lambda offer: ENCODERS.names.index(offer[1].name)))


def add_encoders(menu: QMenu, choose: Callable[[Choice], object]) -> None:
    menu.setToolTipsVisible(True)
    for label, encoder in OFFERED.items():
        action = menu.addAction(label)
        action.setToolTip(plain_tip(ENCODERS[encoder.name].advice))
        action.triggered.connect(lambda _=False, encoder=encoder: choose(encoder))


class EncoderLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._on_change: Callable[..., object] = lambda *_: None
        self.name = Label(wrap=False)
        self.picker = Picker("Encoding", "How categories become numbers.", self._pick, letters=16)
        self.settings = {one.name: SettingBoxes(one, lambda choice: self._on_change(choice)) for one in ENCODERS}
        self.removing = remover("Take this encoding away.", lambda: self._on_change())
        self.setLayout(row(self.name, self.picker, *self.settings.values(), STRETCH, self.removing, spacing=8))
        self._encoder = Choice("auto")

    def show_encoder(self, name: str, encoder: Choice, on_change: Callable[..., object], may_go: bool) -> None:
        """`on_change` is given the new encoder, or none if this one is removed."""
        self._encoder, self._on_change = encoder, on_change
        self.name.setText(name)
        self.name.setVisible(bool(name))
        self.picker.offer([(one.label, one.name) for one in ENCODERS], encoder.name)
        self.picker.setToolTip(plain_tip(ENCODERS[encoder.name].advice))
        for kind, boxes in self.settings.items():  # Those of the automatic one are for the command line.
            boxes.setVisible(
                kind == encoder.name and bool(boxes.boxes) and (kind != "auto" or bool(encoder.parameters))
            )
        self.settings[encoder.name].show_choice(encoder)
        self.removing.setVisible(may_go)

    def _pick(self, name: str) -> None:
        if name != self._encoder.name:
            self._on_change(Choice(name))


class Encodings(QWidget):
    def __init__(self, on_change: Callable[[Study], object], *buttons: QWidget, may_compare: bool) -> None:
        """`on_change` is given the study with only its encoders changed."""
        super().__init__()
        self._on_change, self._study, self._categories = on_change, Study(), list[str]()
        self.lines, self._list = list[EncoderLine](), column(spacing=4)
        tip = "Test another encoding in the same run, or the same one with other settings."
        comparing = menu_button("Compare with", tip, lambda menu: add_encoders(menu, self._add))
        self._for_one = menu_button("For one column", "Give one column an encoding of its own.", self._offer_columns)
        self.setLayout(column(self._list, row(*[comparing] * may_compare, self._for_one, *buttons, STRETCH), spacing=6))

    def show_study(self, study: Study, categories: Sequence[str]) -> None:
        self._study, self._categories, several = study, list(categories), bool(study.encoders[1:])
        self._for_one.setEnabled(bool(categories))
        rest = "The rest" * bool(study.column_encoders)
        entries = [
            (f'"{shortened(name, 14)}"', one, partial(self._fix, name), True) for name, one in study.column_encoders
        ]
        entries += [(rest, one, partial(self._put, at), several) for at, one in enumerate(study.encoders)]
        widest = max((self.fontMetrics().horizontalAdvance(name) for name, *_ in entries), default=0)
        while len(self.lines) < len(entries):  # Lines are kept, or a reply would take the focus from a box.
            self.lines.append(EncoderLine())
            self._list.addWidget(self.lines[-1])
        for position, line in enumerate(self.lines):
            line.setVisible(position < len(entries))
            if position < len(entries):
                line.show_encoder(*entries[position])
                line.name.setMinimumWidth(widest + 2)

    def _offer_columns(self, menu: QMenu) -> None:
        for name in self._categories:
            add_encoders(menu.addMenu(shortened(name).replace("&", "&&")), partial(self._fix, name))

    def _add(self, encoder: Choice) -> None:
        self._put(len(self._study.encoders), encoder)

    def _put(self, position: int, *encoders: Choice) -> None:
        old = self._study.encoders
        self._on_change(replace(self._study, encoders=(*old[:position], *encoders, *old[position + 1 :])))

    def _fix(self, name: str, encoder: Choice | None = None) -> None:
        self._on_change(self._study.encoding(name, encoder))
