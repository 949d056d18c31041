"""The one chart that best shows what a candidate's predictions are worth."""

from dataclasses import replace

import numpy as np

from engine.base.wording import shortened
from engine.explain.expectations import bands_by_prediction
from engine.methods.scoring.sums import guesses
from engine.pages.blocks import Axis, Chart, Series
from engine.pages.errors.expectations import lift_chart
from engine.pages.errors.misses import scatter_charts
from engine.pages.focus import Focus, in_slots
from engine.tables.roles import is_whole

_FEWEST_VALUES = 15  # With fewer, a scatter is a row of stripes.
_MOST_CLASSES = 12


def telling_chart(focus: Focus) -> list[Chart]:
    """None, where the predictions tell no rows apart."""
    if focus.outcome.is_constant:
        return []
    return {"numbers": _of_numbers, "classes": _of_classes}[focus.result.task.predicts](focus)


def _of_numbers(focus: Focus) -> list[Chart]:
    actual = focus.actual[:: len(focus.actual) // 20_000 + 1]
    is_lumpy = focus.result.study.exposure or len(np.unique(actual)) < _FEWEST_VALUES or np.mean(actual == 0) > 0.2
    is_lumpy = is_lumpy or (is_whole(actual) and 0 <= np.median(actual) < _FEWEST_VALUES)
    if (is_lumpy or not focus.presentation.row_level) and (bands := lift_chart(focus)):
        x = replace(bands[0].x, label="Groups of rows, from the lowest prediction to the highest")
        caption = "The steeper the lines, the better it tells rows apart. The closer they lie, the truer it is."
        return [replace(bands[0], title="Predicted and actual, group by group", x=x, caption=caption)]
    if not focus.presentation.row_level:
        return []
    chart = scatter_charts(focus)[0]
    caption = "Each dot is a row. On the dashed line, the prediction was exactly right."
    return [replace(chart, caption=f"{caption} {chart.caption}".strip())]


def _of_classes(focus: Focus) -> list[Chart]:
    result, count = focus.result, 10 if len(focus.actual) >= 300 else 5
    if len(result.classes) > 2 or focus.outcome.given == "class" or len(focus.actual) < 10 * count:
        return _found_by_class(focus)
    tenth = result.verdicts[focus.outcome.id].top_tenth
    label, weights = tenth.label if tenth else result.classes[result.positive], result.tested_weights
    code = result.classes.index(label)
    slots = np.unique(bands_by_prediction(result, focus.outcome, count), return_inverse=True)[1]
    slots = slots.max() - slots if code == result.positive else slots
    shares = np.bincount(slots, weights * (focus.actual == code)) / np.bincount(slots, weights)
    overall, places = float(np.average(focus.actual == code, weights=weights)), list(range(1, len(shares) + 1))
    chart = Chart(
        f'Where the rows of "{shortened(label, 24)}" are',
        Axis("Groups of rows, from the likeliest to the least likely", style="count", limits=(0.4, len(shares) + 0.6)),
        Axis(f'Share that are "{shortened(label, 24)}"', style="share"),
        [Series("columns", places, shares.tolist()), Series("guide", [0.5, len(shares) + 0.5], [overall] * 2)],
        "The groups are of about equal size. The dashed line is the share among all the rows.",
        in_slots(slots + 1, len(shares) + 1),
    )
    return [chart]


def _found_by_class(focus: Focus) -> list[Chart]:
    if focus.outcome.given == "score":
        return []
    result, weights, counts = focus.result, focus.result.tested_weights, np.bincount(focus.actual)
    is_right = guesses(focus.predicted, result.positive, focus.task.threshold) == focus.actual
    shown = np.argsort(-counts, kind="stable")[: min(_MOST_CLASSES, np.count_nonzero(counts >= focus.fewest_rows))]
    shares = np.bincount(focus.actual, weights * is_right)[shown] / np.bincount(focus.actual, weights)[shown]
    names = Axis(names=[f"{shortened(result.classes[code], 24)} ({counts[code]:,})" for code in shown])
    bars = Series("bars", shares.tolist(), list(range(len(shown))))
    right = Axis("Predicted correctly", style="share", limits=(0, 1))
    return [Chart("How often each class is found", right, names, [bars], "Rows are in brackets.")] * bool(len(shown))
