"""Whether the tested rows are as new to the model as the rows to come will be."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.wording import counted, listed, percent, quoted
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.methods.inputs.kinds import CalendarInput
from engine.methods.splits.splitters import LeaveOneOut
from engine.planning.plan import Plan
from engine.planning.timeline import find_timeline
from engine.study.choices import Scheme
from engine.study.steps import Step
from engine.tables.steps.copies import find_copies, usual_copies


def duplicates(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    copy_of = None if plan.study.history else find_copies(plan.table, result.rows)  # Many customers do the same.
    if copy_of is None:
        return
    exposed = np.bincount(copy_of)[copy_of] > 1
    if not isinstance(plan.splits, LeaveOneOut) and not plan.study.scheme.keeps_copies:
        exposed[:] = False
        for index in range(min(len(plan.splits), 10)):
            split = plan.splits[index]
            exposed[split.test] |= np.isin(copy_of[split.test], copy_of[split.train])
    if rows := int(exposed.sum()):
        alike = result.rows[copy_of == copy_of[exposed.argmax()]]
        examples = f"rows {listed(plan.table.sheet_rows[alike], 3)}"
        examples = listed(map(plan.table.row_name, alike[:2])) if plan.table.file_column else examples
        message = f"{counted(rows, 'tested row')} had an exact copy among the training rows "
        message += f"({examples}, for one), which flatters the score."
        remedy = "Remove the copies, or group the folds by whatever they share."
        values: dict[str, float | str | list[str]] = {"rows": rows}
        if plan.study.scheme.keeps_copies:
            values["kept_together"] = 1
            message = f"{counted(rows, 'row')} are exact copies of one another ({examples}, for one). "
            message += "Copies stayed in one fold, so they do not flatter the score."
            remedy = "Remove them if they are mistakes."
        warning = StudyWarning("duplicate-rows", message, remedy, values)
        fixed = replace(plan.study, steps=(*plan.study.steps, Step(copies=usual_copies(plan.table, result.rows))))
        # No step can part a test file's rows from their copies in the table.
        yield replace(warning, action="Remove the copies", fixed=fixed) if plan.table is plan.prepared else warning


def grouped_rows(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    if (group := result.subjects) and not plan.study.same_subjects:
        message = f'Rows with the same "{group}" are alike and fall on both sides of a split, '
        message += "so the score holds only for ones already seen."
        remedy = f'To predict new ones, group the folds by "{group}". '
        remedy += "If you will predict these same ones, say so."
        fixed = plan.study.with_scheme(Scheme("group", group=group))
        yield StudyWarning(
            "grouped-rows", message, remedy, {"columns": [group]}, "Group the folds", fixed, "--same-subjects"
        )


def time_order(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    study = plan.study
    if study.scheme.name in ("time", "custom"):
        return
    if timeline := find_timeline(plan.table, result.rows, result.target, study.target):
        message = f"These splits let the model see the future, and {timeline.reason}."
        remedy, fixed = "To forecast, test in time order.", study.with_scheme(Scheme("time", time=timeline.column))
        yield StudyWarning("time-order", message, remedy, {"columns": [timeline.column]}, "Test in time order", fixed)


def unseen(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    splits, values = plan.splits, plan.dataset.values
    encoded = dict.fromkeys(name for outcome in result.succeeded for name in outcome.encoders)
    # Months that the first splits had not yet met are nothing that the user can merge.
    categories = {input.name: levels for input, levels in values.items() if not isinstance(input, CalendarInput)}
    # Enough splits to test a few thousand rows.
    tried = [] if isinstance(splits, LeaveOneOut) else [splits[0]]
    if tried:
        tried += [splits[index] for index in range(1, min(len(splits), 20, 3_000 // len(tried[0].test)))]
    shares = {}
    for name in filter(categories.__contains__, encoded):
        levels, size = categories[name], categories[name].max() + 1
        unseen = [np.bincount(levels[split.train], minlength=size)[levels[split.test]] == 0 for split in tried]
        shares[name] = float(np.mean(np.concatenate(unseen) if tried else np.bincount(levels)[levels] == 1))
    if often := [name for name, share in shares.items() if share >= 0.05]:
        most = max(shares.values())
        message = f"Up to {percent(most)} of the tested rows have a category of {quoted(often, 4)}"
        remedy = "Those rows get an average code; merge rare categories, or leave the column out."
        yield StudyWarning(
            "unseen-categories", f"{message} that training never saw.", remedy, {"inputs": often, "share": most}
        )
