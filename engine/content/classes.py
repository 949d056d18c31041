"""Pages for a class target: the confusion matrix, the curves, and what a threshold finds and costs."""

import numpy as np

from engine.content.blocks import Axis, Block, Chart, Placement, Series, Text
from engine.content.focus import Focus, in_slots
from engine.findings.decisions import Flagging, Ranking, calibration
from engine.wording import counted, percent

_CURVE_POINTS = 300
_CHANCE = Series("guide", [0, 1], [0, 1])


def _share_axis(label: str) -> Axis:
    return Axis(label, style="share", limits=(-0.02, 1.02))


def ranking_of(focus: Focus) -> Ranking:
    return Ranking(focus.actual == focus.result.positive, focus.predicted[:, focus.result.positive])


def _confusion(title: str, names: list[str], actual: np.ndarray, guessed: np.ndarray) -> Chart:
    size = len(names)
    counts = np.bincount(actual * size + guessed, minlength=size**2).reshape(size, size)
    matrix = Series("matrix", grid=counts.tolist())
    return Chart(
        title,
        Axis("Predicted", names),
        Axis("Actual", names),
        [matrix],
        "",
        in_slots(guessed, size),
        in_slots(actual, size),
    )


def _curve(
    title: str, ranking: Ranking, x: tuple[str, np.ndarray], y: tuple[str, np.ndarray], guide: Series, caption: str
) -> Chart:
    # Evenly spaced along the curve itself, so that its steep parts keep their shape.
    travelled = np.cumsum(np.abs(np.diff(x[1], prepend=0)) + np.abs(np.diff(y[1], prepend=y[1][0])))
    steps = np.union1d(
        np.searchsorted(travelled, np.linspace(0, travelled[-1], _CURVE_POINTS)), [0, len(travelled) - 1]
    )
    series = [Series("curve", x[1][steps].tolist(), y[1][steps].tolist()), guide]
    rows = (Placement(values[ranking.step_of_row].astype(np.float32)) for values in (x[1], y[1]))
    return Chart(title, _share_axis(x[0]), _share_axis(y[0]), series, caption, *rows)


def class_predictions(focus: Focus) -> list[Block]:
    ranking = ranking_of(focus)
    x, y = ("False alarms, as a share of the other rows", ranking.false_alarm_rate), ("Recall", ranking.recall)
    return [
        _confusion("Confusion matrix", list(focus.result.classes), focus.actual, focus.predicted.argmax(axis=1)),
        _curve(f'ROC curve for "{focus.positive}"', ranking, x, y, _CHANCE, "The dashed line is guessing."),
    ]


def decisions_page(focus: Focus) -> list[Block]:
    ranking, settings, positive = ranking_of(focus), focus.presentation, focus.positive
    costs = settings.miss_cost, settings.false_alarm_cost
    chosen, cheapest = ranking.at(settings.threshold), ranking.cheapest(*costs)
    is_positive, scores = focus.actual == focus.result.positive, focus.predicted[:, focus.result.positive]
    other = focus.result.classes[1 - focus.result.positive] if len(focus.result.classes) == 2 else f"not {positive}"
    top = max(int(float(f"{ranking.rows / 10:.1g}")), 1)
    return [
        Text(_flagging_words(chosen, positive)),
        Text(
            f"If a miss costs {costs[0]:,g} and a false alarm {costs[1]:,g}, "
            f"that costs {chosen.cost(*costs):,.12g} on these rows. "
            f"The cheapest threshold is {100 * cheapest.threshold:g}%, at {cheapest.cost(*costs):,.12g}; "
            "it was picked on these same rows, so expect a little more on new ones."
        ),
        _confusion(
            f"Flagging from {100 * settings.threshold:g}%",
            [other, positive],
            is_positive.astype(int),
            (scores >= settings.threshold).astype(int),
        ),
        _cost_chart(ranking, costs, chosen, scores),
        Text(
            f"The top {top:,} rows hold {ranking.found_in_top(top):,.0f} of the {ranking.positives:,} that "
            f'are "{positive}", {ranking.lift(top):.1f} times as many as a random {top:,} would.'
        ),
        _curve(
            "Cumulative gains",
            ranking,
            ("Share of rows, likeliest first", ranking.flagged / ranking.rows),
            (f'Share of "{positive}" found', ranking.recall),
            _CHANCE,
            "The dashed line is picking at random.",
        ),
        _lift_chart(ranking),
        _curve(
            "Precision against recall",
            ranking,
            ("Recall", ranking.recall),
            ("Precision", ranking.precision),
            Series("guide", [0, 1], [is_positive.mean()] * 2),
            "The dashed line is guessing.",
        ),
        _calibration_chart(is_positive, scores, positive),
    ]


def _flagging_words(flagging: Flagging, positive: str) -> str:
    return (
        f"Flagging rows with a chance of {100 * flagging.threshold:g}% or more finds {flagging.found:,} of the "
        f'{flagging.found + flagging.missed:,} that are "{positive}", '
        f"with {counted(flagging.false_alarms, 'false alarm')}: "
        f"recall {percent(flagging.recall)}, precision {percent(flagging.precision)}, "
        f"accuracy {percent(flagging.accuracy)}."
    )


def _cost_chart(ranking: Ranking, costs: tuple[float, float], chosen: Flagging, scores: np.ndarray) -> Chart:
    thresholds = np.linspace(0, 1, 101).tolist()
    curve = Series("curve", thresholds, [ranking.at(threshold).cost(*costs) for threshold in thresholds])
    marker = Series("line", [min(chosen.threshold, 1)], [chosen.cost(*costs)], colour=1)
    return Chart(
        "Cost at each threshold",
        _share_axis("Threshold"),
        Axis("Total cost"),
        [curve, marker],
        rows_x=Placement(scores),
    )


def _lift_chart(ranking: Ranking) -> Chart:
    shares = np.linspace(0.01, 1, 100)
    series = [
        Series("curve", shares.tolist(), ranking.lift(shares * ranking.rows).tolist()),
        Series("guide", [0, 1], [1, 1]),
    ]
    rows = Placement((ranking.flagged / ranking.rows)[ranking.step_of_row])
    return Chart(
        "Lift", _share_axis("Share of rows, likeliest first"), Axis("Times better than random"), series, rows_x=rows
    )


def _calibration_chart(is_positive: np.ndarray, scores: np.ndarray, positive: str) -> Chart:
    edges = np.linspace(0, 1, 11 if len(scores) >= 300 else 6)
    predicted, observed = calibration(is_positive, scores, edges)
    series = [Series("line", predicted.tolist(), observed.tolist()), _CHANCE]
    caption = "On the dashed line, the probabilities can be taken at face value."
    return Chart(
        "Calibration",
        _share_axis("Predicted chance"),
        _share_axis(f'Share that are "{positive}"'),
        series,
        caption,
        Placement(scores, edges),
    )
