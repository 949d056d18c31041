"""The relativities, as a page and as a table to export."""

from dataclasses import astuple
from itertools import groupby
from typing import cast

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, figure, quoted, shortened, spelt
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import Focus, count_cell, spanned
from engine.questions.predict.relativities import MOST_LEVELS, PredictionRun, Relativities, Relativity
from engine.tables.table import Table, computed_column

_MOST_CHARTS, _MOST_CHARTED = 4, 15
_FAMILIES = {1.0: "Poisson", 2.0: "Gamma"}


def _found(focus: Focus) -> Relativities | str:
    return dict(cast(PredictionRun, focus.run).relativities).get(focus.outcome.id, "They are yet to be worked out.")


def shown_levels(focus: Focus, found: Relativities) -> list[Relativity]:
    return [level for level in found.levels if level.rows >= focus.fewest_rows]


def relativities_page(focus: Focus) -> list[Block]:
    if isinstance(found := _found(focus), str):
        return [Text(found, "quiet")]
    levels, measure = shown_levels(focus, found), focus.measure_words
    opening = f"A relativity is the factor by which a category multiplies {measure}, against its column's base and "
    opening += "with the other inputs held equal."
    if found.base.estimate is not None:
        numbers = ", with each number at its average," * any(level.observed is None for level in levels)
        opening += f" The base categories together{numbers} give {figure(found.base.estimate)}"
        opening += f" (95% interval {figure(found.base.low)} to {figure(found.base.high)})."
    by_column = (list(own) for _, own in groupby(levels, lambda level: level.column))
    known = ([level for level in own if level.factor.estimate is not None] for own in by_column)
    charts = [_chart(focus, own) for own in known if 2 < len(own) <= _MOST_CHARTED and any(one.is_base for one in own)]
    return [
        Text(opening),
        *charts[:_MOST_CHARTS],
        _listing(focus, levels),
        Text(focus.naming.in_text(_method(found)), "quiet"),
    ]


def _method(found: Relativities) -> str:
    family = _FAMILIES.get(found.power, f"Tweedie (power {spelt(found.power)})")
    words = f"They come from a {family} regression with no penalty, on {counted(found.rows, 'row')}. "
    words += "They describe these rows, and are not a test on new ones. The intervals "
    words += "allow for how much the rows scatter" if found.is_robust else "are Poisson's, as the rows scatter no more"
    words += ", and for their groups." if found.has_groups else ", and take the rows as independent."
    if any(level.factor.estimate is None for level in found.levels):
        words += " n/a marks a category that has only zeros, or that the other inputs settle."
    if any(len(list(own)) > MOST_LEVELS for _, own in groupby(found.levels, lambda level: level.column)):
        words += f" Categories beyond a column's {MOST_LEVELS} largest are merged."
    return words + f" Free text is left out: {quoted(found.left_out)}." * bool(found.left_out)


def _chart(focus: Focus, levels: list[Relativity]) -> Chart:
    ranges = spanned("ranges", [astuple(level.factor) for level in levels])
    names = [shortened(level.level, 22) + " (base)" * level.is_base for level in levels]
    guide = Series("guide", [1, 1], [-0.5, len(levels) - 0.5])
    return Chart(
        f"Relativities of {focus.called(levels[0].column)}",
        Axis("Factor, with its 95% interval"),
        Axis(names=names),
        [guide, ranges],
    )


def _listing(focus: Focus, levels: list[Relativity]) -> Listing:
    rows, has_sizes = list[list[Cell]](), focus.result.exposure is not None
    for level in levels:
        factor = [
            Number(value, figure(value, 4) if value else "n/a" * (not level.is_base)) for value in astuple(level.factor)
        ]
        observed = Number(level.observed, "" if level.observed is None else figure(level.observed))
        size = [Number(level.size, figure(level.size, 4))] * has_sizes
        rows.append(
            [
                focus.called(level.column),
                level.level + " (base)" * level.is_base,
                *factor,
                count_cell(level.rows),
                *size,
                observed,
            ]
        )
    header = ["Column", "Category", "Relativity", "95% low", "95% high", "Rows", *["Exposure"] * has_sizes, "Observed"]
    tips = [*header[:-1], f"The average {focus.measure_words} of these rows, with nothing held equal."]
    return Listing("", header, rows, tips)


def relativities_table(focus: Focus) -> Table:
    """The first row is the base, which the others multiply."""
    if isinstance(found := _found(focus), str):
        raise UserError(found)
    base = Relativity("(base)", focus.measure_words, found.rows, np.nan, None, found.base)
    levels = [base, *shown_levels(focus, found)]
    factors = np.array([astuple(level.factor) for level in levels], float).T
    columns = {
        "column": np.array([level.column for level in levels], object),
        "category": np.array([level.level for level in levels], object),
        **dict(zip(("relativity", "low", "high"), factors)),
        "rows": np.array([level.rows for level in levels], float),
        "exposure": np.array([level.size for level in levels], float),
        "observed": np.array([level.observed for level in levels], float),
    }
    if focus.result.exposure is None:
        del columns["exposure"]
    made = tuple(computed_column(name, values) for name, values in columns.items())
    original = focus.run.original
    return Table(made, np.arange(len(levels)) + 2, original.source, original.companion, original.lookups)
