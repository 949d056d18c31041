"""The sections of a forecast's report, and its method in a paragraph."""

from dataclasses import replace

from engine.explain.outlooks import largest_first
from engine.findings.result import Result
from engine.methods.models import model_of
from engine.pages.answer import every_metric
from engine.pages.blocks import Block, Section, Text
from engine.pages.components_page import components_page
from engine.pages.focus import Focus
from engine.pages.forecast_answer import forecast_headline, forecast_recommendation
from engine.pages.forecast_pages import backtests_page, forecast_listing, recent_chart, series_listing
from engine.pages.provenance import seed_and_versions
from engine.wording import counted

_MOST_CHARTED, _MOST_LISTED, _MOST_PERIODS = 4, 25, 60


def forecast_answer(focus: Focus) -> list[Block]:
    result = focus.result
    words = [Text(forecast_headline(focus.run, focus.outcome), "lead"), Text(forecast_recommendation(result))]
    words += [Text(result.hindsight)] if result.hindsight else []
    words += [Text("Figures in sentences and tables are in seconds.", "quiet")] * result.is_duration
    return [*words, *result.warnings]


def forecast_sections(focus: Focus) -> list[Section]:
    first, *others = (replace(focus, series=int(one)) for one in largest_first(focus.run)[:_MOST_CHARTED])
    listing, most = (series_listing(focus), _MOST_LISTED) if others else (forecast_listing(focus), _MOST_PERIODS)
    rest = (
        f"The first {most} of {len(listing.rows):,}{', the largest first' * bool(others)}. The workbook has them all."
    )
    rows: list[Block] = [replace(listing, title="", rows=listing.rows[:most])]
    rows += [Text(rest, "quiet")] * (len(listing.rows) > most)
    return [
        Section("The answer", [*forecast_answer(focus), recent_chart(first)]),
        Section("The series" if others else "The forecast", [*rows, *map(recent_chart, others)]),
        Section(
            "How it did in the past", [*backtests_page(first, not others), every_metric(focus.result, [focus.outcome])]
        ),
        Section("Trend, season and holidays", components_page(first)),
    ]


def forecast_method(result: Result) -> str:
    scheme = result.study.scheme
    sentences = [
        f"Each model forecast {counted(scheme.horizon or 0, 'period')} ahead from each of "
        f"{counted(result.splits, 'past date')}, fitted afresh on what was known then, and so did the naive ones.",
        "The effects of holidays, inputs and long seasons were estimated from those same periods, taken out before a "
        "model was fitted, and put back afterwards.",
        *filter(None, (model_of(outcome.candidate).method for outcome in result.succeeded)),
        "A range comes from the series' own past errors at that distance, scaled by the backtests; those of a backtest "
        "were scaled only by errors known at its date.",
        "Intervals of the errors come from a jackknife over stretches of time or, with few backtests of many series, "
        "over the series; comparisons are paired.",
    ]
    return " ".join([*sentences, seed_and_versions(result)])
