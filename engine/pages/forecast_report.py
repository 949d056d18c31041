"""A forecast's answer, and the sections of its report that are not simply its pages."""

from dataclasses import replace

from engine.explain.outlooks import largest_first
from engine.pages.blocks import Block, Text
from engine.pages.focus import Focus
from engine.pages.forecast_answer import forecast_headline, forecast_recommendation
from engine.pages.forecast_pages import backtests_page, forecast_listing, recent_chart, series_listing
from engine.pages.standing.answer import every_metric
from engine.pages.summary.forecast_summary import forecast_reliance

_MOST_CHARTED, _MOST_LISTED, _MOST_PERIODS = 3, 25, 60


def forecast_answer(focus: Focus) -> list[Block]:
    headline = Text(forecast_headline(focus.run, focus.outcome, focus.naming), "lead")
    return [headline, forecast_reliance(focus).in_brief(), *_standings(focus)]


def _standings(focus: Focus) -> list[Block]:
    result = focus.result
    words = [Text(sentence) for sentence in (forecast_recommendation(result), result.hindsight) if sentence]
    words += [Text("Figures in tables are in seconds.", "quiet")] * result.is_duration
    return [*words, *map(focus.naming.warning, result.warnings)]


def forecast_section(focus: Focus) -> list[Block]:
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


def backtests_section(focus: Focus) -> list[Block]:
    pages = backtests_page(focus, with_history=len(focus.run.panel) == 1)
    return [*_standings(focus), *pages, every_metric(focus.result, [focus.outcome], focus.unit)]
