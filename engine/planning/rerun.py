"""Running the same study on next month's file."""

from dataclasses import replace

from engine.base.errors import UserError
from engine.base.wording import name_key
from engine.study.choices import Study
from engine.tables.matching import IF_RENAMED, Expected, column_changes
from engine.tables.steps.replay import without_unused_lookups
from engine.tables.table import Table


def columns_used(study: Study) -> set[str]:
    by_steps = (name for step in study.steps for name in step.columns)
    return {*study.outcome_columns, *study.required_columns, *study.input_columns, *by_steps}


def carried_over(old: Table, study: Study, new: Table) -> tuple[Table, Study, list[str]]:
    """The new table with its columns read as before, the complete study as it then is, and what changed."""
    old = without_unused_lookups(old, study.steps)
    if study.scheme.companion == "splits":
        message = "This study's splits file numbers the old file's rows, so it cannot split a new one."
        raise UserError(message, "Choose another scheme first.")
    changes, expected = column_changes(old, new), Expected.of(old, columns_used(study), ())
    try:
        conformed = expected.conform(new)
    except UserError as error:
        remedy = [*changes, IF_RENAMED] if expected.absent_from(new) else changes
        raise UserError(error.message, " ".join(remedy)) from error
    changes += expected.unit_changes(conformed)
    kept = set(map(name_key, [*conformed.names, *(name for step in study.steps for name in step.made)]))
    study = replace(study, afterwards=tuple(name for name in study.afterwards if name_key(name) in kept))
    study = replace(study, settings=tuple(pair for pair in study.settings if pair[0] != "as_of"))  # It was the file's.
    changes += [
        f'"{name}" is joined as it was saved with the study.' for name in old.lookups if name not in new.lookups
    ]
    return replace(conformed, companion=old.companion, lookups={**old.lookups, **new.lookups}), study, changes
