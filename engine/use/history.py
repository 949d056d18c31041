"""Which model a project has chosen, and each check of it. Free of heavy imports, for the window."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pick:
    run: int  # Its place among the project's runs.
    candidate: str  # Its id.
    date: str  # In ISO form.
    is_pinned: bool = True  # Otherwise it is only the newest run's best, and gives way to the next run's.


@dataclass(frozen=True)
class Shift:
    column: str
    message: str
    size: float  # The largest change in a share of the rows.
    weight: float  # The model's share of leaning on the column.


@dataclass(frozen=True)
class Check:
    date: str
    file: str
    checksum: str
    model: str  # Its name, target and date.
    rows: int
    outcomes: int  # The rows that had one.
    verdict: str
    achieved: tuple[float, float | None, float | None] | None  # The watched metric, with its limits.
    shifted: tuple[Shift, ...]


def with_check(checks: tuple[Check, ...], new: Check) -> tuple[Check, ...]:
    """In the order of their dates. Checking the same file with the same model again replaces the earlier check."""
    others = (check for check in checks if (check.checksum, check.model) != (new.checksum, new.model))
    return tuple(sorted((*others, new), key=lambda check: check.date))
