"""What the Data tab says of each column."""

from dataclasses import dataclass

import numpy as np

from engine.base.column_kinds import Kind
from engine.base.wording import counted, shortened
from engine.pages.blocks import Axis, Chart, Series
from engine.pages.focus import axis_along, log_start
from engine.pages.slots import in_listed_order, slots_of
from engine.planning.dataset import counted_target, usable_rows
from engine.study.choices import Study
from engine.tables.roles import is_whole, looks_like_codes, reason_to_leave_out
from engine.tables.table import Column, Table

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
    summary: str


def profile(column: Column) -> ColumnProfile:
    values, labels = column.values[column.present], []
    if column.levels is not None:
        counts = np.bincount(values)
        common = np.argsort(-counts, kind="stable")[: min(100, column.distinct)]
        labels, shown = column.levels.take(common).to_pylist(), common[:_MOST_BARS]
        shown = shown[np.argsort(column.label_ranks[shown])] if len(counts) <= 100 and column.is_ordered else shown
        bars = Series("bars", counts[shown].tolist(), list(range(len(shown))))
        chart = Chart(
            column.name, Axis("Rows", style="count"), Axis(names=column.levels.take(shown).to_pylist()), [bars]
        )
        summary = (
            f'The commonest is "{shortened(labels[0], 30)}", in {counted(int(counts.max()), "row")}.' if labels else ""
        )
    elif start := _log_start(column, values):
        chart = Chart(column.name, Axis(log_from=start), Axis("Rows", style="count"), _log_histogram(values, start))
        summary = _summary(column, values)
    else:
        bulk = _bulk(values)
        x, unit = axis_along(column, f"Without the {len(values) - len(bulk):,} largest" * (len(bulk) < len(values)))
        chart = Chart(column.name, x, Axis("Rows", style="count"), _histogram(bulk / unit))
        summary = _summary(column, values)
    return ColumnProfile(
        name=column.name,
        kind=column.kind,
        missing_share=column.missing / len(column.values),
        distinct=column.distinct,
        left_out_because=reason_to_leave_out(column),
        looks_like_codes=looks_like_codes(column),
        common_labels=labels,
        chart=chart,
        summary=summary,
    )


def _summary(column: Column, values: np.ndarray) -> str:
    if not len(values):
        return ""
    (low, high), median = map(column.spelt, column.span), column.spelt(float(np.median(values)))
    mean = "" if column.kind == "date" else f"mean {column.spelt(float(values.mean()))}, "
    return f"From {low} to {high}; {mean}median {median}."


def _bulk(values: np.ndarray) -> np.ndarray:
    """Without a long tail, which would squeeze the rest into one bar."""
    if len(values) < 100:
        return values
    low, edge = values.min(), np.quantile(values[:: len(values) // 20_000 + 1], 0.98, method="higher")
    return values[values <= edge] if 0 < edge - low < (values.max() - low) / 6 else values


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


def _log_start(column: Column, values: np.ndarray) -> float | None:
    """Not for small counts: some bars would span more whole numbers than their neighbours, and look commoner."""
    start = log_start(values) if axis_along(column)[0].style == "number" else None
    return None if start and start < 10 and is_whole(values) else start


def _log_histogram(values: np.ndarray, start: float) -> list[Series]:
    edges = start * np.sinh(np.linspace(np.arcsinh(values.min() / start), np.arcsinh(values.max() / start), 21))
    edges[[0, -1]] = values.min(), values.max()
    middles, counts = (edges[1:] + edges[:-1]) / 2, np.histogram(values, edges)[0]
    return [Series("columns", middles.tolist(), counts.tolist(), low=edges[:-1].tolist(), high=edges[1:].tolist())]


def against_target(table: Table, study: Study, name: str) -> Chart:
    """The target's average in the column's largest categories, or in stretches of its values."""
    column, rows = table.column(name), usable_rows(table, study)
    target, (slots, labels) = counted_target(table, study, rows), slots_of(column, column.values[rows])
    task, counts, sizes = target.task, np.bincount(slots), target.sizes_or_ones
    shown = in_listed_order(
        column, np.argsort(-counts, kind="stable")[: min(_MOST_BARS, np.count_nonzero(counts))].tolist()
    )
    sums = np.bincount(slots, sizes * task.of_interest(task.perfect(target.rates)))
    means, is_year = (sums[shown] / np.bincount(slots, sizes)[shown]).tolist(), table.column(study.target).is_year
    words = task.average_words(study.target) + (f' per unit of "{study.exposure}"' if study.exposure else "")
    names = [f"{shortened(labels[slot], 20)} ({counts[slot]:,})" for slot in shown]
    positions = list(range(len(shown)))
    series = Series("ranges", means, positions, low=means, high=means) if is_year else Series("bars", means, positions)
    x = Axis(words[0].upper() + words[1:], style="year" if is_year and task.has_units else task.style)
    return Chart(f"{study.target} by {name}", x, Axis(names=names), [series])
