"""Table views that copy into Excel, and the models of rows and listings."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import (
    SIGNAL,
    QAbstractTableModel,
    QItemSelectionModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QFont, QFontMetrics, QGuiApplication, QKeySequence, QPalette, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from engine.base.wording import clock, shortened, with_numbers_by_size
from engine.pages.blocks import Cell, Listing, Number
from gui.widgets.basics import explained, plain_tip

if TYPE_CHECKING:
    import numpy as np

    from engine.tables.table import Table

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
DISPLAY, TIP = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.ToolTipRole)
ALIGNMENT, COLOUR = int(Qt.ItemDataRole.TextAlignmentRole), int(Qt.ItemDataRole.ForegroundRole)
FONT = int(Qt.ItemDataRole.FontRole)
_NARROWEST_WRAPPED, _MOST_WRAPPED_ROWS, _WRAPS = 240, 100, int(Qt.TextFlag.TextWordWrap)
_ACROSS = Qt.Orientation.Horizontal
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TextModel(QAbstractTableModel):
    """A table of text. A subclass supplies `text`."""

    def __init__(self, header: Sequence[str], rows: int, numeric: Sequence[bool], tips: Sequence[str] = ()) -> None:
        super().__init__()
        self.header, self._rows, self.numeric, self._tips = header, rows, numeric, tips or header

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def is_faint(self, row: int, column: int) -> bool:
        return False

    def is_bold(self, row: int) -> bool:
        return False

    def copied(self, rows: list[range], columns: list[int]) -> list[Any]:
        """These cells under their headings, column by column."""
        return [[self.header[column], *(self.text(row, column) for span in rows for row in span)] for column in columns]

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.header)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.text(index.row(), index.column())[:500]
        if role == ALIGNMENT:
            return _RIGHT if self.numeric[index.column()] else _LEFT
        if role == COLOUR and self.is_faint(index.row(), index.column()):
            return QGuiApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        if role == FONT and self.is_bold(index.row()):
            font = QFont()
            font.setBold(True)
            return font
        if role == TIP and len(text := self.text(index.row(), index.column())) > 12:
            return plain_tip(text[:2000])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != _ACROSS:
            return None
        if role == ALIGNMENT:
            return _RIGHT if self.numeric[section] else _LEFT
        if role == TIP:
            return plain_tip(self._tips[section])
        return self.header[section] if role == DISPLAY else None


def _for_excel(cell: Cell) -> str:
    """A number goes unrounded and with this computer's decimal mark: where that is a comma, "50,700" is fifty."""
    if not isinstance(cell, Number):
        return cell
    text = "" if cell.value is None else f"{cell.value * (100 if cell.is_share else 1):.12g}{'%' * cell.is_share}"
    return text.replace(".", QLocale().decimalPoint())


class ListingModel(TextModel):
    def __init__(self, listing: Listing) -> None:
        numeric = list(map(listing.is_numeric, range(len(listing.header))))
        super().__init__(listing.header, len(listing.rows), numeric, listing.tips)
        self._listing, self._order = listing, list(range(len(listing.rows)))

    def text(self, row: int, column: int) -> str:
        return str(self._listing.rows[self._order[row]][column])

    def is_bold(self, row: int) -> bool:
        return self._order[row] == self._listing.bold_row

    def is_faint(self, row: int, column: int) -> bool:
        return self._order[row] in self._listing.faint_rows

    def copied(self, rows: list[range], columns: list[int]) -> list[Any]:
        lines = [self._listing.rows[self._order[row]] for span in rows for row in span]
        return [[self.header[column], *(_for_excel(cells[column]) for cells in lines)] for column in columns]

    def key(self, row: int) -> int:
        return self._listing.keys[self._order[row]]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """A row with no figure comes last either way."""
        if column < 0:
            return
        cells = (row[column] for row in self._listing.rows)
        keys: list[Any] = [
            one.value if isinstance(one, Number) else with_numbers_by_size(one.casefold()) for one in cells
        ]
        known = [row for row in self._order if keys[row] is not None]
        known.sort(key=keys.__getitem__, reverse=order == Qt.SortOrder.DescendingOrder)
        self.layoutAboutToBeChanged.emit()
        self._order = known + [row for row in self._order if keys[row] is None]
        self.layoutChanged.emit()


class RowsModel(TextModel):
    """A table's cells as they were saved, headed by their row numbers in the user's sheet."""

    def __init__(self, table: "Table", rows: "np.ndarray | None" = None) -> None:
        """It shows just these rows, if any are given."""
        count = len(table if rows is None else rows)
        super().__init__(table.names, count, [column.kind == "number" for column in table.columns])
        self._table, self._shown = table, range(count) if rows is None else rows

    def text(self, row: int, column: int) -> str:
        shown, is_number = self._table.columns[column], self.numeric[column] and not self.is_faint(row, column)
        text, value = shown.cells[int(self._shown[row])].as_py(), shown.values[self._shown[row]]
        if shown.decimals is not None and is_number:
            return clock(value) if shown.is_duration else f"{value:{'' if shown.is_year else ','}.{shown.decimals}f}"
        # A computed number has seventeen digits, of which a reader wants few.
        return f"{value:.8g}" if len(text) > 15 and "." in text and is_number else text

    def is_faint(self, row: int, column: int) -> bool:
        shown = self._table.columns[column]
        value = shown.values[self._shown[row]]
        return bool(value != value if shown.levels is None else value < 0)

    def copied(self, rows: list[range], columns: list[int]) -> list[Any]:
        import numpy as np
        import pyarrow as pa  # Loaded by now, but not when the window starts.

        taken = np.concatenate([np.arange(span.start, span.stop) for span in rows])
        taken = taken if isinstance(self._shown, range) else self._shown[taken]
        numbers = pa.chunked_array([pa.array(self._table.sheet_rows).cast(pa.string())])
        sources = ("Sheet row", numbers), *((self.header[at], self._table.columns[at].cells) for at in columns)
        return [pa.chunked_array([pa.array([name]), *cells.take(taken).chunks]) for name, cells in sources]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == DISPLAY and orientation != _ACROSS:
            return str(self._table.sheet_rows[self._shown[section]])
        return super().headerData(section, orientation, role)


class _Padded(QStyledItemDelegate):
    """Keeps a number on the right of one cell apart from the text on the left of the next."""

    def displayText(self, value: Any, locale: QLocale | QLocale.Language) -> str:
        return f"\N{EN SPACE}{value}\N{EN SPACE}".replace("\n", " ")


class TableView(QTableView):
    copied = Signal(str)
    typed = Signal(int, str)  # The start of a number, over this row.

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        explained(self, name, f"{tip} Ctrl+C copies into Excel.")
        self._model: TextModel | None = None
        self._needs, self._rows_in_view = list[int](), 0
        self._wrapped: int | None = None
        self.setItemDelegate(_Padded(self))
        self.horizontalHeader().setHighlightSections(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        copy = QAction("Copy", self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        copy.setShortcut(QKeySequence(QKeySequence.StandardKey.Copy))
        copy.triggered.connect(lambda: self.copy())
        self.addAction(copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.copied.connect(self._to_clipboard)

    def keyboardSearch(self, search: str) -> None:
        if self.receivers(SIGNAL("typed(int,QString)")) and self.currentIndex().isValid() and search in "-0123456789":
            self.typed.emit(self.currentIndex().row(), search)
        else:
            super().keyboardSearch(search)

    def show_model(self, model: TextModel, widest: int = 220) -> None:
        stale = [self.selectionModel(), self.horizontalHeader().selectionModel()]
        self.setModel(model)
        self._model = model
        # A header that knows the selection asks after every row of a selected column, each time it is painted.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        for selection in filter(None, stale):
            selection.deleteLater()
        self.verticalHeader().setVisible(isinstance(model, RowsModel))
        measure, sampled = self.fontMetrics().horizontalAdvance, range(min(model.rowCount(), 20))
        stoutness = 1.1 if any(map(model.is_bold, sampled)) else 1
        for column in range(min(model.columnCount(), 300)):
            heading = model.headerData(column, _ACROSS)
            texts = [heading + "  ", *(shortened(model.text(row, column), 200) for row in sampled)]
            self.setColumnWidth(column, min(round(max(map(measure, texts)) * stoutness) + 26, widest))

    def fit_to_page(self, rows: int) -> None:
        """From now on it is as tall as so many rows, and its columns share the width. The widest text may wrap."""
        assert self._model
        self._needs, self._rows_in_view = list(map(self.columnWidth, range(self._model.columnCount()))), rows
        texts = [at for at, need in enumerate(self._needs) if not self._model.numeric[at] and need > _NARROWEST_WRAPPED]
        self._wrapped = max(texts, key=self._needs.__getitem__, default=None)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._needs:
            self._fit()

    def _fit(self) -> None:
        widths, count = list(self._needs), self.model().rowCount()
        lacking = sum(widths) - self.viewport().width()
        if self._wrapped is not None and lacking > 0:
            widths[self._wrapped] = max(widths[self._wrapped] - lacking, _NARROWEST_WRAPPED)
        spare = self.viewport().width() - sum(widths)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + max(spare, 0) // len(widths))
        if self._wrapped is not None and count <= _MOST_WRAPPED_ROWS:
            self._wrap(self._wrapped, widths[self._wrapped] - 26, lacking > 0)
        height = self.horizontalHeader().sizeHint().height() + sum(map(self.rowHeight, range(self._rows_in_view))) + 2
        self.setFixedHeight(height + self.horizontalScrollBar().sizeHint().height() * (spare < 0))

    def _wrap(self, column: int, room: int, is_needed: bool) -> None:
        assert self._model
        self.setWordWrap(is_needed)
        for row in range(self._model.rowCount()):
            font = self.font()
            font.setBold(self._model.is_bold(row))
            text = QFontMetrics(font).boundingRect(0, 0, room, 0, _WRAPS, self._model.text(row, column)[:500])
            self.setRowHeight(row, text.height() + 6 if is_needed else self.verticalHeader().defaultSectionSize())

    def copy(self, everything: bool = False) -> None:
        """The selection, or all of it if there is none. The text is put together off the interface thread."""
        if not (model := self._model):
            return
        ranges = [] if everything else list(self.selectionModel().selection())  # type: ignore[call-overload]
        spans = sorted({(box.top(), box.bottom() + 1) for box in ranges}) or [(0, model.rowCount())]
        selected = {position for box in ranges for position in range(box.left(), box.right() + 1)}
        columns = sorted(selected or range(model.columnCount()))

        def assemble() -> None:
            from engine.exports.tables.files import tab_separated

            self.copied.emit(tab_separated(model.copied([range(*span) for span in spans], columns)))

        threading.Thread(target=assemble, daemon=True).start()

    def _to_clipboard(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
