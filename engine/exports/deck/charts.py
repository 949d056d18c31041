"""A Chart as one of PowerPoint's own, with a workbook behind it that the reader can edit."""

import io
import math
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from engine.charts.theme import LIGHT
from engine.charts.ticks import value_on
from engine.exports.office_charts import NUMBER_FORMATS, Bars, across, for_office, limits_of, with_limits
from engine.exports.workbook.worksheets import write_text
from engine.pages.blocks import Axis, Chart, Series

Box = tuple[float, float, float, float]  # Left, top, width and height, in points.


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:].upper())


def printable(text: str) -> str:
    """XML can hold no control character."""
    return "".join(one if one == "\n" or (one >= " " and one not in "\ufffe\uffff") else " " for one in text)


class _TextStaysText:
    """python-pptx would write a name such as "=1+1" into the workbook as a formula."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        with io.BytesIO() as buffer:
            with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
                sheet = workbook.add_worksheet()
                sheet.add_write_handler(str, _write_as_text)
                self._workbook_writer._populate_worksheet(workbook, sheet)
            return buffer.getvalue()


def _write_as_text(*cell: Any) -> int:
    write_text(*cell)
    return 0  # Tells XlsxWriter that it has been dealt with.


class _ByCategory(_TextStaysText, CategoryChartData):
    pass


class _ByPoint(_TextStaysText, XyChartData):
    pass


def _cell(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def add_chart(shapes: Any, chart: Chart, box: Box) -> None:
    is_by_category = bool(chart.y.names) or chart.series[0].kind == "columns"
    frame = (_bars if is_by_category else _scatter)(shapes, for_office(chart), list(map(Pt, box)))
    frame.name = printable(chart.title)
    native = frame.chart
    native.font.size, native.font.color.rgb, native.has_title = Pt(12), rgb(LIGHT.ink), True
    _title(native.chart_title, chart.title, is_main=True)


def _title(title: Any, text: str, is_main: bool = False) -> None:
    run = title.text_frame.paragraphs[0].add_run()
    run.text, run.font.bold, run.font.size = printable(text), is_main, Pt(15 if is_main else 12)
    run.font.color.rgb = rgb(LIGHT.ink if is_main else LIGHT.muted)


def _dress(native: Any, axis: Axis, values: list[float] | None) -> None:
    """An axis of categories has no values."""
    native.has_major_gridlines, native.major_tick_mark = values is not None, XL_TICK_MARK.NONE
    native.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    native.format.line.color.rgb = rgb(LIGHT.faint)
    if axis.label:
        _title(native.axis_title, axis.caption)
    if values is None:
        return
    native.major_gridlines.format.line.color.rgb = rgb(LIGHT.rule)
    native.tick_labels.number_format = NUMBER_FORMATS[axis.style]
    if limits := limits_of(axis, values):
        native.minimum_scale, native.maximum_scale = limits
    if axis.log_from:
        native._element.find(qn("c:scaling")).insert(0, parse_xml(f'<c:logBase {nsdecls("c")} val="10"/>'))


def _bars(shapes: Any, chart: Chart, box: list[Pt]) -> Any:
    data, found = _ByCategory(), Bars.of(chart) if chart.y.names else None
    names, amounts = (chart.y, chart.x) if found else (chart.x, chart.y)
    data.categories = [
        printable(one) or " " for one in chart.y.names or (value_on(names, x) for x in chart.series[0].x)
    ]
    data.add_series(printable(amounts.label), list(map(_cell, found.values if found else chart.series[0].y)))
    frame = shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED if found else XL_CHART_TYPE.COLUMN_CLUSTERED, *box, data)
    native, plot = frame.chart, frame.chart.plots[0]
    native.has_legend, plot.gap_width, plot.vary_by_categories = False, 50, False
    plot.series[0].invert_if_negative = False
    plot.series[0].format.fill.solid()
    plot.series[0].format.fill.fore_color.rgb = rgb(LIGHT.accent)
    _dress(native.category_axis, names, None)
    _dress(native.value_axis, amounts, [])
    if found:
        scale, ticks = native.value_axis, found.ticks
        native.category_axis.reverse_order, scale.tick_label_position = True, XL_TICK_LABEL_POSITION.HIGH
        scale.minimum_scale, scale.maximum_scale, scale.major_unit = ticks[0], ticks[-1], ticks[1] - ticks[0]
        if found.has_intervals:
            plot.series[0]._element.find(qn("c:cat")).addprevious(_error_bars(found))
    return frame


def _error_bars(bars: Bars) -> Any:
    """python-pptx has no call for them."""

    def side(tag: str, reaches: list[float]) -> str:
        points = "".join(f'<c:pt idx="{at}"><c:v>{_cell(one) or 0}</c:v></c:pt>' for at, one in enumerate(reaches))
        return f'<c:{tag}><c:numLit><c:ptCount val="{len(reaches)}"/>{points}</c:numLit></c:{tag}>'

    kind = '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>'
    return parse_xml(
        f"<c:errBars {nsdecls('c')}>{kind}{side('plus', bars.above)}{side('minus', bars.below)}</c:errBars>"
    )


def _scatter(shapes: Any, chart: Chart, box: list[Pt]) -> Any:
    data, lines = _ByPoint(), with_limits(chart)
    for series in lines:
        own = data.add_series(printable(series.label or ("Guide" if series.kind == "guide" else chart.y.label)))
        for x, y in zip(across(chart, series), series.y):
            own.add_data_point(_cell(x), _cell(y))
    frame = shapes.add_chart(XL_CHART_TYPE.XY_SCATTER_LINES, *box, data)
    native = frame.chart
    native.has_legend = bool(chart.series[0].label)
    if native.has_legend:
        native.legend.position, native.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    for drawn, series in zip(native.plots[0].series, lines):
        _style(drawn, series)
    _dress(native.category_axis, chart.x, [value for series in lines for value in across(chart, series)])
    _dress(native.value_axis, chart.y, [value for series in lines for value in series.y if math.isfinite(value)])
    return frame


def _style(drawn: Any, series: Series) -> None:
    colour = rgb(LIGHT.colour(-1 if series.kind == "guide" else series.colour))
    line = drawn.format.line
    marker = drawn.marker
    if series.kind == "points":
        line.fill.background()
    else:
        line.color.rgb, line.width = colour, Pt(1 if series.kind in ("trace", "guide") else 2)
        line.dash_style = MSO_LINE.DASH if series.kind == "guide" else MSO_LINE.SOLID
    marker.style = XL_MARKER_STYLE.CIRCLE if series.kind in ("line", "points") else XL_MARKER_STYLE.NONE
    marker.size = 7 if len(series.x) < 150 else 3
    marker.format.fill.solid()
    marker.format.fill.fore_color.rgb = colour
    marker.format.line.fill.background()
