"""A Chart as one of Excel's own, drawn from cells that the reader can see and change."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.ticker import MaxNLocator
from xlsxwriter.utility import xl_range_abs

from engine.charts.theme import LIGHT
from engine.exports.worksheets import header_style, write_text
from engine.pages.blocks import Axis, Chart, Series
from engine.tables.table import DAYS_BEFORE_1970

_FORMATS = {
    "duration": "#,##0",
    "share": "0%",
    "count": "#,##0",
    "year": "0",
    "date": "yyyy-mm-dd",
    "number": "[>=1000]#,##0;[<=-1000]-#,##0;General",
}


def chart_rows(chart: Chart) -> int:
    """How many rows of the usual height, 20 pixels, it covers."""
    return max(15, 6 + len(chart.y.names))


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

    def make(self, chart: Chart, rows: int) -> Any:
        native = self._bars(chart) if chart.y.names else self._scatter(chart)
        title = self._title(self._cells(chart.title, []))
        native.set_title({"name": title, "name_font": {"size": 11}})
        native.set_size({"width": 960 if chart.is_wide else 470, "height": 20 * rows - 10})
        native.set_chartarea({"border": {"color": LIGHT.rule}})
        return native

    def _axis(self, axis: Axis, cells: list[Any]) -> dict[str, Any]:
        lines = {"visible": True, "line": {"color": LIGHT.rule}}
        limits = {"min": 0, "max": 1} if axis.limits and axis.style == "share" else {}
        title = {"name": self._title(cells), "name_font": {"bold": False}, "label_position": "low"}
        return {**title, "num_format": _FORMATS[axis.style], "major_gridlines": lines, **limits}

    def _bars(self, chart: Chart) -> Any:
        values, minus, plus = ([math.nan] * len(chart.y.names) for _ in range(3))
        for series in chart.series:
            for position, value, low, high in _spans(series):
                values[position], minus[position], plus[position] = value, value - low, high - value
        cells = self._cells(chart.x.label, values)
        names = self._cells("Name", chart.y.names)
        bars = {"categories": names, "values": cells, "fill": {"color": LIGHT.colour(0)}, "gap": 50}
        if any(reach > 0 for reach in plus):
            below, above = (
                f"='{self._sheet.name}'!{xl_range_abs(*self._cells(name, reach)[1:])}"
                for name, reach in (("Below", minus), ("Above", plus))
            )
            bars["x_error_bars"] = {"type": "custom", "minus_values": below, "plus_values": above}
        native = self._workbook.add_chart({"type": "bar"})
        native.add_series(bars)
        # A bar that does not start at zero exaggerates, and an automatic axis cuts the error bars off.
        ends = [end for series in chart.series for _, _, *span in _spans(series) for end in span if math.isfinite(end)]
        ticks = list(map(float, MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min([0, *ends]), max([0, *ends]))))
        limits = {"min": ticks[0], "max": ticks[-1], "major_unit": ticks[1] - ticks[0]}
        native.set_x_axis({**self._axis(chart.x, cells), "label_position": "high", **limits})
        native.set_y_axis({"reverse": True, "label_position": "low", "interval_unit": 1, "num_font": {"size": 9}})
        native.set_legend({"none": True})
        return native

    def _scatter(self, chart: Chart) -> Any:
        is_columns = chart.series[0].kind == "columns"
        form = {"type": "column"} if is_columns else {"type": "scatter", "subtype": "straight_with_markers"}
        native, origin = self._workbook.add_chart(form), DAYS_BEFORE_1970 if chart.x.style == "date" else 0
        for series in (*chart.series, *(limit for one in chart.series if chart.is_wide for limit in _limits(one))):
            x = self._cells(chart.x.label, [origin + value for value in series.x])
            y = self._cells(series.label or chart.y.label, series.y)
            native.add_series({"name": self._title(y), "categories": x, "values": y, **_style(series)})
        times = [origin + value for series in chart.series for value in series.x]
        native.set_x_axis(self._axis(chart.x, x) | ({"min": min(times), "max": max(times)} if chart.is_wide else {}))
        native.set_y_axis(self._axis(chart.y, self._cells(chart.y.label, [])))
        native.set_legend({"position": "bottom"} if chart.series[0].label else {"none": True})
        return native


def _limits(series: Series) -> list[Series]:
    """Excel has no band between two lines."""
    sides = (("95% low", series.low), ("95% high", series.high)) if series.low else ()
    return [Series("guide", series.x, values, label) for label, values in sides]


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


def _spans(series: Series) -> list[tuple[int, float, float, float]]:
    if series.kind == "boxes":
        return [(int(series.y[0]), series.x[2], series.x[0], series.x[4])]
    return list(zip(map(int, series.y), series.x, series.low or series.x, series.high or series.x))
