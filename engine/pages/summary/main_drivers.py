"""The three things that matter most to a prediction or a forecast, each in a sentence."""

from collections.abc import Iterator

import numpy as np

from engine.explain.run import Dependence, Explanation, LevelMeans
from engine.pages.blocks import Block, Text
from engine.pages.components_page import season_names
from engine.pages.drivers_page import effect_sentence, leading_inputs
from engine.pages.focus import Focus
from engine.pages.forecast_pages import shown_series, subject
from engine.pages.slots import slots_of
from engine.wording import percent, quoted, shortened

DRIVERS = "What drives it"
_SLIGHT = 0.1  # Of the first input's importance.
_FEWEST_ROWS, _CLEAR = 20, 4.0  # In a group, and standard errors: among many groups, some stand out by luck.


def main_drivers(focus: Focus) -> list[Block]:
    if focus.outcome.given:
        return [Text("Where it misses most", "heading"), *_weak_spots(focus)]
    explanation = focus.run.explanation(focus.outcome)
    if not explanation or not (leaders := leading_inputs(explanation)):
        return [Text(DRIVERS, "heading"), Text("No input clearly helps it.")]
    items = []
    for spread in leaders:
        weight = "" if spread.mean >= _SLIGHT * leaders[0].mean else "It matters only a little."
        words = " ".join(filter(None, (_direction(focus, explanation, spread.column), weight)))
        items.append(Text(words or "It helps, but in no one direction.", "item", focus.called(spread.column)))
    caution = Text("The most important is first. These go with the outcome, and need not cause it.", "quiet")
    return [Text(DRIVERS, "heading"), *items, caution]


def _direction(focus: Focus, explanation: Explanation, name: str) -> str:
    for effect in (one for one in explanation.effects if one.column == name and not one.low < 0 < one.high):
        return effect_sentence(focus, effect).rpartition(" (95%")[0] + "."
    for dependence in (one for one in explanation.dependence if one.column == name):
        return _along(focus, dependence)
    for means in (one for one in explanation.categories if one.column == name):
        return _among(focus, means)
    for words in (one for one in explanation.words if one.column == name and one.words):
        strongest = sorted(words.words, key=lambda entry: -abs(entry[1]))[:3]
        return f"Its most telling words are {quoted(word for word, _, _ in strongest)}."
    return ""


def _along(focus: Focus, dependence: Dependence) -> str:
    column, unit, task = (
        focus.run.table.column(dependence.column),
        focus.naming.unit(dependence.column),
        focus.result.task,
    )
    curve, is_year = np.array(dependence.predictions), focus.run.table.column(focus.result.study.target).is_year

    def at(place: int) -> str:
        value = dependence.values[place]
        if column.kind == "date" or column.is_year or unit.is_duration or unit.is_fraction:
            return column.spelt(value)
        step = np.ptp(dependence.values)
        digits = int(np.clip(np.ceil(np.log10(max(abs(value), step) / step)) + 3, 3, 7))
        return unit.around(f"{float(f'{value:.{digits}g}'):,.12g}")

    def predicted(place: int) -> str:
        return (
            f"{curve[place]:.0f}"
            if is_year and task.has_units
            else focus.unit.value(curve[place])
            if task.has_units
            else percent(curve[place])
        )

    subject = "the prediction" if task.has_units else f'the chance of "{task.positive_label}"'
    subject = "the predicted rate" if focus.result.study.exposure else subject
    if predicted(int(curve.argmin())) == predicted(int(curve.argmax())):
        return ""
    if abs(curve[-1] - curve[0]) < 0.7 * np.ptp(curve):
        return f"On average {subject} is highest at {at(int(curve.argmax()))}, and lowest at {at(int(curve.argmin()))}."
    moves = "rises" if curve[-1] > curve[0] else "falls"
    return f"As it goes from {at(0)} to {at(-1)}, {subject} {moves} from {predicted(0)} to {predicted(-1)}."


def _among(focus: Focus, means: LevelMeans) -> str:
    """Only two categories whose intervals do not overlap are told apart."""
    shown = [effect for effect, (_, _, rows) in zip(means.effects, means.levels) if rows >= focus.fewest_rows]
    if len(shown) < 2:
        return ""
    high, low = max(shown, key=lambda effect: effect.low), min(shown, key=lambda effect: effect.high)
    if high.low <= low.high:
        return ""
    task, (above, below) = focus.result.task, (shortened(effect.column) for effect in (high, low))
    measure = f"{focus.target} per unit of {focus.called(means.per)}" if means.per else f"the average {focus.target}"
    measure = measure if task.has_units else f'the share of "{task.positive_label}"'
    return f'Other things being equal, {measure} is high where this is "{above}", and low where it is "{below}".'


def _weak_spots(focus: Focus) -> list[Block]:
    """What drives a prediction from elsewhere cannot be seen, but where it fails can."""
    result, found = focus.result, []
    opening = "What drives these predictions cannot be seen from outside."
    if focus.outcome.given == "score":
        return [Text(f"{opening} A score only ranks the rows, so it has no misses to count.")]
    misses, weights = focus.task.misses(focus.actual, focus.predicted).astype(float), result.tested_weights
    overall, show = np.average(misses, weights=weights), focus.unit.gap if result.task.has_units else percent
    others = [
        one for one in focus.run.table.columns if one.kind != "text" and one.name not in result.study.required_columns
    ]
    for column in others[:100] if misses.std() else ():
        slots, labels = slots_of(column, focus.values(column.name))
        sizes, squares = (np.bincount(slots, line).clip(1e-300) for line in (weights, weights**2))
        means, is_large = np.bincount(slots, weights * misses) / sizes, np.bincount(slots) >= _FEWEST_ROWS
        sureness = np.where(is_large, (means - overall) * sizes / np.sqrt(squares) / misses.std(), 0)
        if sureness[slot := int(sureness.argmax())] > _CLEAR:
            miss = (
                f"the average miss is {show(means[slot])}"
                if result.task.has_units
                else f"{show(means[slot])} are wrong"
            )
            words = f'Where it is "{shortened(labels[slot])}", {miss}, against {show(overall)} overall.'
            found.append((-sureness[slot], Text(words, "item", focus.called(column.name))))
    items = [text for _, text in sorted(found, key=lambda pair: pair[0])[:3]]
    return [*items, Text(opening, "quiet")] if items else [Text(f"No group of rows is clearly worse. {opening}")]


def forecast_drivers(focus: Focus) -> list[Block]:
    ranked = sorted(_parts_of_a_series(focus), key=lambda pair: -pair[0])[:3]
    whose = [Text(f"These are for the largest series, {subject(focus)}.", "quiet")] * (len(focus.run.panel) > 1)
    return [Text(DRIVERS, "heading"), *(text for _, text in ranked), *whose]


def _parts_of_a_series(focus: Focus) -> Iterator[tuple[float, Text]]:
    """Each with how far it moves the series, in its units."""
    from engine.explain.components import Effects, components  # Deferred: only a forecast needs SciPy's filters.

    panel, series = focus.run.panel, shown_series(focus)
    found, end = components(panel, series), int(panel.starts[series] + panel.lengths[series])
    level = abs(float(found.trend[-1]))

    def change(effects: Effects, place: int) -> str:
        value = float(effects.values[place])
        return (
            f"{percent(abs(value)) if effects.is_ratio else focus.unit.gap(abs(value))} "
            f"{'above' if value > 0 else 'below'}"
        )

    def size(effects: Effects, value: float) -> float:
        return abs(value) * (level if effects.is_ratio else 1)

    for season, effects in found.seasons.items():
        names, high, low = (
            season_names(panel, season, np.arange(end - season.length, end))[1],
            int(effects.values.argmax()),
            int(effects.values.argmin()),
        )
        words = (
            f"It peaks {change(effects, high)} the trend ({names[high]}), "
            f"and dips {change(effects, low)} it ({names[low]})."
        )
        yield size(effects, float(np.ptp(effects.values))), Text(words, "item", f"The pattern of the {season.name}")
    if found.holidays.values.any():
        largest = int(np.abs(found.holidays.values).argmax())
        words = (
            f"{panel.holidays.names[largest]} has the largest effect, at {change(found.holidays, largest)} the usual."
        )
        yield size(found.holidays, found.holidays.values[largest]), Text(words, "item", "Holidays")
    for place in np.flatnonzero(found.inputs.values).tolist():
        name, label = panel.input_names[place]
        spread = 1.0 if label else 4 * float(np.nanstd(focus.run.table.column(name).values))
        cause = f'With "{label}"' if label else "With 1 more"
        words = f"{cause}, {focus.target} is {change(found.inputs, place)} what it would be otherwise."
        yield size(found.inputs, found.inputs.values[place] * spread), Text(words, "item", focus.called(name))
    start, now = (focus.unit.value(float(found.trend[at])) for at in (0, -1))
    words = f"Over the whole history, the underlying level went from {start} to {now}."
    yield abs(float(found.trend[-1] - found.trend[0])), Text(words, "item", "The trend")
