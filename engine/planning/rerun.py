"""Running the same study on next month's file."""

from dataclasses import replace

from engine.errors import UserError
from engine.planning.completion import complete
from engine.study import Study
from engine.tables.matching import Expected, column_changes
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.wording import name_key


def carry_over(old: Table, study: Study, new: Table) -> tuple[Table, Study, list[str]]:
    """The new table with its columns read as before, the study with every choice fixed as before, and what changed."""
    study = complete(apply_steps(old, study.steps), study)
    if study.scheme.companion == "splits":
        message = "This study's splits file numbers the old file's rows, so it cannot split a new one."
        raise UserError(message, "Choose another scheme first.")
    used = {study.target, *study.input_columns, *study.splitting_columns}
    used.update(name for step in study.steps for name in step.columns)
    changes = column_changes(old, new)
    try:
        conformed = Expected.of(old, used, ()).conform(new)
    except UserError as error:
        raise UserError(error.message, " ".join(changes)) from error
    kept = set(map(name_key, [*conformed.names, *(step.derivation.name for step in study.steps if step.derivation)]))
    study = replace(study, afterwards=tuple(name for name in study.afterwards if name_key(name) in kept))
    return replace(conformed, companion=old.companion), study, changes
