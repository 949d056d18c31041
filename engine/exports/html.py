"""The report as one web page that loads nothing from elsewhere."""

import base64
import hashlib
from pathlib import Path

from engine.charts.drawing import chart_height
from engine.charts.sketches import Sketch, sketch
from engine.charts.theme import LIGHT, TONES
from engine.exports.templates import render
from engine.pages.blocks import Chart, Report, rows_of_blocks
from engine.system.files import replacing

_HALF, _WHOLE = 312, 642  # Of the page's width, in points. A half is also about a phone's.
_LONGEST_NAME_IN_A_PAIR = 24


def _sketches(chart: Chart, row: list[Chart]) -> dict[str, Sketch]:
    """By their CSS classes. A chart that stands alone would shrink too far on a phone, so it is drawn twice."""
    height = max(map(chart_height, row))
    if row[1:]:
        return {"half": sketch(chart, _HALF, height)}
    return {
        "whole": sketch(chart, _WHOLE, height * (1 if chart.y.names else 1.15)),
        "narrow": sketch(chart, _HALF, height),
    }


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")


def write_html(report: Report, path: Path) -> list[str]:
    script = render("report.js")
    page = render(
        "report.html",
        report=report,
        logo=_base64(report.logo),
        style=render("report.css", theme=LIGHT, tones=TONES),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),  # So that no other script could run.
        rows_of=lambda blocks: rows_of_blocks(blocks, _LONGEST_NAME_IN_A_PAIR),
        sketches=_sketches,
        kind=lambda value: type(value).__name__,
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")
    return []
