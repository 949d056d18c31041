"""A forecast's answer, and the sections of its report that are not simply its pages."""

from dataclasses import replace

from engine.pages.blocks import Block, Text
from engine.pages.catalogue import own_metrics
from engine.pages.standing.answer import candidates_listing
from engine.questions.forecast.outlooks import largest_first
from engine.questions.forecast.pages.answer import forecast_headline, forecast_recommendation
from engine.questions.forecast.pages.forecasts import backtests_page, forecast_listing, recent_chart, series_listing
from engine.questions.forecast.pages.summary import forecast_reliance
from engine.questions.forecast.result import ForecastFocus

_MOST_CHARTED, _MOST_LISTED, _MOST_PERIODS, _MOST_PRINTED = 3, 25, 60, 30


def forecast_answer(focus: ForecastFocus) -> list[Block]:
    headline = Text(forecast_headline(focus.run, focus.outcome, focus.naming), "lead")
    return [headline, forecast_reliance(focus).in_brief(), *_standings(focus)]


def _standings(focus: ForecastFocus) -> list[Block]:
    result = focus.run.result
    words = [Text(sentence) for sentence in (forecast_recommendation(result), result.hindsight) if sentence]
    words += [Text("Figures in tables are in seconds.", "quiet")] * result.is_duration
    return [*words, *map(focus.naming.warning, result.warnings)]


def forecast_section(focus: ForecastFocus) -> list[Block]:
    """The largest series has its chart on the first page."""
    others = [replace(focus, series=int(one)) for one in largest_first(focus.run)[1 : _MOST_CHARTED + 1]]
    listing, most = (series_listing(focus), _MOST_LISTED) if others else (forecast_listing(focus), _MOST_PERIODS)
    rest = (
        f"The first {most} of {len(listing.rows):,}{', the largest first' * bool(others)}. The workbook has them all."
    )
    rows: list[Block] = [replace(listing, title="", rows=listing.rows[:most])]
    rows += [Text(rest, "quiet")] * (len(listing.rows) > most)
    has_summary = dict(focus.presentation.sections).get("summary", True)
    return [*([] if has_summary else [recent_chart(focus)]), *rows, *map(recent_chart, others)]


def backtests_section(focus: ForecastFocus) -> list[Block]:
    pages = backtests_page(focus, with_history=len(focus.run.panel) == 1)
    return [*_standings(focus), *pages, own_metrics(focus)]


def in_terminal(focus: ForecastFocus) -> list[Block]:
    listing = series_listing(focus) if len(focus.run.panel) > 1 else forecast_listing(focus)
    if len(listing.rows) > _MOST_PRINTED:
        title = f"The first {_MOST_PRINTED} of {len(listing.rows):,}"
        listing = replace(listing, title=title, rows=listing.rows[:_MOST_PRINTED])
    return [*forecast_answer(focus), candidates_listing(focus.result, winner="recommended"), listing]
