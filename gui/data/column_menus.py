"""The menus that change a column's kind, role and encoding."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu

from engine.base.column_kinds import KINDS
from engine.methods.inputs.encoders import ENCODERS
from engine.study.choices import Choice
from gui.encoding.encoder_lines import OFFERED
from gui.session import Session
from gui.workspace import roles_for, roles_in

if TYPE_CHECKING:
    from engine.pages.data.profile import ColumnProfile


def add_kinds(menu: QMenu, session: Session, profile: "ColumnProfile") -> None:
    _add(menu, {kind: kind for kind in KINDS}, profile.kind, partial(session.change_kind, profile.name))


def add_roles(menu: QMenu, session: Session, name: str) -> None:
    _add(menu, roles_for(session.study), roles_in(session.study).get(name, "ignore"), partial(session.assign, name))


def add_encodings(menu: QMenu, session: Session, name: str) -> None:
    def change(encoder: Choice | None) -> None:
        session.edit(session.workspace.study.encoding(name, encoder))

    labels: dict[Choice | None, str] = {None: "as the Method tab says"}
    labels |= {encoder: label.lower() for label, encoder in OFFERED.items()}
    if (own := session.study.own_encoder(name)) and own not in labels:
        labels[own] = ENCODERS.describe(own).lower()
    _add(menu, labels, own, change)


def _add(menu: QMenu, labels: Mapping[Any, str], current: object, change: Callable[[Any], None]) -> None:
    for choice, label in labels.items():
        action = menu.addAction(label)
        action.setCheckable(True)
        action.setChecked(choice == current)
        if choice != current:
            action.triggered.connect(lambda _=False, choice=choice: change(choice))
