"""How the rows and the columns of a treatment's study were taken."""

from collections.abc import Iterator

import numpy as np

from engine.base.wording import counted, quoted
from engine.findings.judgement import blank_notes, zero_notes
from engine.planning.defaults import left_out_columns
from engine.questions.effect import TREATED, UNTREATED
from engine.questions.effect.treatment.planning import TreatmentPlan, suspects_of
from engine.tables.roles import unfit_columns


def treatment_notes(plan: TreatmentPlan) -> Iterator[str]:
    study, table = plan.study, plan.prepared
    column, suspects = table.column(study.treatment or ""), suspects_of(study)
    treated, untreated = (quoted(side.of(study)).replace('" and ', '" or ') for side in (TREATED, UNTREATED))
    yield f'A row got it if "{column.name}" is {treated}, and did not if it is {untreated}.'
    marks = plan.table.column(column.name)
    if others := int(np.count_nonzero(column.present & ~marks.present)):
        yield f'Left out for another value of "{column.name}": {counted(others, "row")}.'
    needed = [name for name in (study.target, *study.required_columns) if name != column.name or marks.missing > others]
    usable = yield from blank_notes(list(map(table.column, needed)))
    yield from zero_notes(list(map(table.column, study.counting_columns)), usable)
    if study.scheme.group:
        yield f'Rows that share "{study.scheme.group}" count as one piece of evidence, and stay in one fold.'
    unused = left_out_columns(unfit_columns(table), study) | suspects
    for name in (one for one in unused if one not in (*study.input_columns, column.name, study.scheme.group)):
        yield f'"{name}" is not an input: {unused[name]}.'
