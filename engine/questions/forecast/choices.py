"""A forecast's own choices, as its stages read them."""

from dataclasses import dataclass, replace
from typing import Any

from engine.study.choices import Study
from engine.tables.periods.gridding import Gridded, Gridding, gridded
from engine.tables.table import Table


@dataclass(frozen=True)
class Asked(Gridding):
    horizon: int = 0
    season: int | None = None  # Its length, where the times do not give it.
    country: str = ""  # Whose holidays count.
    totals: bool = False  # The saved forecast has them. They are made in any case, where the target adds up.
    ignore: tuple[str, ...] = ()  # Marks of periods that are not to be learnt from.


def asked(study: Study) -> Asked:
    own: dict[str, Any] = dict((*study.roles, *study.settings))
    return Asked(study.scheme.time or "", **own)


def gridding_of(study: Study) -> Gridding:
    """It depends on neither the horizon nor the tests."""
    return replace(asked(study), horizon=0, season=None, country="", totals=False, ignore=())


def grid_of(table: Table, study: Study) -> Gridded:
    return gridded(table, study.target, gridding_of(study))
