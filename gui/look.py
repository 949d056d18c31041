"""The window's type, colours and icons. Light and dark follow the system."""

import functools
import re

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from engine.charts.theme import DARK, LIGHT, TYPEFACE, Theme
from resources import FOLDER

_Role = QPalette.ColorRole


def apply_look(application: QApplication) -> None:
    application.setStyle("Fusion")  # The one style that takes any colours on every system.
    QDir.addSearchPath("icons", str(FOLDER / "icons"))
    for weight in ("Regular", "Bold"):
        QFontDatabase.addApplicationFont(str(FOLDER / "fonts" / f"NotoSans-{weight}.ttf"))

    def follow(scheme: Qt.ColorScheme) -> None:
        use_theme(application, DARK if scheme == Qt.ColorScheme.Dark else LIGHT)

    application.styleHints().colorSchemeChanged.connect(follow)
    follow(application.styleHints().colorScheme())
    font = application.font()
    font.setFamilies([TYPEFACE, *font.families()])
    application.setFont(font)  # Last, since a style sheet brings back Windows' own font for tables and menus.


def use_theme(application: QApplication, theme: Theme) -> None:
    palette, tint = QPalette(QColor(theme.panel), QColor(theme.panel)), "#dcebf7" if theme is LIGHT else "#28455c"
    for colour, roles in (
        (theme.paper, [_Role.Base]),
        (theme.panel, [_Role.AlternateBase]),
        (theme.ink, [_Role.Text, _Role.WindowText, _Role.ButtonText]),
        (theme.muted, [_Role.PlaceholderText]),
        (theme.accent, [_Role.Link]),
        (LIGHT.accent, [_Role.Highlight, _Role.Accent]),
        (LIGHT.paper, [_Role.HighlightedText]),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.muted))
    application.setPalette(palette)
    colours = vars(theme) | {"accent": theme.accent, "tint": tint, "button": LIGHT.accent, "pressed": "#005c91"}
    style = (FOLDER / "templates" / "window.qss").read_text(encoding="utf-8")
    application.setStyleSheet(re.sub(r"\$(\w+)", lambda name: colours[name[1]], style))


@functools.cache
def icon(name: str) -> QIcon:
    """Each is in a grey, or a colour of its own, that reads on light and on dark."""
    return QIcon(str(FOLDER / "icons" / f"{name}.svg"))
