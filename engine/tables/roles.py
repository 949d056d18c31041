"""Which columns make sensible inputs."""

import numpy as np

from engine.base.wording import name_words
from engine.tables.table import Column, Table

_ID_WORDS = {"id", "rownames", "rowid", "rownum", "uuid", "#", "unnamed"}
_ID_ENDINGS = {"key", "no", "nr", "serial"}  # But "key rate" and "no claims" are measurements.
_ROW_WORDS = {
    "index",
    "row",
    "record",
    "line",
    "number",
    "num",
    "serial",
    "key",
    "no",
    "nr",
}  # Only with no other word.
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "postal", "plz", "sku", "store", "branch", "dept", "region"}
_CODE_WORDS |= {"department", "type", "category", "class", "group", "site", "no", "nr", "key", "flight", "district"}
_TIME_WORDS = {"year", "date", "timestamp", "period", "week", "day", "month", "quarter"}
SUBJECT_WORDS = {
    "subject",
    "patient",
    "customer",
    "client",
    "user",
    "person",
    "participant",
    "student",
    "pupil",
    "member",
}
SUBJECT_WORDS |= {"employee", "household", "account", "device", "animal", "respondent", "player", "id", "pid", "uid"}
_ORIGIN_WORDS = {"birth", "born", "dob", "built", "founded"}
_QUALIFIERS = {"no", "nr", "num", "number", "index", "id", "fiscal", "calendar", "iso"}


def reason_to_leave_out(column: Column) -> str | None:
    """Why a column is no input unless the user asks for it."""
    if column.missing == len(column.values):
        return "it is empty"
    if _has_one_value(column) and not column.missing:
        return "it has the same value in every row"
    if _has_one_value(column) and column.levels is None and not is_tick_box(column):
        return "it has only one value, apart from blanks"
    if column.habits.names_the_file:
        return "it only names the file that each row came from"
    if column.habits.is_key:
        return "it names the group that each row summarises"
    if column.kind == "text" and not column.habits.has_words:
        return "it is free text or an id, different in nearly every row"
    if column.kind == "number" and is_row_id(column):
        return "it only numbers the rows"
    return None


def is_tick_box(column: Column) -> bool:
    """Saved as 1 or a blank, or by Access as -1."""
    return column.kind == "number" and _has_one_value(column) and column.missing > 0 and abs(column.span[0]) == 1


def _has_one_value(column: Column) -> bool:
    head = column.values[:100]
    head = head[head >= 0] if column.levels is not None else head[head == head]
    return not (head != head[:1]).any() and column.distinct == 1


def unfit_columns(table: Table) -> dict[str, str | None]:
    return {column.name: reason_to_leave_out(column) for column in table.columns}


def is_row_id(column: Column) -> bool:
    if len(column.values) < 5 or column.missing or not is_whole(column.values):
        return False
    words = name_words(column.name)
    is_of_rows = set(words) <= _ROW_WORDS and bool({"index", "row", "serial"} & set(words))
    named_so = not words or bool(_ID_WORDS & {words[0], words[-1]}) or words[-1] in _ID_ENDINGS or is_of_rows
    named_so = named_so or column.heading == ""
    counts_rows = len(column.values) >= 20 and column.values[0] in (0, 1) and (np.diff(column.values) == 1).all()
    return bool(counts_rows or (named_so and column.distinct == len(column.values)))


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


def names_an_origin(column: Column) -> bool:
    """Such as a date of birth, which does not say when its row was observed."""
    return bool(_ORIGIN_WORDS.intersection(name_words(column.name)))


def dates_an_event(column: Column) -> bool:
    return column.kind == "date" and not names_an_origin(column)


def is_whole(values: np.ndarray) -> bool:
    return not ((np.floor(values[:100]) < values[:100]).any() or (np.floor(values) < values).any())


def naming_column(table: Table) -> Column | None:
    """The one that a reader would know each row by: an id, or else a short label that no other row has."""

    def is_own_to_each_row(column: Column) -> bool:
        if column.levels is None or column.habits.has_words or len(column.levels) < 0.95 * len(table):
            return False
        return all(len(label) <= 40 for label in column.levels[:50].to_pylist())

    numbered = (one for one in table.columns if one.kind == "number" and is_row_id(one))
    labelled = [column for column in table.columns if is_own_to_each_row(column)]
    ids = [*labelled, *numbered]
    return next((one for one in ids if _ID_WORDS & set(name_words(one.name))), next(iter(ids), None))
