"""Pages for a class target: the confusion matrix, the curves, and what a threshold finds and costs."""

from dataclasses import replace

import numpy as np

from engine.explain.decisions import Flagging, Ranking
from engine.pages.blocks import Axis, Block, Chart, Placement, Series, Text
from engine.pages.focus import Focus, in_slots
from engine.wording import counted, percent

_CURVE_POINTS = 300
_LIKELIEST = "Share of rows, likeliest first"
_CHANCE = Series("guide", [0, 1], [0, 1])

Along = tuple[str, np.ndarray]  # An axis's label, and the value at each step of the ranking.


def _share_axis(label: str) -> Axis:
    return Axis(label, style="share", limits=(-0.02, 1.02))


def _confusion(title: str, names: list[str], actual: np.ndarray, guessed: np.ndarray) -> Chart:
    size = len(names)
    counts = np.bincount(actual * size + guessed, minlength=size**2).reshape(size, size)
    chart = Chart(title, Axis("Predicted", names), Axis("Actual", names), [Series("matrix", grid=counts.tolist())])
    return replace(chart, rows_x=in_slots(guessed, size), rows_y=in_slots(actual, size))


def _curve(title: str, ranking: Ranking, x: Along, y: Along, guide: Series = _CHANCE, means: str = "guessing") -> Chart:
    # Evenly spaced along the curve itself, so that its steep parts keep their shape.
    travelled = np.cumsum(np.abs(np.diff(x[1], prepend=0)) + np.abs(np.diff(y[1], prepend=y[1][0])))
    stops = np.linspace(0, travelled[-1], _CURVE_POINTS)
    steps = np.union1d(np.searchsorted(travelled, stops), [0, len(travelled) - 1])
    series = [Series("curve", x[1][steps].tolist(), y[1][steps].tolist()), guide]
    rows = (Placement(values[ranking.step_of_row].astype(np.float32)) for values in (x[1], y[1]))
    return Chart(title, _share_axis(x[0]), _share_axis(y[0]), series, f"The dashed line is {means}.", *rows)


def class_predictions(focus: Focus) -> list[Block]:
    ranking = Ranking(*focus.result.held_out(focus.outcome))
    x, y = ("False alarms, as a share of the other rows", ranking.false_alarm_rate), ("Recall", ranking.recall)
    return [
        _confusion("Confusion matrix", list(focus.result.classes), focus.actual, focus.predicted.argmax(axis=1)),
        _curve(f'ROC curve for "{focus.result.study.positive}"', ranking, x, y),
    ]


def decisions_page(focus: Focus) -> list[Block]:
    result, threshold = focus.result, focus.presentation.threshold
    actual, chances = result.held_out(focus.outcome)
    ranking, positive = Ranking(actual, chances), result.classes[result.positive]
    miss, false_alarm = costs = focus.presentation.miss_cost, focus.presentation.false_alarm_cost
    chosen, cheapest = ranking.at(threshold), ranking.cheapest(*costs)
    names = [result.classes[1 - result.positive] if len(result.classes) == 2 else f"not {positive}", positive]
    top = max(int(float(f"{ranking.rows / 10:.1g}")), 1)
    taken, found = (_LIKELIEST, ranking.flagged / ranking.rows), (f'Share of "{positive}" found', ranking.recall)
    recall, precision = ("Recall", ranking.recall), ("Precision", ranking.precision)
    return [
        Text(_flagging_words(chosen, positive)),
        Text(
            f"If a miss costs {miss:,g} and a false alarm {false_alarm:,g}, "
            f"that costs {chosen.cost(*costs):,.12g} on these rows. "
            f"The cheapest threshold is {100 * cheapest.threshold:g}%, at {cheapest.cost(*costs):,.12g}; "
            "it was picked on these same rows, so expect a little more on new ones."
        ),
        _confusion(
            f"Flagging from {100 * threshold:g}%", names, actual.astype(int), (chances >= threshold).astype(int)
        ),
        _cost_chart(ranking, costs, chosen, chances),
        Text(
            f"The top {top:,} rows hold {ranking.found_in_top(top):,.0f} of the {ranking.positives:,} that "
            f'are "{positive}", {ranking.lift(top):.1f} times as many as a random {top:,} would.'
        ),
        _curve("Cumulative gains", ranking, taken, found, means="picking at random"),
        _lift_chart(ranking),
        _curve("Precision against recall", ranking, recall, precision, Series("guide", [0, 1], [actual.mean()] * 2)),
        _calibration_chart(actual, chances, positive),
    ]


def _flagging_words(flagging: Flagging, positive: str) -> str:
    return (
        f"Flagging rows with a chance of {100 * flagging.threshold:g}% or more finds {flagging.found:,} of the "
        f'{flagging.found + flagging.missed:,} that are "{positive}", '
        f"with {counted(flagging.false_alarms, 'false alarm')}: "
        f"recall {percent(flagging.recall)}, precision {percent(flagging.precision)}, "
        f"accuracy {percent(flagging.accuracy)}."
    )


def _cost_chart(ranking: Ranking, costs: tuple[float, float], chosen: Flagging, chances: np.ndarray) -> Chart:
    thresholds = np.linspace(0, 1, 101).tolist()
    curve = Series("curve", thresholds, [ranking.at(threshold).cost(*costs) for threshold in thresholds])
    marker = Series("line", [min(chosen.threshold, 1)], [chosen.cost(*costs)], colour=1)
    axes = _share_axis("Threshold"), Axis("Total cost")
    return Chart("Cost at each threshold", *axes, [curve, marker], rows_x=Placement(chances))


def _lift_chart(ranking: Ranking) -> Chart:
    shares = np.linspace(0.01, 1, 100)
    curve = Series("curve", shares.tolist(), ranking.lift(shares * ranking.rows).tolist())
    axes = _share_axis(_LIKELIEST), Axis("Times better than random")
    rows = Placement((ranking.flagged / ranking.rows)[ranking.step_of_row])
    return Chart("Lift", *axes, [curve, Series("guide", [0, 1], [1, 1])], rows_x=rows)


def _calibration_chart(actual: np.ndarray, chances: np.ndarray, positive: str) -> Chart:
    from sklearn.calibration import calibration_curve  # Deferred: it is slow to load.

    edges = np.linspace(0, 1, 11 if len(chances) >= 300 else 6)
    observed, predicted = calibration_curve(actual, chances.clip(0, 1), pos_label=1, n_bins=len(edges) - 1)
    series = [Series("line", predicted.tolist(), observed.tolist()), _CHANCE]
    axes = _share_axis("Predicted chance"), _share_axis(f'Share that are "{positive}"')
    caption = "On the dashed line, the probabilities can be taken at face value."
    edges[1:] = np.nextafter(edges[1:], 2)  # A chance on an edge is in the lower bin.
    return Chart("Calibration", *axes, series, caption, Placement(chances, edges))
