"""The effect of a change that began on a date, stage by stage."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from engine.base.progress import Watcher
from engine.base.wording import counted, listed, quoted
from engine.exports.documents import Json, keys_of
from engine.findings.checks.periods import period_notes, period_warnings
from engine.findings.judgement import blank_notes, judged
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.fitting.threads import limited_threads
from engine.methods.options import COMBINE, SERIES
from engine.pages.blocks import Axis, Chart, Report, Series
from engine.pages.catalogue import ANSWER, SUMMARY
from engine.pages.data.preview import Preview
from engine.pages.page import SURE, Page
from engine.planning.advice import advice_for_others
from engine.questions.effect.launch.planning import LaunchPlan, complete_launch, plan_launch
from engine.questions.effect.launch.result import LaunchFocus, LaunchResult, LaunchRun
from engine.questions.effect.launch.testing import forecasts_in, launch_result
from engine.questions.effect.pages import launch as pages
from engine.questions.effect.record import LaunchRecord
from engine.questions.effect.stages import EffectStages
from engine.questions.stages import Sheets
from engine.study.choices import Study
from engine.tables.table import SECONDS_PER_DAY, Table, computed_column, date_column, in_units_of
from engine.validation.runners import Machines

_FIRM_FREEDOM = 3
_PLACEBOS = Page(
    "placebos", "Placebo tests", "The same test, where nothing happened.", pages.placebos_page, SURE, controls=()
)


def periods_table(focus: LaunchFocus) -> Table:
    result, table, after = focus.result, focus.run.table, slice(focus.result.start, None)
    name, target = result.study.scheme.time or "", table.column(result.study.target)
    is_date = table.column(name).kind == "date"
    time = (
        date_column(name, result.times[after])
        if is_date
        else computed_column(name, np.array(result.labels[after], object))
    )
    lines = {"expected": result.expected[after], "gain": result.happened[after] - result.expected[after]}
    periods = table.summed_up_as((time, in_units_of(target, result.happened[after])))
    return periods.with_columns(replace(in_units_of(target, line), name=own) for own, line in lines.items())


def _warnings(plan: LaunchPlan, result: LaunchResult) -> Iterator[StudyWarning]:
    found, unit = plan.grid.mending, result.unit
    yield from period_warnings(plan.grid, plan.study.target)
    if found.cut_last:
        yield StudyWarning(
            "unfinished-period", f"The last {unit}, {found.cut_last}, looks unfinished, so it was left out."
        )
    if found.ended.count:
        message = (
            f"Left out for stopping early: {counted(found.ended.count, 'series', 'series')} ({found.ended.first})."
        )
        yield StudyWarning("ended-early", message, values={"count": found.ended.count})
    if result.freedom < _FIRM_FREEDOM:
        message = "There was room for few tests where nothing happened, so the interval is wide and rough."
        yield StudyWarning(
            "few-tests", message, f"Add earlier rows or untreated series, or judge fewer {unit}s (--until)."
        )


def _notes(plan: LaunchPlan, result: LaunchResult) -> Iterator[str]:
    yield from blank_notes([*map(plan.table.column, plan.study.splitting_columns)])
    yield from filter(None, [plan.grid.spelling.note])
    yield from period_notes(plan.grid, COMBINE.of(plan.study))
    if plan.treated[1:] and not plan.peers and not plan.too_short:
        yield "Every series is taken to have got it. If only some did, name them (--treated)."
    if plan.too_short:
        yield f"Not compared with, for lacking too many periods: {quoted(plan.too_short, 4)}."
    if plan.peers and not result.peers:
        yield "The untreated series forecast this one clearly worse than its own past does, so they only test it."
    if names := plan.study.input_columns:
        yield f"{quoted(names)} must not have been moved by the change, or part of its effect is hidden."


def _picture(plan: LaunchPlan) -> Chart:
    case, start = plan.case, plan.start
    times = case.calendar.times(case.first_tick + np.arange(len(case.line))) / (
        SECONDS_PER_DAY if case.calendar.days else 1
    )
    parts = ("Before", slice(max(start - 1_000, 0), start), -1), ("Since", slice(start - 1, None), 0)
    series = [
        Series("trace", times[own].tolist(), case.line[own].tolist(), label, colour=colour)
        for label, own, colour in parts
    ]
    return Chart(plan.study.target, Axis(style="date" if case.calendar.days else "year"), Axis(), series)


class LaunchStages(EffectStages):
    run, record = LaunchRun, LaunchRecord
    tables: ClassVar = {"output": periods_table}
    complete, plan = staticmethod(complete_launch), staticmethod(plan_launch)
    headline, reliance = staticmethod(pages.headline), staticmethod(pages.reliance)
    opening, listing = staticmethod(pages.opening), staticmethod(pages.figures_listing)

    def preview(self, plan: LaunchPlan) -> Preview:
        known = [
            "The series' own past",
            *[counted(len(plan.peers), "untreated series", "untreated series")] * bool(plan.peers),
        ]
        inputs = f"{listed([*known, *plan.study.input_columns])}. Make a column an input, on the Data "
        inputs += "tab, only if the change cannot have moved it."
        work = f"Forecasting {plan.case.calendar.counted(plan.after)}, with its tests,"
        return Preview(
            plan.study,
            advice_for_others(plan.prepared, plan.study.target, plan.study.task),
            _picture(plan),
            work,
            inputs=inputs,
        )

    def seconds(self, plan: LaunchPlan, cores: int, is_timed: bool) -> float:
        return 1.5 + forecasts_in(plan) * (0.007 + 3e-5 * min(plan.start, 1_000))

    def test(self, plan: LaunchPlan, machines: Machines, watch: Watcher, *_: object) -> LaunchResult:
        with limited_threads():
            result = launch_result(plan, watch)
            return judged(plan, result, [_warnings], _notes(plan, result), ("statsmodels",))

    def own_pages(self, study: Study) -> list[Page]:
        return [
            replace(ANSWER, advice="What happened, and what would have.", make=pages.answer_page, controls=()),
            _PLACEBOS,
        ]

    def own_sections(self, study: Study) -> list[Page]:
        return [
            replace(SUMMARY, make=pages.summary),
            replace(_PLACEBOS, make=lambda focus: [self.listing(focus), *pages.placebos_page(focus)]),
        ]

    def sheets(self, focus: LaunchFocus, report: Report) -> Sheets:
        return {"Periods": periods_table(focus)} if focus.presentation.row_level else {}

    def size(self, run: LaunchRun) -> str:
        return counted(run.result.row_count, run.result.unit)

    def method(self, result: Result) -> dict[str, str]:
        peers = (
            "The treated series' mean was matched by a weighted mean of the untreated ones, on the periods before the "
            "change. What that left was forecast from its own past, unless the series alone did clearly better."
        )
        return {
            "What was expected": "A mean of exponential smoothing, Theta and ARIMA was fitted to the periods before "
            "the change, or else the level and the season alone, whichever did better from earlier dates. Any inputs "
            "were taken out first, and put back afterwards.",
            "Untreated series": peers * bool(SERIES.of(result.study)),
            "Interval": "The same forecast was made from earlier dates, and for untreated series from the real date. "
            "The root mean square of their gaps is the standard error, and tests that overlap count as fewer.",
        }

    def document(self, focus: LaunchFocus) -> Json:
        result = focus.result
        launch: Json = {"since": result.labels[result.start], "until": result.labels[-1], "period": result.unit}
        launch |= {"periods": result.periods_after, "treated": list(filter(None, result.treated))}
        launch |= {"weights": dict(result.peers), "relative": result.is_relative}
        return super().document(focus) | {"launch": launch | keys_of(result, "past_tests", "series_tests")}


STAGES = LaunchStages()
