"""The commands and their flags. Choices and help come from the methods' declarations."""

import argparse
from functools import partial
from pathlib import Path

from engine.commands.window_flags import Parser
from engine.methods.declarations import Catalogue
from engine.methods.encoders import ENCODERS
from engine.methods.looks import LOOKS
from engine.methods.metrics import METRICS
from engine.methods.models import MODELS
from engine.methods.schemes import SCHEME_PARAMETERS, SCHEMES
from engine.methods.tasks import TASKS
from engine.wording import spelt


def _positive_whole(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


def _amount(text: str) -> float:
    if not 0 <= float(text) < 1e15:
        raise argparse.ArgumentTypeError(f'"{text}" is not a number of 0 or more')
    return float(text)


def _described(catalogue: Catalogue) -> str:
    lines = [f"{catalogue.noun}s:"]
    for method in catalogue:
        settings = ", ".join(f"{parameter.name}={spelt(parameter.default)}" for parameter in method.parameters)
        lines.append(f"  {method.name:<12}{method.advice}" + (f"\n{'':14}{settings}" if settings else ""))
    return "\n".join(lines)


def command_parser() -> argparse.ArgumentParser:
    parser = Parser(prog="foldwise")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, description: str, *catalogues: Catalogue) -> argparse.ArgumentParser:
        # No abbreviations: a script that relied on one would break when a flag is added.
        added = commands.add_parser(name, description=description, allow_abbrev=False)
        added.epilog = "\n\n".join(map(_described, catalogues))
        added.formatter_class = argparse.RawDescriptionHelpFormatter
        added.add_argument("file", type=Path, metavar="PROJECT" if name in ("run", "predict") else "FILE")
        _add_reading(added)
        return added

    command("inspect", "Show how a file is read.").add_argument("--json", action="store_true", help="print JSON")

    validate = command("validate", "Estimate how well a column can be predicted.", MODELS, ENCODERS, SCHEMES)
    _add_target(validate)
    _add_study(validate)
    _add_outputs(validate)

    encode = command("encode", "Write the table with its categories encoded.", ENCODERS)
    _add_target(encode)
    encode.add_argument("--columns", required=True, metavar="A,B", help="the columns to encode")
    encode.add_argument("--encoder", default="loo", metavar="NAME[:SETTING=VALUE]", help="default: loo")
    encode.add_argument("--apply-to", type=Path, metavar="NEW", help="learn the codes from FILE, and write NEW's rows")
    encode.add_argument("--with-folds", action="store_true", help="with the target encoder, add each row's fold")
    encode.add_argument("--output", required=True, type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")

    run = command("run", "Run a saved study again.")
    run.add_argument("--data", type=Path, metavar="NEW", help="run it on this file, and list the columns that changed")
    _add_outputs(run)

    predict = command("predict", "Fit a saved study's candidate on all its rows, and predict a new file.")
    predict.add_argument("new", type=Path, metavar="NEW")
    predict.add_argument("--candidate", metavar="NAME", help="its name or number; default: the best")
    predict.add_argument("--output", required=True, type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")
    predict.add_argument("--json", action="store_true", help="print the notes and warnings as JSON")
    for reader in (encode, run, predict):
        renamed = "NEW calls the column OLD by this name; repeatable"
        reader.add_argument("--match", action="append", default=[], metavar="OLD=NAME", help=renamed)
    return parser


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table").add_argument
    add("--sheet", metavar="NAME", help="default: the first visible sheet that holds a table")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--separator", choices=["comma", "semicolon", "tab", "bar", "space"])
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    add("--decimal", choices=[".", ","], metavar=".|,")
    add("--date-order", choices=["dmy", "mdy"])
    add("--keep-rows", metavar="N,M", help="bring back rows that would be skipped")
    for flag, kind in (("categorical", "categories"), ("numeric", "numbers"), ("dates", "dates")):
        add(f"--{flag}", action="append", default=[], metavar="A,B", help=f"read these columns as {kind}")


def _add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True, metavar="COL", help="the column to predict")
    parser.add_argument("--task", choices=list(TASKS), help="default: from the target")
    parser.add_argument("--positive", metavar="CLASS", help="the class of interest")
    parser.add_argument("--seed", type=int, default=0)


def _add_study(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("candidates (every combination is one)").add_argument
    repeatable = partial(add, action="append", default=[])
    repeatable("--features", metavar="A,B,A:B", help="inputs; repeat to compare sets; default: all usable")
    hindsight = "leave these out, with what is computed from them, because they are known only once the target is"
    repeatable("--known-afterwards", metavar="A,B", help=hindsight)
    repeatable("--model", metavar="NAME[:SETTING=VALUE]", help="repeatable")
    repeatable("--encoder", metavar="NAME[:SETTING=VALUE]", help="repeatable; default: auto")
    add("--tune", action="store_true", help="choose the main settings inside each split")
    ranking = [metric.name for metric in METRICS if metric.direction]
    add("--metric", choices=ranking, metavar="NAME", help="rank by this; default: rmse or brier")

    add = parser.add_argument_group("scheme").add_argument
    add("--scheme", choices=SCHEMES.names, metavar="NAME", help="default: the one recommended for the table")
    for name, parameter in SCHEME_PARAMETERS.items():
        add(f"--{name.replace('_', '-')}", type=int if parameter.whole else float, metavar="N", help=parameter.advice)
    add("--group", metavar="COL", help="you will predict new customers, stores or the like, which this column names")
    add("--same-subjects", action="store_true", help="you will predict more rows of those that are in the table")
    add("--time", metavar="COL", help="you will predict later dates or periods")
    own = parser.add_argument_group("your own splits").add_mutually_exclusive_group().add_argument
    own("--fold-column", metavar="COL")
    own("--splits", type=Path, metavar="FILE", help="with the columns split, row and role")
    own("--test-file", type=Path, metavar="FILE")

    add = parser.add_argument_group("preparation, in the order given").add_argument
    step = partial(add, dest="steps", action="append", default=[])
    step("--where", type=lambda text: ("where", text), metavar='"beds>=2"', help="keep these rows")
    step("--derive", type=lambda text: ("derive", text), metavar='"per_room=sqft/beds"', help="add a column")
    add("--min-level", type=int, default=0, metavar="N", help="merge categories with fewer training rows")
    add("--log-target", action="store_true", help="model the log of the target; scores stay in its units")


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("closer looks").add_argument
    page = partial(add, dest="pages", action="append_const", default=[])
    page("--explain", const="drivers", help="Shows what drives the prediction.")
    for look in LOOKS:
        page(f"--{look.name}", const=look.name, help=look.advice)
    add("--candidate", metavar="NAME", help="the candidate to look at, by name or number; default: the best")
    add("--compare-with", metavar="NAME", help="set that candidate against this one")
    add("--threshold", type=_amount, metavar="P", help="flag the class of interest from this probability")
    add("--miss-cost", type=_amount, metavar="N")
    add("--false-alarm-cost", type=_amount, metavar="N")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as JSON")
    add("--report", action="append", default=[], type=Path, metavar="OUT", help=".html, .pdf, .xlsx or .py; repeatable")
    for flag in ("title", "author", "note"):
        add(f"--{flag}", metavar="TEXT", help=f"the report's {flag}")
    add("--no-row-data", dest="row_level", action="store_const", const=False, help="leave single rows out of reports")
    add("--predictions", type=Path, metavar="OUT", help="the held-out predictions")
    add("--save", type=Path, metavar="PROJECT.foldwise")

    add = parser.add_argument_group("where it runs").add_argument
    add("--jobs", type=_positive_whole, metavar="N", help="cores to use; default: all")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, with the cluster extra")
