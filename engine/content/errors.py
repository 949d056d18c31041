"""Where a candidate goes wrong: against the actual values, along the inputs, and row by row."""

import itertools

import numpy as np

from engine.content.blocks import Axis, Block, Cell, Chart, Listing, Number, Placement, Series, Text
from engine.content.focus import Focus, in_slots
from engine.tables.roles import is_whole
from engine.tables.table import iso_date
from engine.validation.inputs import BLANK
from engine.wording import figure, percent, shortened

_MOST_POINTS = 2_000
_MOST_BARS = 12
_WORST = 10


def number_predictions(focus: Focus) -> list[Block]:
    actual, predicted = focus.actual, focus.predicted
    if not focus.presentation.row_level:  # A point is a row.
        counts, edges = np.histogram(predicted - actual, 20)
        bars = Series("columns", ((edges[1:] + edges[:-1]) / 2).tolist(), counts.tolist())
        return [Chart("Errors", Axis(f"Predicted minus actual {focus.target}"), Axis("Rows", style="count"), [bars])]
    error = predicted - actual
    drawn, caption = np.arange(len(actual)), ""
    if len(actual) > _MOST_POINTS:
        sample = np.random.default_rng(0).choice(len(actual), _MOST_POINTS, replace=False)
        drawn = np.union1d(sample, np.argpartition(-np.abs(error), _WORST)[:_WORST])
        caption = f"A random {_MOST_POINTS:,} of the {len(actual):,} rows, and the {_WORST} worst."

    def scatter(title: str, labels: tuple[str, str], x: np.ndarray, y: np.ndarray, slope: int) -> Chart:
        ends = [float(x[drawn].min()), float(x[drawn].max())]
        series = [
            Series("points", x[drawn].tolist(), y[drawn].tolist()),
            Series("guide", ends, [slope * end for end in ends]),
        ]
        return Chart(title, Axis(labels[0]), Axis(labels[1]), series, caption, Placement(x), Placement(y))

    return [
        scatter("Predicted against actual", (f"Actual {focus.target}", "Predicted"), actual, predicted, 1),
        scatter("Residuals", (f"Predicted {focus.target}", "Predicted minus actual"), predicted, error, 0),
    ]


def errors_page(focus: Focus) -> list[Block]:
    blocks: list[Block] = []
    mape, within_10, within_20 = (
        None if focus.result.classes else focus.outcome.estimate(name) for name in ("mape", "within_10", "within_20")
    )
    if mape is not None:
        blocks.append(
            Text(
                f"Set against each row's own actual value, predictions are off by {percent(mape)} on average; "
                f"{percent(within_10)} of them are within 10%, and {percent(within_20)} within 20%."
            )
        )
    columns = list(dict.fromkeys(name for feature in focus.outcome.candidate.features for name in feature))
    if focus.column and focus.table.has(focus.column):
        charts = [_errors_along(focus, focus.column)]
    else:  # The inputs along which the error varies most.
        every = [_errors_along(focus, name) for name in columns[:100]]
        charts = sorted(every, key=lambda chart: -float(np.std(chart.series[0].x or [0])))[:2]
    return [
        *blocks,
        *(chart for chart in charts if chart.series[0].x),
        *([_worst_rows(focus, columns)] * focus.presentation.row_level),
    ]


def _misses(focus: Focus) -> np.ndarray:
    return (
        focus.predicted.argmax(axis=1) != focus.actual
        if focus.result.classes
        else np.abs(focus.predicted - focus.actual)
    )


def _range_names(edges: np.ndarray, are_dates: bool, are_whole: bool) -> list[str]:
    def word(edge: float) -> str:
        return iso_date(edge)[:10] if are_dates else f"{edge:,.6g}" if abs(edge) < 1e5 else f"{edge:,.0f}"

    def between(low: float, high: float) -> str:
        if are_dates or not are_whole:
            return f"{word(low)} to {word(high)}"
        return word(high) if high == low + 1 else f"{word(low + 1)} to {word(high)}"

    if not len(edges):
        return []
    return [
        f"up to {word(edges[0])}",
        *itertools.starmap(between, itertools.pairwise(edges)),
        f"over {word(edges[-1])}",
    ]


def _errors_along(focus: Focus, name: str) -> Chart:
    column, values = focus.table.column(name), focus.values(name)
    if column.levels is not None:
        slots, labels = values + 1, [BLANK, *column.labels]
    else:
        known = values[~np.isnan(values)]
        edges = (
            np.unique(np.quantile(known[:: len(known) // 50_000 + 1], np.linspace(0, 1, 7)[1:-1], method="lower"))
            if len(known)
            else known
        )
        slots = np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)
        labels = [BLANK, *_range_names(edges, column.kind == "date", is_whole(known))]
    counts = np.bincount(slots)
    fewest = focus.fewest_rows
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_BARS, np.count_nonzero(counts >= fewest))])
    means = np.bincount(slots, _misses(focus))[shown] / counts[shown]
    if column.levels is not None:
        shown, means = shown[np.argsort(-means, kind="stable")], -np.sort(-means)
    position = np.full(len(counts), -1)
    position[shown] = np.arange(len(shown))
    return Chart(
        f"Errors by {name}",
        Axis("Share predicted wrongly", style="share") if focus.result.classes else Axis("Average size of error (MAE)"),
        Axis(names=[f"{shortened(labels[slot], 24)} ({counts[slot]:,})" for slot in shown]),
        [Series("bars", means.tolist(), list(range(len(shown))))],
        "Rows in brackets."
        + (f" The {len(shown)} largest categories." if np.count_nonzero(counts) > len(shown) else ""),
        rows_y=in_slots(position[slots], len(shown)),
    )


def _worst_rows(focus: Focus, columns: list[str]) -> Listing:
    classes, actual, predicted = focus.result.classes, focus.actual, focus.predicted
    badness = 1 - predicted[np.arange(len(actual)), actual] if classes else _misses(focus)
    shown = [focus.table.column(name) for name in columns[:3]]
    rows: list[list[Cell]] = []
    for one in np.argsort(-badness, kind="stable")[:_WORST].tolist():
        row = int(focus.table_rows[one])
        cells: list[Cell] = [Number(int(focus.table.sheet_rows[row]), str(focus.table.sheet_rows[row]))]
        if classes:
            chance = float(predicted[one].max())
            cells += [classes[actual[one]], classes[predicted[one].argmax()], Number(chance, percent(chance), True)]
        else:
            cells += [
                Number(float(value), figure(value, 4))
                for value in (actual[one], predicted[one], predicted[one] - actual[one])
            ]
        rows.append([*cells, *(shortened(column.cells[row].as_py()) for column in shown)])
    header = [
        "Sheet row",
        f"Actual {focus.target}",
        "Predicted",
        "Confidence" if classes else "Error",
        *(column.name for column in shown),
    ]
    return Listing("The worst-predicted rows", header, rows)
