"""How long work tells its caller where it is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    # The metric, and each candidate's score on the splits so far. A function, since most of these are never shown.
    folds: Callable[[], tuple[str, Mapping[str, Sequence[float]]]] | None = None


Watcher = Callable[[Progress], None]


def unwatched(_: Progress) -> None:
    """The watcher of work that nobody waits for."""
