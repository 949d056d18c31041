"""From the text of flags to the values that the engine takes. Nothing here is ever evaluated as code."""

import csv
import re
from argparse import Namespace
from collections.abc import Collection

from engine.base.column_kinds import Kind
from engine.base.errors import UserError
from engine.base.wording import name_key, quoted
from engine.methods.declarations import Catalogue
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.models.catalogue import MODELS
from engine.study.choices import Choice, Scheme, Sources, Study
from engine.study.steps import Step
from engine.tables.matching import Expected
from engine.tables.options import SEPARATORS, Matches, ReadOptions
from engine.tables.steps import apply_steps
from engine.tables.table import Table


def column_list(text: str) -> list[str]:
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]


def read_options(flags: Namespace) -> ReadOptions:
    kept = column_list(flags.keep_rows or "")
    if not all(row.isdecimal() for row in kept):
        raise UserError(f'--keep-rows takes row numbers, not "{flags.keep_rows}".')
    lists: dict[Kind, list[str]] = {"category": flags.categorical, "number": flags.numeric, "date": flags.dates}
    lists["text"] = flags.text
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


def assignment(flag: str, text: str, columns: Collection[str], what: str = "TEXT") -> tuple[str, str]:
    """A column's own name may have an equals sign."""
    by_key = {name_key(name): name for name in columns}
    for place in (place for place, letter in enumerate(text) if letter == "="):
        if column := by_key.get(name_key(text[:place])):
            return column, text[place + 1 :].strip()
    raise UserError(f'{flag} needs COLUMN={what}, but "{text}" names no column.', f"They are {quoted(columns, 12)}.")


def column_encoders(texts: list[str], prepared: Table) -> tuple[tuple[str, Choice], ...]:
    encoders: dict[str, Choice] = {}
    for column, text in (assignment("--encode", text, prepared.names, "ENCODER") for text in texts):
        if encoders.setdefault(column, encoder := parse_choice(text, ENCODERS)) != encoder:
            remedy = "To compare two, give each with --encoder, and fix the other columns with --encode."
            raise UserError(f'--encode gives "{column}" two encoders.', remedy)
    return tuple(encoders.items())


def listed_columns(texts: list[str]) -> tuple[str, ...]:
    return tuple(name for text in texts for name in column_list(text))


def assessment_from(flags: Namespace, steps: tuple[Step, ...]) -> Study:
    return Study(
        **{key: getattr(flags, key) for key in ("target", "task", "positive", "seed", "metric", "weight", "exposure")},
        scheme=Scheme("all-rows", group=flags.group, time=flags.time),
        steps=steps,
        given=listed_columns(flags.predicted),
    )


def study_from(flags: Namespace, table: Table, steps: tuple[Step, ...]) -> Study:
    prepared = apply_steps(table, steps)

    def sources(text: str) -> Sources:
        return (text,) if prepared.has(text) else tuple(text.split(":"))

    splitting = "folds", "repeats", "test_size", "gap", "group", "time", "fold_column"
    scheme = Scheme(flags.scheme, **{key: getattr(flags, key) for key in splitting})
    if flags.splits or flags.test_file:
        scheme = scheme.setting("companion", "splits" if flags.splits else "test")
    as_given = "target", "task", "positive", "seed", "metric", "tune", "min_level", "log_target", "same_subjects"
    return Study(
        **{key: getattr(flags, key) for key in (*as_given, "weight", "exposure")},
        input_sets=tuple(tuple(map(sources, column_list(text))) for text in flags.features),
        models=tuple(parse_choice(text, MODELS) for text in flags.model),
        encoders=tuple(parse_choice(text, ENCODERS) for text in flags.encoder),
        column_encoders=column_encoders(flags.encode, prepared),
        scheme=scheme,
        steps=steps,
        afterwards=listed_columns(flags.known_afterwards),
        given=listed_columns(flags.predicted),
    )
