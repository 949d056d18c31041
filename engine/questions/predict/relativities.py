"""Relativities: the factor by which each category, or more of a number, multiplies the target, all else being equal.

They come from an unpenalised model with a log link, fitted on all the rows but a test file's.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from engine.base.errors import UserError
from engine.explain.effects import code_levels
from engine.explain.regression import WIDEST_LOG_REACH, regress
from engine.explain.run import Run
from engine.findings.uncertainty.intervals import Interval
from engine.methods.inputs.plain import BLANK
from engine.methods.models.catalogue import MODELS, model_of
from engine.methods.tasks import Target
from engine.planning.families import advise_family
from engine.tables.roles import is_whole, looks_like_codes
from engine.tables.table import SECONDS_PER_DAY, Column
from engine.validation.reduction import parts_of
from engine.validation.scores import Outcome

MOST_LEVELS = 100  # Of one column; the rest are merged.
_MOST_LINES = 1_500
_OTHERS = "(all others)"


@dataclass(frozen=True)
class Relativity:
    column: str
    level: str  # A category, or how much more of a number.
    rows: int
    size: float  # Its exposure, or its rows' weight.
    observed: float | None  # The target for each unit of size, with nothing held equal.
    factor: Interval = Interval(None)  # noqa: RUF009
    is_base: bool = False


@dataclass(frozen=True)
class Relativities:
    power: float
    rows: int
    base: Interval  # In every base category, with each number at its mean.
    levels: tuple[Relativity, ...]
    is_robust: bool
    has_groups: bool
    left_out: tuple[str, ...]  # Free text.


@dataclass(frozen=True)
class PredictionRun(Run):
    relativities: tuple[tuple[str, Relativities | str], ...] = ()  # By the candidate's id: or why it has none.

    def knowing(self, outcome: Outcome, old: Self, twin: Outcome) -> Self:
        is_alike = old.result.target.power == self.result.target.power
        known = [(outcome.id, found) for id, found in old.relativities if id == twin.id and is_alike]
        relativities = tuple(dict([*known, *self.relativities]).items())
        return replace(super().knowing(outcome, old, twin), relativities=relativities)


def with_relativities(run: PredictionRun, outcome: Outcome) -> PredictionRun:
    if outcome.id in dict(run.relativities):
        return run
    found: Relativities | str
    try:
        found = relativities(run, outcome)
    except UserError as error:
        found = str(error)
    return replace(run, relativities=(*run.relativities, (outcome.id, found)))


def relativities(run: Run, outcome: Outcome) -> Relativities:
    from scipy import sparse  # Deferred: it is slow to load.

    result = run.result
    own = np.flatnonzero((result.first_split < 0) | (result.study.scheme.companion != "test"))
    target, table_rows = result.target.take(own), result.rows[own]
    if not target.task.has_units or target.values.min() < 0 or outcome.given:
        raise UserError("Relativities need a fitted model of a number that is never below zero.")
    columns = [run.table.column(name) for name in outcome.candidate.columns or result.study.input_columns]
    terms = [term for one in columns if one.kind != "text" for term in _terms(one, one.values[table_rows], target)]
    lines = [line for _, line in terms if line is not None]
    if len(lines) > min(_MOST_LINES, len(target.values) - 2):
        message = f"The relativities would need {len(lines):,} factors, too many for {len(target.values):,} rows"
        raise UserError(f"{message} or past the limit of {_MOST_LINES:,}.", "Use fewer inputs.")
    design = sparse.hstack([_line(np.ones(len(target.values))), *lines], format="csr")
    power, groups = _power(run, outcome), result.part_of_row[own] if result.study.scheme.group else None
    if result.subjects and not result.study.scheme.group:
        subjects = np.unique(run.table.column(result.subjects).values[table_rows], return_inverse=True)[1]
        groups = parts_of(len(own), subjects, None)
    is_fitted = np.ones(len(target.values), bool)
    for line in lines:  # The factor of a category with only zeros would run off to zero, and its rows say no more.
        is_fitted[line.indices] &= bool(target.values[line.indices].any() or line.data.min() < 0)
    rows = np.flatnonzero(is_fitted)
    fitted, clusterings = target.take(rows), [] if groups is None else [groups[rows]]
    found = regress(design[rows], fitted.values, "log", fitted.exposure, clusterings, fitted.relative_weights(), power)
    if np.isnan(found.values).all():
        raise UserError("The relativities do not settle on these rows.", "Merge rare categories, or use fewer inputs.")
    base, *others = (_factor(found.limits(index)) for index in range(len(lines) + 1))
    factors = iter(others)
    levels = (level if line is None else replace(level, factor=next(factors)) for level, line in terms)
    left_out = tuple(column.name for column in columns if column.kind == "text")
    return Relativities(power, len(own), base, tuple(levels), found.is_robust, groups is not None, left_out)


def _factor(logs: tuple[float, float, float] | None) -> Interval:
    is_known = logs and logs[2] - logs[0] < WIDEST_LOG_REACH and abs(logs[0]) < 500
    return Interval(*map(math.exp, logs)) if logs and is_known else Interval(None)


def _power(run: Run, outcome: Outcome) -> float:
    target, family = run.result.target, advise_family(run.result.target, run.result.study)
    advised = MODELS[family.model.name].power(family.model) if family else None
    power = model_of(outcome.candidate).power(outcome.candidate.model) or target.power or advised or 1.0
    return 1.5 if power == 2 and not target.values.all() else power


def _line(values: np.ndarray) -> Any:
    from scipy import sparse

    rows = np.flatnonzero(values)
    return sparse.csc_array((values[rows].astype(float), rows, [0, len(rows)]), (len(values), 1))


def _terms(column: Column, values: np.ndarray, target: Target) -> Iterator[tuple[Relativity, Any]]:
    """Each with its line of the design; a base has none."""
    sizes = target.sizes_or_ones

    def among(label: str, rows: np.ndarray) -> Relativity:
        size = float(sizes[rows].sum())
        return Relativity(column.name, label, int(rows.sum()), size, float(target.rates[rows] @ sizes[rows] / size))

    if column.levels is None and not looks_like_codes(column):
        is_known = ~np.isnan(values)
        if is_known.any() and np.ptp(values[is_known]):
            step, words = _step(column, values[is_known])
            centred = np.nan_to_num(values - np.average(values[is_known], weights=sizes[is_known])) / step
            yield replace(among(words, is_known), observed=None), _line(centred)
        if is_known.any() and not is_known.all():
            yield among(BLANK, ~is_known), _line(~is_known)
        return
    if column.levels is None:
        values, labels = code_levels(values)
        ranks = np.arange(len(labels))
    else:
        values, labels = values % (len(column.labels) + 1), [*column.labels, BLANK]
        ranks = np.append(column.label_ranks, np.inf)
    totals = np.bincount(values, sizes)
    has_outcome = np.bincount(values, target.values) > 0
    largest = np.lexsort([-totals, ~has_outcome])[: min(np.count_nonzero(totals), MOST_LEVELS)]
    for level in sorted(largest, key=ranks.__getitem__):
        found = among(labels[level], values == level)
        if level == largest[0]:
            yield replace(found, factor=Interval(1.0), is_base=True), None
        else:
            yield found, _line(values == level)
    if (others := ~np.isin(values, largest)).any():
        yield among(_OTHERS, others), _line(others)


def _step(column: Column, known: np.ndarray) -> tuple[float, str]:
    """A round amount that the column often moves by."""
    if column.kind == "date":
        return 365.25 * SECONDS_PER_DAY, "each year later"
    step = 10.0 ** math.floor(math.log10(known.std()))
    step = max(step, 1.0) if is_whole(known) else step
    return step, f"each {column.spelt(step)} more"
