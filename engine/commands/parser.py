"""The commands and their flags. Choices and help come from the methods' declarations."""

import argparse
from pathlib import Path
from typing import NoReturn

from engine import __version__
from engine.commands import COMMANDS
from engine.errors import UserError
from engine.methods.declarations import Catalogue
from engine.methods.encoders import ENCODERS
from engine.methods.metrics import METRICS
from engine.methods.models import MODELS
from engine.methods.schemes import SCHEMES
from engine.methods.views import VIEWS
from resources.samples_index import SAMPLES


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{self.prog}: {message}.", f"See {self.prog} --help.")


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
        settings = ", ".join(f"{one.name}={one.default:g}" for one in method.parameters)
        lines.append(f"  {method.name:<12}{method.advice}" + (f"\n{'':14}{settings}" if settings else ""))
    return "\n".join(lines)


def window_parser() -> argparse.ArgumentParser:
    epilog = f"Without the window: foldwise {{{','.join(COMMANDS)}}} --help"
    parser = _Parser(prog="foldwise", description="Tells you how far a prediction can be trusted.", epilog=epilog)
    parser.add_argument("file", nargs="?", type=Path, help="a spreadsheet or a .foldwise project to open")
    parser.add_argument(
        "--sample", choices=list(SAMPLES), help="open a sample; with no display, run it here and write a report"
    )
    parser.add_argument("--version", action="version", version=f"Foldwise {__version__}")
    return parser


def command_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="foldwise")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, description: str, *catalogues: Catalogue) -> argparse.ArgumentParser:
        epilog = "\n\n".join(map(_described, catalogues))
        # No abbreviations: a script that relied on one would break when a flag is added.
        added = commands.add_parser(
            name,
            description=description,
            epilog=epilog,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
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
    encode.add_argument(
        "--apply-to", type=Path, metavar="NEW", help="learn the codes from FILE, and write the rows of NEW"
    )
    encode.add_argument("--with-folds", action="store_true", help="with the target encoder, add each row's fold")
    encode.add_argument("--output", required=True, type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")

    run = command("run", "Run a saved study again.")
    run.add_argument(
        "--data", type=Path, metavar="NEW", help="run it on this file instead, and list the columns that changed"
    )
    _add_outputs(run)

    predict = command("predict", "Fit a saved study's candidate on all its rows, and predict a new file.")
    predict.add_argument("new", type=Path, metavar="NEW")
    predict.add_argument("--candidate", metavar="NAME", help="its name or number; default: the best")
    predict.add_argument("--output", required=True, type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")
    return parser


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table").add_argument
    add("--sheet", metavar="NAME", help="default: the first visible sheet that holds a table")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--separator", choices=["comma", "semicolon", "tab", "bar"])
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    add("--decimal", choices=[".", ","], metavar=".|,")
    add("--date-order", choices=["dmy", "mdy"])
    add("--keep-rows", metavar="N,M", help="bring back rows that would be skipped")
    for flag, kind in (("categorical", "categories"), ("numeric", "numbers"), ("dates", "dates")):
        add(f"--{flag}", action="append", default=[], metavar="A,B", help=f"read these columns as {kind}")


def _add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True, metavar="COL", help="the column to predict")
    parser.add_argument("--task", choices=["regression", "classification"], help="default: from the target")
    parser.add_argument("--positive", metavar="CLASS", help="the class of interest")
    parser.add_argument("--seed", type=int, default=0)


def _add_study(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("candidates (every combination is one)").add_argument
    add(
        "--features",
        action="append",
        default=[],
        metavar="A,B,A:B",
        help="inputs; repeat to compare sets; default: all usable",
    )
    add(
        "--known-afterwards",
        action="append",
        default=[],
        metavar="A,B",
        help="leave these out, with what is computed from them, because they are known only once the target is",
    )
    add("--model", action="append", default=[], metavar="NAME[:SETTING=VALUE]", help="repeatable")
    add("--encoder", action="append", default=[], metavar="NAME[:SETTING=VALUE]", help="repeatable; default: auto")
    add("--tune", action="store_true", help="choose the main settings inside each split")
    add(
        "--metric",
        choices=[metric.name for metric in METRICS if metric.direction],
        metavar="NAME",
        help="rank by this; default: rmse or brier",
    )

    add = parser.add_argument_group("scheme").add_argument
    add("--scheme", choices=SCHEMES.names, metavar="NAME", help="default: the one recommended for the table")
    for parameter in {one.name: one for scheme in SCHEMES for one in scheme.parameters}.values():
        add(
            f"--{parameter.name.replace('_', '-')}",
            type=int if parameter.whole else float,
            metavar="N",
            help=parameter.advice,
        )
    add("--group", metavar="COL", help="you will predict new customers, stores or the like, which this column names")
    add("--same-subjects", action="store_true", help="you will predict more rows of those that are in the table")
    add("--time", metavar="COL", help="you will predict later dates or periods")
    own = parser.add_argument_group("your own splits").add_mutually_exclusive_group().add_argument
    own("--fold-column", metavar="COL")
    own("--splits", type=Path, metavar="FILE", help="with the columns split, row and role")
    own("--test-file", type=Path, metavar="FILE")

    add = parser.add_argument_group("preparation, in the order given").add_argument
    add(
        "--where",
        dest="steps",
        action="append",
        default=[],
        type=lambda text: ("where", text),
        metavar='"beds>=2"',
        help="keep these rows",
    )
    add(
        "--derive",
        dest="steps",
        action="append",
        type=lambda text: ("derive", text),
        metavar='"per_room=sqft/beds"',
        help="add a column",
    )
    add("--min-level", type=int, default=0, metavar="N", help="merge categories with fewer training rows")
    add("--log-target", action="store_true", help="model the log of the target; scores stay in its units")


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("closer looks").add_argument
    add(
        "--explain",
        dest="pages",
        action="append_const",
        const="drivers",
        default=[],
        help="Shows what drives the prediction.",
    )
    for view in VIEWS:
        add(f"--{view.name}", dest="pages", action="append_const", const=view.name, help=view.advice)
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
