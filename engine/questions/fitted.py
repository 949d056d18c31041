"""The stages that suit any question which fits models to some rows, and tests them on the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.base.progress import Watcher
from engine.base.wording import counted
from engine.explain.encoded import level_codes
from engine.explain.foundations import with_foundations
from engine.findings.judgement import with_verdicts
from engine.findings.result import Result
from engine.methods.splits.schemes import SCHEMES, describe_scheme
from engine.pages.appendix.method import PAIRED, counting_words, model_words
from engine.pages.blocks import Report
from engine.pages.data.codes import codes_listing
from engine.pages.data.encoding_words import encoders_of, encodings_in_words
from engine.pages.focus import Focus
from engine.planning.making import make_plan, plan_splits
from engine.planning.plan import Plan
from engine.planning.subjects import find_subjects
from engine.questions.rows import RowStages
from engine.questions.stages import Sheets
from engine.validation.runners import Machines
from engine.validation.scores import Scores


class FittedStages(RowStages):
    plan = staticmethod(plan_splits)

    def test(
        self,
        plan: Plan,
        machines: Machines,
        watch: Watcher,
        on_early: Callable[[Result], None] | None,
        known: Sequence[Result],
    ) -> Result:
        return with_foundations(plan, super().test(plan, machines, watch, on_early, known), known)

    def result(self, plan: Plan, scores: Scores) -> Result:
        result = with_verdicts(scores)
        if not SCHEMES[plan.study.scheme.name].is_random:
            return result
        return replace(result, subjects=find_subjects(plan.table, scores.rows, scores.target, plan.study.target))

    def sheets(self, focus: Focus, report: Report) -> Sheets:
        sheets = super().sheets(focus, report)
        if settings := sheets.pop("Settings", None):
            plan = make_plan(focus.run.original, focus.result.study)
            codes = codes_listing(level_codes(plan, focus.outcome.candidate, focus.fewest_rows))
            sheets |= {"Category codes": codes, "Settings": settings}
        return sheets

    def method(self, result: Result) -> dict[str, str]:
        study, luck = result.study, ""
        candidates = counted(sum(not outcome.is_unfinished for outcome in result.outcomes), "candidate")
        test = f"{candidates} and a baseline were tested on the same splits by {describe_scheme(study.scheme)}. "
        test += "Encoding, the filling of missing numbers with the mean, and scaling were learnt from each split's "
        test += "training rows alone."
        if study.tune:
            test += " Settings were tuned by 3-fold validation inside those rows."
        if history := study.history:
            test += (
                f" The dates are {history.period} apart, so no outcome that a model learnt overlaps one that it was "
            )
            test += "tested on." if study.scheme.name == "time" else "tested on for the same customer."
            luck = " The jackknife leaves out whole customers, and the swing between the tested dates is added."
        elif result.naive:
            test += " The last known values come from the same rows, so they look as far ahead."
        return {
            "Test": test,
            "Models": model_words(result),
            "Categories": encodings_in_words(
                {one.name: encoders_of(result, one) for one in result.succeeded if one.encoders}
            ),
            "Counting": " ".join(counting_words(study)),
            "Estimates": "They pool the predictions of each pass through the table, and average the passes.",
            "Intervals": "They come from a jackknife over the held-out errors, widened to allow for the luck of the "
            f"fit; {PAIRED}{luck}",
        }
