"""The report as one web page that loads nothing from elsewhere."""

import base64
from pathlib import Path

from engine.charts.drawing import picture
from engine.content.blocks import Chart, rows_of_blocks
from engine.content.pages import Report
from engine.exports.templates import render
from engine.files import replacing


def _embedded(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture(chart, "svg")).decode("ascii")


def write_html(report: Report, path: Path) -> None:
    page = render(
        "report.html",
        report=report,
        rows_of_blocks=rows_of_blocks,
        embedded=_embedded,
        kind=lambda block: type(block).__name__,
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
