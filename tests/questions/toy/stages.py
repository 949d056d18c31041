from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.errors import UserError
from engine.explain.run import Run
from engine.findings.warning import StudyWarning
from engine.pages.blocks import Text
from engine.pages.catalogue import ANSWER, SUMMARY
from engine.pages.page import Page
from engine.planning.completion import complete
from engine.planning.making import plan_splits
from engine.questions.rows import RowStages
from engine.stored import records
from engine.tables.steps import apply_steps
from tests.questions.toy import LEAST, SIZE


def large_rows(prepared, study):
    return prepared.take(np.flatnonzero(prepared.column(SIZE.of(study)).values >= LEAST.of(study)))


@dataclass(frozen=True)
class LargeRun(Run):
    set_aside: int = 0

    @cached_property
    def table(self):
        return large_rows(apply_steps(self.original, self.result.study.steps), self.result.study)


class LargeRecord(records.Run):
    set_aside: int = 0


def few_are_large(plan, _):
    if len(plan.table) < len(plan.original) / 2:
        yield StudyWarning("mostly-small", "Most rows are small.")


ASIDE = Page("aside", "Set aside", "The small rows.", lambda focus: [Text(f"{focus.run.set_aside} rows are small.")])


class LargeStages(RowStages):
    run, record, checks = LargeRun, LargeRecord, (few_are_large,)

    def complete(self, prepared, draft):
        if not SIZE.of(draft):
            raise UserError("Choose the size.")
        study = LEAST.set(draft, LEAST.of(draft) or 0.0)
        return complete(large_rows(prepared, study), study)

    def plan(self, original, prepared, study):
        return plan_splits(original, large_rows(prepared, study), study)

    def kept(self, original, result, earlier):
        return LargeRun(original, result, set_aside=len(original) - result.row_count)

    def own_pages(self, study):
        return [ANSWER, ASIDE]

    def own_sections(self, study):
        return [SUMMARY, ASIDE]

    def method(self, result):
        return {"Test": "Only the large rows were tested."}


STAGES = LargeStages()
