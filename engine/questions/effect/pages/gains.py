"""Who gains most, and whom to treat at a cost."""

from dataclasses import astuple

from engine.base.wording import counted, listed
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.focus import count_cell, spanned
from engine.pages.gaps import Amounts
from engine.questions.effect import COST, WORTH
from engine.questions.effect.pages.words import amounts_of, contrast, outcome_words, zero_line
from engine.questions.effect.treatment.gains import aim_of, worth_of
from engine.questions.effect.treatment.result import TreatmentFocus

_ALIKE = "so every row is given the same gain."
_PARTS = {2: "half", 3: "third", 5: "fifth"}
_PLACES = "first", "second", "third", "fourth", "fifth"


def _band_names(count: int) -> list[str]:
    middle = ["Middle"] if count == 3 else [place.capitalize() for place in _PLACES[1 : count - 1]]
    return [f"{place} {_PARTS[count]}" for place in ("Top", *middle, "Bottom")]


def ranking_words(focus: TreatmentFocus) -> str:
    gains, amounts = focus.result.gains, amounts_of(focus)
    if not focus.result.effect:
        return ""
    if not gains.spread:
        lack = "too few rows on each side" if focus.result.likeness else "no inputs"
        return f"There are {lack} to tell who gains most, {_ALIKE}"
    if not gains.is_ranked:
        return f"On held-out rows, the ranking of who gains most was no better than chance could make it, {_ALIKE}"
    words = "The ranking of who gains most beat chance on held-out rows."
    if gains.bands:
        most, least = (amounts.change(band.found.estimate) for band in (gains.bands[0], gains.bands[-1]))
        words += f" The effect was {most} in its top {_PARTS[len(gains.bands)]}, and {least} in the bottom one."
    traits = listed(contrast(focus, *astuple(one)) for one in gains.traits)
    return words + f" They differ most in {traits}." * bool(traits)


def policy_words(focus: TreatmentFocus) -> str:
    result, gains = focus.result, focus.result.gains
    if not gains.everyone or not gains.chosen:
        return ""
    side = "more" if aim_of(result.study) > 0 else "less"
    unit = f"unit {side} of {focus.target}" if result.task.has_units else f'"{result.task.positive_label}" {side}'
    cost, worth = (f"{amount:,.9g}" for amount in (COST.of(result.study), WORTH.of(result.study) or 1))
    terms = f"At a cost of {cost} a row, and a worth of {worth} for each {unit},"
    everyone, whole = (
        Amounts().with_interval(gains.everyone.net),
        counted(gains.everyone.rows, "row" if result.on == "all" else "treated row"),
    )
    if not gains.chosen.rows:
        doubt = " It is a close call." * (gains.everyone.net.high > 0)
        return f"{terms} treat none: on all {whole} the net gain would be {everyone}.{doubt}"
    net = Amounts().with_interval(gains.chosen.net)
    doubt = " That may well be no gain." * (gains.chosen.net.low <= 0)
    if gains.chosen.rows == gains.everyone.rows:
        return f"{terms} treat them all: on {whole} the net gain is {net}.{doubt}"
    words = f"{terms} treat {gains.chosen.rows:,} of the {whole}, for a net gain of {net}.{doubt}"
    return f"{words} Treating them all gives {Amounts().change(gains.everyone.net.estimate)}."


def gains_in_brief(focus: TreatmentFocus) -> str:
    return f"{ranking_words(focus)} {policy_words(focus)}".strip()


def gains_page(focus: TreatmentFocus) -> list[Block]:
    result, gains, amounts = focus.result, focus.result.gains, amounts_of(focus)
    if not result.effect:
        return [Text("The table cannot tell the effect, and so neither who gains most.")]
    gain = f"A gain is a {'rise' if aim_of(result.study) > 0 else 'fall'} in {outcome_words(focus)}."
    policy = policy_words(focus) or "Give the cost of treating a row, to be told whom to treat."
    blocks: list[Block] = [Text(f"{gain} {ranking_words(focus)}"), Text(policy)]
    if not gains.bands:
        return blocks
    names, rows = _band_names(len(gains.bands)), list[list[Cell]]()
    for name, band in zip(names, gains.bands):
        rows.append([name, count_cell(band.rows), *amounts.cells(band.found)])
        if COST.of(result.study):
            rows[-1].append(Amounts().cell(worth_of(result.study) * band.found.estimate - COST.of(result.study)))
    series = [zero_line(len(names)), spanned("ranges", [astuple(band.found) for band in gains.bands])]
    caption = "Each row was ranked by a model that never saw it. The lines are 95% intervals."
    chart = Chart(
        "The effect, by expected gain",
        amounts.axis(f"Change in {outcome_words(focus)}"),
        Axis(names=names),
        series,
        caption,
    )
    header = ["Expected gain", "Rows", "Effect found", "95% interval", "Net, for each row"][: len(rows[0])]
    return [*blocks, chart, Listing("", header, rows)]
