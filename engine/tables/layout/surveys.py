"""The extra header rows of survey tools."""

import re

from engine.base.wording import name_key
from engine.tables.layout.found import Layout, Row

_NO_NAME = ("response", "open-ended response")  # What SurveyMonkey writes under a question with one answer.


def survey_layout(rows: list[Row], first: int) -> Layout | None:
    """`rows` are the sheet's first three, from position `first`."""
    if len(rows) < 3 or len(rows[0]) < 2:
        return None
    return _qualtrics(rows, first) or _surveymonkey(rows[0], rows[1], first)


def _qualtrics(rows: list[Row], first: int) -> Layout | None:
    """Short names, then the questions, and in a CSV the ids for importing."""
    names, questions, third = rows
    has_ids = sum(bool(re.match(r"""\{["']ImportId""", cell)) for cell in third) * 2 > len(third)
    spelt_out = sum(
        name != text and name_key(name) == name_key(text).replace(" ", "") for name, text in zip(names, questions)
    )
    if not (has_ids or spelt_out >= 2 or (names[0], questions[0]) == ("V1", "ResponseID")):
        return None
    skipped = {first + 1: "the survey's questions"} | ({first + 2: "the survey's import ids"} if has_ids else {})
    return Layout(first, names, first + 1 + len(skipped), skipped)


def _surveymonkey(questions: Row, answers: Row, first: int) -> Layout | None:
    """Each question stands over its first answer. The respondent's details have nothing beneath them."""
    if (
        not questions[0]
        or answers[0]
        or not any(answers)
        or any(re.fullmatch(r"[\d/:. -]{6,}", cell) for cell in answers)
    ):
        return None
    is_marked = any(name_key(cell) in _NO_NAME for cell in answers)
    if not (is_marked or name_key(questions[0]).replace("_", " ") in ("respondent id", "respondentid")):
        return None
    headings, question = [], ""
    for above, below in zip(questions, answers):
        question = above or (question if below else "")
        headings.append(question if name_key(below) in _NO_NAME else f"{question} {below}".strip())
    return Layout(
        first, headings, first + 2, {first + 1: "the lower row of a two-row header, joined to the names above"}
    )
