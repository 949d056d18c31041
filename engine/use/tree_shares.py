"""Each line's Shapley value in a tree, where an unknown line follows the training rows (Lundberg and others, 2020).

For a leaf, let z be the share of training rows that pass a line's cuts on the way to it, and o be 1 if this row does.
That line gets value x (o - z) x the integral, over t from 0 to 1, of the product over the other lines of z + (o - z) t.
"""

from functools import cache

import numpy as np

from engine.fitting.trees import Tree

_MOST_KEYED_NODES = 62  # Their answers fit one whole number.
_AT_ONCE = 256  # Rows.


@cache
def quadrature(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points from 0 to 1, and weights, that integrate a polynomial of a degree below twice `count` exactly."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


class TreeShares:
    def __init__(self, tree: Tree) -> None:
        self.tree, paths = tree, _paths(tree)
        self.mean = float(tree.values @ tree.rows / tree.rows.sum())
        depth = max(*map(len, paths), 1)
        # A shorter path is filled up with a cut that every row passes.
        filled = [
            [*((line, *path[line]) for line in path), *[(0, -np.inf, np.inf, 1)] * depth][:depth] for path in paths
        ]
        lines, self._low, self._high, passing = np.moveaxis(np.array(filled, float)[..., None], 2, 0)
        self._lines = lines[..., 0].astype(int)
        self._used = np.unique(tree.lines)
        self._is_own = (self._lines.ravel() == self._used[:, None]) & (passing.ravel() < 1)

        points, weights = quadrature((depth + 1) // 2)
        if_stopped = passing * (1 - points)
        self._logs = np.log(if_stopped).sum(axis=1)[..., None]
        self._log_gains = np.log1p(points / if_stopped).swapaxes(1, 2)
        self._when_passed = tree.values[:, None, None] * (1 - passing) * weights / (if_stopped + points)
        self._when_stopped = -tree.values[:, None, None] * weights / (1 - points)

    def add_to(self, shares: np.ndarray, lines: np.ndarray) -> None:
        """Both have a line for each line of the matrix, and a place in it for each row."""
        tree = self.tree
        unlike = of_row = np.arange(lines.shape[1])
        if len(tree.cuts) <= _MOST_KEYED_NODES and len(unlike) > 1:  # Rows that pass the same cuts share an answer.
            keys = (1 << np.arange(len(tree.cuts))) @ (lines[tree.lines] <= tree.cuts[:, None])
            _, unlike, of_row = np.unique(keys, return_index=True, return_inverse=True)
        found = [self._shares(lines, unlike[start : start + _AT_ONCE]) for start in range(0, len(unlike), _AT_ONCE)]
        for line, own in zip(self._used, np.hstack(found)):
            shares[line] += own.take(of_row)

    def _shares(self, lines: np.ndarray, rows: np.ndarray) -> np.ndarray:
        values = lines[:, rows][self._lines]
        passes = (values > self._low) & (values <= self._high)
        products = np.exp(self._logs + self._log_gains @ passes.astype(float))
        by_cut = np.where(passes, self._when_passed @ products, self._when_stopped @ products)
        return self._is_own.astype(float) @ by_cut.reshape(-1, len(rows))


def _paths(tree: Tree) -> list[dict[int, tuple[float, float, float]]]:
    """For each leaf and each line that is cut on the way: the span that leads there, and the share of rows in it."""
    nodes = list(enumerate(zip(tree.lines.tolist(), tree.cuts.tolist(), tree.left.tolist(), tree.right.tolist())))
    rows = {~leaf: count for leaf, count in enumerate(tree.rows.tolist())}
    for node, (_, _, left, right) in reversed(nodes):
        rows[node] = rows[left] + rows[right]
    paths: dict[int, dict[int, tuple[float, float, float]]] = {0: {}, -1: {}}
    for node, (line, cut, left, right) in nodes:
        low, high, share = paths[node].get(line, (-np.inf, np.inf, 1.0))
        for child, span in ((left, (low, min(high, cut))), (right, (max(low, cut), high))):
            paths[child] = paths[node] | {line: (*span, share * rows[child] / rows[node])}
    return [paths[~leaf] for leaf in range(len(tree.values))]
