"""From the text of flags to the values that the engine takes. Nothing here is ever evaluated as code."""

import csv
import re
from argparse import Namespace
from typing import cast

from engine.errors import UserError
from engine.methods.declarations import Catalogue
from engine.methods.encoders import ENCODERS
from engine.methods.models import MODELS
from engine.study import Choice, Comparator, Derivation, Filter, Operation, Scheme, Sources, Step, Study
from engine.tables.matching import Expected
from engine.tables.options import SEPARATORS, Kind, Matches, ReadOptions
from engine.tables.table import Table
from engine.wording import name_key

_COMPARISON = re.compile(r">=|<=|!=|<>|==|=|<|>| contains | is missing$| is not missing$")
_SYNONYMS = {"==": "=", "<>": "!=", "is missing": "missing", "is not missing": "missing"}


def column_list(text: str) -> list[str]:
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]


def read_options(flags: Namespace) -> ReadOptions:
    kept = column_list(flags.keep_rows or "")
    if not all(row.isdecimal() for row in kept):
        raise UserError(f'--keep-rows takes row numbers, not "{flags.keep_rows}".')
    lists: dict[Kind, list[str]] = {"category": flags.categorical, "number": flags.numeric, "date": flags.dates}
    kinds = tuple((name, kind) for kind, texts in lists.items() for text in texts for name in column_list(text))
    separator = next((mark for mark, name in SEPARATORS.items() if name == flags.separator), None)
    given = {key: getattr(flags, key) for key in ("sheet", "encoding", "header_row", "decimal", "date_order")}
    return ReadOptions(**given, separator=separator, keep_rows=tuple(map(int, kept)), kinds=kinds)


def column_matches(texts: list[str], first: Table | Expected) -> Matches:
    matches = []
    for text in texts:
        # A name may hold the sign itself, so take the first reading that starts with a column.
        readings = [(text[: sign.start()], text[sign.end() :].strip()) for sign in re.finditer("=", text)]
        if not readings:
            raise UserError(f'--match takes OLD=NAME, not "{text}".', "OLD is the training file's name for the column.")
        matches.append(next((reading for reading in readings if first.has(reading[0])), readings[0]))
    return tuple(matches)


def parse_choice(text: str, catalogue: Catalogue) -> Choice:
    name, *settings = re.split("[:,]", text)
    method, values = catalogue[name.strip().lower()], {}
    for setting in filter(None, settings):
        key, _, value = setting.partition("=")
        parameter = method.parameter(key.strip())
        try:
            values[parameter.name] = parameter.parse(value)
        except ValueError as error:
            message = f'The setting "{setting}" of {name} needs a number.'
            raise UserError(message, f"Write it as {name}:{key}=10.") from error
    choice = Choice(method.name).with_parameters(**values)
    method.settings(choice)
    return choice


def _steps(flags: Namespace, table: Table) -> tuple[tuple[Step, ...], set[str]]:
    """With the keys of all the columns that there are afterwards."""
    known = {name_key(name) for name in table.names}
    steps = []
    for flag, text in flags.steps:
        if flag == "where":
            steps.append(Step(filter=_parse_filter(text, known)))
        else:
            steps.append(Step(derivation=(derivation := _parse_derivation(text, known))))
            known.add(name_key(derivation.name))
    return tuple(steps), known


def _columns(texts: list[str]) -> tuple[str, ...]:
    return tuple(name for text in texts for name in column_list(text))


def assessment_from(flags: Namespace, table: Table) -> Study:
    return Study(
        **{key: getattr(flags, key) for key in ("target", "task", "positive", "seed", "metric")},
        scheme=Scheme("all-rows", group=flags.group, time=flags.time),
        steps=_steps(flags, table)[0],
        given=_columns(flags.predicted),
    )


def study_from(flags: Namespace, table: Table) -> Study:
    steps, known = _steps(flags, table)

    def sources(text: str) -> Sources:
        return (text,) if name_key(text) in known else tuple(text.split(":"))

    splitting = "folds", "repeats", "test_size", "gap", "group", "time", "fold_column"
    scheme = Scheme(flags.scheme, **{key: getattr(flags, key) for key in splitting})
    if flags.splits or flags.test_file:
        scheme = scheme.setting("companion", "splits" if flags.splits else "test")
    as_given = "target", "task", "positive", "seed", "metric", "tune", "min_level", "log_target", "same_subjects"
    return Study(
        **{key: getattr(flags, key) for key in as_given},
        input_sets=tuple(tuple(map(sources, column_list(text))) for text in flags.features),
        models=tuple(parse_choice(text, MODELS) for text in flags.model),
        encoders=tuple(parse_choice(text, ENCODERS) for text in flags.encoder),
        scheme=scheme,
        steps=steps,
        afterwards=_columns(flags.known_afterwards),
        given=_columns(flags.predicted),
    )


def _unquoted(text: str, known: set[str] | None = None) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" and name_key(text) not in (known or ())
    return text[1:-1] if is_quoted else text


def _parse_filter(text: str, known: set[str]) -> Filter:
    readings = []
    for sign in _COMPARISON.finditer(text):
        column, value = _unquoted(text[: sign.start()], known), _unquoted(text[sign.end() :])
        comparison = cast(Comparator, _SYNONYMS.get(sign[0].strip(), sign[0].strip()))
        readings.append(Filter(column, comparison, value, keep="not" not in sign[0]))
    if not readings:
        remedy = 'Write it as "beds>=2", "type=Condo" or "price is not missing".'
        raise UserError(f'"{text}" is not a condition.', remedy)
    # A name may hold such a sign itself, so take the first reading that starts with a column.
    return next((reading for reading in readings if name_key(reading.column) in known), readings[0])


def _parse_derivation(text: str, known: set[str]) -> Derivation:
    name, _, formula = text.partition("=")
    readings = [("log", [inside]) for inside in re.findall(r"\A\s*log\((.*)\)\s*\Z", formula)]
    readings += [(at[0], [formula[: at.start()], formula[at.end() :]]) for at in re.finditer(r"[-+*/]", formula)]
    readings += [(sign, formula.split(sign)) for sign in "+*" if formula.count(sign) > 1]
    derivations = [
        Derivation(_unquoted(name), cast(Operation, sign), tuple(_unquoted(part, known) for part in parts))
        for sign, parts in readings
    ]
    if not derivations:
        remedy = 'Write it as "name=a+b", with -, * or / instead, or as "name=log(a)".'
        raise UserError(f'"{text}" does not describe a new column.', remedy)
    return next((found for found in derivations if set(map(name_key, found.columns)) <= known), derivations[0])
