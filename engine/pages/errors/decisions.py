"""What a cut-off finds, costs and saves."""

from dataclasses import astuple

import numpy as np

from engine.base.wording import figure, percent, tally
from engine.explain.costs import Costs, Saving
from engine.explain.decisions import Flagging, Ranking
from engine.pages.blocks import Axis, Block, Chart, Placement, Series, Text
from engine.pages.errors.classes import CHANCE, confusion_chart, cut_off_title, ranking_curve, share_axis
from engine.pages.errors.groups import groups_page
from engine.pages.focus import Focus
from engine.pages.naming import NO_UNIT, Unit
from engine.study.presentation import Decision
from engine.validation.scores import HeldOutRows

_LIKELIEST = "Share of rows, likeliest first"


def decisions_page(focus: Focus) -> list[Block]:
    result, costs = focus.result, Costs(focus.run, focus.outcome, focus.decision)
    rows, ranking, positive = costs.rows, costs.ranking, result.classes[result.positive]
    cut_off = result.task.at(focus.decision.threshold).cut_off
    names = [result.classes[1 - result.positive] if len(result.classes) == 2 else f"not {positive}", positive]
    top, flagged = float(f"{ranking.rows / 10:.1g}"), costs.flagged(cut_off).astype(int)
    top = max(top, float(rows.weights.min()))
    taken, found = (_LIKELIEST, ranking.flagged / ranking.rows), (f'Share of "{positive}" found', ranking.recall)
    recall, precision = ("Recall", ranking.recall), ("Precision", ranking.precision)
    weighted = f' Each row counts as its "{result.study.weight}".' * bool(result.study.weight)
    found_in_top = float(ranking.found_in_top(top))
    return [
        Text(
            _flagging_words(costs.flagging(cut_off), cut_off, result.classes, positive) + focus.naming.in_text(weighted)
        ),
        Text(focus.naming.in_text(_cost_words(costs, focus.decision))),
        *groups_page(focus),
        confusion_chart(cut_off_title(cut_off).capitalize(), names, rows.actual.astype(int), flagged, rows.weights),
        _cost_chart(costs, cut_off),
        Text(
            f"The top {tally(top)} rows hold {tally(round(found_in_top) if top >= 1 else found_in_top)} of the "
            f'{tally(ranking.positives)} that are "{positive}", {ranking.lift(top):.1f} times as many as a random '
            f"{tally(top)} would."
        ),
        ranking_curve("Cumulative gains", ranking, taken, found, means="picking at random"),
        _lift_chart(ranking),
        ranking_curve(
            "Precision against recall",
            ranking,
            recall,
            precision,
            Series("guide", [0, 1], [rows.mean(rows.actual)] * 2),
        ),
        *([] if focus.outcome.given in ("score", "class") else [_calibration_chart(rows, positive)]),
    ]


def _flagging_words(flagging: Flagging, cut_off: float | None, classes: tuple[str, ...], positive: str) -> str:
    """Among more than two classes, the accuracy also rests on the others."""
    which = "whose likeliest class it is" if cut_off is None else f"with a chance of {100 * cut_off:g}% or more"
    right = (flagging.found + flagging.cleared) / sum(astuple(flagging))
    return (
        f'Flagging as "{positive}" the rows {which} finds {tally(flagging.found)} of the '
        f"{tally(flagging.found + flagging.missed)} that are, with {tally(flagging.false_alarms)} false "
        f"{'alarm' if flagging.false_alarms == 1 else 'alarms'}: recall {percent(flagging.recall)}, "
        f"precision {percent(flagging.precision)}" + f", accuracy {percent(right)}" * (len(classes) == 2) + "."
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


def _cost_chart(costs: Costs, cut_off: float | None) -> Chart:
    thresholds = np.linspace(0, 1, 101).tolist()
    curve = Series("curve", thresholds, list(map(costs.at, thresholds)))
    marker = [] if cut_off is None else [Series("line", [min(cut_off, 1)], [costs.at(cut_off)], colour=1)]
    axes = share_axis("Threshold"), Axis("Total cost")
    return Chart("Cost at each threshold", *axes, [curve, *marker], rows_x=Placement(costs.rows.predicted))


def _lift_chart(ranking: Ranking) -> Chart:
    shares = np.linspace(0.01, 1, 100)
    curve = Series("curve", shares.tolist(), ranking.lift(shares * ranking.rows).tolist())
    axes = share_axis(_LIKELIEST), Axis("Times better than random")
    rows = Placement((ranking.flagged / ranking.rows)[ranking.step_of_row])
    return Chart("Lift", *axes, [curve, Series("guide", [0, 1], [1, 1])], rows_x=rows)


def _calibration_chart(rows: HeldOutRows, positive: str) -> Chart:
    edges = np.linspace(0, 1, 11 if len(rows.actual) >= 300 else 6)
    edges[1:] = np.nextafter(edges[1:], 2)  # A chance on an edge is in the lower bin.
    bins = np.unique(edges[1:-1].searchsorted(rows.predicted, side="right"), return_inverse=True)[1]
    predicted, observed = (
        (np.bincount(bins, line * rows.weights) / np.bincount(bins, rows.weights)).tolist()
        for line in (rows.predicted, rows.actual)
    )
    axes = share_axis("Predicted chance"), share_axis(f'Share that are "{positive}"')
    caption = "On the dashed line, the probabilities can be taken at face value."
    return Chart(
        "Calibration", *axes, [Series("line", predicted, observed), CHANCE], caption, Placement(rows.predicted, edges)
    )
