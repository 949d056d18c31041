"""What each command does."""

from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine import workflow
from engine.commands.arguments import column_list, column_matches, parse_choice, read_options, study_from
from engine.commands.documents import prediction_document, result_document, table_document
from engine.commands.outputs import check_outputs, check_predictions_fit, write_outputs
from engine.commands.terminal import ProgressLine, print_blocks, print_json, tell
from engine.errors import UserError
from engine.explain.run import Run
from engine.exports.formats import TABLE_FORMATS
from engine.exports.table_files import write_table
from engine.exports.worksheets import require_fit
from engine.files import check_output, check_writable
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.methods.encoders import ENCODERS
from engine.methods.schemes import describe_scheme
from engine.pages.answer import answer
from engine.pages.assembly import page
from engine.pages.blocks import Cell, Listing, Text
from engine.pages.drivers_page import importance_listing
from engine.pages.focus import Focus, count_cell
from engine.planning.rerun import carry_over
from engine.projects.archive import Project, open_project
from engine.study import MOST_SEED, Study
from engine.tables.options import NewFile
from engine.tables.reader import read_like, read_table
from engine.tables.roles import looks_like_codes, reason_to_leave_out
from engine.tables.table import Table
from engine.validation.cost import total_seconds
from engine.validation.runners import Machines
from engine.wording import counted, duration, listed

_LONG_SECONDS = 20


def _tell_notes(*tables: Table | None) -> None:
    tell(f"Note ({table.source.name}): {note}" for table in tables if table for note in table.notes)


def inspect(flags: Namespace) -> None:
    table = read_table(flags.file, read_options(flags))
    if flags.json:
        print_json(table_document(table))
        return
    rows: list[list[Cell]] = []
    for column in table.columns:
        remark = "looks like codes (--categorical)" if looks_like_codes(column) else ""
        if reason := reason_to_leave_out(column):
            remark = f"left out: {reason}"
        rows.append([column.name, column.kind, count_cell(column.missing), count_cell(column.distinct), remark])
    size = Text(f"{table.source.name}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}")
    listing = Listing("", ["Column", "Kind", "Missing", "Distinct", ""], rows)
    print_blocks([size, listing, *(Text(note, "item") for note in table.notes)])


def validate(flags: Namespace) -> None:
    companion = flags.splits or flags.test_file
    check_outputs(flags, [flags.file, *filter(None, [companion])])
    table = read_table(flags.file, read_options(flags))
    if companion:
        table = replace(table, companion=read_like(NewFile(companion), table))
    _run(flags, Project(table, study_from(flags, table)))


def run(flags: Namespace) -> None:
    project = open_project(flags.file)
    check_outputs(flags, [*project.table.source_paths, *filter(None, [flags.data])])
    if flags.data:
        table, study, changes = carry_over(project.table, project.study, _read_new(flags, flags.data, project.table))
        tell(changes)
        project = replace(project, table=table, study=study)
    _run(flags, project)


def _read_new(flags: Namespace, path: Path, first: Table) -> Table:
    return read_like(NewFile(path, read_options(flags), column_matches(flags.match, first)), first)


def _tell_warnings(warnings: Iterable[StudyWarning]) -> None:
    tell(f"Warning ({warning.code}): {warning}" for warning in warnings)


def _tell_so_far(result: Result) -> None:
    metric = result.metric
    figures = listed(f"{one.name} {metric.show(one.estimate(metric.name))}" for one in result.succeeded)
    tell([f"{metric.label} so far: {figures}."])


def _run(flags: Namespace, project: Project) -> None:
    table, machines, watch = project.table, Machines(flags.jobs, flags.scheduler), ProgressLine()
    if (flags.threshold or 0) > 1:
        raise UserError(f"The threshold is a probability from 0 to 1, not {flags.threshold:g}.")

    plan = workflow.plan_command(table, project.study)
    check_predictions_fit(flags.predictions, plan)
    may_be_long = not machines.scheduler and total_seconds(plan, machines.cores) > _LONG_SECONDS / 3
    seconds = workflow.expected_seconds(plan, machines.cores) if may_be_long else 0
    if seconds > _LONG_SECONDS:
        tell([f"This should take about {duration(seconds)}. Fewer splits, models or inputs would be quicker."])
    result = workflow.run_plan(plan, machines, watch, _tell_so_far if seconds > _LONG_SECONDS else None)
    run, outcome = Run(table, result), result.outcome(flags.candidate)
    for name in (*flags.pages, *map(workflow.page_for_report, flags.report)):
        run = workflow.with_page(run, name, outcome, machines, watch)
    watch.clear()
    given = {key: value for key in vars(project.presentation) if (value := getattr(flags, key)) is not None}
    against = result.rival(flags.compare_with) if flags.compare_with else None
    focus = Focus(run, outcome, replace(project.presentation, **given), against=against)

    _tell_notes(table, table.companion)
    tell(f"Note: {note}" for note in (*result.notes, *_unused_flags(project.study, result.study)))
    _tell_warnings(result.warnings)
    with suppress(BrokenPipeError):  # A reader such as `head` has all it wants, but the files are still wanted.
        _print_result(flags, focus)
    write_outputs(flags, Project(table, result.study, (*project.runs, run), focus.presentation), focus)


def _print_result(flags: Namespace, focus: Focus) -> None:
    if flags.json:
        print_json(result_document(focus))
        return
    print_blocks([*answer(focus.result), Text(f"Tested by {describe_scheme(focus.result.study.scheme)}.")])
    print_blocks(page(focus, "compare") if focus.against else [])
    for name in dict.fromkeys(flags.pages):
        print_blocks([Text(""), *page(focus, name)])
        if name == "drivers":
            print_blocks(map(importance_listing, focus.run.explanations))


def _unused_flags(asked: Study, used: Study) -> list[str]:
    given = [key for key, value in vars(asked.scheme).items() if value is not None]
    unused = [key for key in given if getattr(used.scheme, key) is None]
    names = [{"companion": "the file of splits or test rows"}.get(key, "--" + key.replace("_", "-")) for key in unused]
    return [f"The scheme {used.scheme.name} makes no use of {listed(names)}."] if unused else []


def encode(flags: Namespace) -> None:
    check_output(flags.output, TABLE_FORMATS, [flags.file, *filter(None, [flags.apply_to])])
    check_writable(flags.output)
    if not 0 <= flags.seed <= MOST_SEED:
        raise UserError(f"The seed must be from 0 to {MOST_SEED}.")
    encoder, table = parse_choice(flags.encoder, ENCODERS), read_table(flags.file, read_options(flags))
    new = (
        read_like(NewFile(flags.apply_to, matches=column_matches(flags.match, table)), table)
        if flags.apply_to
        else None
    )
    study = Study(flags.target, flags.task, flags.positive, seed=flags.seed)
    encoded = workflow.encode(table, study, column_list(flags.columns), encoder, new, flags.with_folds)
    notes = write_table(encoded.table, flags.output)
    _tell_notes(table, new)
    tell([*notes, *encoded.notes, f"Wrote {flags.output}"])


def predict(flags: Namespace) -> None:
    project = open_project(flags.file)
    check_output(flags.output, TABLE_FORMATS, [flags.new, *project.table.source_paths])
    check_writable(flags.output)
    if project.runs:
        run = project.runs[-1]
    else:
        plan = workflow.plan_command(project.table, project.study)
        run = Run(project.table, workflow.run_plan(plan, watch=ProgressLine()))
    new, outcome = _read_new(flags, flags.new, run.original), run.result.outcome(flags.candidate)
    require_fit(new, flags.output)
    predicted = workflow.predict(run, outcome, new, project.presentation.threshold)
    notes = write_table(predicted.table, flags.output)
    _tell_notes(new)
    tell([*predicted.notes, *notes])
    _tell_warnings(predicted.warnings)
    tell([f"Wrote {flags.output}"])
    if flags.json:
        print_json(prediction_document(len(new), [*new.notes, *predicted.notes, *notes], predicted.warnings))
