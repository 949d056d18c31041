"""The effect of each input with the others held equal.

A candidate's own coefficients are shrunk, and a tree has none, so effects come from a plain regression on its inputs.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.explain.regression import WIDEST_LOG_REACH, Coefficients, regress
from engine.explain.run import Explanation, LevelMeans, Spread
from engine.findings.sizes import find_size
from engine.methods.inputs.kinds import PLAIN_INPUTS
from engine.methods.inputs.plain import BLANK, CategoryInput, Input
from engine.methods.measures import spread_sample, within
from engine.methods.models.catalogue import model_for
from engine.methods.tasks import Link, Target
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.planning.series import crossed
from engine.study.choices import Choice
from engine.tables.roles import looks_like_codes

_MOST_ROWS = 20_000
_MOST_LINES = 600
_STRETCHES = 20  # Of time.
_ENDS = 5  # Categories listed from each end.
_FEWEST_ROWS = 5
_HEAD_THEN_ALL = slice(1_000), slice(None)
_LEFT_IF_SETTLED = 0.01  # The share of a number's variance that is left within the levels of a category.


@dataclass(frozen=True, eq=False)
class _Term:
    input: Input
    values: np.ndarray
    labels: list[str] | None = None  # For a category. Its value is -1 in the levels that had to be merged.

    @property
    def is_column(self) -> bool:
        return self.input.sources == (self.input.name,)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.values[self.values >= 0], minlength=len(self.labels or ()))

    @cached_property
    def contrasted(self) -> list[int]:
        """The levels that are set against the commonest."""
        return [level for level in np.unique(self.values).tolist() if level != self.reference]

    @cached_property
    def reference(self) -> int:
        return int(self.counts.argmax())

    def with_levels_over(self, rows: float) -> "_Term":
        return replace(self, values=np.where(self.counts[self.values] > rows, self.values, -1))

    def lines(self, may_bend: bool) -> list[np.ndarray]:
        if self.labels is not None:
            return [self.values == level for level in self.contrasted]
        is_blank = np.isnan(self.values)
        known = self.values[~is_blank]
        filled = np.where(is_blank, known.mean(), self.values)
        knots = np.unique(np.quantile(known, [1 / 3, 2 / 3])) if may_bend else np.empty(0)
        bends = [np.maximum(filled - knot, 0) for knot in knots if known.min() < knot < known.max()]
        return [filled, *bends, *([is_blank] if is_blank.any() else [])]

    def settles(self, other: "_Term") -> bool:
        """Whether each of its levels has one value of the other, as a postcode has one city and a grade one rate."""
        if self.labels is None or other is self:
            return False
        # The first rows alone rule out nearly every pair.
        if other.labels is None and other.variance is not None:
            limit = _LEFT_IF_SETTLED * other.variance * self._freedom
            return all(self._left_within(other, rows) <= limit for rows in _HEAD_THEN_ALL)
        return all(self._has_one_value_of(other, rows) for rows in _HEAD_THEN_ALL)

    @cached_property
    def variance(self) -> float | None:
        return None if np.isnan(self.values).any() else float(self.values.var())

    @cached_property
    def _freedom(self) -> int:
        return len(self.values) - int(np.count_nonzero(np.bincount(self.values + 1)))

    def _left_within(self, other: "_Term", rows: slice) -> float:
        values = other.values[rows]
        return float(np.sum(within(self.values[rows] + 1, (values - values.mean())[None]) ** 2))

    def _has_one_value_of(self, other: "_Term", rows: slice) -> bool:
        seen = np.zeros(len(self.counts) + 1)
        seen[self.values[rows]] = other.values[rows]
        return np.array_equal(seen[self.values[rows]], other.values[rows], equal_nan=True)


def with_effects(explanation: Explanation, plan: Plan, recipe: Recipe, subjects: str | None) -> Explanation:
    """Most important first."""
    order = {spread.column: place for place, spread in enumerate(explanation.importance)}
    regressions = _Regressions(plan, recipe, subjects)
    effects = sorted(regressions.slopes(), key=lambda slope: order.get(slope.column, len(order)))
    categories = sorted(regressions.categories(), key=lambda means: order.get(means.column, len(order)))
    return replace(explanation, effects=tuple(effects), categories=tuple(categories))


def acts_by_factors(target: Target, model: Choice) -> bool:
    """Whether effects are told as factors on the target's mean, as they are for rates, counts and costs."""
    is_amount = target.task.has_units and not target.task.is_log and target.values.min() >= 0
    return bool(is_amount and (target.exposure is not None or model_for(model).power(model)))


def code_levels(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Numbers that are codes, as each row's level and each level's label."""
    codes, levels = np.unique(values, return_inverse=True)
    return levels, [BLANK if math.isnan(code) else f"{code:.0f}" for code in codes]


class _Regressions:
    def __init__(self, plan: Plan, recipe: Recipe, subjects: str | None) -> None:
        self._plan, self._recipe, self._task = plan, recipe, plan.dataset.task
        self._subjects, self._is_linear = plan.subject_columns(subjects), recipe.model.is_linear
        self._rows = np.sort(spread_sample(plan.dataset.own, _MOST_ROWS))
        self._most_lines = min(_MOST_LINES, 2 * len(self._rows) // 3)
        self._target = plan.dataset.target.take(self._rows)
        self._rates = self._task.of_interest(self._task.perfect(self._target.rates))
        self._has_factors = acts_by_factors(plan.dataset.target, recipe.choice)
        terms = [self._term(input) for input, _ in recipe.inputs if type(input) in PLAIN_INPUTS]
        self._terms = self._merged([term for term in terms if len(np.unique(term.values[~np.isnan(term.values)])) > 1])

    def _term(self, input: Input) -> _Term:
        term = _Term(input, self._plan.dataset.values[input][self._rows])
        if isinstance(input, CategoryInput):
            return replace(term, labels=input.labels)
        column = self._plan.table.column(input.sources[0])
        if term.is_column and (column in self._subjects or looks_like_codes(column)):
            return _Term(input, *code_levels(term.values))
        return term

    def _merged(self, terms: list[_Term]) -> list[_Term]:
        """With the smallest levels merged until the regression has rows enough."""
        counts = [np.sort(term.counts)[:-1] for term in terms if term.labels is not None]
        sizes = np.sort(np.concatenate([np.zeros(1), *counts]))[::-1]
        room = max(self._most_lines - 2 * len(terms), 0)
        if np.count_nonzero(sizes) <= room:
            return terms
        merged = [term if term.labels is None else term.with_levels_over(sizes[room]) for term in terms]
        return [term for term in merged if term.labels is None or term.counts.any()]

    @cached_property
    def _clusterings(self) -> list[np.ndarray]:
        """The ways in which rows may share their luck."""
        dataset, found = self._plan.dataset, []
        if dataset.groups is not None:
            found.append(dataset.groups[self._rows])
        if self._subjects:
            found.append(crossed(self._subjects, dataset.rows[self._rows]))
        if dataset.time_rank is not None:
            times = int(dataset.time_rank.max()) + 1
            found.append(dataset.time_rank[self._rows] * min(times, _STRETCHES) // times)
        return found

    def _regress(
        self,
        terms: list[_Term],
        link: Link,
        sizes: np.ndarray | None,
        clusterings: Sequence[np.ndarray] = (),
    ) -> dict[_Term, Coefficients]:
        target, counts = self._task.modelled(self._rates), self._target.sizes_of(slice(None))
        if link == "log":
            target, counts = self._target.values, self._target.relative_weights()
        for may_bend in (not self._is_linear, False):
            blocks = [term.lines(may_bend) for term in terms]
            if 0 < sum(map(len, blocks)) <= self._most_lines:
                lines = np.array([line for block in blocks for line in block], float)
                lines = (lines - lines.mean(axis=1, keepdims=True)) * (np.ptp(lines, axis=1, keepdims=True) > 0)
                design = np.vstack([np.ones(len(target)), lines]).T
                found = regress(design, target, link, sizes, [*self._clusterings, *clusterings], counts)
                values, reaches = found.values[1:], found.reaches[1:]
                if link != "identity":
                    values[reaches * np.quantile(np.abs(lines), 0.999, axis=1) >= WIDEST_LOG_REACH] = np.nan
                ends = np.cumsum(list(map(len, blocks)))[:-1]
                return dict(zip(terms, map(Coefficients, np.split(values, ends), np.split(reaches, ends))))
        return {}

    def slopes(self) -> list[Spread]:
        """Only for a linear model, and a number that enters it once: in an interaction it has no one effect."""
        uses = Counter(name for input, _ in self._recipe.inputs for name in input.sources)
        plain = [term for term in self._terms if term.labels is None and term.is_column and uses[term.input.name] == 1]
        if not self._is_linear or not plain:
            return []
        found = self._regress(self._terms, "log" if self._has_factors else self._task.link, self._target.exposure)
        return [Spread(term.input.name, *limits) for term in plain if found and (limits := found[term].limits(0))]

    def categories(self) -> list[LevelMeans]:
        terms = [term for term in self._terms if len(term.input.sources) == 1]
        if all(term.labels is None for term in terms):
            return []
        table, dataset = self._plan.table, self._plan.dataset
        numbers = [term.input.name for term in terms if term.labels is None and term.is_column]
        own = slice(dataset.own)
        size = find_size(table, dataset.rows[own], dataset.target.take(own), numbers)
        per = size.column if size else self._plan.study.exposure
        terms = [term for term in terms if term.input.name != per]
        link: Link = "log" if size or self._has_factors else "identity"
        is_ratio = link == "log" or self._task.is_log
        sizes = dataset.columns[size.column].values[self._rows] if size else self._target.exposure

        settled: dict[_Term, list[_Term]] = {}
        for term in reversed(terms):
            if settlers := [other for other in terms if other not in settled and other.settles(term)]:
                settled[term] = settlers
        main = self._regress([term for term in terms if term not in settled], link, sizes)
        found, texts = [], [input.name for input, _ in self._recipe.inputs if type(input) not in PLAIN_INPUTS]
        for term in terms:
            if term.labels is not None and term.is_column:
                fit, unequal = main, [other for other, settlers in settled.items() if term in settlers]
                if term in settled:  # A city's effect is that of its postcodes, so they cannot be held equal.
                    unequal = [other for other in terms if other.settles(term)]
                    others = [other for other in terms if other not in unequal]
                    fit = self._regress(others, link, sizes, [settled[term][0].values + 1])
                means = self._level_means(term, fit.get(term), is_ratio)
                found.append(replace(means, per=per, unequal=(*(other.input.name for other in unequal), *texts)))
        return found

    def _level_means(self, term: _Term, fit: Coefficients | None, is_ratio: bool) -> LevelMeans:
        labels, counts = term.labels or [], term.counts
        sizes = self._target.sizes_or_ones
        sums, totals = (
            np.bincount(term.values + 1, line, len(labels) + 1)[1:] for line in (sizes * self._rates, sizes)
        )
        means = sums / np.where(totals > 0, totals, 1)
        # The extremes of tiny categories are mostly luck.
        fewest = _FEWEST_ROWS if np.count_nonzero(counts >= _FEWEST_ROWS) > 1 else 1
        listed = np.flatnonzero(counts >= fewest).tolist()
        limits = {level: fit.limits(place) for place, level in enumerate(term.contrasted)} if fit else {}
        effects = {level: found for level in listed if (found := limits.get(level))}
        if effects:
            effects[term.reference] = (0.0, 0.0, 0.0)
            listed = sorted(effects, key=lambda level: -effects[level][0])
        else:
            listed.sort(key=lambda level: -means[level])
        ends = listed if len(listed) <= 2 * _ENDS else [*listed[:_ENDS], *listed[-_ENDS:]]
        shown = math.expm1 if is_ratio else float
        return LevelMeans(
            term.input.name,
            tuple((labels[level], float(means[level]), int(counts[level])) for level in ends),
            tuple(Spread(labels[level], *map(shown, effects[level])) for level in ends if effects),
            labels[term.reference] if effects else None,
            is_ratio,
        )
