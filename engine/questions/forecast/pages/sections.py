"""A forecast's answer, and the sections of its report that are not simply its pages."""

from dataclasses import replace

from engine.pages.blocks import Block, Listing, Text
from engine.pages.catalogue import own_metrics
from engine.pages.standing.answer import candidates_listing
from engine.questions.forecast.notes import shocks_in_words
from engine.questions.forecast.outlooks import largest_first
from engine.questions.forecast.pages.answer import forecast_headline, forecast_recommendation
from engine.questions.forecast.pages.changes import changes_in_words, changes_listings
from engine.questions.forecast.pages.charts import recent_chart
from engine.questions.forecast.pages.forecasts import backtests_page, forecast_listing, series_listing, sums_listings
from engine.questions.forecast.pages.shocks import shocks_listing
from engine.questions.forecast.pages.summary import forecast_reliance
from engine.questions.forecast.pages.totals import how_totals_are_made, totals_listing
from engine.questions.forecast.result import ForecastFocus

_MOST_CHARTED, _MOST_LISTED, _MOST_PERIODS, _MOST_PRINTED = 3, 25, 60, 30


def forecast_answer(focus: ForecastFocus) -> list[Block]:
    headline = Text(forecast_headline(focus.run, focus.outcome, focus.naming), "lead")
    changes = map(Text, changes_in_words(focus))
    return [headline, forecast_reliance(focus).in_brief(), *changes, *_standings(focus), *_shock_words(focus)]


def _shock_words(focus: ForecastFocus) -> list[Block]:
    run, shocks = focus.run, focus.run.result.shocks
    words = f"Allowed for: {shocks_in_words(run.panel, run.names, shocks)}. "
    return [Text(f"{words}The backtests are still scored against what happened.", "quiet")] if shocks else []


def _standings(focus: ForecastFocus) -> list[Block]:
    result = focus.run.result
    words = [Text(sentence) for sentence in (forecast_recommendation(result), result.hindsight) if sentence]
    words += [Text("Figures in tables are in seconds.", "quiet")] * result.is_duration
    return [*words, *map(focus.naming.warning, result.warnings)]


def _first_rows(listing: Listing, most: int, which: str = "The workbook has them all.") -> list[Block]:
    rest = Text(f"The first {most} of {len(listing.rows):,}. {which}".strip(), "quiet")
    return [replace(listing, rows=listing.rows[:most]), *[rest] * (len(listing.rows) > most)]


def forecast_section(focus: ForecastFocus) -> list[Block]:
    """The whole, or else the largest series, has its chart on the first page."""
    run, panel, has_totals = focus.run, focus.run.panel, bool(len(focus.run.panel.totals))
    blocks: list[Block] = [] if dict(focus.presentation.sections).get("summary", True) else [recent_chart(focus)]
    if panel.whole is not None:
        blocks += [*_first_rows(forecast_listing(focus), _MOST_PERIODS), *sums_listings(focus)]
    if has_totals:
        blocks += [totals_listing(focus, _MOST_LISTED), how_totals_are_made(focus)]
    elif panel.own > 1:
        blocks += _first_rows(replace(series_listing(focus), title="The largest series first"), _MOST_LISTED)
    blocks += [block for listing in changes_listings(focus) for block in _first_rows(listing, _MOST_PERIODS, "")]
    others = largest_first(run)[1 - has_totals :][: _MOST_CHARTED * (panel.own > 1)]
    return [*blocks, *(recent_chart(replace(focus, series=int(one))) for one in others)]


def backtests_section(focus: ForecastFocus) -> list[Block]:
    pages = backtests_page(focus, with_history=focus.run.panel.own == 1)
    shocks = replace(shocks_listing(focus), title="Shocks that were allowed for")
    return [*_standings(focus), *pages, own_metrics(focus), *(_first_rows(shocks, 12, "") if shocks.rows else ())]


def in_terminal(focus: ForecastFocus) -> list[Block]:
    listing = series_listing(focus) if focus.run.panel.own > 1 else forecast_listing(focus)
    if len(listing.rows) > _MOST_PRINTED:
        title = f"The first {_MOST_PRINTED} of {len(listing.rows):,}"
        listing = replace(listing, title=title, rows=listing.rows[:_MOST_PRINTED])
    sums = sums_listings(focus) if focus.run.panel.whole is not None else []
    ranking = candidates_listing(focus.result, winner="recommended")
    return [*forecast_answer(focus), ranking, listing, *sums, *changes_listings(focus)]
