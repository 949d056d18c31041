"""The order in which things are done. The commands and the window come here, and no other module knows it.

file -> Table -> Plan -> Scores -> Result -> pages -> window, terminal, reports
                  +----> Predictor -> predictions, drivers
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.explain.closer_looks import take_look
from engine.explain.drivers import explain
from engine.explain.encoded import encoded_table, level_codes
from engine.explain.predictions import NotedTable, held_out_table, predicted_table
from engine.explain.run import Run
from engine.exports.formats import REPORT_FORMATS
from engine.files import check_output
from engine.findings.judgement import judge
from engine.findings.result import Result
from engine.fitting.threads import limited_threads
from engine.fitting.tuning import fitted_on_all_rows
from engine.methods.looks import LOOKS
from engine.pages.assembly import report
from engine.pages.focus import Focus
from engine.pages.preview import Preview, codes_listing, preview
from engine.planning.advice import advise, cheaper_scheme
from engine.planning.completion import with_command_models
from engine.planning.encoding import plan_encoding
from engine.planning.making import make_plan, with_few_splits, with_scheme
from engine.planning.plan import Plan
from engine.progress import Watcher, unwatched
from engine.study import Choice, Study
from engine.tables.table import Table
from engine.validation.cost import total_seconds
from engine.validation.evaluation import evaluate
from engine.validation.pace import is_worth_timing, measured_pace
from engine.validation.runners import ALL_CORES, Machines
from engine.validation.scores import Outcome, Scores

_LONG_SECONDS = 60


def preview_study(table: Table, draft: Study, is_timed: bool = False) -> Preview:
    """Timing takes about a second, and makes the expected time much surer."""
    plan = make_plan(table, draft)
    expected = expected_seconds if is_timed else total_seconds
    seconds, cheaper = expected(plan, ALL_CORES.cores), None
    if seconds > _LONG_SECONDS and (scheme := cheaper_scheme(plan.study, len(plan.splits))):
        cheaper = scheme, expected(with_scheme(plan, scheme), ALL_CORES.cores)
    codes = level_codes(plan, plan.candidates[0], most_levels=5)
    shown = preview(plan, advise(plan.table, plan.study), codes, seconds, cheaper)
    is_guess = not is_timed and any(is_worth_timing(plan, plan.recipe(candidate)) for candidate in plan.candidates)
    return replace(shown, is_worth_timing=is_guess)


def expected_seconds(plan: Plan, cores: int) -> float:
    return total_seconds(plan, cores, measured_pace)


def run_study(
    table: Table,
    draft: Study,
    machines: Machines = ALL_CORES,
    watch: Watcher = unwatched,
    on_early: Callable[[Result], None] | None = None,
) -> Result:
    return run_plan(make_plan(table, draft), machines, watch, on_early)


def plan_command(table: Table, draft: Study) -> Plan:
    return make_plan(table, with_command_models(table, draft))


def run_plan(
    plan: Plan,
    machines: Machines = ALL_CORES,
    watch: Watcher = unwatched,
    on_early: Callable[[Result], None] | None = None,
) -> Result:
    """`on_early` is given the result so far whenever some candidates have finished and others have not."""

    def judged(scores: Scores) -> Result:
        with limited_threads():
            return judge(plan, scores)

    return judged(evaluate(plan, machines, watch, (lambda scores: on_early(judged(scores))) if on_early else None))


def with_page(run: Run, page: str, outcome: Outcome, machines: Machines = ALL_CORES, watch: Watcher = unwatched) -> Run:
    """The run with whatever this page needs that takes fitting."""
    table, result = run.original, run.result
    if page == "drivers" and not outcome.is_constant and not run.explanation(outcome):
        plan = with_few_splits(make_plan(table, result.study))
        explanation = explain(plan, outcome.candidate, result.subjects, machines, watch)
        return replace(run, explanations=(*run.explanations, explanation))
    if page in LOOKS.names and not run.look(page, outcome):
        look = take_look(page, make_plan(table, result.study), result, outcome, machines, watch)
        return replace(run, looks=(*run.looks, look))
    return run


def predict(run: Run, outcome: Outcome, new: Table, threshold: float) -> NotedTable:
    plan = make_plan(run.original, run.result.study)
    new = plan.dataset.expected.conform(new)  # A file that will not do is refused before the fit.
    with fitted_on_all_rows(plan, plan.recipe(outcome.candidate), ALL_CORES.cores) as predictor:
        return predicted_table(new, predictor, plan.dataset, run.result, outcome, threshold)


def encode(
    table: Table,
    study: Study,
    names: Sequence[str],
    encoder: Choice,
    new: Table | None = None,
    with_folds: bool = False,
) -> NotedTable:
    return encoded_table(plan_encoding(table, study, names), encoder, new, with_folds)


def page_for_report(path: Path) -> str:
    """The page that must be ready before this report is written."""
    return "" if path.suffix.lower() == ".py" else "drivers"


def write_report(focus: Focus, path: Path) -> list[str]:
    """Returns notes for the user. Each writer is imported only when needed, since all are slow to load."""
    run, study = focus.run, focus.result.study
    check_output(path, REPORT_FORMATS, run.original.source_paths)
    match path.suffix.lower():
        case ".py":
            from engine.exports.script import write_script

            return write_script(make_plan(run.original, study), run.result, path, focus.presentation.row_level)
        case ".html":
            from engine.exports.html import write_html

            return write_html(report(focus), path)
        case ".pdf":
            from engine.exports.pdf import write_pdf

            return write_pdf(report(focus), path)
        case _:
            from engine.exports.xlsx import write_workbook

            plan = make_plan(run.original, study)
            codes = level_codes(plan, focus.outcome.candidate, len(run.table), focus.fewest_rows)
            predictions = held_out_table(run) if focus.presentation.row_level else None
            return write_workbook(report(focus), focus, codes_listing(codes), predictions, path)
