"""The step that turns a ledger into a row for each customer and past date, and the columns that it makes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from engine.base.wording import counted, name_key, unused_name

AS_OF, NEXT_ANY, NEXT_COUNT, NEXT_SUM = "as of", "next_any", "next_count", "next_sum_"
MOST_AHEAD = 3_660
_LONG = 4  # Look-aheads, in the longest window.
_MOST_STUDIED = 3  # Amounts. Any other has only what its yardstick needs.

Measured = Literal[
    "as of", "since first", "since last", "gap", "sum", "rate", "mean", "trend", "active", "expected", "commonest",
    "variety", "fact", "any ahead", "sum ahead",
]  # fmt: skip


@dataclass(frozen=True)
class Figure:
    """One column of the table. A sum with no column counts transactions, and a mean with no days takes them all."""

    name: str
    measured: Measured
    column: str = ""
    days: int = 0

    @property
    def is_outcome(self) -> bool:
        return self.measured in ("any ahead", "sum ahead")

    @property
    def grows(self) -> bool:
        """Whether it is bound to pass its training range as the ledger gets longer."""
        return self.measured in ("as of", "since first", "since last", "gap", "active", "variety")


@dataclass(frozen=True)
class History:
    """Each row stands at the end of a day. Its inputs come from up to then, and its outcomes from the days after."""

    customer: str
    date: str
    ahead: int  # Days.
    amounts: tuple[str, ...] = ()  # The main one is first.
    categories: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()  # Columns in which each customer has one value.
    refunds: tuple[str, ...] = ()  # A row that is below zero in one of these is no visit.
    drops_copies: bool = False
    # In a model: the first and the last day, since 1970, that it learnt from. The step then stands at a ledger's end.
    learnt: tuple[int, int] | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return self.customer, self.date, *self.amounts, *self.categories, *self.facts

    @property
    def period(self) -> str:
        return counted(self.ahead, "day")

    @property
    def look_back(self) -> int:
        return _LONG * self.ahead

    @cached_property
    def figures(self) -> tuple[Figure, ...]:
        taken = {name_key(self.customer)}
        return tuple(Figure(unused_name(name, taken), *rest) for name, *rest in self._asked())

    def _asked(self) -> list[tuple]:
        """No total since the start is among them: it would mean less at an early date than at a late one."""
        windows = [days for days in (self.ahead // 3, self.ahead) if days >= min(7, self.ahead)]

        def sums(noun: str, column: str, windows: list[int]) -> list[tuple]:
            return [(f"{noun}, last {counted(days, 'day')}", "sum", column, days) for days in windows]

        def trend(noun: str, column: str) -> tuple:
            return f"{noun}, change on the {self.period} before", "trend", column, self.ahead

        def rate(noun: str, column: str) -> tuple:
            return f"{noun} per {self.period}, over the last {self.look_back:,}", "rate", column, self.look_back

        asked: list[tuple] = [
            (AS_OF, "as of"),
            (NEXT_ANY, "any ahead"),
            (NEXT_COUNT, "sum ahead"),
            *((NEXT_SUM + name, "sum ahead", name) for name in self.amounts),
            ("days since the first transaction", "since first"),
            (f"days as a customer, up to {self.ahead:,}", "since first", "", self.ahead),
            ("days since the last transaction", "since last"),
            ("usual gap in days", "gap"),
            *sums("transactions", "", windows),
            rate("transactions", ""),
            trend("transactions", ""),
            ("chance of still being active", "active"),
            ("transactions at their own pace", "expected"),
        ]
        for place, name in enumerate(self.amounts):
            asked += sums(name, name, [self.ahead] if place else windows)
            if place < _MOST_STUDIED:
                asked += [(f"{name}, average so far", "mean", name), (f"{name} at their own pace", "expected", name)]
            if not place:
                asked += [(f"{name}, average of the last {self.period}", "mean", name, self.ahead), trend(name, name)]
                asked += [rate(name, name)]
        for name in self.categories:
            asked += [(f"{name}, commonest", "commonest", name), (f"{name}, how many different", "variety", name)]
        return [*asked, *((name, "fact", name) for name in self.facts)]

    @property
    def as_of(self) -> str:
        return self.figures[0].name

    @property
    def outcomes(self) -> list[str]:
        return [one.name for one in self.figures if one.is_outcome]

    @property
    def clocks(self) -> list[str]:
        """The columns that mostly tell the table's few dates apart, so that a model would learn those by heart."""
        return [one.name for one in self.figures if one.measured in ("as of", "since first") and not one.days]

    @property
    def known_in_time(self) -> list[str]:
        """The inputs that cannot hold anything later than their row's date. A fact has no date, so it can."""
        return [one.name for one in self.figures if not one.is_outcome and one.measured != "fact"]

    def outcome(self, name: str) -> Figure | None:
        return next((one for one in self.figures if one.is_outcome and name_key(one.name) == name_key(name)), None)

    def one_period_back(self, outcome: Figure) -> str:
        """The input that holds what this outcome was in the days before."""
        wanted = "sum", outcome.column, self.ahead
        return next(one.name for one in self.figures if (one.measured, one.column, one.days) == wanted)

    def outcome_words(self, outcome: Figure) -> str:
        if outcome.measured == "any ahead":
            return f"return within {self.period}"
        return f"{outcome.column or 'transactions'} in the next {self.period}"

    def __str__(self) -> str:
        return f"Make a row for each {self.customer} at past dates of {self.date}, looking {self.period} ahead"
