"""Pages for a class target: the confusion matrix and the curves."""

from dataclasses import replace

import numpy as np

from engine.explain.decisions import Ranking
from engine.methods.scoring.sums import guesses
from engine.pages.blocks import Axis, Block, Chart, Placement, Series
from engine.pages.focus import Focus, in_slots

_CURVE_POINTS = 300
CHANCE = Series("guide", [0, 1], [0, 1])

Along = tuple[str, np.ndarray]  # An axis's label, and the value at each step of the ranking.


def share_axis(label: str) -> Axis:
    return Axis(label, style="share", limits=(-0.02, 1.02))


def confusion_chart(
    title: str, names: list[str], actual: np.ndarray, guessed: np.ndarray, weights: np.ndarray
) -> Chart:
    size = len(names)
    counts = np.bincount(actual * size + guessed, weights, size**2).reshape(size, size)
    chart = Chart(title, Axis("Predicted", names), Axis("Actual", names), [Series("matrix", grid=counts.tolist())])
    return replace(chart, rows_x=in_slots(guessed, size), rows_y=in_slots(actual, size))


def ranking_curve(
    title: str, ranking: Ranking, x: Along, y: Along, guide: Series = CHANCE, means: str = "guessing"
) -> Chart:
    # Evenly spaced along the curve itself, so that its steep parts keep their shape.
    travelled = np.cumsum(np.abs(np.diff(x[1], prepend=0)) + np.abs(np.diff(y[1], prepend=y[1][0])))
    stops = np.linspace(0, travelled[-1], _CURVE_POINTS)
    steps = np.union1d(np.searchsorted(travelled, stops), [0, len(travelled) - 1])
    series = [Series("curve", x[1][steps].tolist(), y[1][steps].tolist()), guide]
    rows = (Placement(values[ranking.step_of_row].astype(np.float32)) for values in (x[1], y[1]))
    return Chart(title, share_axis(x[0]), share_axis(y[0]), series, f"The dashed line is {means}.", *rows)


def cut_off_title(cut_off: float | None) -> str:
    return "taking the likeliest class" if cut_off is None else f"flagging from {100 * cut_off:g}%"


def class_predictions(focus: Focus) -> list[Block]:
    result, rows = focus.result, focus.result.held_out(focus.outcome)
    ranking, guessed = Ranking(rows), guesses(focus.predicted, result.positive, focus.task.threshold)
    x, y = ("False alarms, as a share of the other rows", ranking.false_alarm_rate), ("Recall", ranking.recall)
    title = "Confusion matrix" + f", {cut_off_title(focus.task.cut_off)}" * (focus.task.threshold is not None)
    return [
        confusion_chart(title, list(result.classes), focus.actual, guessed, rows.weights),
        ranking_curve(f'ROC curve for "{result.study.positive}"', ranking, x, y),
    ]
