"""What a forecast stores beyond what any run does."""

from typing import Literal

from engine.stored import records
from engine.stored.records import Array, Record


class TotalTests(Record):
    origins: Array
    rows: Array
    actual: Array


class TotalOutlook(Record):
    predicted: Array
    held: Array
    is_reconciled: bool


class Shock(Record):
    kind: Literal["spike", "dip", "closure", "shift", "launch", "end"]
    start: int
    stop: int
    usual: float


class SeriesShock(Record):
    series: int
    shock: Shock


class Span(Record):
    label: str
    start: int
    stop: int


class Outlook(Record):
    predicted: Array
    low: Array
    high: Array
    held: Array
    stand_ins: Array
    span_ends: Array | None = None
    totals: TotalOutlook | None = None


class Backtests(Record):
    steps: Array
    scales: Array
    periods: int
    totals: TotalTests | None = None


class Result(records.Result, kw_only=True):
    backtests: Backtests
    outlooks: dict[str, Outlook]
    leading_id: str
    hindsight: str
    shocks: tuple[SeriesShock, ...] = ()
    spans: tuple[Span, ...] = ()


class ForecastRecord(records.Run):
    result: Result
