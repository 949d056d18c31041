"""Labels, buttons and layouts with the house rules built in: text is plain, and every control explains itself."""

from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from gui.look import icon

W = TypeVar("W", bound=QWidget)
B = TypeVar("B", bound=QBoxLayout)
LabelStyle = Literal["title", "lead", "heading", "strong", "body", "item", "quiet"]
STRETCH = None
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_SCALES = {"title": 1.9, "lead": 1.3, "heading": 1.12}


def plain_tip(text: str, wraps: bool = True) -> str:
    """Qt takes a tooltip for HTML if it looks like any, so make it HTML that shows the text as it is."""
    return f'<p style="white-space: {"pre-wrap" if wraps else "pre"}">{text.translate(_ESCAPES)}</p>'


def explained(widget: W, name: str, tip: str) -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))
    return widget


class Label(QLabel):
    def __init__(self, text: str = "", style: LabelStyle = "body", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(40)  # Else one long name would widen the window.
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * _SCALES.get(style, 1))
        font.setBold(style in ("title", "heading", "strong"))
        self.setFont(font)
        self.setProperty("look", style)


def picture_of(name: str, size: int) -> QLabel:
    label = QLabel()
    label.setPixmap(icon(name).pixmap(size))
    return label


def button(text: str, tip: str, on_click: Callable[[], object]) -> QPushButton:
    made = explained(QPushButton(text.replace("&", "&&")), text.rstrip("…"), tip)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: on_click())
    return made


def link(text: str, tip: str, on_click: Callable[[], object]) -> QPushButton:
    """A button with no border, for what is seldom needed."""
    made = button(text, tip, on_click)
    made.setFlat(True)
    return made


def menu_button(text: str, tip: str, fill: Callable[[QMenu], object]) -> QPushButton:
    """Its menu is filled afresh each time that it opens."""
    made = button(text, tip, lambda: None)
    made.setMenu(menu := QMenu(made))
    made.setProperty("opens", True)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    return made


def remover(tip: str, on_click: Callable[[], object]) -> QPushButton:
    made = explained(link("", tip, on_click), "Remove", tip)
    made.setIcon(icon("remove"))
    return made


def check_box(text: str, tip: str, on_click: Callable[[bool], object]) -> QCheckBox:
    made = explained(QCheckBox(text), text, tip)
    made.clicked.connect(lambda: on_click(made.isChecked()))  # Only the user triggers `clicked`.
    return made


def _filled(layout: B, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> B:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def captioned(control: QWidget) -> QWidget:
    """A control with its name before it; hide the pair by hiding what this returns."""
    return panel(row(Label(control.accessibleName(), wrap=False), control, spacing=5))


def scrolling(layout: QLayout) -> QScrollArea:
    """On the colour of paper, which is what charts are drawn on."""
    area, content = QScrollArea(), panel(layout)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    content.setBackgroundRole(QPalette.ColorRole.Base)
    area.setWidget(content)
    return area


def filling(*items: QWidget | QLayout, grows: QWidget) -> QScrollArea:
    """A page in which one part takes the height that the others leave."""
    layout = column(*items, margin=16, spacing=10)
    layout.setStretchFactor(grows, 1)
    return scrolling(layout)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
