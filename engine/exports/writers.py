"""A report in the form that its file's name asks for. Each writer is loaded only when needed, since all are slow to."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from engine.exports.formats import PAGE_FORMATS
from engine.pages.blocks import Axis, Chart, Report, Section, Series
from engine.system.files import check_output
from engine.system.leftovers import sweep
from engine.system.processes import SPAWN, follow_parent, kill_processes, usable_cores

_helpers: list[ProcessPoolExecutor] = []


def write_pages(
    pages: Report, path: Path, sources: Sequence[str] = (), sheets: Callable[[], dict[str, Any]] = dict
) -> list[str]:
    check_output(path, PAGE_FORMATS, sources)
    if path.suffix.lower() == ".xlsx":
        from engine.exports.workbook.report import write_workbook

        return write_workbook(pages, path, sheets())
    for helper in _helpers:
        with suppress(BrokenProcessPool):
            return helper.submit(_write_drawn, pages, path).result()
    return _write_drawn(pages, path)


def _write_drawn(pages: Report, path: Path) -> list[str]:
    match path.suffix.lower():
        case ".html":
            from engine.exports.html import write_html

            return write_html(pages, path)
        case ".pdf":
            from engine.exports.pdf.document import write_pdf

            return write_pdf(pages, path)
    from engine.exports.deck.presentation import write_deck

    return write_deck(pages, path)


def proof_pages(pages: Report, pixels_across: int) -> tuple[list[bytes], int]:
    from engine.exports.pdf.proofs import proofs_of

    return proofs_of(pages, pixels_across)


def warm_up_reports() -> None:
    """The first PDF loads fonts and libraries, which takes longer than a whole report."""
    chart = Chart("Title", Axis("x"), Axis("y"), [Series("line", [0, 1], [0, 1], "line")])
    proof_pages(Report("Title", "", "", "", [Section("data", "Data", [chart])]), 50)


@contextmanager
def getting_ready_for(reports: Iterable[Path]) -> Iterator[None]:
    """Another process loads what draws them, while this one loads and runs the study."""
    is_drawn = any(path.suffix.lower() in PAGE_FORMATS.keys() - {".xlsx"} for path in reports)
    if is_drawn and usable_cores() > 1 and "matplotlib" not in sys.modules:
        _helpers.append(ProcessPoolExecutor(1, SPAWN, follow_parent))
        _helpers[-1].submit(warm_up_reports)
    try:
        yield
    finally:
        while _helpers:
            kill_processes(_helpers.pop())
            sweep()  # It may have been stopped with a draft half written.
