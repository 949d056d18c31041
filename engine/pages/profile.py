"""What the Data tab says of each column."""

from dataclasses import dataclass

import numpy as np

from engine.pages.blocks import Axis, Chart, Series
from engine.tables.options import Kind
from engine.tables.roles import is_whole, looks_like_codes, reason_to_leave_out
from engine.tables.table import SECONDS_PER_DAY, Column

_MOST_BARS = 8


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    missing_share: float
    distinct: int
    left_out_because: str | None
    looks_like_codes: bool
    common_labels: list[str]
    chart: Chart


def profile(column: Column) -> ColumnProfile:
    values, labels = column.values[column.present], []
    if column.levels is not None:
        counts = np.bincount(values)
        common = np.argsort(-counts, kind="stable")[: min(100, column.distinct)]
        labels, shown = column.levels.take(common).to_pylist(), counts[common[:_MOST_BARS]]
        bars = Series("bars", shown.tolist(), list(range(len(shown))))
        chart = Chart(column.name, Axis("Rows", style="count"), Axis(names=labels[:_MOST_BARS]), [bars])
    else:
        x, unit = (Axis(style="date"), SECONDS_PER_DAY) if column.kind == "date" else (Axis(), 1)
        x = Axis(style="duration") if column.is_duration else x
        chart = Chart(column.name, x, Axis("Rows", style="count"), _histogram(values / unit))
    return ColumnProfile(
        name=column.name,
        kind=column.kind,
        missing_share=column.missing / len(column.values),
        distinct=column.distinct,
        left_out_because=reason_to_leave_out(column),
        looks_like_codes=looks_like_codes(column),
        common_labels=labels,
        chart=chart,
    )


def _histogram(values: np.ndarray) -> list[Series]:
    if not len(values) or not np.isfinite(span := np.ptp(values)):
        return []
    bars = min(24, int(np.sqrt(len(values))) + 2)
    if span == 0 or is_whole(values):  # Every bar spans as many whole numbers, or some would look commoner.
        width = 1.0 if span <= 30 else np.ceil((span + 1) / bars)
        start = values.min() - 0.5
    else:
        width, start = span / bars * (1 + 1e-9), values.min()
    counts = np.bincount(((values - start) / width).astype(int))
    return [Series("columns", (start + width * (np.arange(len(counts)) + 0.5)).tolist(), counts.tolist())]
