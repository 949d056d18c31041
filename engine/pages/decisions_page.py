"""What a cut-off finds, costs and saves."""

import numpy as np

from engine.explain.costs import Costs, Saving
from engine.explain.decisions import Flagging, Ranking
from engine.pages.blocks import Axis, Block, Chart, Placement, Series, Text
from engine.pages.class_pages import CHANCE, confusion_chart, ranking_curve, share_axis
from engine.pages.display_names import NO_UNIT, Unit
from engine.pages.focus import Focus
from engine.pages.groups_page import groups_page
from engine.study import Decision
from engine.wording import counted, figure, percent

_LIKELIEST = "Share of rows, likeliest first"


def decisions_page(focus: Focus) -> list[Block]:
    result, threshold, costs = focus.result, focus.decision.threshold, Costs(focus.run, focus.outcome, focus.decision)
    actual, chances, ranking, positive = (
        costs.is_positive,
        costs.chances,
        costs.ranking,
        result.classes[result.positive],
    )
    names = [result.classes[1 - result.positive] if len(result.classes) == 2 else f"not {positive}", positive]
    top, is_flagged = max(int(float(f"{ranking.rows / 10:.1g}")), 1), chances >= threshold
    taken, found = (_LIKELIEST, ranking.flagged / ranking.rows), (f'Share of "{positive}" found', ranking.recall)
    recall, precision = ("Recall", ranking.recall), ("Precision", ranking.precision)
    return [
        Text(_flagging_words(ranking.at(threshold), positive)),
        Text(focus.naming.in_text(_cost_words(costs, focus.decision))),
        *[Text("On this page and in its curves, every row counts once, whatever its weight.", "quiet")]
        * bool(result.study.weight),
        *groups_page(focus),
        confusion_chart(f"Flagging from {100 * threshold:g}%", names, actual.astype(int), is_flagged.astype(int)),
        _cost_chart(costs, threshold),
        Text(
            f"The top {top:,} rows hold {ranking.found_in_top(top):,.0f} of the {ranking.positives:,} that "
            f'are "{positive}", {ranking.lift(top):.1f} times as many as a random {top:,} would.'
        ),
        ranking_curve("Cumulative gains", ranking, taken, found, means="picking at random"),
        _lift_chart(ranking),
        ranking_curve(
            "Precision against recall", ranking, recall, precision, Series("guide", [0, 1], [actual.mean()] * 2)
        ),
        *([] if focus.outcome.given in ("score", "class") else [_calibration_chart(actual, chances, positive)]),
    ]


def _flagging_words(flagging: Flagging, positive: str) -> str:
    return (
        f"Flagging rows with a chance of {100 * flagging.threshold:g}% or more finds {flagging.found:,} of the "
        f'{flagging.found + flagging.missed:,} that are "{positive}", '
        f"with {counted(flagging.false_alarms, 'false alarm')}: "
        f"recall {percent(flagging.recall)}, precision {percent(flagging.precision)}, "
        f"accuracy {percent(flagging.accuracy)}."
    )


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 or not amount % 1 else figure(amount)


def _cost_words(costs: Costs, decision: Decision) -> str:
    def price(fixed: float, column: str | None) -> str:
        return (
            f"{fixed:,g}" if column is None else f'its "{column}"' if fixed == 1 else f'{fixed:,g} times its "{column}"'
        )

    own, choosing = costs.saving(decision.threshold), costs.saving_of_choosing()
    miss, false_alarm = (
        price(decision.miss_cost, decision.miss_column),
        price(decision.false_alarm_cost, decision.false_alarm_column),
    )
    sentences = [
        f"If a miss costs {miss} and a false alarm {false_alarm}, that costs {_money(own.cost)} on these rows, "
        f"against {_money(own.of_none)} for acting on none and {_money(own.of_all)} for acting on all."
    ]
    if costs.at(costs.cheapest) < own.cost:
        sentences.append(f"So it {saving_words(own)}. The cheapest cut-off is {100 * costs.cheapest:g}%.")
    else:
        sentences.append("No cut-off is cheaper on these rows.")
    if choosing:
        sentences.append(f"Choosing the cheapest on some rows and applying it to the others {saving_words(choosing)}.")
    return " ".join(sentences)


def saving_words(saving: Saving, unit: Unit = NO_UNIT) -> str:
    blind = "acting on none" if saving.of_none <= saving.of_all else "acting on all"
    amount, low, high = (unit.around(_money(abs(saving.amount) + side * saving.reach)) for side in (0, -1, 1))
    words = f"saves {amount} against {blind}" if saving.amount >= 0 else f"costs {amount} more than {blind}"
    return f"{words} (95% interval {low} to {high})" if saving.reach > 0 else words


def _cost_chart(costs: Costs, threshold: float) -> Chart:
    thresholds = np.linspace(0, 1, 101).tolist()
    curve = Series("curve", thresholds, list(map(costs.at, thresholds)))
    marker = Series("line", [min(threshold, 1)], [costs.at(threshold)], colour=1)
    axes = share_axis("Threshold"), Axis("Total cost")
    return Chart("Cost at each threshold", *axes, [curve, marker], rows_x=Placement(costs.chances))


def _lift_chart(ranking: Ranking) -> Chart:
    shares = np.linspace(0.01, 1, 100)
    curve = Series("curve", shares.tolist(), ranking.lift(shares * ranking.rows).tolist())
    axes = share_axis(_LIKELIEST), Axis("Times better than random")
    rows = Placement((ranking.flagged / ranking.rows)[ranking.step_of_row])
    return Chart("Lift", *axes, [curve, Series("guide", [0, 1], [1, 1])], rows_x=rows)


def _calibration_chart(actual: np.ndarray, chances: np.ndarray, positive: str) -> Chart:
    from sklearn.calibration import calibration_curve  # Deferred: it is slow to load.

    edges = np.linspace(0, 1, 11 if len(chances) >= 300 else 6)
    observed, predicted = calibration_curve(actual, chances.clip(0, 1), pos_label=1, n_bins=len(edges) - 1)
    series = [Series("line", predicted.tolist(), observed.tolist()), CHANCE]
    axes = share_axis("Predicted chance"), share_axis(f'Share that are "{positive}"')
    caption = "On the dashed line, the probabilities can be taken at face value."
    edges[1:] = np.nextafter(edges[1:], 2)  # A chance on an edge is in the lower bin.
    return Chart("Calibration", *axes, series, caption, Placement(chances, edges))
