"""What was done to a table's rows to make equal periods of them."""

from collections.abc import Iterator

from engine.base.wording import counted
from engine.findings.warning import StudyWarning
from engine.tables.periods.gridding import Gridded


def period_notes(grid: Gridded, combine: str | None) -> Iterator[str]:
    """What is no reason for doubt."""
    calendar, found = grid.calendar, grid.mending
    if combine:
        yield f"The rows of each {calendar.unit} were {'added up' if combine == 'sum' else 'averaged'}."
    if found.closed.count:
        rows = counted(found.closed.count, "row")
        yield f"Left out, as that day or hour hardly ever has one: {rows} (the first: {found.closed.first})."
    if found.copies.count:
        periods = calendar.counted(found.copies.count)
        yield f"Repeated with the same value, and counted once: {periods} (the first: {found.copies.first})."
    if found.zeros.count:
        yield f"No row, so taken for zero: {calendar.counted(found.zeros.count)} (the first: {found.zeros.first})."
    if found.cut_first:
        yield f"The first {calendar.unit}, {found.cut_first}, was left out, because the rows start partway through it."


def period_warnings(grid: Gridded, target: str) -> Iterator[StudyWarning]:
    calendar, found = grid.calendar, grid.mending

    def have(count: int) -> str:
        return f"{calendar.counted(count)} {'has' if count == 1 else 'have'}"

    if found.repeats.count:
        message = f"{have(found.repeats.count)} repeated rows with different values (the first: "
        message += f"{found.repeats.first}), and their mean was used."
        yield StudyWarning("repeated-dates", message, "If they are parts of a total, add them up.")
    if found.gaps.count:
        message = f'{have(found.gaps.count)} no "{target}" (the first: {found.gaps.first}). '
        message += "Such a gap counts as not known: it is filled from its neighbours to learn from, and never scored."
        yield StudyWarning("gaps", message, values={"count": found.gaps.count})
    if found.holes.count:
        message = f'{counted(found.holes.count, "value")} of "{target}" {"is" if found.holes.count == 1 else "are"} '
        message += f"blank or missing (the first: {found.holes.first}), so a total may be too low."
        yield StudyWarning("partial-totals", message, "Fill them in, unless they are zeros.")
    if found.strays.count:
        message = f"Left out for being dated far from all the others: {counted(found.strays.count, 'row')} "
        yield StudyWarning("stray-dates", f"{message}(the first: {found.strays.first}).", "Correct the date.")
