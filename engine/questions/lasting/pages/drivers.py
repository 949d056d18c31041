"""What goes with a shorter time, and what with a longer."""

import numpy as np

from engine.base.wording import percent, shortened
from engine.explain.run import Explanation
from engine.pages.blocks import Block, Text
from engine.pages.focus import Focus
from engine.pages.summary.main_drivers import direction_words, runs_one_way, shown_effects, surest_gap
from engine.pages.why.drivers import drivers_page

_HEADING = "What lengthens and shortens the time"
_SLIGHT = 0.05  # Of the first input's importance.


def what_moves_the_time(focus: Focus, most: int = 6) -> list[Block]:
    if not (explanation := focus.run.explanation(focus.outcome)):
        return []
    top = explanation.importance[:most]
    names = [spread.column for spread in top if spread.mean > max(_SLIGHT * top[0].mean, 0)]
    found = {name: _words(focus, explanation, name) for name in names}
    items = [Text(focus.naming.in_text(words), "item", focus.called(name)) for name, words in found.items() if words]
    if not items:
        return [Text(_HEADING, "heading"), Text("No input clearly goes with a longer or a shorter time.")]
    caution = (
        "The most important is first, with the other inputs held equal. These go with the time, and need not cause it."
    )
    return [Text(_HEADING, "heading"), *items, Text(caution, "quiet")]


def _words(focus: Focus, explanation: Explanation, name: str) -> str:
    for effect in (one for one in explanation.effects if one.column == name):
        if effect.low < 0 < effect.high:
            return ""
        return _more(effect.mean, direction_words(focus, explanation, name))
    for means in (one for one in explanation.categories if one.column == name):
        if not (surest := surest_gap(shown_effects(focus, means))):
            return ""
        high, low = surest
        gap = percent(high.mean - low.mean).removesuffix("%")
        words = f'"{shortened(high.column)}" goes with a shorter time than "{shortened(low.column)}": the '
        return f"{words}{focus.measure_words} is about {gap} points higher."
    for curve in (np.array(one.predictions) for one in explanation.dependence if one.column == name):
        is_one_way = runs_one_way(curve) and focus.run.table.column(name).kind == "number"
        if is_one_way and (words := direction_words(focus, explanation, name)):
            return _more(curve[-1] - curve[0], words)
    return direction_words(focus, explanation, name)


def _more(rise: float, words: str) -> str:
    return f"More goes with a {'shorter' if rise > 0 else 'longer'} time. {words}"


def drivers(focus: Focus) -> list[Block]:
    return [*what_moves_the_time(focus), *drivers_page(focus)]
