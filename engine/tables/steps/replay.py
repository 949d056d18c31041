"""Taking a later file through the joins and summaries of an earlier one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from engine.base.wording import name_key
from engine.study.steps import Step, joined_tables
from engine.tables.options import Source
from engine.tables.steps import apply_steps
from engine.tables.steps.unpivots import dated_columns
from engine.tables.table import Table


def lookups_for(steps: Iterable[Step], lookups: Mapping[str, Table]) -> dict[str, Table]:
    """The tables that these steps read, with only the columns that they read."""
    wanted: dict[str, set[str]] = {}
    for step in steps:
        if step.join and step.join.table in lookups:
            wanted.setdefault(step.join.table, set()).update(step.join.their_columns)
    return {name: _with_only(lookups[name], columns) for name, columns in wanted.items()}


def without_unused_lookups(table: Table, steps: Iterable[Step]) -> Table:
    used = joined_tables(steps)
    kept = {name: lookup for name, lookup in table.lookups.items() if name in used}
    return table if len(kept) == len(table.lookups) else replace(table, lookups=kept)


def _with_only(lookup: Table, names: set[str]) -> Table:
    source, keys = lookup.source, set(map(name_key, names))
    columns = tuple(replace(column, notes=()) for column in lookup.columns if name_key(column.name) in keys)
    return Table(columns, lookup.sheet_rows, Source(source.name, "", source.checksum, decided=source.decided))


def replayed(new: Table, steps: Iterable[Step], saved: Mapping[str, Table]) -> Table:
    """Each step makes whichever of its columns it can, unless the file has them already."""
    table = replace(new, lookups={**saved, **new.lookups})
    for step in steps:
        if possible := _possible(step, table):
            table = apply_steps(table, [possible], is_replay=True)
            if possible.join and possible.join.table not in new.lookups:
                name = possible.join.table
                table = table.noting(f'"{name}" is as it was saved with the study; a newer one can be joined.')
    return replace(table, lookups={})


def _possible(step: Step, table: Table) -> Step | None:
    if step.unpivot:
        return step if dated_columns(table) or any(map(table.has, step.unpivot.columns)) else None
    if step.summary:
        return step.making_only({name_key(name) for name, sources in step.made.items() if all(map(table.has, sources))})
    if not all(map(table.has, step.columns)):
        return None
    if step.history:
        return step
    keys = {name_key(name) for name in step.made if not table.has(name)}
    if step.join:
        if (lookup := table.lookups.get(step.join.table)) is None:
            return None
        keys -= {name_key(name) for theirs, name in step.join.columns if not lookup.has(theirs)}
    return step.making_only(keys)
