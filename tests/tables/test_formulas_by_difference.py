"""Seeded formulas over awkward cells, beside LibreOffice's answers. Only the manual's differences are let through."""

import random
import re
import shutil
from datetime import datetime, time, timedelta

import pytest

from engine.base.errors import UserError
from engine.study.steps import Step
from engine.tables.reader import read_table
from engine.tables.steps import apply_steps
from engine.tables.steps.derived import by_formula
from tests.tables.calc import workbook_of, worked_out

DAYS = "2024-02-29 2023-12-20 2021-01-03 2020-01-31 1999-07-04 2024-06-30 2000-03-01 2019-10-06 2022-05-15 2023-08-31"
COLUMNS = {
    "a": [2.5, -2.5, 0, 1234.567, None, -0.1, 7, 0.3, 12, None],
    "b": [2, 3, 5, -4, 0, None, 7, 0.1, "#N/A", None],
    "big": [400_000_000_000_000 + step for step in (1, 2, 1, 0, 9, 1, 3, 4, 5, 6)],
    "twin": [400_000_000_000_000 + step for step in (2, 2, 0, 1, 9, 3, 3, 5, 5, 7)],
    "s": ["EU", "eu west", "New  York", None, "Zoe", "a7b", "x12y", "eu", "#N/A", "US"],
    "mixed": [12, "abc", 7, "xyz", "foo", None, 0.5, "abc", -3, "EU"],
    "d": [None if at == 3 else datetime.fromisoformat(day) for at, day in enumerate(DAYS.split())],
    "e": [datetime(2025, month, 28, 2 * month + 3, 45, 30) for month in range(1, 11)],
    "start": [time(*parts) for parts in [(8, 30), (0, 0), (23, 5), (6, 30, 15), (12, 0)]] * 2,
    "length": [None, *(timedelta(seconds=size) for size in (90, 3600, 7200, 93_600, 59, 0, 30_600, 45, 86_399))],
}
# N is a number, T text, L a condition, D a date and H a time. The forms before the first "||" end the nesting.
FORMS = {
    "N": "[a] | [a] | [b] | [b] | 0 | 1 | 2 | -3 | 0.5 | 10% || (N+N) | (N-N) | N*N | N/(N) | (N)^2 | -(N) | ROUND(N,1)"
    " | ROUNDUP(N,0) | ROUNDDOWN(N,1) | INT(N) | TRUNC(N) | MOD(N,3) | ABS(N) | SIGN(N) | SQRT(N) | LN(N) | LOG10(N)"
    " | MIN(N,N) | MAX(N,N,N) | SUM(N,N) | AVERAGE(N,N) | SUM([mixed],N) | MAX([mixed],N) | AVERAGE([mixed],[a])"
    " | ([mixed]+N) | N([a]) | N([mixed]) | IF(ISNUMBER([mixed]),[mixed],N) | IF(L,N,N) | IFERROR(N,N) | IFS(L,N,L,N)"
    ' | SWITCH(N,0,N,2,N) | SWITCH(T,"eu",N,N) | (L)*N | LEN(T) | FIND("e",T) | SEARCH("E",T) | VALUE(MID(T,2,1))'
    " | YEAR(D) | MONTH(D) | DAY(D) | WEEKDAY(D,2) | ISOWEEKNUM(D) | (D-D) | DAYS(INT(D),INT(D)) | HOUR(D) | HOUR(H)"
    ' | MINUTE(H) | SECOND(H) | H*24 | (H-H)*1440 | H/(H) | HOUR("9:15 PM") | MOD([big],2) | ([big]-[twin])',
    "T": '[s] | [s] | "EU" | "x" | "" || (T&T) | (T&"-"&ROUND(N,2)) | LEFT(T,2) | RIGHT(T,1) | MID(T,2,3) | UPPER(T)'
    ' | TRIM(T) | SUBSTITUTE(T,"e","3") | IF(L,T,T) | IFERROR(T,T) | IFS(L,T) | SWITCH(T,"EU",T) | CONCAT(T,[mixed])'
    ' | TEXT(ABS(N),"0.00") | TEXT([mixed],"000") | TEXT(D,"yyyymmddhhmm") | TEXT(D,"d mmm yy") | TEXT(D,"hh.mm")'
    ' | TEXT(D,"m/d h:mm AM/PM") | TEXT(H,"hh:mm") | TEXT(H,"mm:ss") | TEXT(H,"[h]:mm:ss") | TEXT(D,"dddd")',
    "L": 'ISBLANK([a]) | ISBLANK([s]) | ISNUMBER([mixed]) | ISNUMBER([b]) | [big]=[twin] | [big]<[twin] | [a]=""'
    ' | [mixed]=12 | [s]<>"EU" || N>N | N=N | N<=N | N<>N | T=T | EXACT(T,T) | D>D | H<H | AND(L,L) | OR(L,L) | NOT(L)'
    ' | ISERROR(N) | ISERROR(T) | ISNUMBER(SEARCH("e",T))',
    "D": "[d] | [e] | DATE(2024,14,31) || (D+H) | (D+7) | EDATE(D,-1) | EOMONTH(D,1) | MAX(D,D) | IF(L,D,D) | INT(D)",
    "H": "[start] | [length] | TIME(25,30,0) || (H+H) | MAX(H-H,0) | SUM(H,H) | IF(L,H,H) | IFERROR(H,0)",
}


def formula(chance, kind, depth):
    ends, others = (part.split(" | ") for part in FORMS[kind].split(" || "))
    form = chance.choice(others if depth and chance.random() < 0.85 else ends)
    slot = r'(?<![\w"/])[NTLDH](?![\w("])|(?<=[N)]/)[NH](?![\w(])'
    return re.sub(slot, lambda found: formula(chance, found[0], max(depth - 1, 0)), form)


def answers(table, text):
    column = apply_steps(table, [Step(derivation=by_formula(table, "new", text))]).column("new")
    if column.levels is not None:
        return [cell if is_there else None for cell, is_there in zip(column.cells.to_pylist(), column.present)]
    days = column.values / 86_400 + 25_569 * (column.kind == "date")
    return [
        None if one != one else one for one in (days if column.kind == "date" or column.is_duration else column.values)
    ]


def agrees(ours, theirs):
    if ours is None or theirs is None:
        return ours is None and (theirs is None or not str(theirs).strip())
    if isinstance(ours, str):
        return ours == str(theirs) or (ours, theirs) in (("TRUE", 1), ("FALSE", 0))
    return not isinstance(theirs, str) and ours == pytest.approx(theirs, rel=1e-11, abs=1e-7)


def differences(formulas, folder):
    """And how many answers were compared."""
    workbook_of(COLUMNS).save(folder / "cells.xlsx")
    table, found, compared = read_table(folder / "cells.xlsx"), [], 0
    for text, expected in zip(formulas, worked_out(COLUMNS, formulas, folder), strict=True):
        try:
            given = answers(table, text)
        except UserError:
            continue
        for row, (ours, theirs) in enumerate(zip(given, expected, strict=True)):
            has_a_blank = any(COLUMNS[name][row] is None for name in COLUMNS if f"[{name}]" in text)
            compared += ours is not None
            if not agrees(ours, theirs) and not (ours is None and has_a_blank):
                found.append((text, row, ours, theirs))
    return found, compared


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_every_answer_is_libreoffices(tmp_path):
    chance = random.Random(0)
    formulas = [formula(chance, chance.choice("NNNTTLDH"), chance.choice([1, 2, 3])) for _ in range(3_000)]
    found, compared = differences(formulas, tmp_path)
    assert found == [] and compared > 20_000
