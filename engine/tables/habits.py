"""How a column's cells were read. It is kept with the column, so that a later file can be read in the same way."""

from dataclasses import dataclass

DURATION = "h:mm:ss"  # The unit of a column of seconds that was written with colons or words.

Labels = tuple[tuple[str, str], ...]  # Each code of an SPSS, Stata or SAS column, with its label.


@dataclass(frozen=True)
class Habits:
    decimal: str | None = None
    date_order: str | None = None
    unit: str = ""
    has_scales: bool = False  # Whether k and M were thousands and millions.
    negative: str = ""  # Which of DR and CR stood for a minus sign.
    na_is_missing: bool = False
    labels: Labels = ()
    is_outdated: bool = False  # An earlier release read these cells to other values than this one would.
    has_words: bool = False  # It is free text, or lists answers, and the user wants its words as inputs.
    names_the_file: bool = False  # Stacking added it.
    is_key: bool = False  # A summary was grouped by it, and most of its values now have one row.
    part_periods: tuple[float, ...] = ()  # Those of its dates whose periods a summary's rows covered only in part.
    days_ahead: int = 0  # Of the dates at which a ledger's history stands: how far its outcomes look.
