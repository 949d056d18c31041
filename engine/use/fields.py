"""What a form needs to know of a model's columns. Free of heavy imports, for the window."""

from dataclasses import dataclass

from engine.base.column_kinds import Kind

Value = float | str | None  # A number, a date in seconds since 1970, a label, or a blank.


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    unit: str
    typical: Value
    labels: tuple[str, ...]


LASTED = "already_lasted"  # The field, and the column of a scored file, that holds the time so far.


@dataclass(frozen=True)
class Lasted:
    """Where a model of durations is to count from, and how far."""

    column: str | None = None  # Of times so far, or of start dates. With none, each row is just beginning.
    as_of: str | None = None
    within: float | None = None


FROM_THE_START = Lasted()
