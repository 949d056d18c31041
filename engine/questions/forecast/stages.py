"""A forecast, stage by stage."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from engine.base.progress import Watcher
from engine.base.wording import counted
from engine.exports.documents import Json
from engine.findings.judgement import judged
from engine.findings.result import Result
from engine.fitting.threads import limited_threads
from engine.pages.appendix.method import model_words
from engine.pages.appendix.provenance import settings_listing
from engine.pages.blocks import Listing, Report
from engine.pages.catalogue import COMPARE, SUMMARY
from engine.pages.page import ERRS, WHY, Page
from engine.pages.standing.answer import every_metric
from engine.questions.forecast.backtests import backtest
from engine.questions.forecast.checks import CHECKS
from engine.questions.forecast.choices import asked
from engine.questions.forecast.completion import complete_forecast
from engine.questions.forecast.document import forecast_document
from engine.questions.forecast.notes import forecast_notes
from engine.questions.forecast.origin_loop import seconds_to_forecast
from engine.questions.forecast.outlooks import hindsight, largest_first, totals_in_order
from engine.questions.forecast.override_files import PLAN_SHEET, overridden_by
from engine.questions.forecast.overrides import with_overrides
from engine.questions.forecast.pages.answer import forecast_headline
from engine.questions.forecast.pages.changes import changes_page
from engine.questions.forecast.pages.components import components_page
from engine.questions.forecast.pages.forecasts import backtests_page, forecast_page, series_listing, series_page
from engine.questions.forecast.pages.preview import forecast_preview
from engine.questions.forecast.pages.sections import backtests_section, forecast_answer, forecast_section, in_terminal
from engine.questions.forecast.pages.shocks import shocks_page
from engine.questions.forecast.pages.summary import forecast_reliance, forecast_summary
from engine.questions.forecast.pages.totals import totals_page
from engine.questions.forecast.planning import ForecastPlan, plan_backtests
from engine.questions.forecast.recommending import recommend
from engine.questions.forecast.record import ForecastRecord
from engine.questions.forecast.result import ForecastFocus, ForecastResult, ForecastRun
from engine.questions.forecast.tables import across_table, backtests_table, forecast_table, plan_table, sums_table
from engine.questions.stages import Sheets, Stages
from engine.study.choices import Study
from engine.tables.table import Table
from engine.validation.runners import Machines

_SECONDS_TO_START = 2.0  # It loads libraries of its own.
_of_a_series = partial(Page, controls=("series", "candidate"))
_FORECAST = _of_a_series("forecast", "Forecast", "The history and the forecast's range.", forecast_page, opens=True)
_TOTALS = Page("totals", "Totals", "Each total with its range and its errors.", totals_page)
_CHANGES = Page("changes", "Your changes", "Your own figures, and whether they helped.", changes_page)
_SHOCKS = _of_a_series("shocks", "Shocks", "Spikes, closures and shifts that were allowed for.", shocks_page, WHY)
_SERIES = Page("series", "Series", "Every series with its errors.", series_page, ERRS)
_BACKTESTS = _of_a_series("backtests", "Backtests", "The errors of past forecasts.", backtests_page, ERRS)
_PARTS = _of_a_series("components", "Trend and season", "Also holidays and inputs, apart.", components_page, WHY)


class ForecastStages(Stages):
    run, record = ForecastRun, ForecastRecord
    tables: ClassVar = {
        "output": forecast_table,
        "across": across_table,
        "plan": plan_table,
        "sums": sums_table,
        "predictions": backtests_table,
    }
    complete = staticmethod(complete_forecast)
    plan = staticmethod(plan_backtests)
    preview = staticmethod(forecast_preview)
    reliance = staticmethod(forecast_reliance)
    opening = staticmethod(forecast_answer)
    in_terminal = staticmethod(in_terminal)
    overridden = staticmethod(with_overrides)
    overridden_by = staticmethod(overridden_by)

    def seconds(self, plan: ForecastPlan, cores: int, is_timed: bool) -> float:
        return _SECONDS_TO_START + seconds_to_forecast(plan) / cores

    def test(self, plan: ForecastPlan, machines: Machines, watch: Watcher, *_: object) -> ForecastResult:
        scores = backtest(plan, machines, watch)
        with limited_threads():
            return judged(
                plan, recommend(scores), CHECKS, forecast_notes(plan, scores), ("statsmodels", "holidays", "lightgbm")
            )

    def kept(self, original: Table, result: ForecastResult, earlier: Iterable[ForecastRun]) -> ForecastRun:
        """It says how the latest of the earlier ones that can now be checked has turned out."""
        run = ForecastRun(original, result)
        words = next(filter(None, (hindsight(old, run) for old in earlier)), "")
        return replace(run, result=replace(result, hindsight=words)) if words else run

    def headline(self, focus: ForecastFocus) -> str:
        return forecast_headline(focus.run, focus.outcome)

    def own_pages(self, study: Study) -> list[Page]:
        are_many = bool(asked(study).series)
        return [_FORECAST, *[_TOTALS] * are_many, _CHANGES, COMPARE, *[_SERIES] * are_many, _BACKTESTS, _PARTS, _SHOCKS]

    def own_sections(self, study: Study) -> list[Page]:
        return [
            replace(SUMMARY, make=forecast_summary),
            Page("forecast", "The forecast", "Its figures, period by period or series by series.", forecast_section),
            replace(_BACKTESTS, label="How it did in the past", make=backtests_section),
            replace(_PARTS, label="Trend, season and holidays"),
        ]

    def sheets(self, focus: ForecastFocus, report: Report) -> Sheets:
        result, has_rows = focus.result, focus.presentation.row_level
        sheets: list[tuple[str, bool, Callable[[ForecastFocus], Listing | Table]]] = [
            ("Forecast", report.has("forecast"), forecast_table),
            ("Across", report.has("forecast") and any(step.unpivot for step in result.study.steps), across_table),
            ("Sums", report.has("forecast") and bool(focus.run.result.spans), sums_table),
            (PLAN_SHEET, report.has("forecast"), plan_table),
            ("Backtests", report.has("backtests") and has_rows, backtests_table),
            ("Series", report.has("forecast") and bool(asked(result.study).series), series_listing),
            ("Metrics", report.has("backtests"), lambda _: every_metric(result, result.scored)),
            ("Settings", report.has("method"), lambda _: settings_listing(result)),
        ]
        return {name: make(focus) for name, is_wanted, make in sheets if is_wanted}

    def document(self, focus: ForecastFocus) -> Json:
        return {"forecast": forecast_document(focus)}

    def size(self, run: ForecastRun) -> str:
        return f"{run.panel.own:,} series" if run.panel.own > 1 else run.panel.calendar.counted(run.result.row_count)

    def series(self, run: ForecastRun) -> list[tuple[str, int]]:
        numbers = (*totals_in_order(run).tolist(), *largest_first(run).tolist())
        return [(run.names[number], number) for number in numbers] if numbers[1:] else []

    def method(self, result: Result) -> dict[str, str]:
        method = {
            "Test": f"Each model forecast {counted(asked(result.study).horizon, 'period')} ahead from each of "
            f"{counted(result.splits, 'past date')}, fitted afresh on what was known then, and so did the naive ones.",
            "Holidays and inputs": "Their effects and those of long seasons were estimated from the same periods, "
            "taken out before a model was fitted, and put back afterwards.",
            "Shocks": "Spikes, closures, shifts, launches and ends were looked for afresh from each date, and kept "
            "from the models, the naive forecasts and the ranges. Every test was scored against what happened.",
            "Models": model_words(result),
            "Ranges": "Each comes from the series' own past errors at that distance, scaled by the backtests; those "
            "of a backtest were scaled only by errors known at its date.",
            "Intervals": "Those of the errors come from a jackknife over stretches of time or, with few backtests of "
            "many series, over the series; comparisons are paired.",
        }
        return {topic: words for topic, words in method.items() if not (topic == "Shocks" and result.is_earlier)}


STAGES = ForecastStages()
