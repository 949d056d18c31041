"""An assessment, stage by stage."""

from engine.base.errors import UserError
from engine.base.wording import counted, quoted
from engine.findings.checks import OF_ANY_PREDICTIONS
from engine.findings.result import Result
from engine.pages.appendix.method import PAIRED, counting_words
from engine.pages.data.preview import Preview
from engine.planning.advice import advise
from engine.planning.dataset import make_dataset
from engine.planning.plan import Plan
from engine.questions.assess.planning import complete_assessment, plan_as_given
from engine.questions.rows import RowStages
from engine.study.choices import Study
from engine.tables.table import Table


class AssessmentStages(RowStages):
    checks = OF_ANY_PREDICTIONS
    complete = staticmethod(complete_assessment)

    def plan(self, original: Table, prepared: Table, study: Study) -> Plan:
        if len(dataset := make_dataset(prepared, study, len(prepared))) < 3:
            raise UserError(
                f"It takes at least 3 rows with an outcome, and there are {len(dataset)}.", setting="target"
            )
        return plan_as_given(original, prepared, study, dataset)

    def preview(self, plan: Plan) -> Preview:
        work = f"Judging {quoted(plan.study.given)} on {counted(len(plan.dataset), 'row')}"
        return Preview(plan.study, advise(plan.table, plan.study), None, work, plan.dataset.task.classes)

    def method(self, result: Result) -> dict[str, str]:
        units = f'"{name}"' if (name := result.study.scheme.group or result.study.scheme.time) else "the rows"
        return {
            "Test": "The predictions were made elsewhere. Each was set against its outcome, and nothing was fitted.",
            "Counting": " ".join(counting_words(result.study)),
            "Intervals": f"They come from a jackknife over {units}; {PAIRED}",
        }


STAGES = AssessmentStages()
