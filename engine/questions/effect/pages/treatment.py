"""The answer for a treatment: the effect, the plain difference, why they differ, and how far to rely on it."""

from collections.abc import Iterator
from dataclasses import astuple

from engine.base.wording import counted, listed, percent
from engine.pages.blocks import Ask, Axis, Block, Cell, Chart, KeyFigures, Listing, Text
from engine.pages.focus import count_cell, spanned
from engine.pages.summary.reliance import GRAVE, MINOR, OWN_WORDS, SERIOUS, Caution, Reliance, cautions_of
from engine.questions.effect import RANDOMISED
from engine.questions.effect.pages.gains import gains_in_brief
from engine.questions.effect.pages.words import amounts_of, contrast, outcome_words, treatment_words, zero_line
from engine.questions.effect.treatment.result import TreatmentFocus

_NOT_PROOF = "Unless chance decided who got it, a cause that is not in the table could be behind the difference."
_FLAGS = "If so, add --features {0}. If not, name only those that were."


def effect_sentence(focus: TreatmentFocus) -> str:
    result, outcome, treatment = focus.result, outcome_words(focus), treatment_words(focus)
    if not (effect := result.effect):
        return f"This table cannot tell the effect of {treatment} on {outcome}."
    whom = "On average" if result.on == "all" else "On the rows that got it"
    if result.on == "treated" and result.covered_rows < result.treated_rows:
        whom = f"On {result.covered_rows:,} of the {result.treated_rows:,} rows that got it"
    if not effect.is_clear:
        return (
            f"{whom}, the effect of {treatment} on {outcome} is not clear: {amounts_of(focus).with_interval(effect)}."
        )
    verb = "seems to have " * (not result.is_by_chance) + ("raised" if effect.estimate > 0 else "lowered")
    return f"{whom}, {treatment} {verb} {outcome} by {amounts_of(focus).with_interval(effect, is_signed=False)}."


def plain_sentence(focus: TreatmentFocus) -> str:
    result, amounts = focus.result, amounts_of(focus)
    if not result.study.input_columns:
        return "That is the plain difference between the groups, as there are no inputs to allow for."
    plain = f"The plain difference between the groups is {amounts.change(result.raw)}"
    if result.is_by_chance:
        is_same = result.effect and amounts.change(result.effect.estimate) == amounts.change(result.raw)
        return f"{plain}. " + (
            "The inputs hardly change it." if is_same else "The effect allows for luck in who was drawn."
        )
    unlike = {one.column: one for one in reversed(result.likeness) if one.is_noticeable}
    leading = [one for one in result.likeness if unlike.get(one.column) is one][:2]
    if not leading:
        return f"{plain}. No input differs much between them, and the effect allows for what does."
    ways = listed(contrast(focus, one.column, one.label, one.treated, one.untreated) for one in leading)
    return f"{plain}, but those that got it were unlike the others, above all in {ways}."


def headline(focus: TreatmentFocus) -> str:
    return f"{effect_sentence(focus)} {plain_sentence(focus)}"


def sensitivity_words(focus: TreatmentFocus) -> str:
    found, effect = focus.result.sensitivity, focus.result.effect
    if not found or not effect:
        return ""
    words = f"To erase the {'effect' if effect.is_clear else 'estimate'}, an unseen cause would have to explain "
    words += f"{_strength(found.to_erase)} of what the inputs leave unexplained, both of who got it and of the outcome"
    words += f"; at {_strength(found.to_blur)}, the interval would reach zero." if effect.is_clear else "."
    if not found.strongest:
        return words
    rival = f" The strongest input, {focus.called(found.strongest)}, explains {_strength(found.its_strength)}"
    return words + rival + (", so one more like it could be enough." if found.its_strength >= found.to_erase else ".")


def _strength(share: float) -> str:
    return "under 0.1%" if share < 0.001 else percent(share, int(share < 0.1))


def _leans_on_inputs(focus: TreatmentFocus) -> bool:
    """In a trial, the inputs matter only if they lead to another answer than the plain difference."""
    result = focus.result
    if not result.effect or not result.study.input_columns:
        return False
    return not (result.is_by_chance and result.effect.holds(result.raw))


def questions(focus: TreatmentFocus) -> list[Ask]:
    if not _leans_on_inputs(focus):
        return []
    columns = tuple(focus.result.study.input_columns)
    names, is_confirmed = listed(map(focus.called, columns), 12), focus.confirms(columns)
    if is_confirmed:
        return [Ask(f"It allows for {names}, confirmed as settled before the treatment.", columns, True)]
    asked = f"{'Were they all' if columns[1:] else 'Was it'} settled before the treatment?"
    return [Ask(f"It allows for {names}. {asked}", columns, False, _FLAGS)]


def _doubts(focus: TreatmentFocus) -> Iterator[Caution]:
    result = focus.result
    if result.effect and not result.is_by_chance:
        if not RANDOMISED.of(result.study) and not any(one.is_beyond_chance for one in result.likeness):
            yield Caution(MINOR, "If it was a randomised trial, say so on the Method tab (--randomised).")
        if result.study.input_columns:
            yield Caution(SERIOUS, _NOT_PROOF)
        else:
            yield Caution(GRAVE, "No input allows for how the groups differ, so it holds only if chance decided.")
        yield Caution(SERIOUS, sensitivity_words(focus))
    if _leans_on_inputs(focus) and not focus.confirms(result.study.input_columns):
        words = (
            "It is not confirmed that every input was settled before the treatment. One that it changed would mislead."
        )
        yield Caution(SERIOUS, words, True)


def reliance(focus: TreatmentFocus) -> Reliance:
    cautions = list(_doubts(focus))
    for warning in focus.result.warnings:
        gravity = GRAVE if warning.values.get("is_grave") else SERIOUS
        cautions += cautions_of([warning], focus.naming, {warning.code: (gravity, OWN_WORDS)})
    condition = "It holds for rows like these, if treating one row does nothing to the others."
    return Reliance(cautions, condition, "You can rely on this answer")


def opening(focus: TreatmentFocus) -> list[Block]:
    lead = Text(effect_sentence(focus), "lead"), Text(plain_sentence(focus))
    return [*lead, reliance(focus).in_brief(), *questions(focus), *map(focus.naming.warning, focus.result.warnings)]


def effect_chart(focus: TreatmentFocus) -> Chart:
    result = focus.result
    gaps = {"The plain difference": result.plain} | ({"The effect": result.effect} if result.effect else {})
    series = [zero_line(len(gaps)), spanned("ranges", list(map(astuple, gaps.values())))]
    axis, caption = amounts_of(focus).axis(f"Change in {outcome_words(focus)}"), "The lines are 95% intervals."
    return Chart("Treated against untreated", axis, Axis(names=list(gaps)), series, caption)


def figures_listing(focus: TreatmentFocus) -> Listing:
    result, amounts = focus.result, amounts_of(focus)
    rows: list[list[Cell]] = [["The plain difference", *amounts.cells(result.plain), count_cell(result.row_count)]]
    if result.effect:
        label = "The effect on every row" if result.on == "all" else "The effect on the treated"
        rows.insert(0, [label, *amounts.cells(result.effect), count_cell(result.covered_rows)])
    return Listing("", ["Figure", "Estimate", "95% interval", "Rows"], rows)


def answer_page(focus: TreatmentFocus) -> list[Block]:
    return [*map(Text, filter(None, [gains_in_brief(focus)])), effect_chart(focus)]


def summary(focus: TreatmentFocus) -> list[Block]:
    result, amounts = focus.result, amounts_of(focus)
    figures = [
        (amounts.change(result.raw), "the plain difference"),
        (f"{result.treated_rows:,}", f"of the {counted(result.row_count, 'row')} got it"),
    ]
    if result.effect:
        figures.insert(0, (amounts.change(result.effect.estimate), "the effect"))
        figures.append((amounts.level(result.without), "is what it would be without the treatment"))
    gains = [Text("Who gains most", "heading"), Text(words)] if (words := gains_in_brief(focus)) else []
    lead = Text(effect_sentence(focus), "lead"), KeyFigures(figures), Text(plain_sentence(focus))
    return [*lead, reliance(focus).in_full(), effect_chart(focus), *gains]
