"""Which rows were treated, and what the user calls that."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, name_key, name_words, quoted
from engine.findings.uncertainty.gaps import Arms
from engine.methods.inputs.plain import BLANK
from engine.planning.dataset import counted_target, usable_rows
from engine.questions.effect import TREATED, TREATMENT, UNTREATED, names_a_treatment
from engine.questions.effect.values import places_named
from engine.study.choices import Study
from engine.study.lasting import NO_WORDS, YES_WORDS
from engine.tables.lives import MOST_STATES, states_of
from engine.tables.table import Column, Table, number_column

_CONTROL_WORDS = {"control", "controls", "ctrl", "cont", "placebo", "untreated", "untouched", "unexposed", "holdout"}
_CONTROL_WORDS |= {"none", "no", "not", "non", "without", "baseline"}
_TREATED_WORDS = YES_WORDS - {"1"} | {"treated", "treatment", "test", "variant", "exposed", "wahr", "vrai"}
_MOST_VALUES = 1_000


def is_control(label: str) -> bool:
    return label == BLANK or name_key(label) in NO_WORDS or bool(_CONTROL_WORDS.intersection(name_words(label)))


def values_of(column: Column) -> tuple[list[str], np.ndarray]:
    """With each row's place among them. Beside a single mark, a blank means no."""
    if column.kind == "date" or column.distinct > _MOST_VALUES:
        message = f'"{column.name}" has {counted(column.distinct, "different value")}, so it does not say who got it.'
        remedy = f'Make a column of yes and no from it with a formula (--derive "got=[{column.name}]>0").'
        raise UserError(message, remedy, "treatment")
    labels, places = states_of(column)
    return ([*labels, BLANK], np.where(places < 0, 1, 0)) if len(labels) == 1 and column.missing else (labels, places)


def with_treatment(table: Table, study: Study) -> Study:
    """With its column, and the values on each side."""
    others = [one for one in table.columns if name_key(one.name) != name_key(study.target)]
    named = [one.name for one in others if names_a_treatment(one.name) and 1 <= one.distinct <= MOST_STATES]
    if not (name := TREATMENT.of(study) or (named[0] if len(named) == 1 else None)):
        remedy = "Choose it (--treatment). For a change that began on a date, give that date (--since)."
        raise UserError("No column has been chosen that says which rows got it.", remedy, "treatment")
    column = table.column(name, "treatment")
    if name_key(column.name) in study.derived_from(study.target) or column not in others:
        raise UserError(f'"{column.name}" is the target or comes from it, so it is no treatment.', setting="treatment")
    labels = values_of(column)[0]
    if len(labels) < 2:
        message = f'"{column.name}" is the same in every row, so there is nothing to compare.'
        raise UserError(message, "It takes rows that got it, and rows that did not.", "treatment")
    treated, untreated = (
        [labels[at] for at in places_named(option.of(study) or (), labels, f'"{name}" has no value', "treatment")]
        for option in (TREATED, UNTREATED)
    )
    controls = [label for label in labels if is_control(label) and label not in treated]
    if not treated:
        treated = [one for one in labels if one not in untreated] if untreated else _usually_treated(column, labels)
    untreated = untreated or (controls if len(controls) == 1 else [one for one in labels if one not in treated])
    if not treated or not untreated or set(treated) & set(untreated):
        raise UserError(f'Each side needs values of "{column.name}" of its own.', setting="treatment")
    return UNTREATED.set(TREATED.set(TREATMENT.set(study, column.name), tuple(treated)), tuple(untreated))


def _usually_treated(column: Column, labels: list[str]) -> list[str]:
    """A guess that turned the sign round would be the worst answer, so 1 and 2 are asked about."""
    others = [label for label in labels if not is_control(label)]
    if len(others) == len(labels) - 1 and len(labels) <= MOST_STATES:
        return others
    is_a_and_b = sorted(map(name_key, labels)) == ["a", "b"]
    likely = [label for label in labels if name_key(label) in ({"b"} if is_a_and_b else _TREATED_WORDS)]
    if len(likely) == 1 and len(labels) == 2:
        return likely
    message = f'It is not clear which value of "{column.name}" means that a row got it.'
    raise UserError(message, f"Choose among {quoted(labels, 8)} (--treated).", "treatment")


def marked(table: Table, study: Study) -> Table:
    """With the treatment as 1 or 0, and blank for a row that is on neither side."""
    column = table.column(study.treatment or "")
    labels, places = values_of(column)
    sides = dict.fromkeys(UNTREATED.of(study), 0.0) | dict.fromkeys(TREATED.of(study), 1.0)
    marks = number_column(column.name, np.array([*(sides.get(label, np.nan) for label in labels), np.nan])[places])
    return replace(table, columns=tuple(marks if one is column else one for one in table.columns))


def arms_of(table: Table, study: Study) -> tuple[np.ndarray, Arms]:
    """The usable rows of a marked table, and their arms."""
    rows = usable_rows(table, study)
    is_treated = table.column(study.treatment or "").values[rows] == 1
    if is_treated.all() or not is_treated.any():
        side = "untreated" if is_treated.any() else "treated"
        raise UserError(f'No {side} row has a "{study.target}", so there is nothing to compare.', setting="treatment")
    target, group = counted_target(table, study, rows), study.scheme.group
    units = np.unique(table.column(group).values[rows], return_inverse=True)[1] if group else np.arange(len(rows))
    outcomes = target.task.of_interest(target.task.perfect(target.values))
    return rows, Arms(outcomes, is_treated, target.weights_of(slice(None)), units, not target.task.has_units)
