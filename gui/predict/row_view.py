"""What if: one row in a form, whose prediction follows each edit."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from engine.methods.declarations import Parameter
from engine.pages.blocks import Block, Text
from engine.use.fields import Value
from gui.predict.model_work import ModelWork
from gui.predict.row_form import RowForm, values_in
from gui.widgets.basics import STRETCH, button, captioned, column, filling, panel, row, scrolling
from gui.widgets.blocks_view import BlocksView
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker
from gui.worker.requests import jobs

_SHEET_ROW = Parameter("row", "Sheet row", "A row of your table, by its number in the sheet.", 2, 1, 1e8, whole=True)
_TYPICAL = "Give each column its median, or its commonest category."


class RowView(QSplitter):
    def __init__(self, work: ModelWork) -> None:
        super().__init__(childrenCollapsible=False)
        self._work = work
        self.form, self.page = RowForm(), BlocksView(lambda _: ("Use typical values", _TYPICAL, self._fill_typically))
        self.along = Picker("Curve of", "The input whose other values are tried.", lambda _: self._predict(), 22)
        self.sheet_row = NumberBox(_SHEET_ROW, lambda _: None)
        self._from_table = panel(
            row(captioned(self.sheet_row), button("Fill", "Copy that row here.", self._fill_from_table))
        )
        typical = button("Typical", _TYPICAL, self._fill_typically)
        self.addWidget(
            panel(
                column(
                    row(self._from_table, typical, STRETCH, margin=8), scrolling(column(self.form, STRETCH)), spacing=0
                )
            )
        )
        self.addWidget(filling(self.page, row(STRETCH, captioned(self.along)), grows=self.page))
        self.setSizes([340, 920])
        self.form.edited.connect(self._follow)
        work.model_changed.connect(self._show_fields)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._from_table.setVisible(bool(self._work.session.data))
        self._predict()

    def fill(self, values: Mapping[str, Value]) -> None:
        self.form.fill(values)
        self._predict()

    def _show_fields(self) -> None:
        fields = self._work.model.fields if self._work.model else []
        self.form.show_fields(fields)
        self.along.offer([field.name for field in fields], fields[0].name if fields else None)
        self._fill_typically()

    def _fill_typically(self) -> None:
        if self._work.model:
            self.fill({field.name: field.typical for field in self._work.model.fields})

    def _fill_from_table(self) -> None:
        data, model, number = self._work.session.data, self._work.model, int(self.sheet_row.value())
        if data and model and len(found := np.flatnonzero(data.rows.table.sheet_rows == number)):
            self.fill(values_in(data.rows.table, int(found[0]), model.fields))
        else:
            self.page.show_blocks([Text(f"The table has no row {number:,}.")])

    def _follow(self, name: str) -> None:
        self.along.show_value(name)
        self._predict()

    def _predict(self) -> None:
        if not self._work.model or not self.isVisible():
            return
        try:
            request = jobs.show_row(self._work.session.workspace, self.form.values(), self.along.value)
        except ValueError as problem:
            self.page.show_blocks([Text(str(problem), "lead")])
        else:
            self._work.session.submit(request, self._show_page)

    def _show_page(self, blocks: list[Block]) -> None:
        """Unless the form has since become unreadable, when this is no longer its prediction."""
        with suppress(ValueError):
            self.form.values()
            self.page.show_blocks(blocks)
