"""What drives the prediction, in the user's units. The wording claims association, never cause."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from engine.content.blocks import Axis, Block, Chart, Listing, Number, Placement, Series, Text
from engine.content.focus import Focus, in_slots
from engine.findings.effects import code_levels
from engine.methods.metrics import METRICS
from engine.tables.table import SECONDS_PER_DAY
from engine.validation.inputs import BLANK
from engine.validation.result import Dependence, Explanation, LevelMeans, Spread
from engine.wording import counted, figure, quoted, shortened

_MOST_BARS = 12
_MOST_SENTENCES = 12
_MOST_CATEGORY_CHARTS = 3


def drivers_page(focus: Focus) -> list[Block]:
    explanation = next((one for one in focus.result.explanations if one.candidate == focus.outcome.name), None)
    if explanation is None:
        return [Text("The baseline uses no inputs, so nothing drives it.")] * (
            focus.outcome.candidate.model.name == "baseline"
        )
    leaders = [
        one.column
        for one in explanation.importance[:3]
        if one.mean > 0.02 * explanation.importance[0].mean and one.mean > 0
    ]
    opening = (
        f"{explanation.candidate} leans most on {quoted(leaders)}."
        if leaders
        else f"No input clearly helps {explanation.candidate}."
    )
    blocks: list[Block] = [
        Text(
            f"{opening} These are associations in this table: "
            f"they do not show that changing an input would change {focus.target}."
        ),
        _importance_chart(explanation),
        *(_dependence_chart(focus, one) for one in explanation.dependence),
    ]
    leading = explanation.categories[:_MOST_CATEGORY_CHARTS]
    blocks += [
        _category_chart(focus, one)
        for one in leading
        if one.effects and sum(rows >= focus.fewest_rows for _, _, rows in one.levels) > 1
    ]
    if untold := [one.column for one in leading if not one.effects]:
        blocks.append(Text(f"These rows cannot tell the effect of {quoted(untold)} from those of the other inputs."))
    if explanation.effects:
        blocks.append(Text("Comparing rows that are otherwise alike", "heading"))
        blocks += [Text(effect_sentence(focus, one), "item") for one in explanation.effects[:_MOST_SENTENCES]]
        blocks.append(Text("The effects come from a plain regression on the same inputs.", "quiet"))
    return blocks


def importance_listing(focus: Focus) -> list[Block]:
    """The importance chart's figures, for where no chart can be shown."""
    return [
        Listing(
            "",
            ["Column", f"Rise in {METRICS[one.metric].label} when shuffled"],
            [[s.column, Number(s.mean, figure(s.mean))] for s in one.importance],
        )
        for one in focus.result.explanations
        if one.candidate == focus.outcome.name
    ]


def _with_limits(kind: Literal["bars", "ranges"], spreads: Sequence[Spread]) -> Series:
    return Series(
        kind,
        [one.mean for one in spreads],
        list(range(len(spreads))),
        low=[one.low for one in spreads],
        high=[one.high for one in spreads],
    )


def _importance_chart(explanation: Explanation) -> Chart:
    shown = explanation.importance[:_MOST_BARS]
    bars = _with_limits("bars", shown)
    caption = (
        f"On held-out rows; the lines span {counted(explanation.splits, 'split')}. "
        f"Columns that say the same thing share their credit."
    )
    x = Axis(f"Rise in {METRICS[explanation.metric].label} when shuffled")
    return Chart("How much each input matters", x, Axis(names=[one.column for one in shown]), [bars], caption)


def effect_sentence(focus: Focus, effect: Spread) -> str:
    is_ratio = bool(focus.result.classes) or focus.result.study.log_target
    values = focus.values(effect.column)
    # One whole unit means little for an input that never spans one, or whose effect per unit is too small to read.
    natural = 10.0 ** math.floor(math.log10(np.nanstd(values) or 1)) if not np.isnan(values).all() else 1.0
    step = (
        natural
        if np.nanmax(values, initial=-np.inf) - np.nanmin(values, initial=np.inf) < 1 or (is_ratio and natural > 1)
        else 1.0
    )

    def change(slope: float) -> float:
        return 100 * math.expm1(min(slope * step, 50)) if is_ratio else slope * step

    def amount(value: float) -> str:
        return f"{figure(value, 2)}%" if is_ratio else figure(value)

    sign = 1 if effect.mean > 0 else -1
    outcome = f'the odds of "{focus.positive}"' if focus.result.classes else focus.target
    spread = " to ".join(map(amount, sorted(sign * change(slope) for slope in (effect.low, effect.high))))
    doubt = ", so even its direction is unsure" if effect.low < 0 < effect.high else ""
    return (
        f"Each extra {'unit' if step == 1 else format(step, ',g')} of "
        f'"{effect.column}" goes with {outcome} being about '
        f"{amount(sign * change(effect.mean))} {'higher' if sign > 0 else 'lower'} (95% interval {spread}{doubt})."
    )


def _outcome_axis(focus: Focus, prefix: str) -> Axis:
    return (
        Axis(f'{prefix} share of "{focus.positive}"', style="share")
        if focus.result.classes
        else Axis(f"{prefix} {focus.target}")
    )


def _dependence_chart(focus: Focus, dependence: Dependence) -> Chart:
    is_date = focus.table.column(dependence.column).kind == "date"
    unit = SECONDS_PER_DAY if is_date else 1
    return Chart(
        f"Prediction along {dependence.column}",
        Axis(dependence.column, style="date" if is_date else "number"),
        _outcome_axis(focus, "Predicted"),
        [Series("line", [value / unit for value in dependence.values], dependence.predictions)],
        "Partial dependence: the average prediction if every row had this value.",
        Placement(focus.values(dependence.column) / unit),
    )


def _category_chart(focus: Focus, means: LevelMeans) -> Chart:
    shown = [(effect, rows) for effect, (_, _, rows) in zip(means.effects, means.levels) if rows >= focus.fewest_rows]
    effects = [effect for effect, _ in shown]
    position = {effect.column: number for number, effect in enumerate(effects)}
    column, values = focus.table.column(means.column), focus.values(means.column)
    if column.levels is None:  # Numbers that are codes.
        values, labels = code_levels(values)
    else:
        labels = [*column.labels, BLANK]
    slots = np.array([position.get(label, -1) for label in labels])
    measure = f'share of "{focus.positive}"' if focus.result.classes else focus.target
    measure += f" per {means.per}" if means.per else ""
    others = f"the other inputs but {quoted(means.unequal, 3)}" if means.unequal else "the other inputs"
    return Chart(
        f"Effect of {means.column}",
        Axis(f"Difference in {measure}", style="share" if means.is_ratio or focus.result.classes else "number"),
        Axis(names=[f"{shortened(effect.column, 22)} ({rows:,})" for effect, rows in shown]),
        [Series("guide", [0, 0], [-0.5, len(effects) - 0.5]), _with_limits("ranges", effects)],
        f'Against "{shortened(means.reference or "")}", with {others} held equal. '
        f"The lines are 95% intervals; rows are in brackets.",
        rows_y=in_slots(slots[values], len(effects)),
    )
