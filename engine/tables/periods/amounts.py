"""What kind of figure a series holds, which says whether it has a limit and whether its sums mean anything."""

from engine.base.wording import name_words
from engine.tables.table import Column

_SHARES = {"share", "percent", "percentage", "pct", "proportion", "fraction", "occupancy", "utilisation", "utilization"}
_AVERAGES = {"price", "rate", "ratio", "index", "mean", "median", "average", "avg", "per", "score", "speed", "yield"}
_AVERAGES |= {"temperature", "temp", "pressure", "humidity", "age", "cpi", "close", "min", "max"}
_STOCKS = {"stock", "inventory", "balance", "headcount", "population", "pop", "level", "listings", "subscribers"}
_STOCKS |= {"employees", "employed", "unemployed", "members", "pupils", "students", "enrolment", "backlog"}


def _words(column: Column) -> set[str]:
    return {*name_words(column.name), *["percent"] * ("%" in column.name)}


def ceiling_of(column: Column) -> float | None:
    """That of a share: 1, or 100."""
    low, high = column.span
    is_named = bool(_words(column) & _SHARES) and not _words(column) & {"price", "per", "change", "growth"}
    if low < 0 or not (is_named or column.habits.unit == "%" or ("rate" in _words(column) and high <= 1)):
        return None
    if "exchange" in _words(column) or (column.habits.unit == "%" and high > 1):
        return None
    return 1.0 if high <= 1 else 100.0 if high <= 100 else None


def adds_up_over_series(column: Column) -> bool:
    return column.habits.unit != "%" and not _words(column) & (_SHARES | _AVERAGES)


def adds_up_over_time(column: Column) -> bool:
    """Sales do, but a stock that is counted each month does not."""
    return adds_up_over_series(column) and not _words(column) & _STOCKS
