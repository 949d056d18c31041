"""The menus that change a column's kind and role."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu

from engine.tables.options import KINDS
from gui.session import Session
from gui.workspace import ROLES, role_of

if TYPE_CHECKING:
    from engine.pages.profile import ColumnProfile

_ROLE_WORDS = {
    "afterwards": "known only afterwards",
    "given": "prediction made elsewhere",
    "weight": "weight: how much the row counts",
    "exposure": "exposure: what the target is a total over",
}


def add_kinds(menu: QMenu, session: Session, profile: "ColumnProfile") -> None:
    _add(menu, {kind: kind for kind in KINDS}, profile.kind, partial(session.change_kind, profile.name))


def add_roles(menu: QMenu, session: Session, name: str) -> None:
    labels = {role: _ROLE_WORDS.get(role, role) for role in ROLES}
    _add(menu, labels, role_of(session.study, name), partial(session.assign, name))


def _add(menu: QMenu, labels: Mapping[Any, str], current: str, change: Callable[[Any], None]) -> None:
    for choice, label in labels.items():
        action = menu.addAction(label)
        action.setCheckable(True)
        action.setChecked(choice == current)
        if choice != current:
            action.triggered.connect(lambda _=False, choice=choice: change(choice))
