"""The user's own splits: a fold column, a test file, or a splits file with the columns `split`, `row` and `role`."""

import numpy as np

from engine.base.errors import UserError
from engine.methods.splits.splitters import GivenFolds, Listed, Splits
from engine.planning.dataset import Dataset
from engine.study.choices import Study
from engine.tables.reader import with_kinds
from engine.tables.steps import apply_steps
from engine.tables.table import Table


def own_splits(original: Table, table: Table, dataset: Dataset, study: Study) -> Splits:
    rows, seed = len(dataset), study.seed
    if study.scheme.companion == "splits" and original.companion:
        summarised = max((at + 1 for at, step in enumerate(study.steps) if step.makes_rows), default=0)
        numbered = apply_steps(original, study.steps[:summarised])
        data_rows = np.searchsorted(numbered.positions, table.positions[dataset.rows])
        return _splits_from_file(original.companion, data_rows, len(numbered), seed)
    if study.scheme.companion:
        if dataset.own in (0, rows):
            raise UserError(f'The test file and the table both need rows with "{study.target}".', setting="fold_column")
        return Listed(rows, seed, [(np.arange(dataset.own), np.arange(dataset.own, rows))])
    column = table.column(study.scheme.fold_column or "")
    labels, fold_of_row = np.unique(column.values[dataset.rows], return_inverse=True)
    if len(labels) < 2:
        raise UserError(f'"{column.name}" has only one fold, and at least two are needed.', setting="fold_column")
    if column.levels is not None and [column.labels[code].lower() for code in labels] == ["test", "train"]:
        return Listed(rows, seed, [(np.flatnonzero(fold_of_row), np.flatnonzero(fold_of_row == 0))])
    return GivenFolds(rows, seed, fold_of_row, len(labels))


def _splits_from_file(file: Table, data_rows: np.ndarray, table_rows: int, seed: int) -> Listed:
    """`data_rows` are the table's rows that the study uses; the file's other rows are passed over."""
    file = with_kinds(file, [("row", "number"), ("role", "category")])
    split, row, role = (file.column(name, "fold_column") for name in ("split", "row", "role"))

    def require(sound: np.ndarray, problem: str) -> None:
        if not sound.all():
            row = file.sheet_rows[sound.argmin()]
            raise UserError(f'Row {row} of "{file.source.name}" {problem}.', setting="fold_column")

    is_test, is_train = (
        np.array([*(label.lower() == word for label in role.labels), False])[role.values] for word in ("test", "train")
    )
    require(split.present, "names no split")
    require(is_test | is_train, 'has a role other than "train" or "test"')
    require(np.isin(row.values, np.arange(1, table_rows + 1)), f"names a row outside 1 to {table_rows:,}")
    position = np.full(table_rows, -1)
    position[data_rows] = np.arange(len(data_rows))
    rows = position[row.values.astype(int) - 1]
    order = np.argsort(split.values, kind="stable")
    sides = []
    for lines in np.split(order, np.flatnonzero(np.diff(split.values[order])) + 1):
        used = lines[rows[lines] >= 0]
        train, test = np.sort(rows[used[is_train[used]]]), np.unique(rows[used[is_test[used]]])
        name = f'Split {split.cells[lines[0]].as_py()} of "{file.source.name}"'
        if not len(train) or not len(test):
            raise UserError(f"{name} needs both training rows and test rows.", setting="fold_column")
        if len(both := np.intersect1d(train, test)):
            raise UserError(f"{name} both trains and tests on row {data_rows[both[0]] + 1}.", setting="fold_column")
        sides.append((train, test))
    return Listed(len(data_rows), seed, sides)
