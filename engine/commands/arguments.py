"""From the text of flags to the values that the engine takes. Nothing here is ever evaluated as code."""

import csv
import re
from argparse import Namespace
from typing import Literal, cast

from engine.errors import UserError
from engine.methods.declarations import Catalogue
from engine.methods.encoders import ENCODERS
from engine.methods.models import MODELS
from engine.study import Choice, Comparison, Derivation, Feature, Filter, Operation, Scheme, Step, Study
from engine.tables.options import SEPARATORS, Kind, ReadOptions
from engine.tables.table import Table
from engine.wording import name_key

_COMPARISON = re.compile(r">=|<=|!=|<>|==|=|<|>| contains | is missing$| is not missing$")
_SYNONYMS = {"==": "=", "<>": "!=", "is missing": "missing", "is not missing": "missing"}


def column_list(text: str) -> list[str]:
    return [
        name.strip()
        for name in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
        if name.strip()
    ]


def read_options(flags: Namespace) -> ReadOptions:
    kept = column_list(flags.keep_rows or "")
    if not all(row.isdecimal() for row in kept):
        raise UserError(f'--keep-rows takes row numbers, not "{flags.keep_rows}".')
    lists: dict[Kind, list[str]] = {"category": flags.categorical, "number": flags.numeric, "date": flags.dates}
    kinds = tuple((name, kind) for kind, texts in lists.items() for text in texts for name in column_list(text))
    separator = next((mark for mark, name in SEPARATORS.items() if name == flags.separator), None)
    return ReadOptions(
        flags.sheet,
        flags.encoding,
        separator,
        flags.header_row,
        flags.decimal,
        flags.date_order,
        tuple(map(int, kept)),
        kinds,
    )


def parse_choice(text: str, catalogue: Catalogue) -> Choice:
    name, *settings = re.split("[:,]", text)
    method, values = catalogue[name.strip().lower()], {}
    for setting in filter(None, settings):
        key, _, value = setting.partition("=")
        try:
            values[method.parameter(key.strip()).name] = float(value)
        except ValueError as error:
            raise UserError(
                f'The setting "{setting}" of {name} needs a number.', f"Write it as {name}:{key}=10."
            ) from error
    choice = Choice(method.name).with_parameters(**values)
    method.settings(choice)
    return choice


def study_from(flags: Namespace, table: Table) -> Study:
    known = {name_key(name) for name in table.names}
    steps = []
    for flag, text in flags.steps:
        steps.append(
            Step(filter=_parse_filter(text, known))
            if flag == "where"
            else Step(derivation=_parse_derivation(text, known))
        )
        known |= {name_key(step.derivation.name) for step in steps if step.derivation}

    def feature(text: str) -> Feature:
        return (text,) if name_key(text) in known else tuple(text.split(":"))

    companion: Literal["splits", "test"] | None = "splits" if flags.splits else "test" if flags.test_file else None
    scheme = Scheme(
        flags.scheme,
        flags.folds,
        flags.repeats,
        flags.test_size,
        flags.gap,
        flags.group,
        flags.time,
        flags.fold_column,
        companion,
    )
    return Study(
        target=flags.target,
        task=flags.task,
        positive=flags.positive,
        feature_sets=tuple(tuple(map(feature, column_list(text))) for text in flags.features),
        models=tuple(parse_choice(text, MODELS) for text in flags.model),
        encoders=tuple(parse_choice(text, ENCODERS) for text in flags.encoder),
        scheme=scheme,
        seed=flags.seed,
        metric=flags.metric,
        tune=flags.tune,
        steps=tuple(steps),
        min_level=flags.min_level,
        log_target=flags.log_target,
        same_subjects=flags.same_subjects,
        afterwards=tuple(name for text in flags.known_afterwards for name in column_list(text)),
    )


def _unquoted(text: str, known: set[str] | None = None) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" and name_key(text) not in (known or ())
    return text[1:-1] if is_quoted else text


def _parse_filter(text: str, known: set[str]) -> Filter:
    readings = [
        Filter(
            _unquoted(text[: sign.start()], known),
            cast(Comparison, _SYNONYMS.get(sign[0].strip(), sign[0].strip())),
            _unquoted(text[sign.end() :]),
            "not" not in sign[0],
        )
        for sign in _COMPARISON.finditer(text)
    ]
    if not readings:
        raise UserError(
            f'"{text}" is not a condition.', 'Write it as "beds>=2", "type=Condo" or "price is not missing".'
        )
    # A name may hold such a sign itself, so take the first reading that starts with a column.
    return next((reading for reading in readings if name_key(reading.column) in known), readings[0])


def _parse_derivation(text: str, known: set[str]) -> Derivation:
    name, _, formula = text.partition("=")
    readings: list[tuple[str, list[str]]] = (
        [("log", [logged[1]])] if (logged := re.fullmatch(r"\s*log\((.*)\)\s*", formula)) else []
    )
    readings += [
        (sign[0], [formula[: sign.start()], formula[sign.end() :]]) for sign in re.finditer(r"[-+*/]", formula)
    ]
    readings += [(sign, formula.split(sign)) for sign in "+*" if formula.count(sign) > 1]
    derivations = [
        Derivation(_unquoted(name), cast(Operation, sign), tuple(_unquoted(part, known) for part in parts))
        for sign, parts in readings
    ]
    if not derivations:
        raise UserError(
            f'"{text}" does not describe a new column.',
            'Write it as "name=a+b", with -, * or / instead, or as "name=log(a)".',
        )
    return next((one for one in derivations if set(map(name_key, one.columns)) <= known), derivations[0])
