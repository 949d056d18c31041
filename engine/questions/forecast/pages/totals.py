"""The page of the totals."""

import numpy as np

from engine.pages.blocks import Block, Cell, Listing, Text
from engine.pages.focus import count_cell
from engine.questions.forecast.choices import asked
from engine.questions.forecast.outlooks import SeriesTests, largest_first, main_figures, totals_in_order
from engine.questions.forecast.pages.forecasts import figure_cells, share_cell
from engine.questions.forecast.result import ForecastFocus, outlook_of


def how_totals_are_made(focus: ForecastFocus) -> Text:
    totals = outlook_of(focus).totals
    if not totals:
        words = "This run has no totals. They take series that end together, and a target that adds up, as a share or "
        return Text(f"{words}a price does not. To add them up anyway, tick the totals on the Method tab.", "quiet")
    words = "Each total is the sum of its series' forecasts"
    if totals.is_reconciled:
        words += ", which were first moved towards the totals' own, as that did better in the backtests"
    return Text(f"{words}. Its range comes from the errors of that sum, and not from adding their ranges.", "quiet")


def totals_listing(focus: ForecastFocus, most: int = 500) -> Listing:
    """The totals and then the largest series, for the stretch that the first page gives."""
    run, result, outlook = focus.run, focus.run.result, outlook_of(focus)
    span, figures = main_figures(run, outlook)
    series, rows = np.append(totals_in_order(run), largest_first(run))[:most], list[list[Cell]]()
    for at, (predicted, low, high) in zip(series.tolist(), figures[:, series].T.tolist()):
        tested, naive = (SeriesTests.of(run, outcome, at) for outcome in (focus.outcome, result.best_naive))
        about = (
            run.names[at],
            count_cell(len(run.panel.members(at))),
            *figure_cells(focus, [predicted, low, high], high - predicted),
        )
        rows.append([*about, *map(share_cell, (tested.error_share, naive.error_share, tested.held_share))])
    columns = {
        "Series": "How many it has.",
        span.label: "Its forecast for that time.",
        "95% low": "For that time.",
        "95% high": "For that time.",
        "Error in %": f"Its average error for one {run.panel.calendar.unit} in the backtests, over its mean value.",
        "Naive error": f'The same of "{result.best_naive.name}".',
        "Ranges held": "The share of its backtested values that lay in their 95% ranges.",
    }
    heading = ", ".join(map(focus.called, asked(result.study).series))
    title = "Totals and series" + f": the first {most} of {len(run.panel):,}" * (most < len(run.panel))
    return Listing(title, [heading, *columns], rows, ["What is added up.", *columns.values()], keys=series.tolist())


def totals_page(focus: ForecastFocus) -> list[Block]:
    if not len(focus.run.panel.totals):
        return [how_totals_are_made(focus)]
    hint = Text("Double-click a row to see its forecast, or to change it.", "quiet")
    return [how_totals_are_made(focus), hint, totals_listing(focus)]
