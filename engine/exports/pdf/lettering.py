"""The letters of a report, and what to say of those that no font has."""

from engine.base.wording import quoted
from engine.charts.drawing import words_of
from engine.charts.fonts import fonts_for
from engine.pages.blocks import Chart, Report


def letters_of(report: Report) -> set[str]:
    blocks = (block for section in report.sections for block in section.blocks)
    texts = (words_of(block) if isinstance(block, Chart) else repr(block) for block in blocks)
    return set("".join([report.title, report.question, report.byline, report.note, *texts]))


def note_on_letters(letters: set[str]) -> list[str]:
    lacking = fonts_for(letters)[1]
    note = f"No font on this computer has {quoted(lacking, 5)}, so the PDF lacks them. The other forms have them."
    return [note] if lacking else []
