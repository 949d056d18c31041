"""What drives the prediction, in the user's units. The wording claims association, never cause."""

import math
from dataclasses import replace

import numpy as np

from engine.base.wording import counted, figure, quoted, shortened
from engine.explain.effects import acts_by_factors, code_levels
from engine.explain.run import Dependence, Explanation, LevelMeans, Spread, Words
from engine.methods.inputs.plain import BLANK
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Placement, Series, Text
from engine.pages.focus import Focus, axis_along, in_slots, log_start, metric_heading, spanned
from engine.pages.page import CAUSES
from engine.tables.roles import is_whole

_MOST_BARS = 12
_MOST_SENTENCES = 12
_MOST_CATEGORY_CHARTS = 3


def drivers_page(focus: Focus) -> list[Block]:
    explanation, name = focus.run.explanation(focus.outcome), focus.outcome.name
    if explanation is None:
        return [Text("The baseline uses no inputs, so nothing drives it.")] if focus.outcome.is_constant else []
    leaders = [focus.called(spread.column) for spread in leading_inputs(explanation)]
    opening = f"{name} leans most on {quoted(leaders)}." if leaders else f"No input clearly helps {name}."
    target = "the time" if focus.result.study.lasting else focus.target
    caution = f"This shows what goes with {target}, and not what changing an input would do. For that, ask "
    blocks: list[Block] = [Text(f'{opening} {caution}"Did it work?".', code=CAUSES)]
    blocks.append(_importance_chart(focus, explanation))
    blocks += [_words_chart(focus, words) for words in explanation.words if words.words]
    blocks += [_dependence_chart(focus, dependence) for dependence in explanation.dependence]
    leading = explanation.categories[:_MOST_CATEGORY_CHARTS]
    for means in leading:
        if means.effects and sum(rows >= focus.fewest_rows for _, _, rows in means.levels) > 1:
            blocks.append(_category_chart(focus, means))
    if untold := [focus.called(means.column) for means in leading if not means.effects]:
        blocks.append(Text(f"These rows cannot tell the effect of {quoted(untold)} from those of the other inputs."))
    if explanation.effects:
        blocks.append(Text("With the other inputs held equal", "heading"))
        blocks += [Text(effect_sentence(focus, effect), "item") for effect in explanation.effects[:_MOST_SENTENCES]]
        but = f", but without {quoted(focus.called(words.column) for words in explanation.words)}" * bool(
            explanation.words
        )
        blocks.append(Text(f"The effects come from a plain regression on the same inputs{but}.", "quiet"))
    return blocks


def leading_inputs(explanation: Explanation) -> list[Spread]:
    top = explanation.importance[:3]
    return [spread for spread in top if spread.mean > max(0.02 * top[0].mean, 0)]


def importance_listing(explanation: Explanation) -> Listing:
    """The importance chart's figures, for where no chart can be shown."""
    rows: list[list[Cell]] = [[rise.column, Number(rise.mean, figure(rise.mean))] for rise in explanation.importance]
    return Listing("", ["Column", f"Rise in {METRICS[explanation.metric].label} when shuffled"], rows)


def words_listing(words: Words) -> Listing:
    rows: list[list[Cell]] = [[word, Number(effect, figure(effect))] for word, effect, _ in words.words]
    return Listing("", [f"Word in {words.column}", "Effect on the prediction"], rows)


def _words_chart(focus: Focus, words: Words) -> Chart:
    names, effects = [shortened(word, 24) for word, _, _ in words.words], [effect for _, effect, _ in words.words]
    return Chart(
        f"Words of {focus.called(words.column)}",
        Axis(f"Effect on the predicted {focus.measure_words}", style=focus.result.task.style),
        Axis(names=names),
        [Series("bars", effects, list(range(len(effects))))],
        "What each word adds to the prediction, against the same text without it.",
    )


def _importance_chart(focus: Focus, explanation: Explanation) -> Chart:
    shown = explanation.importance[:_MOST_BARS]
    bars = spanned("bars", [(rise.mean, rise.low, rise.high) for rise in shown])
    caption = f"On held-out rows; the lines span {counted(explanation.splits, 'split')}. "
    caption += "Columns that say the same thing share their credit."
    x = Axis(f"Rise in {metric_heading(METRICS[explanation.metric], focus.unit)} when shuffled")
    return Chart(
        "How much each input matters", x, Axis(names=[focus.called(rise.column) for rise in shown]), [bars], caption
    )


def effect_sentence(focus: Focus, effect: Spread, ending: str = "") -> str:
    """It ends with its interval, unless it is given another ending."""
    task, values = focus.result.task, focus.values(effect.column)
    is_ratio = (
        task.link != "identity" or task.is_log or acts_by_factors(focus.result.target, focus.outcome.candidate.model)
    )
    measure = focus.measure_words if focus.result.study.exposure else task.effect_words(focus.target)
    # One whole unit means little for an input that never spans one, or whose effect per unit is too small to read.
    natural = 10.0 ** math.floor(math.log10(np.nanstd(values) or 1)) if not np.isnan(values).all() else 1.0
    span = np.nanmax(values, initial=-np.inf) - np.nanmin(values, initial=np.inf)
    step = natural if span < 1 or ((is_ratio or not task.has_units) and (natural > 1 or not is_whole(values))) else 1.0

    def change(slope: float) -> float:
        return 100 * math.expm1(min(slope * step, 50)) if is_ratio else slope * step

    def amount(value: float) -> str:
        if is_ratio:
            return f"{figure(value, 2)}%"
        return focus.unit.gap(value) if task.has_units else f"{figure(100 * value, 2)} points"

    sign = 1 if effect.mean > 0 else -1
    spread = " to ".join(map(amount, sorted(sign * change(slope) for slope in (effect.low, effect.high))))
    doubt = ", so even its direction is unsure" if effect.low < 0 < effect.high else ""
    ending = ending or f" (95% interval {spread}{doubt})"
    unit = focus.naming.unit(effect.column)
    extra = "unit" if step == 1 else format(step, ",g")
    if unit.sign:
        extra = f"{100 * step:g} point{'s' * (step != 0.01)}" if unit.is_fraction else unit.around(format(step, ",g"))
    return (
        f'Each extra {extra} of "{focus.called(effect.column)}" goes with {measure} being about '
        f"{amount(sign * change(effect.mean))} {'higher' if sign > 0 else 'lower'}{ending}."
    )


def _dependence_chart(focus: Focus, dependence: Dependence) -> Chart:
    name, values = dependence.column, focus.values(dependence.column)
    along, unit = axis_along(focus.run.table.column(name), focus.naming.heading(name))
    is_crowded = along.style == "number" and np.median(dependence.values) < dependence.values[-1] / 5
    return Chart(
        f"Prediction along {focus.called(name)}",
        replace(along, log_from=log_start(values) if is_crowded else None),
        Axis(focus.unit.heading(f"Predicted {focus.measure_words}"), style=focus.result.task.style),
        [Series("line", [value / unit for value in dependence.values], dependence.predictions)],
        "The average prediction if every row had this value, with the other inputs held equal.",
        Placement(values / unit),
    )


def held_equal(focus: Focus, means: LevelMeans) -> str:
    but = f" but {quoted(map(focus.called, means.unequal), 3)}" * bool(means.unequal)
    return f"With the other inputs{but} held equal"


def _category_chart(focus: Focus, means: LevelMeans) -> Chart:
    shown = [(effect, rows) for effect, (_, _, rows) in zip(means.effects, means.levels) if rows >= focus.fewest_rows]
    column, values = focus.run.table.column(means.column), focus.values(means.column)
    if column.is_ordered:
        shown.sort(key=lambda pair: column.rank_of(pair[0].column))
    effects = [effect for effect, _ in shown]
    position = {effect.column: number for number, effect in enumerate(effects)}
    if column.levels is None:  # Numbers that are codes.
        values, labels = code_levels(values)
    else:
        labels = [*column.labels, BLANK]
    slots = np.array([position.get(label, -1) for label in labels])
    measure = focus.result.task.measure_words(focus.target) + (f" per {focus.called(means.per)}" if means.per else "")
    measure = measure if means.is_ratio else focus.unit.heading(measure)
    ranges = spanned("ranges", [(effect.mean, effect.low, effect.high) for effect in effects])
    return Chart(
        f"Effect of {focus.called(means.column)}",
        Axis(f"Difference in {measure}", style="share" if means.is_ratio else focus.result.task.style),
        Axis(names=[f"{shortened(effect.column, 22)} ({rows:,})" for effect, rows in shown]),
        [Series("guide", [0, 0], [-0.5, len(effects) - 0.5]), ranges],
        f'{held_equal(focus, means)}, and against "{shortened(means.reference or "")}". '
        f"The lines are 95% intervals; rows are in brackets.",
        rows_y=in_slots(slots[values], len(effects)),
    )
