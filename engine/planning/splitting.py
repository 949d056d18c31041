"""From a completed scheme to its splits, or the reason why the table cannot have them."""

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.methods.splits import splitters as splits
from engine.planning.dataset import Dataset
from engine.planning.own_splits import own_splits
from engine.study.choices import Study
from engine.tables.table import Table


def make_splits(original: Table, table: Table, dataset: Dataset, study: Study) -> splits.Splits:
    scheme, rows, seed = study.scheme, len(dataset), study.seed
    folds, repeats, strata = scheme.folds or 0, scheme.repeats or 1, dataset.task.strata(dataset.actual)
    if rows < 3 and scheme.companion != "splits":
        raise UserError(f"A study needs at least 3 rows with a target, and there are {rows}.", setting="target")
    match scheme.name:
        case "kfold" | "stratified":
            _require(folds, rows, f"{folds} folds need {folds} rows, but there are only {rows}.")
            if scheme.name == "stratified" and strata is None:
                ranks = np.argsort(np.argsort(dataset.actual, kind="stable"))
                strata = (ranks * min(10, rows // folds) // rows).astype(np.int8)
            if dataset.groups is not None:
                distinct = int(dataset.groups.max()) + 1
                _require(folds, distinct, f"{folds} folds need {folds} different rows, but there are only {distinct}.")
            strata = strata if scheme.name == "stratified" else None
            return splits.KFold(rows, seed, folds, repeats, strata, dataset.groups)
        case "holdout" | "subsampling":
            if (kept := splits.training_rows(rows, scheme.test_size or 0)) < 2:
                message = f"A test share of {scheme.test_size:g} leaves {counted(kept, 'row')} of {rows} to train on."
                raise UserError(message, "Hold out fewer rows.", "test_size")
            return splits.Subsamples(rows, seed, rows - kept, repeats, strata)
        case "loo":
            return splits.LeaveOneOut(rows, seed)
        case "bootstrap":
            return splits.Bootstrap(rows, seed, repeats)
        case "group" if dataset.groups is not None:
            groups = int(dataset.groups.max()) + 1
            _require(folds, groups, f'{folds} folds need {folds} groups, but "{scheme.group}" has only {groups}.')
            return splits.GivenFolds(rows, seed, splits.group_folds(dataset.groups, strata, folds, seed), folds)
        case "time" if dataset.time_rank is not None:
            times, need = int(dataset.time_rank.max()) + 1, folds + 1
            _require(need, times, f'{folds} folds need {need} different times, but "{scheme.time}" has only {times}.')
            forward = splits.Forward(rows, seed, dataset.time_rank, folds, scheme.gap or 0)
            if not len(forward[0].train):
                message = f"A gap of {scheme.gap} leaves the first split no rows to train on."
                raise UserError(message, "Shorten it.", "gap")
            return forward
    return own_splits(original, table, dataset, study)


def _require(needed: int, available: int, message: str) -> None:
    if available < needed:
        raise UserError(message, "Use fewer folds.", "folds")
