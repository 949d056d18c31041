"""Whether the tested rows are as new to the model as the rows to come will be."""

from collections.abc import Iterator

import numpy as np

from engine.findings.copies import find_copies
from engine.findings.timeline import find_timeline
from engine.methods.splits import LeaveOneOut
from engine.study import Scheme
from engine.validation.planning import Plan
from engine.validation.result import Finding, Result
from engine.wording import counted, listed, percent, quoted


def duplicates(plan: Plan, result: Result) -> Iterator[Finding]:
    copy_of = find_copies(plan.table, result.rows)
    if copy_of is None:
        return
    exposed = np.bincount(copy_of)[copy_of] > 1
    if not isinstance(plan.splits, LeaveOneOut):
        exposed[:] = False
        for index in range(min(len(plan.splits), 10)):
            split = plan.splits[index]
            exposed[split.test] |= np.isin(copy_of[split.test], copy_of[split.train])
    if exposed.any():
        examples = listed(plan.table.sheet_rows[result.rows[copy_of == copy_of[exposed.argmax()]]], 3)
        yield Finding(
            "duplicate-rows",
            f"{counted(int(exposed.sum()), 'tested row')} had an exact copy among the training rows "
            f"(rows {examples}, for one), which flatters the score.",
            "Remove the copies, or group the folds by whatever they share.",
        )


def grouped_rows(plan: Plan, result: Result) -> Iterator[Finding]:
    study = plan.study
    if (group := result.subjects) and not study.same_subjects:
        yield Finding(
            "grouped-rows",
            f'Rows with the same "{group}" are alike and fall on both sides of a split, '
            f"so the score holds only for ones already seen.",
            f'To predict new ones, group the folds by "{group}". '
            f"If you will predict these same ones, say so on the Method tab (--same-subjects).",
            "Group the folds",
            study.with_scheme(Scheme("group", group=group)),
        )


def time_order(plan: Plan, result: Result) -> Iterator[Finding]:
    study = plan.study
    if study.scheme.name in ("time", "custom"):
        return
    timeline = find_timeline(plan.table, result.rows, result.target, study.target)
    if timeline:
        yield Finding(
            "time-order",
            f"These splits let the model see the future, and {timeline.reason}.",
            "To forecast, test in time order.",
            "Test in time order",
            study.with_scheme(Scheme("time", time=timeline.column)),
        )


def unseen(plan: Plan, result: Result) -> Iterator[Finding]:
    dataset, splits = plan.dataset, plan.splits
    # Months that the first splits had not yet met are nothing that the user can merge.
    date_parts = {one.name for inputs in dataset.inputs.values() for one in inputs if one.date_part}
    encoded = dict.fromkeys(name for outcome in result.succeeded for name in outcome.encoders)
    names = [name for name in encoded if name not in date_parts]
    # Enough splits to test a few thousand rows.
    tried = [] if isinstance(splits, LeaveOneOut) else [splits[0]]
    if tried:
        tried += [splits[index] for index in range(1, min(len(splits), 20, 3_000 // len(tried[0].test)))]
    shares = {}
    for name in names:
        levels = dataset.values[name]
        size = levels.max() + 1
        unseen = [np.bincount(levels[split.train], minlength=size)[levels[split.test]] == 0 for split in tried]
        shares[name] = float(np.mean(np.concatenate(unseen) if tried else np.bincount(levels)[levels] == 1))
    if often := [name for name in names if shares[name] >= 0.05]:
        yield Finding(
            "unseen-categories",
            f"Up to {percent(max(shares.values()))} of the tested rows have a category "
            f"of {quoted(often, 4)} that training never saw.",
            "Those rows get an average code; merge rare categories, or leave the column out.",
        )
