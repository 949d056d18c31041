"""What each command does that reads a table or tests on one. `using.py` has those that use a model."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from engine import workflow
from engine.base.errors import UserError
from engine.base.wording import counted, duration, listed
from engine.commands.arguments import (
    assessment_from,
    column_encoders,
    column_list,
    column_matches,
    listed_columns,
    parse_choice,
    study_from,
)
from engine.commands.composing import composed
from engine.commands.documents import result_document, table_document
from engine.commands.forecasting import forecast_from, print_forecast, refuse_unsuited, with_future
from engine.commands.outputs import check_outputs, check_predictions_fit, write_outputs
from engine.commands.preparing import later_file, other_files, prepared_later_file, read_first, with_more_steps
from engine.commands.terminal import ProgressLine, print_blocks, print_json, tell, tell_notes, tell_warnings
from engine.explain.costs import Costs
from engine.explain.run import Run
from engine.exports.formats import PAGE_FORMATS, TABLE_FORMATS
from engine.exports.tables.encoded import write_encoded
from engine.findings.result import Result
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.looks import SIDE_BY_SIDE
from engine.methods.splits.schemes import RANDOM_SCHEMES, describe_scheme
from engine.pages.assembly import page
from engine.pages.blocks import Cell, Listing, Text
from engine.pages.catalogue import sections_for
from engine.pages.errors.expectations import expectations_listing
from engine.pages.focus import Focus, count_cell
from engine.pages.standing.answer import answer
from engine.pages.why.drivers import importance_listing, words_listing
from engine.planning.families import advise_family
from engine.planning.plan import Plan
from engine.planning.rerun import carry_over
from engine.projects.archive import Project, open_project
from engine.study.choices import MOST_SEED, Study
from engine.study.presentation import Presentation
from engine.system.files import check_output, check_writable
from engine.tables.options import NewFile
from engine.tables.reader import read_like
from engine.tables.roles import looks_like_codes, reason_to_leave_out
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.cost import total_seconds
from engine.validation.runners import Machines
from engine.validation.scores import Outcome

_LONG_SECONDS = 20


def inspect(flags: Namespace) -> None:
    table = apply_steps(*read_first(flags))
    if flags.json:
        print_json(table_document(table))
        return
    rows: list[list[Cell]] = []
    for column in table.columns:
        remark = "looks like codes (--categorical)" if looks_like_codes(column) else ""
        if reason := reason_to_leave_out(column):
            remark = f"left out: {reason}"
        rows.append([column.name, column.kind, count_cell(column.missing), count_cell(column.distinct), remark])
    size = Text(f"{table.source.label}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}")
    listing = Listing("", ["Column", "Kind", "Missing", "Distinct", ""], rows)
    print_blocks([size, listing, *(Text(note, "item") for note in table.notes)])


def validate(flags: Namespace) -> None:
    companion = flags.splits or flags.test_file
    check_outputs(flags, [flags.file, *filter(None, [companion])])
    table, steps = read_first(flags)
    if companion:
        table = replace(table, companion=read_like(NewFile(companion), table))
    _run(flags, table, Project(table, study_from(flags, table, steps)))


def assess(flags: Namespace) -> None:
    check_outputs(flags, [flags.file], PAGE_FORMATS)
    table, steps = read_first(flags)
    _run(flags, table, Project(table, assessment_from(flags, steps)))


def forecast(flags: Namespace) -> None:
    check_outputs(flags, [flags.file, *filter(None, [flags.future])], PAGE_FORMATS)
    table, steps = read_first(flags)
    table, study = with_future(flags.future, table, forecast_from(flags, table, steps))
    _run(flags, table, Project(table, study))


def run(flags: Namespace) -> None:
    project = open_project(flags.file)
    if not (table := project.table):
        raise UserError(f'"{flags.file.name}" holds a model, but no rows to run a study on.', "Use predict or monitor.")
    if project.model_problem and not flags.choose:
        raise project.model_problem
    refuse_unsuited(flags, project.study)
    sources = [*table.source_paths, *filter(None, [flags.data, flags.future])]
    check_outputs(flags, sources, workflow.report_formats(project.study))
    if flags.data:
        steps = project.study.steps
        new = prepared_later_file(flags, read_like(later_file(flags, flags.data, table, steps), table), steps)
        table, study, changes = carry_over(table, project.study, new)
        tell(changes)
        project = replace(project, table=table, study=study)
    elif flags.steps or flags.stack:
        table, steps = with_more_steps(flags, table, project.study.steps)
        project = replace(project, table=table, study=replace(project.study, steps=steps))
    table, study = with_future(flags.future, table, project.study)
    study = replace(study, input_sets=()) if flags.future and not study.input_columns else study
    _run(flags, table, replace(project, table=table, study=study))


def _tell_so_far(result: Result) -> None:
    metric = result.metric
    figures = listed(f"{one.name} {metric.show(one.estimate(metric.name))}" for one in result.succeeded)
    tell([f"{metric.label} so far: {figures}."])


def _run(flags: Namespace, table: Table, project: Project) -> None:
    machines, watch = Machines(flags.jobs, flags.scheduler), ProgressLine()
    plan = workflow.plan_command(table, project.study)
    check_predictions_fit(flags.predictions, plan)
    for name in filter(None, (flags.compare_groups, flags.miss_column, flags.false_alarm_column)):
        plan.table.column(name)
    presentation = composed(flags, project.presentation, sections_for(plan.study), plan.prepared.names)
    presentation = _with_schemes(flags, _with_confirmed(flags, presentation, plan))
    may_be_long = not machines.scheduler and total_seconds(plan, machines.cores) > _LONG_SECONDS / 3
    seconds = workflow.expected_seconds(plan, machines.cores) if may_be_long else 0
    if seconds > _LONG_SECONDS:
        tell([f"This should take about {duration(seconds)}. Fewer splits, models or inputs would be quicker."])
    result = workflow.run_plan(plan, machines, watch, _tell_so_far if seconds > _LONG_SECONDS else None)
    run = workflow.with_hindsight(Run(table, result), reversed(project.runs))
    outcome = result.outcome(flags.candidate)
    for_reports = (workflow.pages_for_report(result.study, presentation, path.suffix) for path in flags.report)
    for name in chain(flags.pages, *for_reports):
        run = workflow.with_page(run, name, outcome, machines, watch, presentation.schemes)
    watch.clear()
    against = result.rival(flags.compare_with) if flags.compare_with else None
    presentation = _with_decision(flags, presentation, run, outcome)
    focus = Focus(run, outcome, presentation, flags.compare_groups, against=against)

    tell_notes(table, table.companion)
    told = {*table.notes, *result.notes}
    tell(f"Note: {note}" for note in plan.prepared.notes if note not in told)
    tell(f"Note: {note}" for note in (*result.notes, *_unused_flags(project.study, result.study)))
    if (family := advise_family(result.target, result.study)) and not result.target.power and result.study.models:
        tell([f"Note: {family.reason} Add --model {family.model}."])
    tell_warnings(focus.as_decided().result.warnings)
    with suppress(BrokenPipeError):  # A reader such as `head` has all it wants, but the files are still wanted.
        _print_result(flags, focus)
    project = replace(project, study=result.study, runs=(*project.runs, run), presentation=presentation)
    looks = dict.fromkeys(flags.pages if flags.sections is None else (), True)  # For these reports alone.
    write_outputs(flags, project, replace(focus, presentation=presentation.ticking(looks)))


def _with_confirmed(flags: Namespace, presentation: Presentation, plan: Plan) -> Presentation:
    names = [plan.prepared.column(name).name for name in listed_columns(flags.known_beforehand)]
    if both := [name for name in names if name in plan.study.afterwards]:
        raise UserError(f'"{both[0]}" cannot be known both beforehand and only afterwards.', "Name it in one flag.")
    return presentation.confirming(plan.study, names)


def _with_schemes(flags: Namespace, presentation: Presentation) -> Presentation:
    """Naming the schemes asks for the look too."""
    if flags.schemes is not None:
        flags.pages = [*flags.pages, SIDE_BY_SIDE]
        names = (RANDOM_SCHEMES[name.lower()].name for name in column_list(flags.schemes))
        return replace(presentation, schemes=tuple(names))
    is_open = SIDE_BY_SIDE in flags.pages and presentation.schemes is None
    return replace(presentation, schemes=tuple(RANDOM_SCHEMES.names)) if is_open else presentation


def _with_decision(flags: Namespace, new: Presentation, run: Run, outcome: Outcome) -> Presentation:
    def given(*keys: str) -> dict[str, Any]:
        return {key: value for key in keys if (value := getattr(flags, key)) is not None}

    study = run.result.study
    if not run.result.task.has_class_of_interest:
        if flags.cheapest or given("act_on", "miss_column", "false_alarm_column"):
            tell(["Note: a cut-off and its costs are for classes, so those flags were not used."])
        return new
    new = new.deciding(
        study, **given("threshold", "miss_cost", "false_alarm_cost", "miss_column", "false_alarm_column")
    )
    if flags.cheapest or flags.act_on:
        new = new.deciding(study, threshold=Costs(run, outcome, new.decision(study)).cut_off(flags.act_on))
    return new


def _print_result(flags: Namespace, focus: Focus) -> None:
    if flags.json:
        print_json(result_document(focus))
        return
    if focus.result.backtests:
        print_forecast(focus)
        return
    focus = focus.as_decided()
    print_blocks(
        [
            *answer(replace(focus, presentation=replace(focus.presentation, labels=()))),
            Text(f"Tested by {describe_scheme(focus.result.study.scheme)}."),
        ]
    )
    if focus.column or focus.decision != Presentation().decision(focus.result.study):
        print_blocks(page(focus, "decisions"))
    if focus.column and focus.task.has_units:
        print_blocks([expectations_listing(focus, focus.column)])
    print_blocks(page(focus, "compare") if focus.against else [])
    for name in dict.fromkeys(flags.pages):
        print_blocks([Text(""), *page(focus, name)])
        if name == "drivers":
            print_blocks(map(importance_listing, focus.run.explanations))
            print_blocks(words_listing(words) for found in focus.run.explanations for words in found.words)


def _unused_flags(asked: Study, used: Study) -> list[str]:
    given = [key for key, value in vars(asked.scheme).items() if value is not None]
    unused = [key for key in given if getattr(used.scheme, key) is None]
    names = [{"companion": "the file of splits or test rows"}.get(key, "--" + key.replace("_", "-")) for key in unused]
    notes = [f"The scheme {used.scheme.name} makes no use of {listed(names)}."] * bool(unused)
    idle = [name for name, _ in asked.column_encoders if not used.own_encoder(name)]
    return [*notes, *(f'"{name}" is no input, so its encoder was not used.' for name in idle)]


def encode(flags: Namespace) -> None:
    check_output(flags.output, TABLE_FORMATS, [flags.file, *filter(None, [flags.apply_to]), *other_files(flags)])
    check_writable(flags.output)
    if not 0 <= flags.seed <= MOST_SEED:
        raise UserError(f"The seed must be from 0 to {MOST_SEED}.")
    encoder, (table, steps) = parse_choice(flags.encoder, ENCODERS), read_first(flags)
    new = (
        read_like(NewFile(flags.apply_to, matches=column_matches(flags.match, table)), table)
        if flags.apply_to
        else None
    )
    study = Study(
        flags.target, flags.task, flags.positive, seed=flags.seed, weight=flags.weight, exposure=flags.exposure
    )
    own = column_encoders(flags.encode, apply_steps(table, steps)) if flags.encode else ()
    if not (names := [*column_list(flags.columns), *dict(own)]):
        raise UserError("No column to encode has been named.", "Name them with --columns or --encode.")
    study = replace(study, steps=steps, column_encoders=own)
    encoded = workflow.encode(table, study, names, encoder, new, flags.with_folds, drops_rows=True)
    notes = write_encoded(encoded, flags.output)
    tell_notes(table, new)
    tell([*notes, f"Wrote {flags.output}"])
