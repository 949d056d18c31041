"""The scales on which the automatic model's parts add up. A score has a last axis: one entry, or one for each class."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import expit, xlogy

from engine.methods.models.blend.inner_tests import InnerTests


class Link(Protocol):
    """All that a finished fit needs of one."""

    @property
    def start(self) -> tuple[float, ...]: ...

    def predictions(self, scores: np.ndarray) -> np.ndarray: ...


def on_grid(values: np.ndarray) -> np.ndarray:
    """Rounded finely, so that the target's units cannot break a tree's ties."""
    return np.round(values * 2**20) / 2**20


@dataclass(frozen=True)
class Plain:
    """Numbers as they are, by least squares."""

    origin: float
    unit: float
    floor: float | None  # Zero, if no training row is below it.

    start = (0.0,)  # The score that knows no input.
    curvature = 1.0  # Of the loss there.

    @property
    def objective(self) -> dict[str, Any]:
        return {"objective": "l2"}

    def labels(self, target: np.ndarray) -> np.ndarray:
        return on_grid((target - self.origin) / self.unit)

    def losses(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's loss, and its slope in each score."""
        errors = scores - labels[..., None]
        return errors[..., 0] ** 2 / 2, errors

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        numbers = self.origin + self.unit * scores[..., 0]
        return numbers if self.floor is None else np.maximum(numbers, self.floor)


@dataclass(frozen=True)
class Logarithmic:
    """Amounts on which inputs act as factors. Tweedie's loss allows zeros, and aims at the mean, not the median."""

    unit: float
    bend: float  # The score of the largest training value. Past it a prediction grows in a line, and cannot explode.
    power: float = 1.5  # At 1 it is Poisson's loss, and at 2 the Gamma's.

    start = (0.0,)
    curvature = 1.0

    @property
    def objective(self) -> dict[str, Any]:
        named = {1: "poisson", 2: "gamma"}.get(int(self.power)) if self.power % 1 == 0 else None
        return {"objective": named} if named else {"objective": "tweedie", "tweedie_variance_power": self.power}

    def labels(self, target: np.ndarray) -> np.ndarray:
        return np.maximum(on_grid(target / self.unit), 2**-20 * (self.power == 2))

    def losses(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs = np.clip(scores[..., 0], -60, 60)
        if self.power == 1:
            means = np.exp(logs)
            return xlogy(labels, labels) - labels * logs - labels + means, (means - labels)[..., None]
        if self.power == 2:
            ratios = labels * np.exp(-logs)
            return ratios - np.log(ratios) - 1, (1 - ratios)[..., None]
        root = np.exp(logs / 2)
        return 2 * (root - np.sqrt(labels)) ** 2 / root, (root - labels / root)[..., None]

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        within = np.minimum(scores[..., 0], self.bend)
        return self.unit * np.exp(within) * (1 + scores[..., 0] - within)


@dataclass(frozen=True)
class Odds:
    """The log odds of the second of two classes."""

    start: tuple[float, ...]
    curvature: float

    @property
    def objective(self) -> dict[str, Any]:
        return {"objective": "binary"}

    def labels(self, target: np.ndarray) -> np.ndarray:
        return target

    def losses(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds, chances = scores[..., 0], expit(scores[..., 0])
        surprise = np.maximum(odds, 0) - np.log(np.maximum(chances, 1 - chances)) - labels * odds
        return surprise, (chances - labels)[..., None]

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores * [-1, 1])


class Shares(Odds):
    """The logs of three or more classes' chances."""

    @property
    def objective(self) -> dict[str, Any]:
        return {"objective": "multiclass", "num_class": len(self.start)}

    def losses(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances, is_own = self.predictions(scores), labels[..., None] == np.arange(len(self.start))
        return -np.log(np.einsum("...c,...c->...", chances, is_own) + 1e-300), chances - is_own

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(np.clip(scores, -300, 300))
        return odds / np.einsum("...c->...", odds)[..., None]  # Along a short axis this beats `sum`.


BlendLink = Plain | Logarithmic | Odds


def links_for_numbers(target: np.ndarray, tests: InnerTests, power: float | None) -> list[BlendLink]:
    """With no power, both a plain and a logarithmic one are tried."""
    mean, is_amount = float(np.average(target, weights=tests.weights)), target.min() >= 0
    spread = float(np.sqrt(np.average((target - mean) ** 2, weights=tests.weights)))
    plain = Plain(mean, spread if np.ptp(target) else 1.0, 0.0 if is_amount else None)
    # Rows that are all zero have no log.
    if power == 0 or not is_amount or not all(target[train].max() > mean / 1000 for train, _ in tests.sides):
        return [plain]
    logarithmic = Logarithmic(mean, float(np.log(target.max() / mean)), power or 1.5)
    if power:
        return [logarithmic]
    return [plain, logarithmic] if spread > mean / 10 else [plain]  # Over a narrow range the log is a straight line.


def link_for_classes(labels: np.ndarray, weights: np.ndarray | None = None) -> BlendLink:
    counts = np.bincount(labels, weights)
    shares = counts / counts.sum()
    logs, curvature = np.log(shares), float(np.mean(shares * (1 - shares)))
    return Odds((float(logs[1] - logs[0]),), curvature) if len(shares) == 2 else Shares(tuple(logs.tolist()), curvature)
