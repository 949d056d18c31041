"""Finding the few columns that a score rests on.

Leaving one column out shows little while another stands in for it. So the strongest is taken away, the quick model is
fitted again, and so on until the score has fallen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.findings.leaks.rests_on import RestsOn
from engine.findings.result import Result
from engine.findings.warning import MOST_ASKED
from engine.fitting.quick import QuickFit, QuickModel
from engine.fitting.quick_sample import quick_sample
from engine.fitting.threads import limited_threads
from engine.planning.plan import Plan
from engine.study.choices import Candidate, Sources
from engine.validation.known import twins_in
from engine.validation.runners import where_models_are_loaded
from engine.validation.scores import Outcome

# The score has fallen once it has lost this share of its lead over the baseline, or its loss has grown so much.
_OF_THE_LEAD, _TIMES_THE_LOSS = 0.5, 4.0
# Even then, a column is named if it makes this share of the lead, or repeats this share of a named one.
_LARGE_PART, _STANDS_IN = 0.2, 0.7
_SLIGHT = 0.02  # Of the lead.


def with_foundations(plan: Plan, result: Result, known: Sequence[Result] = ()) -> Result:
    """Candidates that have the same inputs share the finding of the best of them."""
    found = []
    for inputs, best in _best_by_inputs(result).items():
        twins = twins_in((old for old in known if _suspects(old) == _suspects(result)), plan.study, best.candidate)
        same = (old.foundation(twin) for old, twin in twins if _best_by_inputs(old).get(inputs) is twin)
        found.append(next(filter(None, same), None) or _search(plan, best.candidate, _suspects(result)))
    return replace(result, rests_on=tuple(found))


def _best_by_inputs(result: Result) -> dict[tuple[str, ...], Outcome]:
    winners = sorted(filter(result.beats_baseline, result.fitted), key=result.merit)
    return {tuple(outcome.candidate.columns): outcome for outcome in winners}


def _suspects(result: Result) -> list[str]:
    return [name for warning in result.warnings for name in warning.asks_about]


def _search(plan: Plan, candidate: Candidate, suspects: list[str]) -> RestsOn:
    recipe = plan.recipe(candidate)
    with limited_threads():
        sides, sources = quick_sample(plan.dataset, recipe, plan.study.seed)
    search = _Search(QuickModel(sides, has_trees=not recipe.model.is_linear), sources, suspects)
    columns, *predicted = where_models_are_loaded(search.run) if search.model.has_trees else search.run()
    rows = np.concatenate([side.tested for side in sides])
    lines = (_in_full(plan, search.model, line, rows) for line in (*predicted, 0 * predicted[0]))
    return RestsOn(tuple(candidate.columns), columns, rows, *lines)


def _in_full(plan: Plan, model: QuickModel, centred: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """As a candidate's predictions are."""
    ends, target = np.cumsum([len(side.tested) for side in model.sides])[:-1], plan.dataset.target
    lines = np.hstack([side.mean + side.unit * own for side, own in zip(model.sides, np.split(centred, ends, axis=1))])
    return target.totals(target.task.from_lines(lines, target.rates[rows]), rows)


@dataclass(frozen=True, eq=False)
class _Search:
    model: QuickModel
    sources: list[Sources]  # Of each input.
    suspects: Sequence[str]  # Those that a warning says may give the answer away.

    def run(self) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
        """The columns, and the predictions with and without them."""
        with limited_threads():
            named, fit = list[str](), self._whole
            while len(named) < MOST_ASKED and (name := next(self._next_names(named, fit), None)):
                named.append(name)
                fit = self.model.fit([at for at, own in enumerate(self.sources) if set(named).isdisjoint(own)])
            return tuple(named), self._whole.predicted, fit.predicted

    @cached_property
    def _whole(self) -> QuickFit:
        return self.model.fit(range(len(self.sources)))

    @cached_property
    def _lead(self) -> float:
        return self.model.loss(0.0) - self._whole.loss

    @cached_property
    def _inputs_of(self) -> dict[str, list[int]]:
        names = dict.fromkeys(name for own in self.sources for name in own)
        return {name: [at for at, own in enumerate(self.sources) if name in own] for name in names}

    @cached_property
    def _alone(self) -> dict[str, np.ndarray]:
        return {name: self.model.curves_of(inputs) for name, inputs in self._inputs_of.items()}

    def _next_names(self, named: list[str], fit: QuickFit) -> Iterator[str]:
        """Those that are worth taking away next, the strongest first."""
        left = [name for name in self._inputs_of if name not in named]
        yield from (name for name in self.suspects if name in left)
        lost = fit.loss - self._whole.loss
        has_fallen = lost >= _OF_THE_LEAD * self._lead or fit.loss >= _TIMES_THE_LOSS * self._whole.loss
        if named and has_fallen and self._lead > 0:
            left = [name for name in left if self._is_large_part(name) or self._stands_in(name, named)]
        strengths = {name: self._strength(name, fit) for name in left}
        for name in sorted(left, key=strengths.__getitem__, reverse=True):
            if not named or strengths[name] > _SLIGHT * max(self._lead, 0):
                yield name

    def _curve(self, name: str, fit: QuickFit) -> np.ndarray:
        return sum((fit.curves[at] for at in self._inputs_of[name] if at in fit.curves), 0 * fit.predicted)

    def _strength(self, name: str, fit: QuickFit) -> float:
        """What it gives by itself, or what the fit would lose by it, whichever is more."""
        alone = self.model.loss(0.0) - self.model.loss(self._alone[name])
        in_the_fit = self.model.loss(fit.predicted - self._curve(name, fit)) - fit.loss
        return max(alone, in_the_fit) + float(fit.tree_gains[self._inputs_of[name]].sum())

    def _is_large_part(self, name: str) -> bool:
        own = self.model.product(self._curve(name, self._whole), self.model.actual)
        return own + self._whole.tree_gains[self._inputs_of[name]].sum() >= _LARGE_PART * self._lead

    def _stands_in(self, name: str, named: list[str]) -> bool:
        own, product = self._alone[name], self.model.product
        others = (self._alone[other] for other in named)
        return any(product(own, one) ** 2 > _STANDS_IN * product(own, own) * product(one, one) for one in others)
