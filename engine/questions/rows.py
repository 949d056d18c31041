"""The stages that suit any question whose test is a prediction for each row."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from engine.base.progress import Watcher
from engine.explain.predictions import held_out_table
from engine.findings.checks import OF_FITS
from engine.findings.judgement import Checker, judged, row_notes, with_verdicts
from engine.findings.result import Result
from engine.findings.versions import OF_ROW_MODELS
from engine.fitting.threads import limited_threads
from engine.methods.tasks import task_of
from engine.pages.appendix.provenance import settings_listing
from engine.pages.blocks import Block, Report
from engine.pages.catalogue import (
    ANSWER,
    CANDIDATES,
    COMPARE,
    DECISIONS,
    DECISIONS_SECTION,
    ERRORS,
    ERRORS_SECTION,
    FOLDS,
    PREDICTIONS,
    PREDICTIONS_SECTION,
    SUMMARY,
)
from engine.pages.data.preview import Preview, preview_of_rows
from engine.pages.focus import Focus
from engine.pages.page import Page
from engine.pages.standing.answer import answer, answer_so_far, every_metric
from engine.pages.standing.headline import headline, question
from engine.pages.standing.splits_table import folds_listing
from engine.pages.summary.study_summary import study_reliance
from engine.planning.plan import Plan
from engine.questions.stages import Sheets, Stages
from engine.study.choices import Study
from engine.validation.cost import total_seconds
from engine.validation.evaluation import evaluate
from engine.validation.pace import measured_pace
from engine.validation.runners import Machines
from engine.validation.scores import Scores


class RowStages(Stages):
    checks: tuple[Checker, ...] = OF_FITS
    tables: ClassVar = {"predictions": lambda focus: held_out_table(focus.run)}
    reliance, in_a_sentence = staticmethod(study_reliance), staticmethod(headline)

    def preview(self, plan: Plan) -> Preview:
        return preview_of_rows(plan)

    def seconds(self, plan: Plan, cores: int, is_timed: bool) -> float:
        return total_seconds(plan, cores, measured_pace) if is_timed else total_seconds(plan, cores)

    def test(
        self,
        plan: Plan,
        machines: Machines,
        watch: Watcher,
        on_early: Callable[[Result], None] | None,
        known: Sequence[Result],
    ) -> Result:
        def judge(scores: Scores) -> Result:
            with limited_threads():
                result = self.result(plan, scores)
                return judged(plan, result, self.checks, self.notes(plan, result), OF_ROW_MODELS)

        early = (lambda scores: on_early(judge(scores))) if on_early else None
        return judge(evaluate(plan, machines, watch, early, known))

    def result(self, plan: Plan, scores: Scores) -> Result:
        """Before it is checked."""
        return with_verdicts(scores)

    def notes(self, plan: Plan, result: Result) -> Iterator[str]:
        return row_notes(plan, result)

    def headline(self, focus: Focus) -> str:
        return self.in_a_sentence(focus.result)

    def opening(self, focus: Focus) -> list[Block]:
        return answer(focus, self.in_a_sentence(focus.result, focus.naming), self.reliance(focus))

    def so_far(self, focus: Focus) -> list[Block]:
        return answer_so_far(focus.result, focus.naming, self.in_a_sentence(focus.result, focus.naming))

    def own_pages(self, study: Study) -> list[Page]:
        return [ANSWER, COMPARE, *[DECISIONS] * task_of(study).has_class_of_interest, PREDICTIONS, ERRORS, FOLDS]

    def own_sections(self, study: Study) -> list[Page]:
        decisions = [DECISIONS_SECTION] * task_of(study).has_class_of_interest
        return [SUMMARY, PREDICTIONS_SECTION, *decisions, ERRORS_SECTION, CANDIDATES]

    def sheets(self, focus: Focus, report: Report) -> Sheets:
        result, sheets = focus.result, Sheets()
        if report.has("candidates"):
            sheets |= {"Metrics": every_metric(result, result.scored), "Folds": folds_listing(result)}
        if report.has("predictions") and focus.presentation.row_level:
            sheets["Predictions"] = held_out_table(focus.run)
        return sheets | ({"Settings": settings_listing(result, question(result))} if report.has("method") else {})
