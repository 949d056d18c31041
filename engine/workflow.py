"""The order in which things are done. The commands and the window come here, and no other module knows it.

file -> Table -> Plan -> Scores -> Result -> pages -> window, terminal, reports
                  +----> Predictor -> drivers, and the chosen model's predictions, reasons and checks
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from engine.base.errors import UserError
from engine.base.progress import Progress, Watcher, unwatched
from engine.base.wording import name_key
from engine.explain.closer_looks import scheme_test, take_look
from engine.explain.drivers import explain
from engine.explain.encoded import Encoded, encoded_table, level_codes
from engine.explain.foundations import with_foundations
from engine.explain.one_split import held_out_in
from engine.explain.outlooks import hindsight
from engine.explain.predictions import held_out_table, rows_with_predictions
from engine.explain.run import Run
from engine.exports.formats import PAGE_FORMATS, REPORT_FORMATS
from engine.findings.judgement import judge
from engine.findings.result import Result
from engine.fitting.threads import limited_threads
from engine.fitting.tuning import fitted_on_all_rows
from engine.methods.looks import LOOKS, SIDE_BY_SIDE
from engine.methods.models.catalogue import model_of
from engine.methods.splits.schemes import SCHEMES, is_assessment
from engine.pages.blocks import Axis, Chart, Report, Section, Series
from engine.pages.catalogue import PAGES, sections_for, ticked
from engine.pages.data.codes import codes_listing
from engine.pages.data.preview import Preview, preview
from engine.pages.focus import Focus
from engine.pages.reports import report
from engine.planning.advice import advise, cheaper_scheme
from engine.planning.completion import with_command_models
from engine.planning.defaults import schemes_beside
from engine.planning.encoding import plan_encoding
from engine.planning.making import make_plan, with_fewest_fits, with_scheme
from engine.planning.plan import Plan
from engine.projects.archive import Project
from engine.study.choices import Candidate, Choice, Study
from engine.study.presentation import Presentation
from engine.system.files import check_output
from engine.tables.table import Table
from engine.use.chosen import ChosenModel, chosen_model
from engine.use.history import Pick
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
    table = plan.prepared if plan.study.scheme.is_forecast else plan.table
    shown = preview(plan, advise(table, plan.study), seconds, cheaper)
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

    scores = evaluate(plan, machines, watch, (lambda scores: on_early(judged(scores))) if on_early else None)
    return with_foundations(plan, judged(scores))


def with_hindsight(run: Run, earlier: Iterable[Run]) -> Run:
    """A forecast that says how the latest of the earlier ones that can now be checked has turned out."""
    found = (hindsight(old, run) for old in (earlier if run.result.backtests else ()))
    return (
        replace(run, result=replace(run.result, hindsight=words)) if (words := next(filter(None, found), "")) else run
    )


def with_page(
    run: Run,
    page: str,
    outcome: Outcome,
    machines: Machines = ALL_CORES,
    watch: Watcher = unwatched,
    schemes: Collection[str] | None = None,
) -> Run:
    """The run with whatever this page needs that takes fitting. `schemes` are those to set side by side."""
    table, result = run.original, run.result
    if page == SIDE_BY_SIDE:
        names = schemes_beside(result.study, schemes) if PAGES[page].suits(result.study) else []
        return _with_schemes(run, names, machines, watch)
    if outcome.given or result.backtests:
        return run
    if page == "drivers" and not outcome.is_constant and not run.explanation(outcome):
        plan = with_fewest_fits(make_plan(table, result.study))
        explanation = explain(plan, outcome.candidate, result.subjects, machines, watch)
        return replace(run, explanations=(*run.explanations, explanation))
    if page in LOOKS.names and not run.look(page, outcome):
        look = take_look(page, make_plan(table, result.study), result, outcome, machines, watch)
        return replace(run, looks=(*run.looks, look))
    return run


def _with_schemes(run: Run, names: list[str], machines: Machines, watch: Watcher) -> Run:
    tests = {test.scheme: test for test in run.scheme_tests}
    if not (lacking := [name for name in names if not (name in tests and tests[name].covers(run.result))]):
        return run
    plan = make_plan(run.original, run.result.study)
    for name in lacking:

        def watch_one(progress: Progress, label: str = SCHEMES[name].title) -> None:
            watch(Progress(f"{label}: {progress.stage}", progress.done, progress.total))

        tests[name] = scheme_test(name, plan, run.result, machines, watch_one).keeping(tests.get(name))
    return replace(run, scheme_tests=tuple(tests.values()))


def rows_of_split(run: Run, outcome: Outcome, index: int) -> Table:
    return rows_with_predictions(
        run, *held_out_in(index, make_plan(run.original, run.result.study), run.result, outcome)
    )


def pick_of(runs: Sequence[Run], name: str | None) -> Pick:
    """The newest run's candidate of this name or number; or else its best, until there is a newer run."""
    result = runs[-1].result
    if result.backtests:
        message = "This project is a forecast, which is made afresh from the latest history and has no model to keep."
        raise UserError(message, "Run it on the newer file: foldwise run PROJECT --data NEW --output OUT.")
    if (outcome := result.outcome(name) if name else result.best_fitted) is None or outcome.given:
        message = f"{(outcome or result.best).name} was made elsewhere, so Foldwise cannot predict with it."
        raise UserError(message, "Choose a model that Foldwise fitted.")
    return Pick(len(runs) - 1, outcome.id, date.today().isoformat(), is_pinned=name is not None)


def fit_model(run: Run, pick: Pick) -> ChosenModel:
    plan, outcome = make_plan(run.original, run.result.study), run.result.by_id[pick.candidate]
    recipe = plan.recipe(outcome.candidate)
    with fitted_on_all_rows(
        plan, recipe.as_earlier() if run.result.is_earlier else recipe, ALL_CORES.cores
    ) as predictor:
        return chosen_model(plan, run.result, outcome, predictor, pick.date)


def with_model(project: Project, name: str | None) -> Project:
    """Ready to be saved. A model that the user chose stays, unless another is named."""
    if name is None and ((project.pick and project.pick.is_pinned) or not project.runs[-1].result.best_fitted):
        return project
    pick, run = pick_of(project.runs, name), project.runs[-1]
    is_plain = model_of(run.result.by_id[pick.candidate].candidate).adds_up
    return replace(project, pick=pick, model=fit_model(run, pick) if is_plain else None)


def model_in(project: Project, name: str | None = None, watch: Watcher = unwatched) -> ChosenModel:
    """The project's own model, or the newest run's candidate of this name."""
    if project.model_problem:
        raise project.model_problem
    is_of_newest = not project.pick or project.pick.run == len(project.runs) - 1
    if project.model and (name is None or (is_of_newest and name_key(name) in _names_of(project.model.card.candidate))):
        return project.model
    if not project.table:
        raise UserError("This file holds one model, and no rows to fit another on.", "Leave --candidate out.")
    runs = project.runs or (Run(project.table, run_plan(plan_command(project.table, project.study), watch=watch)),)
    pick = project.pick if project.pick and name is None else pick_of(runs, name)
    return fit_model(runs[pick.run], pick)


def with_promises(model: ChosenModel, runs: Iterable[Run], threshold: float | None) -> ChosenModel:
    """With what its test found at this cut-off, if its run is among these. They are read only if need be."""
    own = (run.result for run in runs if model.card.is_from(run.result))
    result = next(own, None) if model.card.lacks_promises(threshold) else None
    return replace(model, card=model.card.promising(result, threshold)) if result else model


def _names_of(candidate: Candidate) -> tuple[str, ...]:
    return name_key(candidate.name), candidate.id, str(candidate.model)


def model_alone(model: ChosenModel, runs: Iterable[Run], presentation: Presentation) -> Project:
    """A copy for a colleague, with no training row."""
    if not model.is_plain:
        message = f"{model.card.candidate.name} is fitted afresh from the training rows, so it cannot go without them."
        raise UserError(message, "Choose the automatic model or a linear one.")
    study, decision = model.card.study, presentation.decision(model.card.study)
    model = with_promises(model, runs, decision.threshold)
    return Project(None, study, presentation=Presentation(decisions=(decision,)), model=model)


def encode(
    table: Table,
    study: Study,
    names: Sequence[str],
    encoder: Choice,
    new: Table | None = None,
    with_folds: bool = False,
    drops_rows: bool = False,
    is_linear: bool = False,
) -> Encoded:
    encoded = encoded_table(plan_encoding(table, study, names, drops_rows), encoder, new, is_linear)
    return encoded.with_folds() if with_folds else encoded


def pages_for_report(study: Study, presentation: Presentation, suffix: str) -> list[str]:
    """Those that must be ready before a report of this form is written."""
    sections = [] if suffix.lower() == ".py" else ticked(sections_for(study), presentation)
    return [
        "drivers" if one.name == "summary" else one.name for one in sections if one.is_slow or one.name == "summary"
    ]


def report_formats(study: Study) -> Mapping[str, str]:
    return PAGE_FORMATS if is_assessment(study) or study.scheme.is_forecast else REPORT_FORMATS


def write_report(focus: Focus, path: Path) -> list[str]:
    """Returns notes for the user. Each writer is imported only when needed, since all are slow to load."""
    run, study = focus.run, focus.result.study
    check_output(path, report_formats(study), run.original.source_paths)
    match path.suffix.lower():
        case ".py":
            from engine.exports.script import write_script

            return write_script(
                make_plan(run.original, study), focus.as_decided().result, path, focus.presentation.row_level
            )
        case ".xlsx" if focus.result.backtests:
            from engine.exports.workbook.report import write_forecast_workbook

            return write_forecast_workbook(report(focus), focus, path)
        case ".xlsx":
            from engine.exports.workbook.report import write_workbook

            pages, focus = report(focus), focus.as_decided()
            codes = level_codes(make_plan(run.original, study), focus.outcome.candidate, focus.fewest_rows)
            predictions = (
                held_out_table(focus.run) if focus.presentation.row_level and pages.has("predictions") else None
            )
            return write_workbook(pages, focus, codes_listing(codes), predictions, path)
    return write_pages(report(focus), path)


def write_pages(pages: Report, path: Path, sources: Sequence[str] = ()) -> list[str]:
    check_output(path, PAGE_FORMATS, sources)
    match path.suffix.lower():
        case ".html":
            from engine.exports.html import write_html

            return write_html(pages, path)
        case ".pdf":
            from engine.exports.pdf.document import write_pdf

            return write_pdf(pages, path)
        case ".pptx":
            from engine.exports.deck.presentation import write_deck

            return write_deck(pages, path)
    from engine.exports.workbook.report import write_summary

    return write_summary(pages, path)


def proof_pages(pages: Report, pixels_across: int) -> tuple[list[bytes], int]:
    from engine.exports.pdf.proofs import proofs_of

    return proofs_of(pages, pixels_across)


def warm_up_reports() -> None:
    """The first PDF loads fonts and libraries, which takes as long as a whole report."""
    chart = Chart("Title", Axis("x"), Axis("y"), [Series("line", [0, 1], [0, 1], "line")])
    proof_pages(Report("Title", "", "", "", [Section("data", "Data", [chart])]), 50)
