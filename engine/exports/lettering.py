"""The letters of a report, and what to say of those that no font has."""

from engine.charts.drawing import words_of
from engine.charts.fonts import fonts_for
from engine.pages.assembly import Report
from engine.pages.blocks import Chart
from engine.wording import quoted


def letters_of(report: Report, only_charts: bool = False) -> set[str]:
    blocks = [block for section in report.sections for block in section.blocks]
    texts = [words_of(block) for block in blocks if isinstance(block, Chart)]
    if not only_charts:
        texts += [report.title, report.byline, report.note]
        texts += [repr(block) for block in blocks if not isinstance(block, Chart)]
    return set("".join(texts))


def note_on_letters(letters: set[str], where: str) -> list[str]:
    lacking = fonts_for(letters)[1]
    note = f"No font on this computer has {quoted(lacking, 5)}, so {where} lacks them. A workbook report has them all."
    return [note] if lacking else []
