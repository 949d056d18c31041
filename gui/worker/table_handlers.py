"""What the worker does for the requests that read or prepare the table."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.base.errors import UserError
from engine.pages.blocks import Chart
from engine.pages.data.profile import against_target, profile
from engine.pages.data.step_preview import StepPreview, preview_stack, preview_step
from engine.planning.rerun import carry_over
from engine.study.steps import Step
from engine.tables.options import NewFile, Sheet
from engine.tables.reader import read_like, read_lookup, read_stack, restacked, with_kinds, with_words
from engine.tables.steps import apply_steps
from engine.tables.steps.joins import with_lookup
from engine.tables.steps.replay import without_unused_lookups
from engine.tables.table import Table
from gui.worker import requests
from gui.worker.export_handlers import ExportHandlers
from gui.worker.handlers import Handlers
from gui.worker.replies import EarlyAnswer, Opened, Profiles, Status
from gui.workspace import Workspace

_NOT_A_CHECK = "Run will learn from these rows alone. To check an earlier model on them, use the Predict tab."


def changed_at(*sheets: Sheet) -> tuple[int, ...]:
    return tuple(sheet.path.stat().st_mtime_ns if sheet.path.exists() else 0 for sheet in sheets)


class TableHandlers(ExportHandlers):
    def __init__(self, folder: Path, report: Callable[[Status | EarlyAnswer], None]) -> None:
        super().__init__(folder, report)
        # A preview asks for the same files again and again.
        self._lookup_once = functools.lru_cache(1)(lambda file, _: with_words(read_lookup(file.sheet, file.options)))
        self._stack_once = functools.lru_cache(1)(lambda name, sheets, _: restacked(self._store.table(name), sheets))

    def _lookup(self, file: requests.LookupFile) -> Table:
        return self._lookup_once(file, changed_at(file.sheet))

    def _stack(self, workspace: Workspace, sheets: tuple[Sheet, ...]) -> Table:
        return self._stack_once(workspace.table, sheets, changed_at(*sheets))

    def _before(self, workspace: Workspace, position: int) -> Table:
        return apply_steps(self._store.table(workspace.table), workspace.study.steps[:position])

    @Handlers.handle.register
    def prepare(self, request: requests.Prepare) -> Opened:
        return self._opened(request.workspace)

    @Handlers.handle.register
    def open_table(self, request: requests.OpenTable) -> Opened:
        new, kinds = request.new, request.new.options.kinds
        table = read_stack(replace(new, options=replace(new.options, kinds=())))
        table = with_words(with_kinds(table, [(name, kind) for name, kind in kinds if table.has(name)]))
        if request.workspace.table:
            old = self._store.table(request.workspace.table)
            table = replace(table, companion=old.companion, lookups=old.lookups)
        return self._opened(request.workspace, table)

    @Handlers.handle.register
    def restack(self, request: requests.Restack) -> Opened:
        return self._opened(request.workspace, self._stack(request.workspace, request.sheets))

    @Handlers.handle.register
    def add_lookup(self, request: requests.AddLookup) -> Opened:
        table, _ = with_lookup(self._store.table(request.workspace.table), self._lookup(request.file), request.name)
        return self._opened(request.workspace, without_unused_lookups(table, request.workspace.study.steps))

    @Handlers.handle.register
    def change_kind(self, request: requests.ChangeKind) -> Opened:
        table, study, name = self._store.table(request.workspace.table), request.workspace.study, request.column
        if name == study.target:
            study = replace(study, task=None, positive=None, metric=None)
        study = study if request.kind == "category" else study.encoding(name, None)
        step = next((step for step in reversed(study.steps) if name in step.made), None)
        if step is None:
            table = with_kinds(table, [(name, request.kind)])
        elif step.derivation:
            changed = Step(derivation=replace(step.derivation, kind=request.kind))
            study = replace(study, steps=tuple(changed if one is step else one for one in study.steps))
        elif step.join and step.join.repeats in (None, "latest"):
            theirs = next(theirs for theirs, own in step.join.columns if own == name)
            lookup = with_kinds(table.lookups[step.join.table], [(theirs, request.kind)])
            table, _ = with_lookup(table, lookup, step.join.table)
        else:
            raise UserError(f'"{name}" sums up several rows, so its kind follows from theirs.', "Add a column from it.")
        return self._opened(replace(request.workspace, study=study), table)

    @Handlers.handle.register
    def attach(self, request: requests.Attach) -> Opened:
        table = self._store.table(request.workspace.table)
        return self._opened(request.workspace, replace(table, companion=read_like(NewFile(request.path), table)))

    @Handlers.handle.register
    def swap_data(self, request: requests.SwapData) -> Opened:
        old = self._store.table(request.workspace.table)
        table, study, changes = carry_over(old, request.workspace.study, read_like(request.new, old))
        next_step = "Press Run for the new forecast." if study.scheme.is_forecast else _NOT_A_CHECK
        return replace(self._opened(replace(request.workspace, study=study), table), notes=[*changes, next_step])

    @Handlers.handle.register
    def try_step(self, request: requests.TryStep) -> StepPreview:
        table, draft = self._before(request.workspace, request.position), request.draft
        if request.lookup and draft.join:
            others = [step for at, step in enumerate(request.workspace.study.steps) if at != request.position]
            table, name = with_lookup(without_unused_lookups(table, others), self._lookup(request.lookup))
            draft = Step(join=replace(draft.join, table=name))
        return preview_step(table, draft)

    @Handlers.handle.register
    def try_stack(self, request: requests.TryStack) -> StepPreview:
        return preview_stack(self._stack(request.workspace, request.sheets))

    @Handlers.handle.register
    def show_columns_at(self, request: requests.ShowColumnsAt) -> Profiles:
        return Profiles(list(map(profile, self._before(request.workspace, request.position).columns)))

    @Handlers.handle.register
    def show_against_target(self, request: requests.ShowAgainstTarget) -> Chart:
        return against_target(self._store.table(request.rows), request.study, request.column)
