"""Lining a second file up with the first, so that a name or a code means the same in both."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from engine.errors import UserError
from engine.study import Step, Study
from engine.tables.like import Like
from engine.tables.options import NewFile
from engine.tables.reader import read_table, with_kinds
from engine.tables.steps import apply_steps
from engine.tables.table import Column, Table
from engine.tables.values.categories import match_levels
from engine.tables.values.precedent import Precedent, precedents
from engine.tables.values.unit_changes import in_another_unit, unit_change
from engine.wording import name_key, quoted

IF_RENAMED = "If one was renamed, match it (--match OLD=NAME)."


@dataclass(frozen=True)
class Expected:
    """What a study needs of another file."""

    file: str  # The one that it was made on.
    columns: dict[str, Precedent]
    steps: tuple[Step, ...] = ()
    checksum: str = ""
    encoding: str | None = None  # The one that the user named for that file.

    @classmethod
    def of(cls, original: Table, names: Iterable[str], steps: Sequence[Step]) -> "Expected":
        """These columns, and whatever the filters and the steps that compute them read."""
        (wanted, needed_steps), source = _needed(names, steps), original.source
        needed = [column for column in original.columns if name_key(column.name) in wanted]
        return cls(source.name, precedents(original, needed), needed_steps, source.checksum, source.asked.encoding)

    def for_columns(self, names: Iterable[str]) -> "Expected":
        wanted, steps = _needed(names, self.steps)
        columns = {name: precedent for name, precedent in self.columns.items() if name_key(name) in wanted}
        return replace(self, columns=columns, steps=steps)

    def without_details_beyond(self, names: Iterable[str]) -> "Expected":
        """The other columns keep how they were read, and nothing of what they held."""
        bare = {name: replace(one, levels=None, low=np.nan, high=np.nan) for name, one in self.columns.items()}
        return replace(self, columns=bare | self.for_columns(names).columns)

    def has(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.columns)

    def read(self, new: NewFile) -> Table:
        """As `read_like` does, without the first table."""
        names = {name_key(name): name for name in self.columns}
        if absent := [old for old, _ in new.matches if not self.has(old)]:
            raise UserError(f'"{self.file}" has no column "{absent[0]}".', f"It has {quoted(self.columns, 12)}.")
        matches = tuple((names[name_key(old)], name) for old, name in new.matches)
        like = Like({key: self.columns[name] for key, name in names.items()}, matches)
        return read_table(new.path, replace(new.options, encoding=new.options.encoding or self.encoding), like)

    def absent_from(self, new: Table) -> list[str]:
        return [name for name in self.columns if not new.has(name)]

    def conform(self, new: Table) -> Table:
        """`new`, with the needed columns read as the same kinds."""
        if absent := self.absent_from(new):
            message = f'"{new.source.name}" lacks {quoted(absent, 20)}, which the study needs.'
            raise UserError(message, f"It has {quoted(new.names, 20)}. {IF_RENAMED}")
        kinds = {name: precedent.kind for name, precedent in self.columns.items()}
        conformed = with_kinds(new, kinds.items(), self.columns)
        for name, kind in kinds.items():
            if conformed.column(name).missing == len(new) > new.column(name).missing:
                message = f'"{name}" is a {kind} column in "{self.file}", but not in "{new.source.name}".'
                raise UserError(message, "Check that the column holds the same thing in both files.")
        return conformed

    def other_units(self, new: Table) -> Iterator[tuple[str, np.ndarray, str]]:
        """Each column that has rows in another unit: its name, those rows, and a clause that shows one."""
        for name, precedent in self.columns.items():
            if (rows := in_another_unit(new.column(name), precedent, new.sheet_rows)).any():
                yield name, rows, unit_change(new.column(name), precedent, rows)

    def unit_changes(self, new: Table) -> list[str]:
        """For a test file or next month's data, whose rows get no marks."""
        return [f'In "{new.source.name}", {change}.' for _, _, change in self.other_units(new)]

    def prepare(self, new: Table) -> Table:
        """Only the needed columns of `new`, after the steps."""
        new = self.conform(new)
        return apply_steps(replace(new, columns=tuple(map(new.column, self.columns))), self.steps)


def _needed(names: Iterable[str], steps: Sequence[Step]) -> tuple[set[str], tuple[Step, ...]]:
    wanted, needed_steps = set(map(name_key, names)), list[Step]()
    for step in reversed(steps):
        if not step.derivation or name_key(step.derivation.name) in wanted:
            wanted.update(map(name_key, step.columns))
            needed_steps.insert(0, step)
    return wanted, tuple(needed_steps)


def studied_table(original: Table, prepared: Table, study: Study) -> Table:
    """The table after the study's steps, with a test file's rows below."""
    if study.scheme.companion and original.companion is None:
        raise UserError("The splits file or test file is missing.", "Choose it again.", "fold_column")
    if study.scheme.companion != "test" or original.companion is None:
        return prepared
    names = dict.fromkeys([study.target, *study.input_columns, *study.given])
    test = Expected.of(original, names, study.steps).prepare(original.companion)
    columns = tuple(stack_column(prepared.column(name), test.column(name)) for name in names)
    return replace(prepared, columns=columns, sheet_rows=np.concatenate([prepared.sheet_rows, test.sheet_rows]))


def stack_column(upper: Column, lower: Column) -> Column:
    levels, values = upper.levels, lower.values
    if levels is not None and lower.levels is not None:
        level = match_levels(lower.levels, levels).copy()
        unseen = level < 0
        level[unseen] = len(levels) + np.arange(unseen.sum())
        levels, values = pa.concat_arrays([levels, lower.levels.filter(unseen)]), np.append(level, -1)[values]
    cells = pa.chunked_array([*upper.cells.chunks, *lower.cells.chunks], pa.string())
    return Column(upper.name, upper.kind, cells, np.concatenate([upper.values, values]), levels)


def column_changes(known: Table, new: Table) -> list[str]:
    """How next month's file differs from the one that a study was made on."""
    changes = []
    if gone := [name for name in known.names if not new.has(name)]:
        changes.append(f"Columns no longer there: {quoted(gone, 30)}.")
    if added := [name for name in new.names if not known.has(name)]:
        changes.append(f"New columns, not used: {quoted(added, 30)}.")
    asked = dict(known.source.asked.kinds)
    for before in known.columns:
        if new.has(before.name) and before.name not in asked and (after := new.column(before.name)).kind != before.kind:
            changes.append(f'"{before.name}" was a {before.kind} column and now looks like a {after.kind} column.')
    return changes or ["The columns are the same as before."]
