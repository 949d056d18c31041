"""The effect of a treatment, stage by stage."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from engine.base.progress import Watcher
from engine.base.wording import counted
from engine.explain.predictions import decimals_of, output_column
from engine.exports.documents import Json, keys_of
from engine.findings.judgement import judged
from engine.findings.versions import OF_ROW_MODELS
from engine.fitting.threads import limited_threads
from engine.pages.appendix.method import counting_words, model_words
from engine.pages.blocks import Axis, Block, Chart, Report, Series, Text
from engine.pages.catalogue import ANSWER, SUMMARY
from engine.pages.data.preview import Preview
from engine.pages.page import SURE, WHY, Page
from engine.planning.advice import advice_for_others
from engine.questions.effect import COST, TREATED, UNTREATED
from engine.questions.effect.pages import treatment as pages
from engine.questions.effect.pages.gains import gains_in_brief, gains_page
from engine.questions.effect.pages.groups import groups_page
from engine.questions.effect.record import TreatmentRecord
from engine.questions.effect.stages import EffectStages
from engine.questions.effect.treatment.checks import CHECKS
from engine.questions.effect.treatment.crossfit import cross_fit, seconds_to_cross_fit
from engine.questions.effect.treatment.gains import is_worth_treating
from engine.questions.effect.treatment.notes import treatment_notes
from engine.questions.effect.treatment.planning import TreatmentPlan, complete_treatment, plan_treatment
from engine.questions.effect.treatment.result import TreatmentFocus, TreatmentResult, TreatmentRun
from engine.questions.effect.treatment.testing import treatment_result
from engine.questions.stages import Sheets
from engine.study.choices import Study
from engine.tables.table import Table, category_column, number_column
from engine.validation.runners import Machines

_GAINS = Page("gains", "Who gains most", "The rows by expected gain, and whom to treat.", gains_page, WHY, controls=())
_GROUPS = Page("groups", "The groups", "How alike the treated and the untreated are.", groups_page, SURE, controls=())


def gains_table(focus: TreatmentFocus) -> Table:
    result, gains = focus.result, focus.result.gains.values
    decimals = decimals_of(result.actual) + 2 if result.task.has_units else None
    added = [output_column("gain", gains, False, decimals)]
    if COST.of(result.study):
        codes = np.where(
            np.isnan(gains),
            -1,
            is_worth_treating(result.study, gains) & bool(result.gains.chosen and result.gains.chosen.rows),
        )
        added.append(category_column("worth_treating", codes, ("no", "yes")))
    return focus.run.table.with_columns(added)


def fits_table(focus: TreatmentFocus) -> Table:
    result, fits = focus.result, focus.result.fits
    lines = {"fold": result.first_split + 1, "got_it": result.is_treated, "chance_of_treatment": fits.chance}
    lines |= {
        "predicted_untreated": fits.untreated,
        "predicted_treated": fits.treated,
        "in_the_effect": result.is_covered,
    }
    return focus.run.table.take(result.rows).with_columns(
        number_column(name, line.astype(float)) for name, line in lines.items()
    )


class TreatmentStages(EffectStages):
    run, record = TreatmentRun, TreatmentRecord
    tables: ClassVar = {"output": gains_table, "predictions": fits_table}
    complete, plan = staticmethod(complete_treatment), staticmethod(plan_treatment)
    headline, reliance = staticmethod(pages.headline), staticmethod(pages.reliance)
    opening, listing = staticmethod(pages.opening), staticmethod(pages.figures_listing)

    def preview(self, plan: TreatmentPlan) -> Preview:
        counts = np.bincount(plan.arms.is_treated)[::-1].tolist()
        sizes = Chart(
            "The two groups",
            Axis("Rows", style="count"),
            Axis(names=["Got it", "Did not"]),
            [Series("bars", counts, [0, 1])],
        )
        work = f"Cross-fitting on {counted(len(plan.dataset), 'row')}"
        return Preview(
            plan.study,
            advice_for_others(plan.prepared, plan.study.target, plan.study.task),
            sizes,
            work,
            plan.dataset.task.classes,
        )

    def seconds(self, plan: TreatmentPlan, cores: int, is_timed: bool) -> float:
        return seconds_to_cross_fit(plan) / min(cores, 3 * len(plan.splits))

    def test(self, plan: TreatmentPlan, machines: Machines, watch: Watcher, *_: object) -> TreatmentResult:
        fits, predictions = cross_fit(plan, machines, watch)
        with limited_threads():
            return judged(plan, treatment_result(plan, fits, predictions), CHECKS, treatment_notes(plan), OF_ROW_MODELS)

    def in_terminal(self, focus: TreatmentFocus) -> list[Block]:
        return [*self.opening(focus), *map(Text, filter(None, [gains_in_brief(focus)]))]

    def own_pages(self, study: Study) -> list[Page]:
        return [
            replace(ANSWER, advice="The effect, beside the plain difference.", make=pages.answer_page, controls=()),
            _GAINS,
            _GROUPS,
        ]

    def own_sections(self, study: Study) -> list[Page]:
        return [replace(SUMMARY, make=pages.summary), replace(_GROUPS, label="How alike the groups are"), _GAINS]

    def sheets(self, focus: TreatmentFocus, report: Report) -> Sheets:
        gains: Sheets = {"Gains": gains_table(focus)} if report.has("gains") and focus.presentation.row_level else {}
        return {"Effect": self.listing(focus)} | gains

    def method(self, result: TreatmentResult) -> dict[str, str]:
        weighting = (
            "As chance decided, the effect is the difference between the groups in what those predictions leave."
            if result.is_by_chance
            else "The effect is the doubly robust estimate (augmented inverse probability weighting), which is right "
            "if either kind of model is. A row whose chance of the other side is under 2.5% has no counterpart; where "
            "a side is rare, the limit is a tenth of its share."
        )
        return {
            "Effect": f"The rows were dealt into {result.splits} folds. For each, the others gave a model of who got "
            f"it, and one of the target for each side, with the categories encoded from those rows alone. {weighting}",
            "Models": model_words(result),
            "Counting": " ".join(counting_words(result.study)),
            "Interval": "It comes from how much each row, or each group, pulls on the estimate, with Student's t.",
            "Unseen causes": "Their strength is Cinelli and Hazlett's robustness value." * bool(result.sensitivity),
            "Who gains most": "For each fold, the others gave a ridge regression of the effect on the inputs and on "
            "those models (an R-learner). Its ranking counts only if the held-out effect clearly rises along it."
            * bool(result.gains.spread),
        }

    def document(self, focus: TreatmentFocus) -> Json:
        result, study, document = focus.result, focus.result.study, super().document(focus)
        sides = {"column": study.treatment, "treated": TREATED.of(study), "untreated": UNTREATED.of(study)}
        return document | {
            "effect": document["effect"] | {"rows": result.covered_rows},
            "treatment": sides | {"treated_rows": result.treated_rows, "randomised": result.is_by_chance},
            "balance": [
                keys_of(one, "column", "label", "treated", "untreated", "before", "after") for one in result.likeness
            ],
            "sensitivity": result.sensitivity,
            "gains": {
                "ranked": result.gains.is_ranked,
                **keys_of(result.gains, "spread", "bands", "everyone", "chosen"),
            },
        }


STAGES = TreatmentStages()
