"""What a forecast stores beyond what any run does."""

from engine.stored import records
from engine.stored.records import Array, Record


class Outlook(Record):
    predicted: Array
    low: Array
    high: Array
    held: Array
    stand_ins: Array


class Backtests(Record):
    steps: Array
    scales: Array
    periods: int


class Result(records.Result, kw_only=True):
    backtests: Backtests
    outlooks: dict[str, Outlook]
    leading_id: str
    hindsight: str


class ForecastRecord(records.Run):
    result: Result
