"""What the data cannot tell: whether the columns that a score rests on are known when predicting."""

from engine.base.wording import listed, percent
from engine.findings.leaks.rests_on import TOP_TENTH
from engine.pages.blocks import Ask
from engine.pages.focus import Focus
from engine.pages.summary.reliance import MINOR, SERIOUS, Caution


def questions(focus: Focus) -> list[Ask]:
    """None, unless the candidate beats the baseline."""
    if not (columns := _columns(focus)) or _is_known_in_time(focus, columns):
        return []
    names, them = listed(map(focus.called, columns)), _them(columns)
    is_confirmed = focus.confirms(columns)
    known, asked = "you will know when you predict", f"Will you know {them} when you predict?"
    if focus.result.study.lasting:  # What is known today may have changed since, and because of the outcome.
        known, asked = "you knew when each row began", f"Did you know {them}, unchanged, when each row began?"
    if is_confirmed:
        return [Ask(f"This rests on {names}, which {known}.", columns, True)]
    return [Ask(f"This rests on {names}. {_without(focus, columns)} {asked}", columns, False)]


def doubts_of_inputs(focus: Focus) -> list[Caution]:
    result, outcome = focus.result, focus.outcome
    if not (columns := _columns(focus)):
        is_due = outcome in result.fitted and result.beats_baseline(outcome)
        words = "This run did not find out which inputs the figures rest on. Run it again to be asked about them."
        return [Caution(SERIOUS, words)] * is_due
    if _is_known_in_time(focus, columns):
        return []
    names = listed(map(focus.called, columns))
    when = "from a row's start" if result.study.lasting else "when predicting"
    if focus.confirms(columns):
        return [Caution(MINOR, f"They rest on {names}, confirmed as known {when}.", True)]
    doubted = [name for name in columns if not focus.confirms([name])]
    which = listed(map(focus.called, doubted)) if len(doubted) < len(columns) else "it" if len(columns) == 1 else "they"
    words = f"The figures rest on {names}. It is not confirmed that {which} will be known {when}."
    return [Caution(SERIOUS, f"{words} {_without(focus, columns)}", True)]


def _columns(focus: Focus) -> tuple[str, ...]:
    found = focus.result.foundation(focus.outcome)
    return found.columns if found and focus.result.beats_baseline(focus.outcome) else ()


def _is_known_in_time(focus: Focus, columns: tuple[str, ...]) -> bool:
    return bool((history := focus.result.study.history) and set(columns) <= set(history.known_in_time))


def _them(columns: tuple[str, ...]) -> str:
    return "it" if len(columns) == 1 else "them"


def _without(focus: Focus, columns: tuple[str, ...]) -> str:
    """By the plainest figure that shows the loss."""
    result, outcome = focus.result, focus.outcome
    opening = f"Without {focus.called(columns[0]) if len(columns) == 1 else 'them'}"
    tenth = result.verdicts[outcome.id].top_tenth
    plain = "mae" if result.task.has_units else TOP_TENTH if tenth else "accuracy"
    show = focus.unit.gap if result.task.has_units else percent
    own, without = result.with_and_without(outcome, plain)
    if own is not None and without is not None and show(own) != show(without) and (without > own) == (plain == "mae"):
        if plain == "mae":
            return f"{opening} it is off by about {show(without)} on average, not {show(own)}."
        if tenth:
            return (
                f'{opening} its top tenth holds about {show(without)} of the rows of "{tenth.label}", not {show(own)}.'
            )
        return f"{opening} it is {show(without)} right, not {show(own)}."
    metric, (own, without) = result.metric, result.with_and_without(outcome, result.metric.name)
    if not own or without is None or abs(without / own - 1) < 0.01:
        return f"Other inputs may stand in for {_them(columns)}."
    if metric.direction < 0:
        return f"{opening} its error is about {percent(without / own - 1)} larger."
    return f"{opening} its {metric.label} is about {metric.show(without)}, not {metric.show(own)}."
