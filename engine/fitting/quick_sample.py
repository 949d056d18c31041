"""The sample that the quick model learns from. Its splits keep groups whole and time in order, as the study's do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.fitting.inner_splits import sides_to_choose_by
from engine.methods.inputs.encoders import MOST_ONEHOT_LEVELS
from engine.methods.inputs.plain import CategoryInput, Input
from engine.methods.measures import spread_sample
from engine.methods.splits.splitters import Split
from engine.planning.dataset import Dataset
from engine.planning.recipes import Recipe
from engine.study.choices import Choice, Sources

_MOST_TRAINED, _MOST_TESTED = 2_000, 1_500
_FEWEST_CODED, _MOST_CODED = 10_000, 60_000  # Rows. A category with many levels says little in a small sample.
_CODED_FOR_A_LEVEL = 20
_MOST_INPUTS = 120
_BEND = 0.5  # How free a curve's bends are, beside its slope.
_WILD = 6.0  # Standard deviations.


@dataclass(frozen=True, eq=False)
class Side:
    """One split of the sample. Arrays are by line and row, with the training rows first."""

    tested: np.ndarray  # Rows of the study.
    trained: int
    weights: np.ndarray
    target: np.ndarray  # Less its mean and over its unit, with wild values tamed.
    mean: np.ndarray
    unit: float
    curves: np.ndarray  # What the curves are made of.
    plain: np.ndarray  # What the trees cut.
    curve_lines: list[np.ndarray]  # Of each input.
    plain_lines: list[np.ndarray]

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray]:
        lines = self.curves[:, : self.trained]
        weighted = lines * self.weights[: self.trained]
        return weighted @ lines.T, weighted @ self.target[:, : self.trained].T

    def slopes(self, inputs: Sequence[int], penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """Ridge's, with zeros for the other inputs; and these inputs' lines."""
        products, moments = self._sums
        slopes, lines = (
            np.zeros(moments.shape),
            np.concatenate([np.empty(0, int), *(self.curve_lines[at] for at in inputs)]),
        )
        slopes[lines] = np.linalg.solve(products[lines][:, lines] + penalty * np.eye(len(lines)), moments[lines])
        return slopes, lines

    def curve(self, slopes: np.ndarray, input: int) -> np.ndarray:
        """What it adds to each tested row."""
        return slopes[self.curve_lines[input]].T @ self.curves[self.curve_lines[input], self.trained :]


def quick_sample(dataset: Dataset, recipe: Recipe, seed: int) -> tuple[list[Side], list[Sources]]:
    """Also returns the columns behind each input."""
    levels = max((input.size for input, _ in recipe.inputs if isinstance(input, CategoryInput)), default=0)
    rows = np.sort(spread_sample(dataset.own, min(max(_CODED_FOR_A_LEVEL * levels, _FEWEST_CODED), _MOST_CODED)))
    sides = sides_to_choose_by(dataset, Split(rows, rows[:0], seed))
    sides = sides[-1:] if len(sides[-1][1]) >= _MOST_TESTED / 2 else sides
    is_straight = recipe.model.is_linear and dataset.task.has_units and not recipe.model.has_log_link
    inputs = _likeliest_inputs(dataset, [input for input, _ in recipe.inputs])
    splits = (
        Split(rows[train], rows[test[np.sort(spread_sample(len(test), _MOST_TESTED))]], seed) for train, test in sides
    )
    made = [_side(dataset, split, inputs, is_straight and not dataset.task.is_log) for split in splits]
    return made, [input.sources for input in inputs]


def _likeliest_inputs(dataset: Dataset, inputs: list[Input]) -> list[Input]:
    """Of a very wide table, the numbers that go least with the target are passed over."""
    if len(inputs) <= _MOST_INPUTS:
        return inputs
    rows = spread_sample(dataset.own)
    target = dataset.target.lines(rows)

    def closeness(input: Input) -> float:
        values = dataset.values[input][rows]
        return (
            float(np.sum((target @ _standardised(values[None], len(rows))[0]) ** 2)) if _is_number(values) else np.inf
        )

    return sorted(inputs, key=closeness, reverse=True)[:_MOST_INPUTS]


def _is_number(values: np.ndarray) -> bool:
    return values.dtype.kind == "f"


def _side(dataset: Dataset, split: Split, inputs: list[Input], is_straight: bool) -> Side:
    places = np.sort(spread_sample(len(split.train), _MOST_TRAINED))
    rows, trained = np.append(split.train[places], split.test), len(places)
    plain = [_lines(dataset, input, split, places) for input in inputs]
    curves = [
        _standardised(lines, trained) if is_straight or len(lines) > 1 else _bent(lines[0], trained) for lines in plain
    ]
    weights, target = dataset.target.sizes_of(rows), dataset.task.encoder_lines(dataset.target.rates[rows])
    weights = np.ones(len(rows)) if weights is None else weights
    mean, unit = np.average(target[:, :trained], 1, weights[:trained], keepdims=True), float(target.std()) or 1.0
    tamed = (target - mean) / unit
    tamed = tamed.clip(-_WILD, _WILD) if dataset.task.has_units else tamed
    stacked = np.vstack(curves)
    stacked -= np.average(stacked[:, :trained], 1, weights[:trained], keepdims=True)
    return Side(
        split.test, trained, weights, tamed, mean, unit, stacked, np.vstack(plain), _places(curves), _places(plain)
    )


def _places(blocks: list[np.ndarray]) -> list[np.ndarray]:
    ends = np.cumsum(list(map(len, blocks)))
    return np.split(np.arange(ends[-1]), ends[:-1])


def _lines(dataset: Dataset, input: Input, split: Split, places: np.ndarray) -> np.ndarray:
    """On the training rows at these places, and then on the tested ones."""
    values, is_wide = dataset.values[input], isinstance(input, CategoryInput) and input.size > MOST_ONEHOT_LEVELS
    if _is_number(values):
        return values[np.append(split.train[places], split.test)][None]
    learnt = split if is_wide else replace(split, train=split.train[places])
    fitted, own = input.fit(values[learnt.train], Choice("target" if is_wide else "onehot"), dataset.training(learnt))
    own = fitted.lines(values[learnt.train]) if own is None else own
    return np.hstack([own[:, places] if is_wide else own, fitted.lines(values[split.test])]).astype(float)


def _standardised(lines: np.ndarray, trained: int) -> np.ndarray:
    """By the training rows. A gap becomes their mean, and a rare category's line stays under the penalty."""
    known = ~np.isnan(lines)
    means = np.where(known, lines, 0)[:, :trained].sum(axis=1) / np.maximum(known[:, :trained].sum(axis=1), 1)
    centred = np.where(known, lines - means[:, None], 0)
    spreads = np.maximum(centred[:, :trained].std(axis=1), 0.05 * np.ptp(centred[:, :trained], axis=1))
    return (centred / np.where(spreads > 0, spreads, np.inf)[:, None]).clip(-4 * _WILD, 4 * _WILD)


def _bent(line: np.ndarray, trained: int) -> np.ndarray:
    """A slope, and what bends it: its rank, two hinges, being at its least, as zero is, and being a gap."""
    known, gaps = np.sort(line[:trained][~np.isnan(line[:trained])]), np.isnan(line)
    bends = [gaps] if len(known) < trained else []
    if np.count_nonzero(np.diff(known)) > 1:
        ranks = np.where(gaps, 0.5, (known.searchsorted(line) + known.searchsorted(line, "right")) / 2 / len(known))
        bends += [ranks, np.maximum(ranks - 1 / 3, 0), np.maximum(ranks - 2 / 3, 0)]
        bends += [line <= known[0]] * bool(known[len(known) // 20] == known[0])
    lines = _standardised(np.array([line, *bends], float), trained)
    lines[1:] *= _BEND
    return lines
