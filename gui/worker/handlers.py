"""What the worker does for each request."""

import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from functools import singledispatchmethod
from pathlib import Path

from engine import workflow
from engine.base.progress import Progress
from engine.base.wording import counted
from engine.explain.costs import Costs
from engine.explain.outlooks import largest_first, series_names
from engine.explain.predictions import rows_with_predictions
from engine.explain.run import Run
from engine.findings.result import Result
from engine.methods.models.catalogue import model_of
from engine.methods.scoring.metrics import METRICS
from engine.pages.assembly import opening, page
from engine.pages.blocks import Block
from engine.pages.data.preview import Preview
from engine.pages.data.profile import profile
from engine.pages.focus import Focus
from engine.pages.standing.answer import answer_so_far
from engine.pages.standing.folds import fold_chart
from engine.pages.standing.runs import named_score, runs_page
from engine.planning.defaults import with_models_last_run
from engine.planning.rerun import columns_used
from engine.projects.archive import Project, open_project, save_project
from engine.study.choices import Study
from engine.study.presentation import Presentation
from engine.study.steps import joined_tables
from engine.tables.matching import Expected
from engine.tables.reader import read_like
from engine.tables.steps import apply_steps
from engine.tables.steps.replay import without_unused_lookups
from engine.tables.table import Table
from gui.worker import requests
from gui.worker.replies import Answer, EarlyAnswer, Opened, Picked, Rows, ShownTable, Status, Unmatched, Written
from gui.worker.store import Store
from gui.workspace import KeptRun, Workspace, fitted_to, lost_steps

_SECONDS_BETWEEN_CHARTS = 0.6


class Handlers:
    def __init__(self, folder: Path, tell: Callable[[Status | EarlyAnswer], None]) -> None:
        self._store, self._report = Store(folder), tell
        self._charted = 0.0

    @singledispatchmethod
    def handle(self, request: object) -> object:
        raise NotImplementedError(request)

    def _watch(self, progress: Progress) -> None:
        self._report(Status(progress.stage, progress.done, progress.total))

    def _watch_folds(self, progress: Progress) -> None:
        chart = None
        if progress.folds and time.monotonic() - self._charted > _SECONDS_BETWEEN_CHARTS:
            self._charted, (metric, folds) = time.monotonic(), progress.folds()
            chart = fold_chart(METRICS[metric], folds, progress.total) if any(folds.values()) else None
        self._report(Status(progress.stage, progress.done, progress.total, chart))

    def _opened(self, workspace: Workspace, table: Table | None = None) -> Opened:
        """With this table in place of its own, if one is given."""
        notes = []
        if table:
            study = fitted_to(workspace.study, table.names)
            notes = lost_steps(workspace.study, study)
            workspace = replace(workspace, table=self._store.put_table(table), study=study)
        if not workspace.table:
            return Opened(workspace, None)
        read, steps = self._store.table(workspace.table), workspace.study.steps
        prepared = apply_steps(read, steps)
        rows = Rows(self._store.folder / (self._store.put_table(prepared) if steps else workspace.table))
        shown = ShownTable(rows, list(map(profile, prepared.columns)), read.names, len(read))
        return Opened(workspace, shown, notes=notes)

    def _restored(self, workspace: Workspace) -> Opened:
        answers = [_answer(kept, self._store.run(kept), workspace.presentation) for kept in workspace.runs]
        return replace(self._opened(workspace), answers=answers)

    def _focus(self, kept: KeptRun, candidate: str, presentation: Presentation, *needed_pages: str) -> Focus:
        run = self._store.run(kept)
        outcome = run.result.by_id[candidate]
        for name in needed_pages:
            fuller = workflow.with_page(run, name, outcome, watch=self._watch, schemes=presentation.schemes)
            if fuller is not run:
                self._store.put_run(run := fuller, kept.result)
        return Focus(run, outcome, presentation)

    @handle.register
    def open_project(self, request: requests.OpenProject) -> Opened:
        project, store = open_project(request.path), self._store
        if project.model_problem and not project.table:
            raise project.model_problem
        tables = filter(None, {project.table, *(run.original for run in project.runs)})
        names: dict[Table | None, str] = {table: store.put_table(table) for table in tables}
        path, runs = str(request.path.resolve()), []
        for run in project.runs:
            runs.append(KeptRun(names[run.original], store.put_run(run), run.result.study, run.result.study))
        study = with_models_last_run(project.study, runs[-1].study) if runs else project.study
        workspace = Workspace(
            names.get(project.table, ""), study, (*runs,), project.presentation, path, checks=project.checks
        )
        if project.model_problem:
            return replace(self._restored(workspace), notes=[str(project.model_problem)])
        return self._restored(replace(workspace, pick=project.pick, model=store.put_model(project.model)))

    @handle.register
    def recover(self, request: requests.Recover) -> Opened:
        stems = {Path(name).stem for name in request.workspace.files}
        for file in request.folder.iterdir():
            if file.stem in stems:
                shutil.copyfile(file, self._store.folder / file.name)
        return self._restored(request.workspace)

    @handle.register
    def preview(self, request: requests.PreviewStudy) -> Preview:
        workspace = request.workspace
        return workflow.preview_study(self._store.table(workspace.table), workspace.study, request.is_timed)

    @handle.register
    def run(self, request: requests.RunStudy) -> Answer:
        self._charted = time.monotonic() - _SECONDS_BETWEEN_CHARTS / 2  # A run that is over at once needs no chart.
        name, draft, presentation = request.workspace.table, request.workspace.study, request.workspace.presentation
        table = self._store.table(name)

        def kept(result: Result) -> Answer:
            earlier = (one for one in reversed(request.workspace.runs) if one.study.scheme.is_forecast)
            run = workflow.with_hindsight(
                Run(table, result), (self._store.run(one) for one in earlier if one.table != name)
            )
            return _answer(KeptRun(name, self._store.put_run(run), draft, result.study), run, presentation)

        def report_early(result: Result) -> None:
            focus = _recommended(Run(table, result), presentation)
            self._report(EarlyAnswer(answer_so_far(focus.result, focus.naming), kept(result)))

        return kept(workflow.run_study(table, draft, watch=self._watch_folds, on_early=report_early))

    @handle.register
    def page(self, request: requests.ShowPage) -> list[Block]:
        # Leaving rows out is for reports; the analyst always sees them.
        focus = self._focus(request.run, request.candidate, replace(request.presentation, row_level=True), request.page)
        against = focus.result.by_id[request.against] if request.against else None
        focus = replace(focus, column=request.column, metric=request.metric, against=against, series=request.series)
        return page(focus.for_readers(), request.page)

    @handle.register
    def show_answer(self, request: requests.ShowAnswer) -> list[Block]:
        return opening(_recommended(self._store.run(request.run), request.presentation))

    @handle.register
    def show_runs(self, request: requests.ShowRuns) -> list[Block]:
        return runs_page(
            {name: _recommended(self._store.run(kept), request.presentation) for name, kept in request.runs.items()}
        )

    @handle.register
    def find_cut_off(self, request: requests.FindCutOff) -> float:
        focus = self._focus(request.run, request.candidate, request.presentation)
        return Costs(focus.run, focus.outcome, focus.decision).cut_off(request.most_rows)

    @handle.register
    def rows(self, request: requests.ShowRows) -> Picked:
        focus = self._focus(request.run, request.candidate, request.presentation).for_readers()
        rows = rows_with_predictions(focus.run, focus.result.tested[request.positions], focus.outcome)
        return self._picked(rows, "", focus)

    @handle.register
    def split(self, request: requests.ShowSplit) -> Picked:
        focus = self._focus(request.run, request.candidate, request.presentation).for_readers()
        rows = workflow.rows_of_split(focus.run, focus.outcome, request.split)
        return self._picked(rows, f" held out in split {request.split + 1:,}", focus)

    def _picked(self, rows: Table, whence: str, focus: Focus) -> Picked:
        title = f"{counted(len(rows), 'row')}{whence}, as predicted by {focus.outcome.name}"
        return Picked(Rows(self._store.folder / self._store.put_table(rows)), title)

    @handle.register
    def check_new_file(self, request: requests.CheckNewFile) -> Unmatched:
        table, study = self._store.table(request.table), request.study
        new = read_like(request.new, table)
        if request.purpose == "encode":
            expected = Expected.of_rows(table, categories_of(table, study), study)
            absent, steps = expected.lacking_in(new), expected.joining_steps
        else:
            absent, steps = Expected.of(table, columns_used(study), ()).absent_from(new), study.steps
        spare = [name for name in new.names if not table.has(name)]
        return Unmatched(absent, spare, new.names, joined_tables(steps))

    @handle.register
    def save_project(self, request: requests.SaveProject) -> Written:
        workspace = request.workspace
        names = filter(None, {workspace.table, *(run.table for run in workspace.runs)})
        steps = [step for study in (workspace.study, *(run.study for run in workspace.runs)) for step in study.steps]
        tables = {name: without_unused_lookups(self._store.table(name), steps) for name in names}
        runs = tuple(replace(self._store.run(kept), original=tables[kept.table]) for kept in workspace.runs)
        project = Project(tables.get(workspace.table), workspace.study, runs, workspace.presentation, workspace.pick)
        model = self._store.model(workspace.model) if workspace.model else None
        save_project(replace(project, model=model, checks=workspace.checks), request.destination)
        return Written()


def categories_of(table: Table, study: Study) -> list[str]:
    prepared = apply_steps(table, study.steps)
    return [name for name in study.input_columns if prepared.column(name).kind == "category"]


def _recommended(run: Run, presentation: Presentation) -> Focus:
    return Focus(run, run.result.recommended, presentation).for_readers()


def _answer(kept: KeptRun, run: Run, presentation: Presentation) -> Answer:
    focus = _recommended(run, presentation)
    result, columns = focus.result, run.table.columns
    fitted = sorted(result.fitted, key=lambda one: one is not result.best_fitted)
    names = series_names(run) if result.backtests else []
    return Answer(
        run=kept,
        file=run.original.source.label,
        time=result.when,
        score=named_score(focus),
        presentation=presentation,
        models=[(outcome.name, outcome.id) for outcome in fitted],
        columns=[column.name for column in columns if column.name != result.study.target],
        numbers=[column.name for column in columns if column.kind == "number" and column.span[0] >= 0],
        blocks=opening(focus),
        candidates=[
            (outcome.name, outcome.id) for outcome in result.ranked if outcome in result.usable and not outcome.error
        ],
        rivals=[(outcome.name, outcome.id) for outcome in result.scored],
        best=result.recommended.id,
        encoders={one.id: (one.candidate.encoder, model_of(one.candidate).is_linear) for one in result.fitted},
        metrics=[(metric.label, metric.name) for metric in result.metrics],
        metric=result.metric.name,
        usual_cut_off=result.task.at(None).cut_off,
        series=[(names[number], int(number)) for number in largest_first(run)] if names[1:] else [],
    )
