"""The commands and their flags. Choices and help come from the methods' declarations."""

import argparse
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import get_args

from engine.base.wording import spelt
from engine.commands.window_flags import Parser
from engine.methods.declarations import Catalogue
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.looks import LOOKS
from engine.methods.models.catalogue import MODELS
from engine.methods.scoring.metrics import METRICS
from engine.methods.splits.schemes import RANDOM_SCHEMES, ROW_SCHEMES, SCHEME_PARAMETERS, SEASON
from engine.methods.tasks import TASKS, Forecasts, Task
from engine.pages.catalogue import CHECK_SECTIONS, SECTIONS
from engine.study.choices import ForecastPeriod
from engine.study.steps import Period, Repeats, Statistic

_PAGES = ".pdf, .html, .pptx or .xlsx"
_OF_ONE_COLUMN = "COL=ENCODER[:SETTING=VALUE]"
_PREDICTED = "columns of predictions made elsewhere: numbers, classes, or the class of interest's probability or score"


def _positive_whole(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


def _amount(text: str) -> float:
    if not 0 <= float(text) < 1e15:
        raise argparse.ArgumentTypeError(f'"{text}" is not a number of 0 or more')
    return float(text)


def _chance(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"the threshold is a probability from 0 to 1, not {text}")
    return float(text)


def _ranking() -> list[str]:
    return [metric.name for metric in METRICS if metric.direction]


def _models(*tasks: type[Task]) -> Catalogue:
    return Catalogue("model", *(one for one in MODELS if any(task.predicts in one.estimators for task in tasks)))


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
        added.add_argument("file", type=Path, metavar="PROJECT" if name in ("run", "predict", "monitor") else "FILE")
        _add_reading(added)
        _add_steps(added)
        return added

    command("inspect", "Show how a file is read.").add_argument("--json", action="store_true", help="print JSON")

    validate = command(
        "validate", "Estimate how well a column can be predicted.", _models(*TASKS.values()), ENCODERS, ROW_SCHEMES
    )
    _add_target(validate)
    _add_study(validate)
    _add_outputs(validate)

    encode = command("encode", "Write the table with its categories encoded.", ENCODERS)
    _add_target(encode)
    encode.add_argument("--columns", default="", metavar="A,B", help="the columns to encode, beside those in --encode")
    encode.add_argument("--encoder", default="loo", metavar="NAME[:SETTING=VALUE]", help="default: loo")
    encode.add_argument("--encode", action="append", default=[], metavar=_OF_ONE_COLUMN, help="that column's encoder")
    encode.add_argument("--apply-to", type=Path, metavar="NEW", help="learn the codes from FILE, and write NEW's rows")
    encode.add_argument("--with-folds", action="store_true", help="with the target encoder, add each row's fold")
    encode.add_argument("--output", required=True, type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")

    run = command("run", "Run a saved study again.")
    run.add_argument("--data", type=Path, metavar="NEW", help="run it on this file, and list the columns that changed")
    _add_outputs(run)
    _add_forecast_files(run)

    forecast = command("forecast", "Forecast the next periods, and test the same from past dates.", _models(Forecasts))
    _add_forecast(forecast)
    _add_forecast_files(forecast)
    _add_looks(forecast, fits=False)
    _add_reports(forecast, _PAGES)
    _add_machines(forecast)

    assess = command("assess", "Judge predictions that were made elsewhere.")
    _add_target(assess)
    assess.add_argument("--predicted", action="append", required=True, metavar="A,B", help=_PREDICTED)
    assess.add_argument("--group", metavar="COL", help="rows that share this are not independent")
    assess.add_argument("--time", metavar="COL", help="rows that are close in this are not independent")
    assess.add_argument("--metric", choices=_ranking(), metavar="NAME", help="rank by this")
    _add_outputs(assess, fits=False)

    predict = command("predict", "Predict a new file's rows with a project's model.")
    monitor = command("monitor", "Check a project's model on a new file.")
    for user in (predict, monitor):
        user.add_argument("new", type=Path, metavar="NEW")
        user.add_argument("--candidate", metavar="NAME", help="another of the newest run's, by name or number")
        user.add_argument("--threshold", type=_chance, metavar="P", help="default: the project's cut-off")
        user.add_argument("--json", action="store_true", help="print JSON")
    add = predict.add_argument
    add("--output", required=True, type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")
    add("--reasons", type=_positive_whole, default=0, metavar="N", help="add each row's N main reasons")
    add("--contributions", action="store_true", help="add what each input adds to the prediction")
    add("--act-on", type=_positive_whole, metavar="N", help="set the cut-off to flag at most N rows of NEW")
    add = monitor.add_argument
    add("--outcomes", type=Path, metavar="FILE", help="look the target up in this file, by --id")
    add("--id", metavar="COL", help="the column that names each row in NEW and in that file")
    add(
        "--date",
        type=date.fromisoformat,
        default=date.today(),
        metavar="YYYY-MM-DD",
        help="of the check; default: today",
    )
    _add_composing(add, _PAGES, CHECK_SECTIONS)
    monitor.set_defaults(row_level=None)
    add("--save", type=Path, metavar="PROJECT.foldwise", help="keep the check, in this project or a new one")
    for reader in (encode, run, predict, monitor):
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
    add("--text", action="append", default=[], metavar="A,B", help="free text, or lists of answers: use their words")
    part = partial(add, dest="stack", action="append", default=[])
    part("--stack", type=_tagged("stack"), metavar="FILE", help="put its rows below, by column name; repeatable")
    part("--stack-sheet", type=_tagged("sheet"), metavar="NAME", help="this sheet of the last file named; repeatable")


def _add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True, metavar="COL", help="the column to predict")
    parser.add_argument("--task", choices=list(TASKS), help="default: from the target")
    parser.add_argument("--positive", metavar="CLASS", help="the class of interest")
    parser.add_argument("--weight", metavar="COL", help="each row counts this much, in fitting and in every metric")
    parser.add_argument("--exposure", metavar="COL", help="the target is a total over this much, such as years insured")
    parser.add_argument("--seed", type=int, default=0)


def _add_study(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("candidates (every combination is one)").add_argument
    repeatable = partial(add, action="append", default=[])
    repeatable("--features", metavar="A,B,A:B", help="inputs; repeat to compare sets; default: all usable")
    hindsight = "leave these out, with what is computed from them, because they are known only once the target is"
    repeatable("--known-afterwards", metavar="A,B", help=hindsight)
    repeatable("--model", metavar="NAME[:SETTING=VALUE]", help="repeatable")
    repeatable("--encoder", metavar="NAME[:SETTING=VALUE]", help="repeatable; default: auto")
    repeatable("--encode", metavar=_OF_ONE_COLUMN, help="that column's encoder, in every candidate; repeatable")
    repeatable("--predicted", metavar="A,B", help=f"{_PREDICTED}; each is a candidate as it stands")
    add("--tune", action="store_true", help="choose the main settings inside each split")
    add("--metric", choices=_ranking(), metavar="NAME", help="rank by this; default: mae or brier")

    add = parser.add_argument_group("scheme").add_argument
    add("--scheme", choices=ROW_SCHEMES.names, metavar="NAME", help="default: the one recommended for the table")
    for name, parameter in SCHEME_PARAMETERS.items():
        add(f"--{name.replace('_', '-')}", type=int if parameter.whole else float, metavar="N", help=parameter.advice)
    add("--group", metavar="COL", help="you will predict new customers, stores or the like, which this column names")
    add("--same-subjects", action="store_true", help="you will predict more rows of those that are in the table")
    add("--time", metavar="COL", help="you will predict later dates or periods")
    own = parser.add_argument_group("your own splits").add_mutually_exclusive_group().add_argument
    own("--fold-column", metavar="COL")
    own("--splits", type=Path, metavar="FILE", help="with the columns split, row and role")
    own("--test-file", type=Path, metavar="FILE")

    prepare = parser.add_argument_group("inside each split").add_argument
    prepare("--min-level", type=int, default=0, metavar="N", help="merge categories with fewer training rows")
    prepare("--log-target", action="store_true", help="model the log of the target; scores stay in its units")


def _add_forecast(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", required=True, metavar="COL", help="the column to forecast")
    add("--time", required=True, metavar="COL", help="its dates or periods")
    add("--horizon", required=True, type=_positive_whole, metavar="N", help="how many periods ahead")
    add("--series", action="append", default=[], metavar="COL", help="forecast each of these on its own; A,B for two")
    add = parser.add_argument_group("the periods").add_argument
    add("--period", choices=get_args(ForecastPeriod), help="combine the rows into these; default: the dates' own")
    add("--combine", choices=["sum", "mean"], help="what to make of the rows of one period; with --period, sum")
    add("--gaps", choices=["unknown", "zero"], help="what a period with no row is; zero only where rows are summed")
    add("--drop-last", action="store_const", const=True, help="the last period is unfinished: leave it out")
    add("--season", type=_positive_whole, metavar="N", help=SEASON.advice)
    add("--country", metavar="CODE", help="whose holidays, such as US or DE-BY, or none; default: those that fit")
    add = parser.add_argument_group("the models").add_argument
    add("--features", action="append", default=[], metavar="A,B", help="the inputs; default: those of --future")
    add("--model", action="append", default=[], metavar="NAME", help="repeatable")
    ranking = [metric.name for metric in Forecasts.metrics() if metric.direction]
    add("--metric", choices=ranking, help="rank by this; default: mase, or rmsse with many zeros")
    add("--backtests", dest="folds", type=_positive_whole, metavar="N", help="how many past dates to forecast from")
    add("--seed", type=int, default=0)


def _add_forecast_files(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a forecast's files").add_argument
    add("--future", type=Path, metavar="FILE", help="the periods to come, with inputs that are known in advance")
    add("--output", type=Path, metavar="OUT", help="the forecast: .csv, .tsv, .xlsx or .parquet")


def _tagged(flag: str, choices: tuple[str, ...] = ()) -> Callable[[str], tuple[str, str]]:
    """Flags whose order matters share one list."""

    def tag(text: str) -> tuple[str, str]:
        if choices and text not in choices:
            raise argparse.ArgumentTypeError(f'"{text}" is not one of {", ".join(choices)}')
        return flag, text

    return tag


def _add_steps(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument_group("preparation, in the order given").add_argument, dest="steps", default=[])

    def step(flag: str, metavar: str, help: str, choices: tuple[str, ...] = ()) -> None:
        add(f"--{flag}", action="append", type=_tagged(flag, choices), metavar=metavar, help=help)

    step("where", '"beds>=2"', "keep these rows")
    step("derive", '"NAME=FORMULA"', "add a column, by a formula as in Excel: IF([unit price]>10, qty*1.2, 0)")
    add("--drop-duplicates", action="append_const", const=("copies", ""), help="keep the first of each set of copies")
    step("join", "FILE", "look its columns up for each row; repeatable, each with its --on")
    step("on", "A,MINE=THEIRS", "the keys of that join")
    step("join-sheet", "NAME", "its sheet")
    step("when-repeated", "|".join(get_args(Repeats)), "what to take of several rows for one key", get_args(Repeats))
    step("known-by", "COL", "use only its rows that are dated before this column")
    step("dated-by", "COL", "the column that dates its rows, if it has several")
    same_time = "with --known-by, use rows of the same date too"
    add("--same-time-known", action="append_const", const=("same-time-known", ""), help=same_time)
    step("summarise-by", "A,DATE:month", f"one row for each group; a date may have {', '.join(get_args(Period))}")
    step("measures", "count,A:sum", f"that summary's columns: {', '.join(get_args(Statistic))}")


def _add_outputs(parser: argparse.ArgumentParser, fits: bool = True) -> None:
    _add_looks(parser, fits)
    _add_decision(parser)
    add = _add_reports(parser, ".pdf, .html, .pptx, .xlsx or .py" if fits else _PAGES)
    add("--relativities", type=Path, metavar="OUT", help="for counts and costs, each input's factors with intervals")
    if fits:
        known = "you will know these columns when you predict; the verdict waits for those that the score rests on"
        parser.add_argument("--known-beforehand", action="append", default=[], metavar="A,B", help=known)
        add("--choose", metavar="NAME", help="the model to save, which later runs keep; default: the best")
        add("--save-model", type=Path, metavar="MODEL.foldwise", help="the model alone, without the training rows")
        _add_machines(parser)


def _add_looks(parser: argparse.ArgumentParser, fits: bool) -> None:
    """Every command that runs a study comes here, so the flags that only some have get their defaults here."""
    absent = ["choose", "save_model", "jobs", "scheduler", "relativities", "output", "future", "compare_groups"]
    absent += ["threshold", "act_on", "cheapest", "miss_column", "false_alarm_column", "schemes"]
    parser.set_defaults(pages=[], known_beforehand=[], **dict.fromkeys(absent))
    add = parser.add_argument_group("closer looks").add_argument
    if fits:
        page = partial(add, dest="pages", action="append_const", default=[])
        page("--explain", const="drivers", help="Shows what drives the prediction.")
        for look in LOOKS:
            page(f"--{look.name}", const=look.name, help=look.advice)
        add("--schemes", metavar="A,B", help=f"those to set beside yours; default: {','.join(RANDOM_SCHEMES.names)}")
    add("--candidate", metavar="NAME", help="the candidate to look at, by name or number; default: the best")
    add("--compare-with", metavar="NAME", help="set that candidate against this one")


def _add_decision(parser: argparse.ArgumentParser) -> None:
    deciding = parser.add_argument_group("the decision, for the class of interest")
    add = deciding.add_mutually_exclusive_group().add_argument
    add("--threshold", type=_chance, metavar="P", help="flag a row from this probability")
    add("--act-on", type=_positive_whole, metavar="N", help="flag at most N of the tested rows")
    add("--cheapest", action="store_true", help="use the cut-off that costs least")
    add = deciding.add_argument
    for mistake in ("miss", "false-alarm"):
        add(f"--{mistake}-cost", type=_amount, metavar="N")
        add(f"--{mistake}-column", metavar="COL", help="that cost multiplies this column")
    add(
        "--compare-groups",
        metavar="COL",
        help="each group's flag rate and recall; for a number, actual against expected",
    )


def _add_reports(parser: argparse.ArgumentParser, formats: str) -> Callable[..., object]:
    """Returns how to add more to their group."""
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as JSON")
    _add_composing(add, formats, SECTIONS)
    add("--no-row-data", dest="row_level", action="store_const", const=False, help="leave single rows out of reports")
    add("--predictions", type=Path, metavar="OUT", help="the held-out predictions")
    add("--save", type=Path, metavar="PROJECT.foldwise")
    return add


def _add_composing(add: Callable[..., object], formats: str, sections: Catalogue) -> None:
    add("--report", action="append", default=[], type=Path, metavar="OUT", help=f"{formats}; repeatable")
    add("--sections", metavar="A,B", help=f"what a report holds, where it applies: {', '.join(sections.names)}, usual")
    for flag in ("title", "author", "note"):
        add(f"--{flag}", metavar="TEXT", help=f"the report's {flag}")
    add("--logo", type=Path, metavar="FILE", help="a PNG or JPEG for the report's heading")
    repeatable = partial(add, action="append", default=[])
    repeatable("--display-name", metavar="COL=NAME", help="what reports call that column; repeatable")
    repeatable("--unit", metavar="COL=UNIT", help="its unit or currency, such as kg or $; repeatable")


def _add_machines(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("where it runs").add_argument
    add("--jobs", type=_positive_whole, metavar="N", help="cores to use; default: all")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, with the cluster extra")
