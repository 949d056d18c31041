"""Where the table is in a sheet."""

from dataclasses import dataclass, field

Row = list[str]


@dataclass
class Layout:
    header: int | None  # Positions count from 0.
    headings: Row  # As the file spells them.
    start: int
    skipped: dict[int, str] = field(default_factory=dict)  # Position to reason.
    notes: list[str] = field(default_factory=list)
