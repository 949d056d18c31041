"""How an effect's target, treatment and inputs are spoken of."""

from engine.base.wording import percent, quoted
from engine.methods.inputs.plain import BLANK
from engine.pages.blocks import Series
from engine.pages.focus import Focus
from engine.pages.gaps import Amounts
from engine.questions.effect import TREATED, UNTREATED
from engine.study.lasting import NO_WORDS, YES_WORDS


def amounts_of(focus: Focus) -> Amounts:
    return Amounts(focus.unit, not focus.result.task.has_units)


def outcome_words(focus: Focus) -> str:
    task = focus.result.task
    if task.has_units:
        return focus.target
    is_plain = str(task.positive_label).casefold() in YES_WORDS
    return f"the rate of {focus.target}" + f' "{task.positive_label}"' * (not is_plain)


def treatment_words(focus: Focus) -> str:
    """The column alone, where its values only say yes and no."""
    study = focus.result.study
    name, treated, untreated = focus.called(study.treatment or ""), TREATED.of(study), UNTREATED.of(study)
    if all(one.casefold() in YES_WORDS for one in treated) and all(
        one.casefold() in {*NO_WORDS, BLANK} for one in untreated
    ):
        return f'"{name}"'
    return f"{name} {quoted(treated, 3)}, against {quoted(untreated, 3)},"


def line_name(focus: Focus, column: str, label: str) -> str:
    return f"{focus.called(column)}: {label}" if label else focus.called(column)


def mean_words(focus: Focus, column: str, label: str, mean: float) -> str:
    own = focus.run.table.column(column)
    if label or (own.distinct == 2 and own.span == (0, 1)):
        return percent(mean)
    return own.spelt(round(mean)) if own.kind == "date" or own.is_year else focus.naming.unit(column).value(mean)


def contrast(focus: Focus, column: str, label: str, first: float, second: float) -> str:
    means = (mean_words(focus, column, label, mean) for mean in (first, second))
    return "{} ({} against {})".format(f'{focus.called(column)} "{label}"' if label else focus.called(column), *means)


def zero_line(names: int) -> Series:
    return Series("guide", [0, 0], [-0.5, names - 0.5])
