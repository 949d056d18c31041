"""How alike the treated and the untreated are."""

import numpy as np

from engine.base.wording import counted, figure, percent
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.questions.effect import PLANNED
from engine.questions.effect.pages.words import line_name, mean_words, zero_line
from engine.questions.effect.treatment.result import TreatmentFocus

_MOST_DRAWN, _MOST_LISTED = 10, 40
_BANDS = 20


def groups_page(focus: TreatmentFocus) -> list[Block]:
    result = focus.result
    sizes = (
        f"Of {counted(result.row_count, 'row')}, {result.treated_rows:,} got it ({percent(result.is_treated.mean())})."
    )
    if result.is_by_chance:
        if result.likeness and not result.has_warning("unbalanced"):
            sizes += " No input differs between the groups by more than chance explains."
        if not result.has_warning("group-sizes"):
            is_planned = bool(PLANNED.of(result.study))
            sizes += " That fits the planned share." if is_planned else " Give the planned share, to have that checked."
    if not result.likeness:
        return [Text(sizes), Text("There are no inputs to compare them by.")]
    overlap: list[Block] = [] if result.is_by_chance else [Text(_overlap_words(focus)), _overlap_chart(focus)]
    return [Text(sizes), *overlap, _likeness_chart(focus), likeness_listing(focus)]


def _overlap_words(focus: TreatmentFocus) -> str:
    result = focus.result
    if not result.effect:
        return "The inputs all but say who got it, so hardly any treated row has an untreated one to be compared with."
    if result.on == "all":
        return "Nearly every kind of row is found on both sides, so the effect is on them all."
    return "Some kinds of row are found on one side only, so the effect is on treated rows that have counterparts."


def _overlap_chart(focus: TreatmentFocus) -> Chart:
    result, edges = focus.result, np.linspace(0, 1, _BANDS + 1)
    series = []
    for colour, (label, side) in enumerate((("Got it", result.is_treated), ("Did not", ~result.is_treated))):
        counts = np.histogram(result.fits.chance[side], edges)[0]
        series.append(Series("curve", edges.repeat(2)[1:-1].tolist(), counts.repeat(2).tolist(), label, colour=colour))
    lower, higher = sorted(max(one.y) for one in series)
    up = Axis("Rows", style="count", log_from=1 if higher > 10 * lower else None)
    across = Axis("Chance of getting it, from the inputs", style="share", limits=(0, 1))
    return Chart("The overlap", across, up, series, "Where only one line is above zero, its rows have no counterparts.")


def _likeness_chart(focus: TreatmentFocus) -> Chart:
    result = focus.result
    shown = sorted(result.likeness, key=lambda one: -abs(one.before))[:_MOST_DRAWN]
    is_weighted = bool(result.effect) and not result.is_by_chance
    gaps = {"As they are" * is_weighted: [one.before for one in shown]}
    gaps |= {"Once weighted": [one.after or 0.0 for one in shown]} if is_weighted else {}
    series = [zero_line(len(shown))]
    for at, (label, line) in enumerate(gaps.items()):
        series.append(Series("ranges", line, list(range(len(shown))), label, line, line, colour=1 - at))
    names = Axis(names=[line_name(focus, one.column, one.label) for one in shown])
    axis = Axis("Treated less untreated, in standard deviations")
    return Chart("Where the groups differ most", axis, names, series, "Within about 0.1 of zero, they are alike.")


def likeness_listing(focus: TreatmentFocus) -> Listing:
    result, rows = focus.result, list[list[Cell]]()
    is_weighted = bool(result.effect) and not result.is_by_chance
    for one in result.likeness[:_MOST_LISTED]:
        means = (
            Number(mean, mean_words(focus, one.column, one.label, mean), bool(one.label))
            for mean in (one.treated, one.untreated)
        )
        gaps = (
            Number(gap, f"{gap:z.2f}" if abs(gap) < 100 else figure(gap))
            for gap in (one.before, one.after or 0.0)[: 1 + is_weighted]
        )
        rows.append([line_name(focus, one.column, one.label), *means, *gaps])
    header = ["Input", "Got it", "Did not", "Difference", "Once weighted"][: 4 + is_weighted]
    tips = ["", "Their mean.", "Their mean.", "In standard deviations.", "What the weights leave of it."]
    return Listing("The inputs, by how much they could mislead", header, rows, tips[: len(header)])
