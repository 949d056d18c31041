"""Reading a column of durations."""

import numpy as np

from engine.tables.habits import DURATION, Habits
from engine.tables.table import Column
from engine.tables.values.cells import Cells
from engine.tables.values.durations import Durations, read_durations, starts_with_hours
from engine.tables.values.precedent import Precedent


def may_hold_durations(cells: Cells, precedent: Precedent | None) -> bool:
    sample = read_durations(cells.sample())
    is_expected = bool(precedent and precedent.habits.unit == DURATION and len(sample.seconds))
    return bool((is_expected or sample.is_compound.any()) and np.mean(~np.isnan(sample.seconds)) > 0.6)


def as_durations(cells: Cells, durations: Durations, precedent: Precedent | None) -> Column:
    seconds, short = durations.seconds, durations.has_two_parts
    notes = [f'"{cells.name}" holds times or durations, read as seconds: 0:01:30 is 90.']
    if short.any():
        is_hours = starts_with_hours(cells.name, durations)
        if is_hours is None and precedent:
            is_hours = precedent.spans(60 * seconds[short]).sum() > precedent.spans(seconds[short]).sum()
        elif is_hours is None:  # As Excel reads it, unless no day has that many hours.
            is_hours = seconds[short].max() < 24 * 60
        seconds = np.where(short & is_hours, 60 * seconds, seconds)
        parts = "hours and minutes" if is_hours else "minutes and seconds"
        notes.append(f'In "{cells.name}", {cells.example(short)} was read as {parts}.')
    notes += cells.note_missing(np.isnan(seconds))
    return cells.column("number", seconds[cells.text_of_row], notes, Habits(unit=DURATION))
