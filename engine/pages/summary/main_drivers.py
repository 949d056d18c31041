"""The three things that matter most to a prediction, each in a sentence."""

import numpy as np

from engine.base.wording import percent, quoted, shortened
from engine.explain.run import Dependence, Explanation, LevelMeans, Spread
from engine.pages.blocks import Block, Text
from engine.pages.focus import Focus
from engine.pages.summary.weak_spots import weak_spots
from engine.pages.why.drivers import effect_sentence, held_equal, leading_inputs

DRIVERS = "What drives it"
_HELD = "with the other inputs held equal"
_SLIGHT = 0.1  # Of the first input's importance.


def main_drivers(focus: Focus) -> list[Block]:
    if focus.outcome.given:
        return [Text("Where it misses most", "heading"), *weak_spots(focus)]
    explanation = focus.run.explanation(focus.outcome)
    if not explanation or not (leaders := leading_inputs(explanation)):
        return [Text(DRIVERS, "heading"), Text("No input clearly helps it.")]
    items = []
    for spread in leaders:
        weight = "" if spread.mean >= _SLIGHT * leaders[0].mean else "It matters only a little."
        words = " ".join(filter(None, (direction_words(focus, explanation, spread.column), weight)))
        unclear = "These rows do not show which of its categories goes with more, and which with less."
        if focus.run.table.column(spread.column).levels is None:
            unclear = "These rows do not show whether more of it goes with a higher or a lower outcome."
        items.append(Text(words or unclear, "item", focus.called(spread.column)))
    caution = Text("The most important is first. These go with the outcome, and need not cause it.", "quiet")
    return [Text(DRIVERS, "heading"), *items, caution]


def direction_words(focus: Focus, explanation: Explanation, name: str) -> str:
    for effect in (one for one in explanation.effects if one.column == name and not one.low < 0 < one.high):
        return effect_sentence(focus, effect, f", {_HELD}")
    for dependence in (one for one in explanation.dependence if one.column == name):
        is_date = focus.run.table.column(name).kind == "date"  # Its curve mixes the trend with the days of the week.
        return "The prediction follows the calendar, or the passing of time." if is_date else _along(focus, dependence)
    for means in (one for one in explanation.categories if one.column == name):
        return _among(focus, means)
    for words in (one for one in explanation.words if one.column == name and one.words):
        strongest = sorted(words.words, key=lambda entry: -abs(entry[1]))[:3]
        return f"Its most telling words are {quoted(word for word, _, _ in strongest)}."
    return ""


def _along(focus: Focus, dependence: Dependence) -> str:
    column, unit = focus.run.table.column(dependence.column), focus.naming.unit(dependence.column)
    task = focus.result.task
    curve, is_year = np.array(dependence.predictions), focus.run.table.column(focus.result.study.target).is_year

    def at(place: int) -> str:
        value = dependence.values[place]
        if column.is_year or unit.is_duration or unit.is_fraction:
            return column.spelt(value)
        step = np.ptp(dependence.values)
        digits = int(np.clip(np.ceil(np.log10(max(abs(value), step) / step)) + 3, 3, 7))
        return unit.around(f"{float(f'{value:.{digits}g}'):,.12g}")

    def predicted(place: int) -> str:
        if not task.has_units:
            return percent(curve[place])
        return f"{curve[place]:.0f}" if is_year else focus.unit.value(curve[place])

    subject = "the prediction" if task.has_units else f"the {task.chance_words}"
    subject = "the predicted rate" if focus.result.study.exposure else subject
    if predicted(int(curve.argmin())) == predicted(int(curve.argmax())):
        return ""
    if not runs_one_way(curve):
        highest, lowest = at(int(curve.argmax())), at(int(curve.argmin()))
        return f"{_HELD.capitalize()}, {subject} is highest at {highest}, and lowest at {lowest}."
    moves = "rises" if curve[-1] > curve[0] else "falls"
    return f"As it goes from {at(0)} to {at(-1)} {_HELD}, {subject} {moves} from {predicted(0)} to {predicted(-1)}."


def runs_one_way(curve: np.ndarray) -> bool:
    return bool(abs(curve[-1] - curve[0]) >= 0.7 * np.ptp(curve))


def shown_effects(focus: Focus, means: LevelMeans) -> list[Spread]:
    return [effect for effect, (_, _, rows) in zip(means.effects, means.levels) if rows >= focus.fewest_rows]


def surest_gap(effects: list[Spread]) -> tuple[Spread, Spread] | None:
    """The higher category and the lower. Only two whose intervals do not overlap are told apart."""
    if not effects:
        return None
    high, low = max(effects, key=lambda effect: effect.low), min(effects, key=lambda effect: effect.high)
    return (high, low) if high.low > low.high else None


def _among(focus: Focus, means: LevelMeans) -> str:
    if not (surest := surest_gap(shown := shown_effects(focus, means))):
        return ""
    high, low = max(shown, key=lambda effect: effect.mean), min(shown, key=lambda effect: effect.mean)
    if not (are_extremes := high.low > low.high):
        high, low = surest
    task, (above, below) = focus.result.task, (shortened(effect.column) for effect in (high, low))
    measure = f"{focus.target} per unit of {focus.called(means.per)}" if means.per else f"the average {focus.target}"
    measure = measure if task.has_units else f"the {task.measure_words(focus.target)}"
    words = f'{held_equal(focus, means)}, {measure} is higher where this is "{above}" than where it is "{below}"'
    return f"{words}." if are_extremes else f"{words}. That is the surest gap, and not the widest."
