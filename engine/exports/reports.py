"""Writing a report in the form that its file name asks for."""

from pathlib import Path

from engine.content.focus import Focus
from engine.content.pages import report
from engine.exports.formats import REPORT_FORMATS
from engine.files import check_output


def write_report(focus: Focus, path: Path) -> list[str]:
    """Returns notes for the user. Each writer is imported only when needed, since all are slow to load."""
    check_output(path, REPORT_FORMATS, focus.original.source_paths)
    match path.suffix.lower():
        case ".py":
            from engine.exports.script import write_script

            return write_script(focus.original, focus.result, path)
        case ".html":
            from engine.exports.html import write_html

            write_html(report(focus), path)
        case ".pdf":
            from engine.exports.pdf import write_pdf

            write_pdf(report(focus), path)
        case ".xlsx":
            from engine.exports.workbook import write_workbook

            write_workbook(report(focus), focus, path)
    return []
