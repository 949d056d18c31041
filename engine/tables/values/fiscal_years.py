"""Years that run across two calendar years, such as 2006/07, or that are marked as fiscal, such as FY2007."""

import re
from collections.abc import Iterable

_PARTS = re.compile(r"(?i)((?:fy|sy|ay)[ '-]?)?((?:19|20)?\d\d)(?:( ?[-/\N{EN DASH}] ?)((?:19|20)?\d\d))?")


def fiscal_year(text: str) -> int | None:
    """The first year that it names."""
    if not (found := _PARTS.fullmatch(text.strip())) or not (found[1] or found[4]):
        return None
    year = int(found[2]) + (0 if len(found[2]) == 4 else 2000 if int(found[2]) < 60 else 1900)
    return year if not found[4] or str(year + 1).endswith(found[4]) else None


def are_fiscal_years(texts: Iterable[str]) -> bool:
    """Read as months, 2000-01 and 2001-02 would be thirteen apart."""
    years = set()
    for text in texts:
        if (year := fiscal_year(text)) is None:
            return False
        years.add(year)
    return len(years) > 1


def written_like(example: str, year: int) -> str:
    found = _PARTS.fullmatch(example.strip())
    assert found
    second = found[3] + str(year + 1)[-len(found[4]) :] if found[4] else ""
    return f"{found[1] or ''}{str(year)[-len(found[2]) :]}{second}"
