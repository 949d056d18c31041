"""The sums over series, such as each region's and the whole, and making their forecasts agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from engine.tables.groups import group_numbers

_MOST_CROSSED = 3  # With more columns than this, only each one alone has totals.
_MOST_GUESSED = 0.1  # The share of a total that may stand in for unknown values.


@dataclass(frozen=True, eq=False)
class Totals:
    """The whole is the first."""

    summing: sparse.csr_array  # A row for each total, with a 1 for each of its series.
    kept: np.ndarray  # For each total and each column that names the series, whether all of its series share that.
    levels: np.ndarray  # The totals of one level keep the same columns.

    def __len__(self) -> int:
        return len(self.levels)

    def members(self, total: int) -> np.ndarray:
        return self.summing.indices[self.summing.indptr[total] : self.summing.indptr[total + 1]]


def no_totals(series: int) -> Totals:
    return Totals(sparse.csr_array((0, series)), np.zeros((0, 0), bool), np.zeros(0, int))


def totals_of(keys: Sequence[np.ndarray], is_summed: np.ndarray) -> Totals:
    """`keys` has each series' value in each column. A level that only repeats another, or the series, is left out."""
    summed, columns = np.flatnonzero(is_summed), range(len(keys))
    sizes = range(len(keys) - 1 if len(keys) <= _MOST_CROSSED else 1, 0, -1)
    found: dict[tuple[int, ...], np.ndarray] = {}
    for kept in (kept for size in sizes for kept in combinations(columns, size)):
        groups = group_numbers([keys[column][summed] for column in kept], len(summed))[0]
        is_repeat = any(set(kept) < set(finer) and groups.max() == theirs.max() for finer, theirs in found.items())
        if 0 < groups.max() < len(summed) - 1 and not is_repeat:
            found[kept] = groups
    levels = sorted({(): np.zeros(len(summed), int), **found}.items(), key=lambda level: (len(level[0]), level[0]))
    counts = [int(groups.max()) + 1 for _, groups in levels]
    blocks = [
        sparse.csr_array((np.ones(len(summed)), (groups, summed)), (count, len(is_summed)))
        for count, (_, groups) in zip(counts, levels)
    ]
    kept_columns = np.repeat([np.isin(columns, kept) for kept, _ in levels], counts, axis=0)
    return Totals(sparse.vstack(blocks, "csr"), kept_columns, np.repeat(np.arange(len(levels)), counts))


def added_up(lines: Sequence[np.ndarray]) -> np.ndarray:
    """They end together. A value that is not known is taken to be the one before, so nothing later has a say."""
    sums, guessed = np.zeros((2, max(map(len, lines))))
    for line in lines:
        is_gap = np.isnan(line)
        carried = line[np.maximum.accumulate(np.where(is_gap, 0, np.arange(len(line))))] if is_gap.any() else line
        sums[-len(line) :] += carried
        guessed[-len(line) :] += np.abs(carried) * is_gap
    return np.where(guessed > _MOST_GUESSED * np.abs(sums), np.nan, sums)


def reconciled(summing: sparse.csr_array, forecasts: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The series' forecasts, moved towards those of their totals by weighted least squares.

    Both arrays have the series and then the totals. A total with no forecast of its own has no say.
    """
    count = summing.shape[1]
    own, weights = np.nan_to_num(forecasts[:count]), np.nan_to_num(variances[:count])
    if not len(used := np.flatnonzero(~np.isnan(forecasts[count:]).any(axis=1) & (variances[count:] > 0))):
        return forecasts[:count]
    sums = summing[used]
    doubts = variances[count:][used] + 1e-9 * (sums @ weights)  # Totals overlap, so none may be certain.
    system = sums @ sparse.diags_array(weights) @ sums.T + sparse.diags_array(doubts)
    pulls = splu(system.tocsc()).solve(forecasts[count:][used] - sums @ own)
    return forecasts[:count] + weights[:, None] * (sums.T @ pulls)
