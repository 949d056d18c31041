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
