"""Everything that the window can ask of the worker."""

import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.content.answer import answer
from engine.content.blocks import Block
from engine.content.focus import Focus
from engine.content.folds import fold_chart
from engine.content.pages import page, with_page
from engine.content.preview import Preview, preview
from engine.content.profile import profile
from engine.errors import UserError
from engine.exports.project import Project, open_project, save_project
from engine.exports.reports import write_report
from engine.exports.tables import write_table
from engine.findings.assessment import run_study
from engine.findings.rerun import carry_over
from engine.methods.metrics import METRICS
from engine.progress import Progress
from engine.study import Choice, Presentation, Step, Study
from engine.tables.options import Kind, ReadOptions
from engine.tables.reader import read_like, read_table, with_kinds
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.encoded import encode_table
from engine.validation.prediction import held_out_table, predict_table
from engine.validation.result import Result
from gui.worker.messages import Answer, Data, Opened, Rows, Status
from gui.worker.store import Store
from gui.workspace import Run, Workspace, fitted_to

_SECONDS_BETWEEN_CHARTS = 0.6


class Jobs:
    def __init__(self, folder: Path, report: Callable[[Status], None]) -> None:
        self._store, self._report = Store(folder), report
        self._charted = 0.0

    def _watch(self, progress: Progress) -> None:
        self._report(Status(progress.stage, progress.done, progress.total))

    def _watch_folds(self, progress: Progress) -> None:
        chart = None
        if progress.folds and time.monotonic() - self._charted > _SECONDS_BETWEEN_CHARTS:
            self._charted, (metric, folds) = time.monotonic(), progress.folds()
            chart = fold_chart(METRICS[metric], folds, progress.total) if any(folds.values()) else None
        self._report(Status(progress.stage, progress.done, progress.total, chart))

    # Tables

    def _data(self, name: str, steps: tuple[Step, ...]) -> Data:
        table = self._store.table(name)
        prepared = apply_steps(table, steps)
        rows = Rows(str(self._store.folder / (self._store.put_table(prepared) if steps else name)))
        return Data(name, steps, rows, list(map(profile, prepared.columns)), table.names, len(table))

    def prepare(self, workspace: Workspace) -> Opened:
        return Opened(workspace, self._data(workspace.table, workspace.study.steps))

    def _with_table(self, workspace: Workspace, table: Table) -> Opened:
        return self.prepare(
            replace(workspace, table=self._store.put_table(table), study=fitted_to(workspace.study, table.names))
        )

    def open_table(self, path: Path, options: ReadOptions, workspace: Workspace) -> Opened:
        """`workspace` holds whatever is to be kept, when the same file is read in another way."""
        table = read_table(path, replace(options, kinds=()))
        table = with_kinds(table, [(name, kind) for name, kind in options.kinds if table.has(name)])
        return self._with_table(
            workspace,
            replace(table, companion=self._store.table(workspace.table).companion) if workspace.table else table,
        )

    def change_kind(self, workspace: Workspace, column: str, kind: Kind) -> Opened:
        table = self._store.table(workspace.table)
        if not table.has(column):
            raise UserError(f'"{column}" is computed by a step, so it stays a number.')
        if column == workspace.study.target:
            workspace = replace(workspace, study=replace(workspace.study, task=None, positive=None, metric=None))
        return self._with_table(workspace, with_kinds(table, [(column, kind)]))

    def attach(self, workspace: Workspace, path: Path) -> Opened:
        table = self._store.table(workspace.table)
        return self._with_table(workspace, replace(table, companion=read_like(path, table)))

    def swap_data(self, workspace: Workspace, path: Path) -> Opened:
        old = self._store.table(workspace.table)
        table, study, changes = carry_over(old, workspace.study, read_like(path, old))
        return replace(self._with_table(replace(workspace, study=study), table), notes=changes)

    # Studies

    def preview(self, table: str, draft: Study) -> Preview:
        return preview(self._store.table(table), draft)

    def run(self, table: str, draft: Study) -> Answer:
        self._charted = time.monotonic() - _SECONDS_BETWEEN_CHARTS / 2  # A run that is over at once needs no chart.
        result = run_study(self._store.table(table), draft, watch=self._watch_folds)
        return _answer(Run(table, self._store.put_result(result), draft, result.study), result)

    def _focus(self, run: Run, candidate: str, presentation: Presentation, needed_page: str = "") -> Focus:
        table, result = self._store.table(run.table), self._store.result(run.result)
        outcome = result.outcome(candidate)
        if (fuller := with_page(table, result, needed_page, outcome, watch=self._watch)) is not result:
            self._store.put_result(fuller, run.result)
        return Focus(table, fuller, outcome, presentation)

    def page(
        self,
        run: Run,
        candidate: str,
        name: str,
        presentation: Presentation,
        column: str | None,
        metric: str | None,
        against: str | None,
    ) -> list[Block]:
        # Leaving rows out is for reports; the analyst always sees them.
        focus = self._focus(run, candidate, replace(presentation, row_level=True), name)
        return page(replace(focus, column=column, metric=metric, against=against), name)

    def rows(self, run: Run, candidate: str, positions: np.ndarray) -> Rows:
        focus = self._focus(run, candidate, Presentation())
        table = held_out_table(focus.original, focus.result, [focus.outcome], focus.result.tested[positions])
        # What was predicted comes first, beside the target; the sheet's row numbers are the view's own headings.
        added = table.columns[len(focus.table.columns) + 2 :]
        rest = (column for column in table.columns[: len(focus.table.columns)] if column.name != focus.target)
        return Rows(
            str(
                self._store.folder
                / self._store.put_table(
                    replace(table, columns=(table.column(focus.target), *added, *rest), companion=None)
                )
            )
        )

    # Exports; each returns notes for the user.

    def export_report(self, path: Path, run: Run, candidate: str, presentation: Presentation) -> list[str]:
        return write_report(
            self._focus(run, candidate, presentation, "" if path.suffix.lower() == ".py" else "drivers"), path
        )

    def export_predictions(self, path: Path, run: Run) -> list[str]:
        result = self._store.result(run.result)
        return write_table(held_out_table(self._store.table(run.table), result, result.succeeded), path)

    def export_encoded(self, path: Path, run: Run, encoder: Choice, new_file: Path | None) -> list[str]:
        table = self._store.table(run.table)
        columns = [
            name for name in run.study.input_columns if table.has(name) and table.column(name).levels is not None
        ]
        new = read_like(new_file, table) if new_file else None
        encoded = encode_table(
            table, run.study, columns, encoder, new, with_folds=encoder.name == "target" and new is None
        )
        return [
            *write_table(encoded.table, path, table.source_paths),
            encoded.safe_for,
            *(new.notes[:5] if new else []),
        ]

    def export_new_predictions(
        self, path: Path, run: Run, candidate: str, presentation: Presentation, new_file: Path
    ) -> list[str]:
        focus = self._focus(run, candidate, presentation)
        new = read_like(new_file, focus.original)
        predicted = predict_table(focus.original, focus.result, focus.outcome, new, presentation.threshold)
        return [*write_table(predicted.table, path, focus.original.source_paths), *predicted.notes, *new.notes[:5]]

    # Projects

    def save_project(self, path: Path, workspace: Workspace) -> None:
        tables = {name: self._store.table(name) for name in {workspace.table, *(run.table for run in workspace.runs)}}
        runs = tuple((tables[run.table], self._store.result(run.result)) for run in workspace.runs)
        save_project(Project(tables[workspace.table], workspace.study, runs, workspace.presentation), path)

    def open_project(self, path: Path) -> Opened:
        project = open_project(path)
        names = {
            table: self._store.put_table(table) for table in {project.table, *(table for table, _ in project.runs)}
        }
        runs = tuple(
            Run(names[table], self._store.put_result(result), result.study, result.study)
            for table, result in project.runs
        )
        return self._restore(
            Workspace(names[project.table], project.study, runs, project.presentation, str(path.resolve()))
        )

    def recover(self, folder: Path, workspace: Workspace) -> Opened:
        stems = {Path(name).stem for name in workspace.files}
        for file in folder.iterdir():
            if file.stem in stems:
                shutil.copyfile(file, self._store.folder / file.name)
        return self._restore(workspace)

    def _restore(self, workspace: Workspace) -> Opened:
        return replace(
            self.prepare(workspace), answers=[_answer(run, self._store.result(run.result)) for run in workspace.runs]
        )


def _answer(run: Run, result: Result) -> Answer:
    candidates = [outcome.name for outcome in result.shown if not outcome.error]
    naive = [outcome.name for outcome in result.naive]
    return Answer(run, answer(result), candidates, result.best.name, result.metric.name, naive)
