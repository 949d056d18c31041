"""Reading how long each row has lasted, and whether it has ended."""

from dataclasses import replace
from datetime import date

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, name_words, quoted
from engine.study.lasting import ENDING_WORDS, NO_WORDS, OPEN_WORDS, UNITS, YES_WORDS, Lasting
from engine.tables.table import SECONDS_PER_DAY, Column, Table, iso_date, number_column
from engine.tables.values.label_matching import find_label

MOST_STATES = 12
_JUST_BEGUN = 1e-9  # Zero has no sign.
_MOST_STRAYS, _STRAY_GAP = 3, 0.25  # Of the span of the other dates.


def states_of(event: Column) -> tuple[list[str], np.ndarray]:
    """Its different values, and each row's place among them, with -1 for a blank."""
    distinct = np.unique(event.values[event.present])
    labels = [f"{value:.15g}" if event.levels is None else event.labels[value] for value in distinct]
    return labels, np.where(event.present, distinct.searchsorted(event.values), -1)


def usual_ending(event: Column) -> str | None:
    """The value that means "ended", if that is beyond doubt. A date needs none."""
    if event.kind == "date":
        return None
    if not 0 < event.distinct <= MOST_STATES:
        message = f'"{event.name}" has {counted(event.distinct, "different value")}, so it cannot say what has ended.'
        raise UserError(message, "Choose a column of yes and no, or of 1 and 0.", "event")
    labels = states_of(event)[0]
    words = {label: set(name_words(label)) for label in labels}
    is_turned = OPEN_WORDS.intersection(name_words(event.name)) and not any(
        own & ENDING_WORDS for own in words.values()
    )
    is_open = {label: bool(own & (OPEN_WORDS | NO_WORDS | {"not"})) for label, own in words.items()}
    others = [label for label in labels if not is_open[label]]
    if len(others) == 1 and not is_turned and (len(labels) > 1 or event.missing or _is_ending(others[0])):
        return others[0]
    if (
        len(labels) == 2
        and len(others) == 2
        and len(named := [one for one in labels if words[one] & ENDING_WORDS]) == 1
    ):
        return named[0]
    if not others and not is_turned:
        raise UserError(f'By "{event.name}", no row has ended, so there is nothing to learn from.', setting="event")
    message = f'It is not clear which value of "{event.name}" means that a row has ended: it has {quoted(labels)}.'
    raise UserError(message, "Choose that value (--positive).", "positive")


def _is_ending(label: str) -> bool:
    return bool(set(name_words(label)) & (YES_WORDS | ENDING_WORDS))


def endings_of(event: Column, ended: str | None) -> np.ndarray:
    """1 for a row that has ended, 0 for one that has not, and NaN where that is not known.

    Where nothing else says "not yet", a blank does.
    """
    if ended is None:
        return event.present.astype(float)
    labels, places = states_of(event)
    has_ended = (places == find_label(ended, labels)) & event.present
    return np.where(event.present | has_ended[event.present].all(), has_ended, np.nan)


def unit_of(column: Column) -> str:
    if column.is_duration:
        return "second"
    words = [word.removesuffix("s") for word in name_words(f"{column.habits.unit} {column.name}")]
    return next((word for word in words if word in UNITS and word != "second"), "")


def last_day(table: Table, names: list[str]) -> str:
    """The latest date in these columns, but for one that is still to come, or far after all the others."""
    seconds = np.concatenate([table.column(name).values for name in names])
    days = np.sort(seconds[seconds < _seconds(date.today().isoformat()) + SECONDS_PER_DAY])
    if not len(days):
        raise UserError(f"{quoted(names)} hold no date that has passed.", "Say when the table stands (--as-of).")
    for count in range(min(_MOST_STRAYS, len(days) // 50), 0, -1):
        if days[-count] - days[-count - 1] > _STRAY_GAP * (days[-count - 1] - days[0]) > 0:
            return iso_date(days[-count - 1])[:10]
    return iso_date(days[-1])[:10]


def standing(table: Table, lasting: Lasting) -> Lasting:
    """With the day that the table stands at, if it has dates."""
    if not lasting.start:
        return lasting
    names = [name for name in (lasting.start, lasting.target) if table.has(name)]
    return replace(lasting, as_of=iso_date(_seconds(lasting.as_of or last_day(table, names)))[:10])


def _seconds(day: str) -> float:
    try:
        return float((date.fromisoformat(day.strip()) - date(1970, 1, 1)).days * SECONDS_PER_DAY)
    except ValueError as error:
        raise UserError(f'"{day}" is not a date such as 2024-12-31.', setting="as_of") from error


def days_since(start: Column, as_of: str) -> np.ndarray:
    """NaN for a row that had not begun. One that began during that day has only just."""
    days = (_seconds(as_of) - start.values) / SECONDS_PER_DAY
    return np.where(days > -1, np.maximum(days, 0), np.nan)


def lives_of(table: Table, lasting: Lasting) -> Column:
    """An ended row's length, and minus an unfinished one's so far. It is blank where that is not known."""
    target = table.column(lasting.target, "target")
    endings = endings_of(table.column(lasting.event, "event"), lasting.ended) if lasting.event else None
    if lasting.start:
        lengths, endings = _between_dates(table, standing(table, lasting), endings)
    elif target.kind != "number":
        remedy = "Choose the date that each row began (--start)." if target.kind == "date" else "Choose its length."
        raise UserError(f'"{target.name}" holds no lengths of time.', remedy, "target")
    else:
        lengths = target.values
        _refuse(table, lengths < 0, f'"{target.name}" is below zero')
    assert endings is not None
    lives = np.where(endings == 1, np.abs(lengths), -np.maximum(lengths, _JUST_BEGUN))
    return number_column(target.name, np.where(np.isnan(endings), np.nan, lives))


def _between_dates(table: Table, lasting: Lasting, endings: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    start, end = (table.column(name or "", "target") for name in (lasting.start, lasting.target))
    for column in (one for one in (start, end) if one.kind != "date" and one.present.any()):
        remedy = 'Make it a date (--dates): words such as "open" then count as blanks.'
        raise UserError(f'"{column.name}" does not hold dates.', remedy, "target")
    ends, as_of = np.where(end.present, end.values, np.nan), lasting.as_of or ""
    # An end with no time of day may be on the day of a start that has one.
    ends = np.where(ends == start.values // SECONDS_PER_DAY * SECONDS_PER_DAY, start.values, ends)
    _refuse(table, ends < start.values, f'"{end.name}" is before "{start.name}"')
    has_end = ends < _seconds(as_of) + SECONDS_PER_DAY
    lengths = np.where(has_end, (ends - start.values) / SECONDS_PER_DAY, days_since(start, as_of))
    if endings is None:
        return lengths, has_end.astype(float)
    return lengths, np.where((endings == 1) & ~end.present, np.nan, endings * has_end)


def _refuse(table: Table, is_wrong: np.ndarray, fault: str) -> None:
    if is_wrong.any():
        rows = f"{counted(int(is_wrong.sum()), 'row')}, such as {table.row_name(int(is_wrong.argmax()))}"
        raise UserError(f"{fault} in {rows}.", "Correct those rows, or drop them with a step.", "target")
