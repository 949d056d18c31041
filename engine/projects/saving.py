"""Saving from a command, which may run beside another that saves the same project."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.base.errors import UserError
from engine.projects.archive import Project, open_project, save_project
from engine.projects.stamps import ChangedError, stamp_at
from engine.system.files import numbered_ends
from engine.use.history import Check, with_check


def save_or_set_aside(project: Project, path: Path, over: str) -> None:
    """If another writer came first, this work is kept beside theirs, and the error says where."""
    try:
        save_project(project, path, over)
    except ChangedError as error:
        for other in (path.with_stem(path.stem + end) for end in numbered_ends()):
            with suppress(ChangedError):
                if not other.exists() and save_project(project, other, over=""):
                    raise UserError(error.message, f'This work was saved as "{other.name}" instead.') from error


def keeper_of_checks(checked: Project, path: Path) -> Project:
    """The project as it now stands at this path, which must be free or hold the one that was checked."""
    if stamp_at(path) in ("", checked.stamp):
        return checked
    if _identity(there := open_project(path)) != _identity(checked):
        message = f'"{path.name}" holds another study or model than the one checked, and a check never replaces that.'
        raise UserError(message, "Save the check in the project that was checked, or under a new name.")
    return there


def _identity(project: Project) -> object:
    card = project.model and project.model.card
    return project.study, project.pick, project.table and project.table.source.checksum, card and card.promise


def save_check(checked: Project, check: Check, path: Path) -> Project:
    """Beside any checks that others have saved there meanwhile."""
    while True:
        keeper = keeper_of_checks(checked, path)
        project = replace(keeper, checks=with_check(keeper.checks, check))
        with suppress(ChangedError):
            save_project(project, path, over=keeper.stamp)
            return project
