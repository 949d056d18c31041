"""Lining a second file up with the first, so that a name or a code means the same in both."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_key, quoted
from engine.study.choices import Study
from engine.study.steps import Step, history_in, joined_tables
from engine.tables.habits import DURATION
from engine.tables.like import Like
from engine.tables.options import NewFile
from engine.tables.reader import read_later, with_kinds
from engine.tables.stacking import stack_column
from engine.tables.steps import apply_steps
from engine.tables.steps.history import as_learnt, today_and_past
from engine.tables.steps.replay import lookups_for, replayed
from engine.tables.table import Table
from engine.tables.values.precedent import Precedent, precedents
from engine.tables.values.unit_changes import in_another_unit, unit_change

IF_RENAMED = "If one was renamed, match it (--match OLD=NAME)."


@dataclass(frozen=True)
class Expected:
    """What a study needs of another file."""

    file: str  # The one that it was made on.
    columns: dict[str, Precedent]
    steps: tuple[Step, ...] = ()
    checksum: str = ""
    encoding: str | None = None  # The one that the user named for that file.
    lookups: dict[str, Table] = field(default_factory=dict)  # That the steps read.
    # How a file as it is read gets these columns, where that takes a join or a summary. See `shaped`.
    before: "Expected | None" = None

    @classmethod
    def of(cls, original: Table, names: Iterable[str], steps: Sequence[Step]) -> "Expected":
        """These columns, and whatever the filters and the steps that compute them read."""
        (wanted, needed_steps), source = needed_for(names, steps), original.source
        columns = precedents(original, [column for column in original.columns if name_key(column.name) in wanted])
        lookups = lookups_for(needed_steps, original.lookups)
        return cls(source.name, columns, needed_steps, source.checksum, source.asked.encoding, lookups)

    @classmethod
    def of_rows(cls, original: Table, names: Iterable[str], study: Study) -> "Expected":
        """For rows to predict. Its columns are those of the table after the last join or summary."""
        steps = study.steps_for_new_rows
        count = max((at + 1 for at, step in enumerate(steps) if step.join or step.makes_rows), default=0)
        shaped = apply_steps(original, steps[:count])
        before = cls.of(original, [*original.names, *shaped.names], steps[:count]) if count else None
        if before and (history := study.history):
            at = [step.history for step in steps].index(history)
            learnt = Step(history=as_learnt(apply_steps(original, steps[:at]), history))
            before = replace(before, steps=tuple(learnt if step.history else step for step in before.steps))
        return replace(cls.of(shaped, names, steps[count:]), before=before)

    def for_columns(self, names: Iterable[str]) -> "Expected":
        wanted, steps = needed_for(names, self.steps)
        columns = {name: precedent for name, precedent in self.columns.items() if name_key(name) in wanted}
        return replace(self, columns=columns, steps=steps)

    def without_details_beyond(self, names: Sequence[str], described: Sequence[str] = ()) -> "Expected":
        """The other columns keep how they were read, and nothing of what they held. Only `names` can be looked up."""
        bare = {name: replace(one, levels=None, low=np.nan, high=np.nan) for name, one in self.columns.items()}
        needed = self.for_columns(names)
        before = self.before and self.before.without_details_beyond(list(needed.columns))
        columns = bare | self.for_columns([*names, *described]).columns
        return replace(self, columns=columns, lookups=lookups_for(needed.steps, self.lookups), before=before)

    @property
    def joining_steps(self) -> tuple[Step, ...]:
        """Those that any join is among."""
        return (self.before or self).steps

    @property
    def _all_columns(self) -> dict[str, Precedent]:
        return self.columns | (self.before.columns if self.before else {})

    def has(self, name: str) -> bool:
        return name_key(name) in map(name_key, self._all_columns)

    def read(self, new: NewFile) -> Table:
        """As `read_like` does, without the first table."""
        columns = self._all_columns
        names = {name_key(name): name for name in columns}
        if absent := [old for old, _ in new.matches if not self.has(old)]:
            raise UserError(f'"{self.file}" has no column "{absent[0]}".', f"It has {quoted(columns, 12)}.")
        matches = tuple((names[name_key(old)], name) for old, name in new.matches)
        like = Like({key: columns[name] for key, name in names.items()}, matches)
        return read_later(new, like, self.encoding, (self.before or self).lookups)

    def lacking_in(self, read: Table) -> list[str]:
        """What a file as it was read would need in order to be `shaped`."""
        return (self._shaping(read) or self).absent_from(read)

    def _shaping(self, read: Table) -> "Expected | None":
        """As much of `before` as this file has still to go through."""
        if not self.before or not (absent := self.absent_from(read)):
            return None
        return self.before.for_columns(self.columns if self.before.summarises else absent)

    @property
    def summarises(self) -> bool:
        return any(step.makes_rows for step in self.steps)

    def shaped(self, read: Table) -> Table:
        """After the joins and summaries, as far as it has their columns. What it holds already is not made again."""
        if not (before := self.before):
            return read
        _require(read, self.lacking_in(read))
        if before.summarises and before.for_columns(self.columns).absent_from(read):
            return read.noting("Its rows were taken as summarised already.")
        held = {name: precedent for name, precedent in before.columns.items() if read.has(name)}
        table = replace(before, columns=held).conform(read)
        if unit_changes := replace(before, columns=held).for_columns(self.columns).unit_changes(table):
            table = table.noting(" ".join(unit_changes))
        if lacking := [name for name in self.tables_to_give(read) if name not in read.lookups]:
            message = f"This copy of the model does not hold {quoted(lacking)}, which it looks columns up in."
            raise UserError(message, "Give that table too (--join), or add its columns to the file.")
        table = replayed(before.with_their_times(table), before.steps, before.lookups)
        return today_and_past(table, history) if (history := history_in(before.steps)) else table

    def tables_to_give(self, read: Table) -> list[str]:
        """Those that this file must be joined to, and that were not saved."""
        shaping = self._shaping(read)
        return [name for name in joined_tables(shaping.steps) if name not in shaping.lookups] if shaping else []

    def with_their_times(self, new: Table) -> Table:
        """A formula takes a column for a time if it was one in training, however this file writes it."""
        units = {new.column(name): one.habits.unit for name, one in self.columns.items() if new.has(name)}
        others = [one for one, unit in units.items() if one.kind == "number" and one.is_duration != (unit == DURATION)]
        columns = (
            replace(one, habits=replace(one.habits, unit=units[one])) if one in others else one for one in new.columns
        )
        return replace(new, columns=tuple(columns)) if others else new

    def absent_from(self, new: Table) -> list[str]:
        return [name for name in self.columns if not new.has(name)]

    def conform(self, new: Table) -> Table:
        """`new`, with the needed columns read as the same kinds."""
        _require(new, self.absent_from(new))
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
        new = replace(self.with_their_times(self.conform(new)), lookups=self.lookups | dict(new.lookups))
        if any(step.copies for step in self.steps):  # Whether rows are copies depends on all their columns.
            made = {name_key(name) for step in self.steps for name in step.made}
            columns = tuple(one for one in new.columns if self.has(one.name) or name_key(one.name) not in made)
        else:
            columns = tuple(map(new.column, self.columns))
        return apply_steps(replace(new, columns=columns), self.steps, is_replay=True)


def _require(new: Table, absent: list[str]) -> None:
    if absent:
        message = f'"{new.source.name}" lacks {quoted(absent, 20)}, which the study needs.'
        raise UserError(message, f"It has {quoted(new.names, 20)}. {IF_RENAMED}")


def needed_for(names: Iterable[str], steps: Sequence[Step]) -> tuple[set[str], tuple[Step, ...]]:
    """The keys of the columns, and the steps, that these columns take."""
    wanted, needed_steps = set(map(name_key, names)), list[Step]()
    for step in reversed(steps):
        if needed := step.making_only(wanted):
            wanted.update(map(name_key, needed.columns))
            needed_steps.insert(0, needed)
    return wanted, tuple(needed_steps)


def companion_of(original: Table, study: Study) -> Table | None:
    if study.scheme.companion and original.companion is None:
        raise UserError(f"The {study.scheme.companion} file is missing.", "Choose it again.", "fold_column")
    return original.companion if study.scheme.companion else None


def studied_table(original: Table, prepared: Table, study: Study) -> Table:
    """The table after the study's steps, with any test file's rows below."""
    if not (companion := companion_of(original, study)) or study.scheme.companion != "test":
        return prepared
    names = dict.fromkeys([*study.outcome_columns, *study.input_columns, *study.given, *study.counting_columns])
    test = Expected.of(original, names, study.steps).prepare(companion)
    columns = tuple(stack_column(prepared.column(name), test.column(name)) for name in names)
    sheet_rows = np.concatenate([prepared.sheet_rows, test.sheet_rows])
    return replace(prepared, columns=columns, sheet_rows=sheet_rows, places=None)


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
