"""What a study of predictions stores beyond what any run does."""

from engine.stored import records


class Relativity(records.Record):
    column: str
    level: str
    rows: int
    size: float
    observed: float | None
    factor: records.Interval
    is_base: bool


class Relativities(records.Record):
    power: float
    rows: int
    base: records.Interval
    levels: list[Relativity]
    is_robust: bool
    has_groups: bool
    left_out: list[str]


class PredictionRecord(records.Run):
    relativities: tuple[tuple[str, Relativities | str], ...] = ()
