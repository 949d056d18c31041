"""The report as one web page that loads nothing from elsewhere."""

import base64
from pathlib import Path

from engine.charts.drawing import picture
from engine.exports.lettering import letters_of, note_on_letters
from engine.exports.templates import render
from engine.files import replacing
from engine.pages.assembly import Report
from engine.pages.blocks import Chart, rows_of_blocks


def _embedded(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture(chart, "svg")).decode("ascii")


def write_html(report: Report, path: Path) -> list[str]:
    helpers = {"rows_of_blocks": rows_of_blocks, "embedded": _embedded, "kind": lambda block: type(block).__name__}
    page = render("report.html", report=report, **helpers)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return note_on_letters(letters_of(report, only_charts=True), "a chart")
