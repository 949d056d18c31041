"""The schemes' splits. Any one can be made alone from the seed, so the order of work changes nothing."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

FEW_SPLITS = 10  # As many as a closer look needs.


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    test: np.ndarray
    seed: int
    has_copies: bool = False


@dataclass
class Splits(ABC):
    rows: int
    seed: int

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]: ...

    @property
    def per_pass(self) -> int:
        """How many splits in a row have their predictions pooled."""
        return 1

    def _has_copies(self, train: np.ndarray) -> bool:
        return False

    def __getitem__(self, index: int) -> Split:
        train, test = self._sides(index)
        return Split(train, test, (self.seed * 1_000_003 + index) % 2**32, self._has_copies(train))

    def __iter__(self) -> Iterator[Split]:
        return map(self.__getitem__, range(len(self)))

    def _shuffled(self, draw: int, strata: np.ndarray | None) -> np.ndarray:
        order = np.random.default_rng([self.seed, draw]).permutation(self.rows)
        return order if strata is None else order[np.argsort(strata[order], kind="stable")]


def _sides_of(is_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (~is_test).nonzero()[0], is_test.nonzero()[0]


@dataclass
class KFold(Splits):
    folds: int
    repeats: int = 1
    strata: np.ndarray | None = None
    copies: np.ndarray | None = None  # Rows that share a number share a fold.
    _dealt: tuple[int, np.ndarray] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return self.folds * self.repeats

    @property
    def per_pass(self) -> int:
        return self.folds

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        repeat, fold = divmod(index, self.folds)
        dealt = self._dealt  # Read once: another thread may be on another repeat.
        if dealt is None or dealt[0] != repeat:
            dealt = self._dealt = (repeat, self._deal(repeat))
        return _sides_of(dealt[1] == fold)

    def _deal(self, repeat: int) -> np.ndarray:
        order, units = self._shuffled(repeat, self.strata), self.copies
        if units is not None:
            order = units[order[np.sort(np.unique(units[order], return_index=True)[1])]]
        folds = np.empty(len(order), np.int32)
        folds[order] = np.arange(len(order), dtype=np.int32) % self.folds
        return folds if units is None else folds[units]


class _OnePass(Splits):
    """Folds that are pooled into one estimate."""

    folds: int

    def __len__(self) -> int:
        return self.folds

    @property
    def per_pass(self) -> int:
        return self.folds


@dataclass
class GivenFolds(_OnePass):
    fold_of_row: np.ndarray
    folds: int

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        return _sides_of(self.fold_of_row == index)


class LeaveOneOut(GivenFolds):
    def __init__(self, rows: int, seed: int) -> None:
        super().__init__(rows, seed, np.arange(rows), rows)


@dataclass
class Subsamples(Splits):
    test_rows: int
    repeats: int
    strata: np.ndarray | None = None

    def __len__(self) -> int:
        return self.repeats

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        order = self._shuffled(index, self.strata)
        is_test = np.zeros(self.rows, bool)
        if self.strata is None:
            is_test[order[: self.test_rows]] = True
        else:  # Even steps through the sorted classes give each its share; the random start settles the remainders.
            start = np.random.default_rng([self.seed, index, 1]).integers(self.rows)
            is_test[order[(np.arange(self.test_rows) * self.rows + start) // self.test_rows]] = True
        return _sides_of(is_test)


def training_rows(rows: int, test_size: float) -> int:
    return math.floor(rows * (1 - Fraction(str(test_size))))


@dataclass
class Bootstrap(Splits):
    repeats: int

    def __len__(self) -> int:
        return self.repeats

    def _has_copies(self, train: np.ndarray) -> bool:
        return True

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        random = np.random.default_rng([self.seed, index])
        while True:  # A tiny table can be drawn whole, leaving nothing to test.
            counts = np.bincount(random.integers(self.rows, size=self.rows), minlength=self.rows)
            if not counts.all():
                return np.repeat(np.arange(self.rows), counts), np.flatnonzero(counts == 0)


@dataclass
class Forward(_OnePass):
    time_rank: np.ndarray  # Equal times share a rank.
    folds: int
    gap: int = 0

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        times = int(self.time_rank.max()) + 1
        length = times // (self.folds + 1)
        start = times - (self.folds - index) * length
        is_test = (self.time_rank >= start) & (self.time_rank < start + length)
        return np.flatnonzero(self.time_rank < start - self.gap), np.flatnonzero(is_test)


@dataclass
class Listed(Splits):
    sides: Sequence[tuple[np.ndarray, np.ndarray]]
    pooled: int = 1

    def __len__(self) -> int:
        return len(self.sides)

    @property
    def per_pass(self) -> int:
        return self.pooled

    def _has_copies(self, train: np.ndarray) -> bool:
        return bool((train[1:] == train[:-1]).any())

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        return self.sides[index]


@dataclass
class Thinned(Splits):
    """Other splits, trained on only a share of their rows. A smaller share's rows are among a larger one's."""

    full: Splits
    share: float

    def __len__(self) -> int:
        return len(self.full)

    @property
    def per_pass(self) -> int:
        return self.full.per_pass

    def _sides(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        split = self.full[index]
        train = np.random.default_rng([self.seed, index, 3]).permutation(np.unique(split.train))
        return np.sort(train[: max(round(self.share * len(train)), 2)]), split.test


def group_folds(groups: np.ndarray, classes: np.ndarray | None, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Groups are dealt in turn, ordered so that every fold gets a like mix of sizes and classes."""
    sizes = np.bincount(groups)
    keys = [np.random.default_rng(seed).permutation(len(sizes)), -sizes]
    if classes is not None:
        rarity = 1 / np.bincount(classes)[classes]
        weights = np.zeros((len(sizes), classes.max() + 1))
        np.add.at(weights, (groups, classes), rarity)
        keys += [-(weights.max(axis=1) / weights.sum(axis=1)).round(1), weights.argmax(axis=1)]
    fold_of_group = np.empty(len(sizes), np.int32)
    fold_of_group[np.lexsort(keys)] = np.arange(len(sizes)) % folds
    return fold_of_group[groups]


def inner_folds(rows: int, units: np.ndarray | None, folds: int, seed: int) -> np.ndarray:
    """Each training row's inner fold, with the rows of one unit together."""
    if units is None:
        return np.random.default_rng([seed, 2]).permutation(rows) % folds
    distinct, unit_of_row = np.unique(units, return_inverse=True)
    return inner_folds(len(distinct), None, folds, seed)[unit_of_row]
