"""Two or three inputs that give the target away together, as a price and a quantity give away the total."""

import itertools

import numpy as np

from engine.methods.measures import spread_sample, within
from engine.methods.scoring.metrics import METRICS
from engine.tables.table import Column
from engine.validation.scores import Scores

_SAMPLE = 400
_FEWEST_ROWS = 30
_MOST_CATEGORIES = 5
_LEFT_OF_NUMBERS = 0.005  # Of the variance.
_LEFT_OF_CLASSES = 0.02  # Of the rows outside the commonest class.
# The slower searches wait until a candidate has this little of the baseline's squared error left.
_SUSPICIOUS = 0.3

Named = dict[str, np.ndarray]


def find_accomplices(columns: list[Column], scores: Scores) -> list[str]:
    sample = spread_sample(len(scores.rows), _SAMPLE)
    if len(sample) < _FEWEST_ROWS or len(columns) < 2:
        return []
    rows, actual = scores.rows[sample], scores.actual[sample]
    measured = [column for column in columns if column.levels is None and column.missing < len(column.values) / 5]
    numbers, behind = {column.name: column.values[rows] for column in measured}, _SEARCHES[scores.task.predicts]
    if not _is_suspicious(scores):
        return behind(numbers, None, actual)
    categories = {column.name: column.values[rows] + 1 for column in columns if column.levels is not None}
    return behind(numbers, categories, actual)


def _is_suspicious(scores: Scores) -> bool:
    loss = METRICS[scores.task.loss]
    least = min(outcome.estimate(loss.name) or 0.0 for outcome in scores.succeeded)
    return least**loss.power <= _SUSPICIOUS * (scores.baseline.estimate(loss.name) or 0.0) ** loss.power


def behind_numbers(numbers: Named, categories: Named | None, actual: np.ndarray) -> list[str]:
    """A search is given `categories` only if it is to try its slower ways too."""
    if not numbers:
        return []
    names, lines = list(numbers), np.array(list(numbers.values()))
    # Most often no three give it away, and then nor do two of them, unless the third has gaps or zeros.
    rankings, is_full = _rankings(lines, actual), (np.abs(lines) > 0).all(axis=1)
    threes = {tuple(sorted(ranking)) for ranking in rankings}
    failed = {three for three in threes if not _is_formula(lines[list(three)], actual)}
    tried = {
        tuple(sorted(ranking[:size]))
        for ranking, size in itertools.product(rankings, (2, 3))
        if tuple(sorted(ranking)) not in failed or (size == 2 and not is_full[ranking[-1]])
    }
    for suspects in sorted(tried, key=lambda chosen: (len(chosen), chosen)):
        if _is_formula(lines[list(suspects)], actual):
            return [names[line] for line in suspects]
    few = [(name, codes) for name, codes in (categories or {}).items() if len(np.unique(codes)) <= len(actual) / 8]
    for name, codes in few[:_MOST_CATEGORIES]:
        levels = np.unique(codes, return_inverse=True)[1]
        strongest = _strongest(within(levels, _filled(lines)), within(levels, actual[None])[0])
        for suspects in (strongest[:1], strongest[:2]):
            if _is_formula(lines[list(suspects)], actual, levels):
                return [name, *(names[line] for line in sorted(suspects))]
    return []


def _rankings(lines: np.ndarray, actual: np.ndarray) -> list[tuple[int, ...]]:
    """The three likeliest inputs of a sum, of a product or ratio, and of a product plus a third."""
    if len(lines) < 2:
        return []
    filled = _filled(lines)
    rankings = [_strongest(filled, actual)]
    if (nonzero := actual != 0).sum() >= _FEWEST_ROWS:
        with np.errstate(divide="ignore"):
            rankings.append(_strongest(_filled(np.log(np.abs(lines[:, nonzero]))), np.log(np.abs(actual[nonzero]))))
    if len(lines) >= len(actual):  # A sum of so many leaves nothing for a product to explain.
        return rankings
    scaled = _standardised(filled)
    centred = actual - actual.mean()
    left = centred - _slopes(scaled @ scaled.T, scaled @ centred)[0] @ scaled
    products = np.triu(((scaled * left) @ scaled.T) ** 2 / (scaled**2 @ (scaled**2).T + 1e-12), 1)
    pair = divmod(int(products.argmax()), len(lines))
    if pair[0] != pair[1]:
        rankings.append((*pair, *(line for line in rankings[0] if line not in pair)))
    return [ranking[:3] for ranking in rankings]


def _filled(lines: np.ndarray) -> np.ndarray:
    known = np.isfinite(lines)
    if known.all():
        return lines
    means = np.where(known, lines, 0).sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    return np.where(known, lines, means)


def _standardised(lines: np.ndarray) -> np.ndarray:
    centred = lines - lines.sum(axis=1, keepdims=True) / lines.shape[1]
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / lines.shape[1])[:, None]
    return centred / np.where(spread > 0, spread, 1)


def _slopes(products: np.ndarray, with_target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least squares from sums of products, and what the fit would lose without each line."""
    inverse = np.linalg.inv(products + 1e-6 * np.eye(len(products)))
    slopes = inverse @ with_target
    return slopes, slopes**2 / inverse.diagonal()


def _strongest(lines: np.ndarray, actual: np.ndarray) -> tuple[int, ...]:
    """Three lines, the strongest first. The weakest go a few at a time, so that one of two twins stays."""
    scaled = _standardised(lines)
    products, with_target = scaled @ scaled.T, scaled @ (actual - actual.mean())
    kept = np.argsort(-np.abs(with_target), kind="stable")[: len(actual) // 3]
    while True:
        kept = kept[np.argsort(-_slopes(products[kept][:, kept], with_target[kept])[1], kind="stable")]
        if len(kept) <= 3:
            return tuple(kept.tolist())
        kept = kept[: len(kept) - max(len(kept) // 6, 1)]


def _is_formula(lines: np.ndarray, actual: np.ndarray, levels: np.ndarray | None = None) -> bool:
    """Whether sums and products of these, or their powers, give the target; with `levels`, by one formula each."""
    known = ~np.isnan(lines).any(axis=0)
    lines, actual = lines[:, known], actual[known]
    if len(actual) < _FEWEST_ROWS:
        return False
    groups = np.ones((1, len(actual))) if levels is None else levels[known] == np.unique(levels[known])[:, None]
    scaled = _standardised(lines)
    terms = groups
    for line in scaled:  # Every product of the lines, or each line within each group.
        terms = np.concatenate([terms, line * (terms if levels is None else groups)])
    if _fits(terms, actual):
        return True
    usable = (lines != 0).all(axis=0) & (actual != 0)
    if usable.mean() < 0.5:
        return False
    logs = _standardised(np.log(np.abs(lines[:, usable])))
    return _fits(np.concatenate([groups[:, usable], logs]), np.log(np.abs(actual[usable])))


def _fits(terms: np.ndarray, actual: np.ndarray) -> bool:
    freedom, centred = len(actual) - len(terms), actual - actual.mean()
    if freedom < max(_FEWEST_ROWS / 2, len(terms)) or not centred.any():
        return False
    left = centred - np.linalg.solve(terms @ terms.T + 1e-9 * np.eye(len(terms)), terms @ centred) @ terms
    if left @ left / freedom > _LEFT_OF_NUMBERS * (centred @ centred) / len(centred):
        return False
    # A few huge rows can make any fit look perfect.
    distances = np.abs(actual - np.median(actual))
    return bool(np.median(np.abs(left)) <= 0.08 * (np.median(distances) or distances.mean()))


def _behind_classes(numbers: Named, categories: Named | None, actual: np.ndarray) -> list[str]:
    """A rule of cut-offs, which a small tree finds, or a cut-off on a sum or a ratio, which a line does."""
    minority = len(actual) - int(np.bincount(actual).max())
    if categories is None or minority < 15:
        return []
    from sklearn.linear_model import LogisticRegression  # Deferred: few studies get this far.
    from sklearn.tree import DecisionTreeClassifier

    names, lines = [*numbers, *categories], _filled(np.array([*numbers.values(), *categories.values()], float))
    tree = DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=3, random_state=0)
    by_tree = np.argsort(-tree.fit(_standardised(lines).T, actual).feature_importances_, kind="stable")
    trials = [(tree, lines, tuple(by_tree.tolist()))]
    if len(numbers) > 1 and len(np.unique(actual)) == 2:
        line, amounts = LogisticRegression(C=1e6, max_iter=500), lines[: len(numbers)]
        for scale in (amounts, _filled(np.log(np.where(amounts > 0, amounts, np.nan)))):
            trials.append((line, scale, _strongest(scale, actual.astype(float))))
    for size, (model, scale, ranking) in itertools.product((2, 3), trials):
        suspects = sorted(ranking[:size])
        inputs = _standardised(scale[suspects]).T
        if np.count_nonzero(model.fit(inputs, actual).predict(inputs) != actual) <= _LEFT_OF_CLASSES * minority:
            return [names[line] for line in suspects]
    return []


_SEARCHES = {"numbers": behind_numbers, "classes": _behind_classes}
