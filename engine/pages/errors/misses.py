"""Where a candidate goes wrong: against the actual values, along the inputs, and row by row."""

from dataclasses import replace

import numpy as np

from engine.base.wording import figure, percent, shortened
from engine.methods.scoring.sums import guesses
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Placement, Series, Text
from engine.pages.errors.expectations import expectations_page, lift_chart
from engine.pages.focus import Focus, axis_along, in_slots, log_start
from engine.pages.slots import in_listed_order
from engine.tables.roles import naming_column
from engine.tables.table import Column

_MOST_POINTS = 2_000
_MOST_BARS = 12
_WORST = 10


def number_predictions(focus: Focus) -> list[Block]:
    if focus.presentation.row_level:  # A point is a row.
        return [*scatter_charts(focus), *lift_chart(focus)]
    counts, edges = np.histogram(focus.predicted - focus.actual, 20, weights=focus.result.tested_weights)
    bars = Series("columns", ((edges[1:] + edges[:-1]) / 2).tolist(), counts.tolist())
    across = Axis(focus.unit.heading(f"Predicted minus actual {focus.target}"))
    return [Chart("Errors", across, Axis("Rows", style="count"), [bars]), *lift_chart(focus)]


def scatter_charts(focus: Focus) -> list[Chart]:
    """The predictions against what happened, and then their errors."""
    actual, predicted, error = focus.actual, focus.predicted, focus.predicted - focus.actual
    drawn, caption = np.arange(len(actual)), ""
    if len(actual) > _MOST_POINTS:
        sample = np.random.default_rng(0).choice(len(actual), _MOST_POINTS, replace=False)
        drawn = np.union1d(sample, np.argpartition(-np.abs(error), _WORST)[:_WORST])
        caption = f"A random {_MOST_POINTS:,} of the {len(actual):,} rows, and the {_WORST} worst."
    own, _ = axis_along(focus.run.table.column(focus.result.study.target))
    own = replace(own, log_from=log_start(actual) if own.style == "number" else None)

    def along(words: str) -> Axis:
        return replace(own, label=focus.naming.heading(focus.result.study.target, words))

    def scatter(title: str, axes: tuple[Axis, Axis], x: np.ndarray, y: np.ndarray, slope: int) -> Chart:
        ends = [float(x[drawn].min()), float(x[drawn].max())]
        if slope:  # One stray value is no reason to stretch the other axis.
            ends = np.clip(ends, y[drawn].min(), y[drawn].max()).tolist()
        points = Series("points", x[drawn].tolist(), y[drawn].tolist())
        series = [points, Series("guide", ends, [slope * end for end in ends])]
        return Chart(title, *axes, series, caption, Placement(x), Placement(y))

    errors = Axis(focus.unit.heading("Predicted minus actual"), style="number" if own.style == "year" else own.style)
    return [
        scatter("Predicted against actual", (along("Actual"), along("Predicted")), actual, predicted, 1),
        scatter("Residuals", (along("Predicted"), errors), predicted, error, 0),
    ]


def errors_page(focus: Focus) -> list[Block]:
    blocks: list[Block] = []
    mape, within_10, within_20 = map(focus.outcome.estimate, ("mape", "within_10", "within_20"))
    if mape is not None:
        sentence = f"Set against each row's own actual value, predictions are off by {percent(mape)} on average; "
        sentence += f"{percent(within_10)} of them are within 10%, and {percent(within_20)} within 20%."
        blocks.append(Text(sentence))
    table, is_chosen = focus.run.table, bool(focus.column and focus.run.table.has(focus.column))
    names = [focus.column or ""] if is_chosen else focus.outcome.candidate.columns[:100]
    charts = {name: _errors_along(focus, name) for name in names if is_chosen or table.column(name).kind != "text"}
    # The inputs along which the error varies most.
    names = sorted(
        (name for name in charts if charts[name].series[0].x), key=lambda name: -np.std(charts[name].series[0].x)
    )
    blocks += [charts[name] for name in names[:2]]
    if names and focus.task.has_units:
        blocks += expectations_page(focus, names[0])
    return [*blocks, _worst_rows(focus)] if focus.presentation.row_level else blocks


def _errors_along(focus: Focus, name: str) -> Chart:
    task, column, (slots, labels) = focus.result.task, focus.run.table.column(name), focus.slots(name)
    counts = np.bincount(slots)
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_BARS, np.sum(counts >= focus.fewest_rows))])
    if column.is_ordered:
        shown = np.array(in_listed_order(column, shown.tolist()), int)
    weights, misses = focus.result.tested_weights, focus.task.misses(focus.actual, focus.predicted)
    means = np.bincount(slots, weights * misses)[shown] / np.bincount(slots, weights)[shown]
    if column.levels is not None and not column.is_ordered:
        shown, means = shown[np.argsort(-means, kind="stable")], -np.sort(-means)
    position = np.full(len(counts), -1)
    position[shown] = np.arange(len(shown))
    largest = f" The {len(shown)} largest categories." if np.count_nonzero(counts) > len(shown) else ""
    return Chart(
        f"Errors by {focus.called(name)}",
        Axis(focus.unit.heading(task.miss_words), style=task.style),
        Axis(names=[f"{shortened(labels[slot], 24)} ({counts[slot]:,})" for slot in shown]),
        [Series("bars", means.tolist(), list(range(len(shown))))],
        f"Rows in brackets.{largest}",
        rows_y=in_slots(position[slots], len(shown)),
    )


def _worst_numbers(focus: Focus) -> tuple[str, dict[int, list[Cell]]]:
    """The last heading, and the cells of each of the worst rows."""
    figures = np.column_stack([focus.actual, focus.predicted, focus.predicted - focus.actual])
    worst = np.argsort(-np.abs(focus.predicted - focus.actual), kind="stable")[:_WORST]
    is_year = focus.run.table.column(focus.result.study.target).is_year

    def cell(value: float) -> Number:
        return Number(value, figure(value, 4).replace(",", "") if is_year else figure(value, 4))

    return "Error", {row: list(map(cell, figures[row].tolist())) for row in worst}


def _worst_classes(focus: Focus) -> tuple[str, dict[int, list[Cell]]]:
    classes, actual, predicted, found = focus.result.classes, focus.actual, focus.predicted, dict[int, list[Cell]]()
    for row in np.argsort(predicted[np.arange(len(actual)), actual] - 1, kind="stable")[:_WORST]:
        guess = int(guesses(predicted[[row]], focus.result.positive, focus.task.threshold)[0])
        chance = float(predicted[row, guess])
        found[row] = [classes[actual[row]], classes[guess], Number(chance, percent(chance), True)]
    return "Confidence", found


def _as_saved(column: Column, row: int) -> str:
    """But a computed number has seventeen digits, of which a reader wants few."""
    text, is_number = column.cells[row].as_py(), column.levels is None and not np.isnan(column.values[row])
    return column.spelt(column.values[row]) if is_number and "." in text and len(text) > 11 else shortened(text)


def _worst_rows(focus: Focus) -> Listing:
    heading, worst = {"numbers": _worst_numbers, "classes": _worst_classes}[focus.result.task.predicts](focus)
    table, rows = focus.run.table, list[list[Cell]]()
    known_by = [column.name for column in (table.file_column, naming_column(table)) if column]
    inputs = [] if focus.outcome.given else focus.outcome.candidate.columns
    names = [name for name in dict.fromkeys([*known_by, *inputs]) if name != focus.result.study.target][:3]
    for row, cells in zip(focus.table_rows[list(worst)].tolist(), worst.values()):
        own = [_as_saved(table.column(name), row) for name in names]
        rows.append([Number(int(table.sheet_rows[row]), str(table.sheet_rows[row])), *cells, *own])
    header = ["Sheet row", focus.unit.heading(f"Actual {focus.target}"), "Predicted", heading]
    return Listing("The worst-predicted rows", [*header, *map(focus.called, names)], rows)
