"""A Chart as one of Excel's own, drawn from cells that the reader can see and change."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xlsxwriter.utility import xl_range_abs

from engine.charts.theme import LIGHT
from engine.exports.office_charts import NUMBER_FORMATS, Bars, across, for_office, limits_of, with_limits
from engine.exports.workbook.worksheets import header_style, write_text
from engine.pages.blocks import Axis, Chart, Series


def chart_rows(chart: Chart) -> int:
    """How many rows of the usual height, 20 pixels, it covers."""
    return max(15, 6 + len(for_office(chart).y.names))


class NativeCharts:
    def __init__(self, workbook: Any, sheet: Any) -> None:
        self._workbook, self._sheet, self._heading = workbook, sheet, header_style(workbook)
        self._next_column = 0
        sheet.freeze_panes(1, 0)

    def _cells(self, title: str, values: Sequence[float | str]) -> list[Any]:
        """Write a column, and return its range. Names are referred to and never typed in, so none is a formula."""
        column, self._next_column = self._next_column, self._next_column + 1
        self._sheet.set_column(column, column, 18)
        write_text(self._sheet, 0, column, title or " ", self._heading)
        for row, value in enumerate(values, 1):
            if isinstance(value, str):
                write_text(self._sheet, row, column, value)
            elif math.isfinite(value):
                self._sheet.write_number(row, column, value)
        return [self._sheet.name, 1, column, max(len(values), 1), column]

    def _title(self, cells: list[Any]) -> list[Any]:
        return [self._sheet.name, 0, cells[2]]

    def make(self, chart: Chart, rows: int, is_alone: bool) -> Any:
        native = (self._bars if chart.y.names else self._scatter)(for_office(chart))
        title = self._title(self._cells(chart.title, []))
        native.set_title({"name": title, "name_font": {"size": 11}})
        native.set_size({"width": 960 if is_alone else 470, "height": 20 * rows - 10})
        native.set_chartarea({"border": {"color": LIGHT.rule}})
        return native

    def _axis(self, axis: Axis, cells: list[Any], values: list[float]) -> dict[str, Any]:
        lines = {"visible": True, "line": {"color": LIGHT.rule}}
        limits = dict(zip(("min", "max"), limits_of(axis, values) or ()))
        limits |= {"log_base": 10} if axis.log_from else {}
        title = {"name": self._title(cells), "name_font": {"bold": False}, "label_position": "low"}
        return {**title, "num_format": NUMBER_FORMATS[axis.style], "major_gridlines": lines, **limits}

    def _bars(self, chart: Chart) -> Any:
        found = Bars.of(chart)
        cells, names, ticks = (
            self._cells(replace(chart.x, log_from=None).caption, found.values),
            self._cells("Name", chart.y.names),
            found.ticks,
        )
        bars = {"categories": names, "values": cells, "fill": {"color": LIGHT.accent}, "gap": 50}
        if found.has_intervals:
            below, above = (
                f"='{self._sheet.name}'!{xl_range_abs(*self._cells(name, reach)[1:])}"
                for name, reach in (("Below", found.below), ("Above", found.above))
            )
            bars["x_error_bars"] = {"type": "custom", "minus_values": below, "plus_values": above}
        native = self._workbook.add_chart({"type": "bar"})
        native.add_series(bars)
        limits = {"min": ticks[0], "max": ticks[-1], "major_unit": ticks[1] - ticks[0]}
        native.set_x_axis({**self._axis(chart.x, cells, []), "label_position": "high", **limits})
        native.set_y_axis({"reverse": True, "label_position": "low", "interval_unit": 1, "num_font": {"size": 9}})
        native.set_legend({"none": True})
        return native

    def _scatter(self, chart: Chart) -> Any:
        is_columns = chart.series[0].kind == "columns"
        form = {"type": "column"} if is_columns else {"type": "scatter", "subtype": "straight_with_markers"}
        native, lines = self._workbook.add_chart(form), chart.series[:1] if is_columns else with_limits(chart)
        for series in lines:
            x = self._cells(chart.x.caption, across(chart, series))
            y = self._cells(series.label or chart.y.label, series.y)
            native.add_series({"name": self._title(y), "categories": x, "values": y, **_style(series)})
        native.set_x_axis(self._axis(chart.x, x, [value for series in lines for value in across(chart, series)]))
        heights = [value for series in lines for value in series.y if math.isfinite(value)]
        native.set_y_axis(self._axis(chart.y, self._cells(chart.y.caption, []), heights))
        native.set_legend({"position": "bottom"} if chart.series[0].label else {"none": True})
        return native


def _style(series: Series) -> dict[str, Any]:
    colour = LIGHT.colour(-1 if series.kind == "guide" else series.colour)
    if series.kind == "columns":
        return {"fill": {"color": colour}, "gap": 10}
    marker = {"type": "circle", "size": 4, "fill": {"color": colour}, "border": {"none": True}}
    line = {
        "color": colour,
        "width": 0.75 if series.kind == "trace" else 1.5,
        "dash_type": "dash" if series.kind == "guide" else "solid",
    }
    line = {"none": True} if series.kind == "points" else line
    return {"line": line, "marker": marker if series.kind in ("line", "points") else {"type": "none"}}
