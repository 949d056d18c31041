"""A study of durations, stage by stage."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from engine.base.wording import counted, quoted
from engine.exports.documents import Json
from engine.findings.result import Result
from engine.pages.blocks import Report
from engine.pages.catalogue import ANSWER, CANDIDATES, COMPARE, FOLDS, SUMMARY, own_metrics
from engine.pages.data.preview import Preview
from engine.pages.focus import Focus
from engine.pages.page import ERRS, Page
from engine.planning.plan import Plan
from engine.questions.fitted import FittedStages
from engine.questions.lasting import WITHIN
from engine.questions.lasting.checks import CHECKS
from engine.questions.lasting.completion import complete_lasting
from engine.questions.lasting.curves import by_risk, lasting_of, whole_curve
from engine.questions.lasting.hindsight import find_hindsight
from engine.questions.lasting.pages import answer
from engine.questions.lasting.pages.curves import calibration_page, curves_page, curves_table
from engine.questions.lasting.pages.drivers import drivers
from engine.questions.looks.catalogue import DRIVERS_PAGE, LOOK_PAGES
from engine.questions.stages import Sheets
from engine.study.choices import Study
from engine.tables.lives import days_since

_CURVES = Page(
    "curves", "Curves", "How many remain over time, by group.", curves_page, controls=("groups", "candidate")
)
_CALIBRATION = Page("calibration", "Calibration", "Whether the chances came true.", calibration_page, ERRS)
_DRIVERS = replace(DRIVERS_PAGE, advice="What lengthens and shortens the time.", make=drivers)


class LastingStages(FittedStages):
    checks = CHECKS
    tables: ClassVar = FittedStages.tables | {"curves": curves_table}
    complete = staticmethod(complete_lasting)
    reliance, in_a_sentence = staticmethod(answer.reliance), staticmethod(answer.headline)

    def preview(self, plan: Plan) -> Preview:
        shown, lasting = super().preview(plan), plan.study.lasting
        units = {WITHIN.name: f"{lasting.unit}s"} if lasting and lasting.unit else {}
        return replace(shown, advice=replace(shown.advice, time=None), units=units)

    def notes(self, plan: Plan, result: Result) -> Iterator[str]:
        lasting, table = lasting_of(result), plan.table
        yield f"A row has ended if {lasting.rule}."
        if lasting.start and lasting.as_of:
            yield f"Unfinished rows are counted up to {lasting.as_of}. If the table is later, give its date (--as-of)."
            starts, ends = table.column(lasting.start), table.column(lasting.target)
            if later := int(np.count_nonzero(ends.present[result.rows] & (result.actual < 0)) * (not lasting.event)):
                yield f"Counted as unfinished, for ending after that day: {counted(later, 'row')}."
            if later := int(np.count_nonzero(starts.present & np.isnan(days_since(starts, lasting.as_of)))):
                yield f"Left out for beginning after that day: {counted(later, 'row')}."
        names = [name for name in plan.study.afterwards if table.has(name)]
        found = find_hindsight(table, names, lasting, result.rows, result.actual)
        for clause in dict.fromkeys(found.values()):
            alike = [name for name in found if found[name] == clause]
            yield f"Not known at the start, as {'each' if alike[1:] else 'it'} {clause}: {quoted(alike, 5)}."
        yield from super().notes(plan, result)

    def own_pages(self, study: Study) -> list[Page]:
        return [replace(ANSWER, make=answer.answer_page), _CURVES, COMPARE, _CALIBRATION, _DRIVERS, FOLDS, *LOOK_PAGES]

    def own_sections(self, study: Study) -> list[Page]:
        return [
            replace(SUMMARY, make=answer.summary, prepare=DRIVERS_PAGE.prepare),
            replace(_CURVES, label="How many remain"),
            replace(
                _CALIBRATION,
                label="Whether the chances came true",
                make=lambda focus: [*calibration_page(focus), own_metrics(focus)],
            ),
            replace(DRIVERS_PAGE, label="What drives the prediction"),
            CANDIDATES,
            *LOOK_PAGES,
        ]

    def sheets(self, focus: Focus, report: Report) -> Sheets:
        curves: Sheets = {"Curves": curves_table(focus)} if report.has("curves") else {}
        return curves | super().sheets(focus, report)

    def method(self, result: Result) -> dict[str, str]:
        lasting = lasting_of(result)
        words = (
            f"A row has ended if {lasting.rule}. The baseline and the curves are Kaplan and Meier's. The Brier score "
            f"is at {lasting.span(lasting.within)}. Each row whose fate is known is weighted by one over the chance "
            "of staying in sight, which is taken to be the same for all rows. The concordance is Harrell's, within "
            "each split. Codes and effects come from pseudo-outcomes at the horizon. A model multiplies one shared "
            "hazard by a row's risk, which the automatic model lets fade after the horizon."
        )
        return {"Durations": words} | super().method(result)

    def document(self, focus: Focus) -> Json:
        lasting, whole = lasting_of(focus.result), whole_curve(focus.result)
        parts = [(curve, curve.share_by(lasting.within)) for curve in by_risk(focus.result, focus.outcome)[1]]
        return {
            "duration": {name: getattr(lasting, name) for name in ("event", "start", "as_of", "within", "unit")}
            | {"ended": int((focus.result.actual >= 0).sum()), "reach": whole.table.reach, "median": whole.table.median}
            | {"overall": whole.share_by(lasting.within)}
            | {"by_risk": [{"rows": one.rows, "predicted": one.predicted, "happened": found} for one, found in parts]}
        }


STAGES = LastingStages()
