"""What each command does."""

from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

from engine.commands.arguments import column_list, parse_choice, read_options, study_from
from engine.commands.documents import result_document, table_document
from engine.commands.terminal import ProgressLine, print_blocks, print_json, tell
from engine.content.answer import answer
from engine.content.blocks import Cell, Listing, Text
from engine.content.drivers import importance_listing
from engine.content.focus import Focus, count_cell
from engine.content.pages import page, with_page
from engine.errors import UserError
from engine.exports.formats import PROJECT_SUFFIX, REPORT_FORMATS, TABLE_FORMATS
from engine.exports.project import Project, open_project, save_project
from engine.exports.reports import write_report
from engine.exports.tables import write_table
from engine.files import check_output
from engine.findings.assessment import run_study
from engine.findings.rerun import carry_over
from engine.methods.encoders import ENCODERS
from engine.methods.schemes import describe_scheme
from engine.study import MOST_SEED, Presentation, Study
from engine.tables.options import ReadOptions
from engine.tables.reader import read_like, read_table
from engine.tables.roles import looks_like_codes, reason_to_leave_out
from engine.tables.table import Table
from engine.validation.encoded import encode_table
from engine.validation.prediction import held_out_table, predict_table
from engine.validation.runners import Machines
from engine.wording import counted, listed


def _told(table: Table) -> Table:
    tell(f"Note ({table.source.name}): {note}" for note in table.notes)
    return table


def inspect(flags: Namespace) -> None:
    table = read_table(flags.file, read_options(flags))
    if flags.json:
        print_json(table_document(table))
        return
    rows: list[list[Cell]] = []
    for column in table.columns:
        reason = reason_to_leave_out(column)
        remark = (
            f"left out: {reason}" if reason else "looks like codes (--categorical)" if looks_like_codes(column) else ""
        )
        rows.append([column.name, column.kind, count_cell(column.missing), count_cell(column.distinct), remark])
    size = Text(f"{table.source.name}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}")
    print_blocks(
        [
            size,
            Listing("", ["Column", "Kind", "Missing", "Distinct", ""], rows),
            *(Text(note, "item") for note in table.notes),
        ]
    )


def validate(flags: Namespace) -> None:
    companion = flags.splits or flags.test_file
    _check_outputs(flags, [flags.file, *filter(None, [companion])])
    table = read_table(flags.file, read_options(flags))
    if companion:
        table = replace(table, companion=read_like(companion, table))
    _run(flags, Project(table, study_from(flags, table)))


def run(flags: Namespace) -> None:
    project = open_project(flags.file)
    _check_outputs(flags, [*project.table.source_paths, *filter(None, [flags.data])])
    if flags.data:
        table, study, changes = carry_over(project.table, project.study, _read_new(flags, flags.data, project.table))
        tell(changes)
        project = replace(project, table=table, study=study)
    _run(flags, project)


def _read_new(flags: Namespace, path: Path, first: Table) -> Table:
    options = read_options(flags)
    return read_like(path, first) if options == ReadOptions() else read_table(path, options)


def _check_outputs(flags: Namespace, sources: list[Path | str]) -> None:
    outputs = [
        *((path, list(REPORT_FORMATS)) for path in flags.report),
        (flags.predictions, list(TABLE_FORMATS)),
        (flags.save, [PROJECT_SUFFIX]),
    ]
    for path, suffixes in outputs:
        if path:
            check_output(path, suffixes, sources)
    if flags.predictions and flags.predictions.resolve() in [path.resolve() for path in flags.report]:
        raise UserError(
            f'"{flags.predictions.name}" is named for both the report and the predictions.', "Give each its own name."
        )
    if (flags.threshold or 0) > 1:
        raise UserError(f"The threshold is a probability from 0 to 1, not {flags.threshold:g}.")


def _run(flags: Namespace, project: Project) -> None:
    table, machines, watch = project.table, Machines(flags.jobs, flags.scheduler), ProgressLine()
    result = run_study(table, project.study, machines, watch)
    outcome = result.outcome(flags.candidate)
    needs_drivers = any(path.suffix.lower() != ".py" for path in flags.report)
    for name in (*flags.pages, *["drivers"] * needs_drivers):
        result = with_page(table, result, name, outcome, machines, watch)
    watch.clear()
    given = {
        field.name: getattr(flags, field.name)
        for field in fields(Presentation)
        if getattr(flags, field.name) is not None
    }
    focus = Focus(table, result, outcome, replace(project.presentation, **given), against=flags.compare_with)
    compared = page(focus, "compare") if flags.compare_with else []

    for read in filter(None, (table, table.companion)):
        _told(read)
    tell(f"Note: {note}" for note in (*result.notes, *_unused_flags(project.study, result.study)))
    tell(f"Warning ({finding.code}): {finding}" for finding in result.findings)
    if flags.json:
        print_json(result_document(focus))
    else:
        print_blocks([*answer(result), Text(f"Tested by {describe_scheme(result.study.scheme)}.")])
        print_blocks(compared)
        for name in dict.fromkeys(flags.pages):
            print_blocks([Text(""), *page(focus, name), *(importance_listing(focus) if name == "drivers" else [])])
    if flags.save:
        save_project(Project(table, result.study, (*project.runs, (table, result)), focus.presentation), flags.save)
    if flags.predictions:
        tell(write_table(held_out_table(table, result, result.succeeded), flags.predictions))
    for path in flags.report:
        tell(write_report(focus, path))
    tell(f"Wrote {path}" for path in (flags.save, flags.predictions, *flags.report) if path)


def _unused_flags(asked: Study, used: Study) -> list[str]:
    unused = [
        key for key, value in vars(asked.scheme).items() if value is not None and getattr(used.scheme, key) is None
    ]
    names = [{"companion": "the file of splits or test rows"}.get(key, "--" + key.replace("_", "-")) for key in unused]
    return [f"The scheme {used.scheme.name} makes no use of {listed(names)}."] if unused else []


def encode(flags: Namespace) -> None:
    check_output(flags.output, TABLE_FORMATS, [flags.file, *filter(None, [flags.apply_to])])
    if not 0 <= flags.seed <= MOST_SEED:
        raise UserError(f"The seed must be from 0 to {MOST_SEED}.")
    encoder, table = parse_choice(flags.encoder, ENCODERS), read_table(flags.file, read_options(flags))
    new = read_like(flags.apply_to, table) if flags.apply_to else None
    study = Study(flags.target, flags.task, flags.positive, seed=flags.seed)
    encoded = encode_table(table, study, column_list(flags.columns), encoder, new, flags.with_folds)
    notes = write_table(encoded.table, flags.output)
    for read in filter(None, (table, new)):
        _told(read)
    tell([*notes, encoded.safe_for, f"Wrote {flags.output}"])


def predict(flags: Namespace) -> None:
    project = open_project(flags.file)
    check_output(flags.output, TABLE_FORMATS, [flags.new, *project.table.source_paths])
    table, result = (
        project.runs[-1]
        if project.runs
        else (project.table, run_study(project.table, project.study, watch=ProgressLine()))
    )
    new, outcome = _read_new(flags, flags.new, table), result.outcome(flags.candidate)
    predicted = predict_table(table, result, outcome, new, project.presentation.threshold)
    notes = write_table(predicted.table, flags.output)
    _told(new)
    tell([*predicted.notes, *notes, f"Wrote {flags.output}"])
