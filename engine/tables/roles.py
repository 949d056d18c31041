"""Which columns make sensible inputs."""

import numpy as np

from engine.tables.table import Column, Table
from engine.wording import name_words

_ID_WORDS = {"id", "key", "index", "row", "rownames", "rowid", "rownum", "uuid", "#", "no", "nr", "unnamed", "serial"}
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "postal", "plz", "sku", "store", "branch", "dept", "region"}
_CODE_WORDS |= {"department", "type", "category", "class", "group", "site", "no", "nr", "key", "flight", "district"}
_TIME_WORDS = {"year", "date", "timestamp", "period", "week", "day", "month", "quarter"}
_QUALIFIERS = {"no", "nr", "num", "number", "index", "id", "fiscal", "calendar", "iso"}


def reason_to_leave_out(column: Column) -> str | None:
    """Why a column is no input unless the user asks for it."""
    if column.missing == len(column.values):
        return "it is empty"
    head = column.values[:100]
    varies = (head[1:] != head[:-1])[head[1:] == head[1:]].any() and not column.missing
    if not varies and column.distinct == 1 and not (column.missing and column.levels is not None):
        return "it has the same value in every row"
    if column.kind == "text":
        return "it is free text or an id, different in nearly every row"
    if column.kind == "number" and _is_row_id(column):
        return "it only numbers the rows"
    return None


def unfit_columns(table: Table) -> dict[str, str | None]:
    return {column.name: reason_to_leave_out(column) for column in table.columns}


def _is_row_id(column: Column) -> bool:
    if len(column.values) < 5 or column.missing or not is_whole(column.values):
        return False
    words = name_words(column.name)
    named_so = not words or bool(_ID_WORDS & {words[0], words[-1]}) or column.heading == ""
    counts_rows = len(column.values) >= 20 and column.values[0] in (0, 1) and (np.diff(column.values) == 1).all()
    return bool(counts_rows or (named_so and words[:2] != ["no", "of"] and column.distinct == len(column.values)))


def looks_like_codes(column: Column) -> bool:
    """Whether these numbers probably stand for places or things, and are better read as categories."""
    words = name_words(column.name)
    if column.kind != "number" or not words or words[-1] not in _CODE_WORDS or not is_whole(column.values):
        return False
    return 2 < column.distinct < len(column.values) - column.missing


def is_label(column: Column) -> bool:
    """Whether its values could name things."""
    return column.levels is not None or (column.kind == "number" and is_whole(column.values))


def names_a_time(column: Column) -> bool:
    words = set(name_words(column.name)) - _QUALIFIERS
    return column.kind == "date" or (column.kind == "number" and len(words) == 1 and words <= _TIME_WORDS)


def is_whole(values: np.ndarray) -> bool:
    return not ((np.floor(values[:100]) < values[:100]).any() or (np.floor(values) < values).any())
