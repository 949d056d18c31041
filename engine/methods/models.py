"""The models, from the simplest to the most complex."""

import importlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.methods.declarations import Catalogue, Method, Parameter
from engine.study import Choice, Task


@dataclass(frozen=True, kw_only=True)
class Model(Method):
    # The scikit-learn class for each task, by name: the window opens before scikit-learn loads.
    estimators: Mapping[Task, str]
    seconds: Callable[[int, int, dict[str, Any]], float]  # A rough time to fit, from rows, columns and settings.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    is_linear: bool = False
    is_trees: bool = False  # Takes a seed, and inputs that are scaled by their quartiles.
    meets_ties: bool = False  # Rounding alone can change what it chooses.
    needs_dense: bool = False

    def arguments(self, choice: Choice) -> dict[str, Any]:
        settings = self.settings(choice)
        if "share" in settings:
            return {**self.fixed, "alpha": settings["alpha"] or settings["share"]}
        return {**self.fixed, **{name: value for name, value in settings.items() if name != "max_depth" or value}}

    def standardises_target(self, choice: Choice) -> bool:
        """Whether its penalty is a share of the target's spread."""
        settings = self.settings(choice)
        return "share" in settings and not settings["alpha"]

    def build(self, choice: Choice, task: Task, seed: int) -> Any:
        module, _, name = self.estimators[task].rpartition(".")
        estimator = getattr(importlib.import_module(f"sklearn.{module}"), name)
        return estimator(**self.arguments(choice), **({"random_state": seed} if self.is_trees else {}))


def _penalty(*grid: float) -> Parameter:
    return Parameter("alpha", "Penalty", "Larger values pull the effects towards zero.", 1.0, 1e-9, 1e9, grid=grid)


def _leaf(default: int, *grid: int) -> Parameter:
    advice = "Larger leaves give smoother predictions."
    return Parameter("min_samples_leaf", "Fewest rows in a leaf", advice, default, 1, 1_000_000, True, grid)


def _tree_seconds(rows: int, width: int) -> float:
    return 3e-4 + 1.1e-8 * rows * math.log2(rows + 1) * (min(width, 30) + width / 8)


_DEPTH = Parameter(
    "max_depth", "Depth limit", "How many questions in a row a tree may ask; 0 is no limit.", 0, 0, 1000, True
)

MODELS = Catalogue(
    "model",
    Model(
        name="baseline",
        label="Baseline",
        advice="Guesses the mean, or the commonest class: the score to beat.",
        estimators={"regression": "dummy.DummyRegressor", "classification": "dummy.DummyClassifier"},
        seconds=lambda rows, width, _: 2e-5,
    ),
    Model(
        name="linear",
        label="Least squares",
        advice="Fits a straight line to each input; the easiest to explain.",
        estimators={"regression": "linear_model.LinearRegression"},
        seconds=lambda rows, width, _: 1e-4 + 5e-11 * rows * width**2 + 3e-10 * width**3,
        is_linear=True,
    ),
    Model(
        name="ridge",
        label="Ridge",
        advice="Straight lines held steady; a good first choice when columns overlap.",
        parameters=(_penalty(0.01, 0.1, 1, 10, 100, 1000),),
        estimators={"regression": "linear_model.Ridge"},
        seconds=lambda rows, width, _: 1e-4 + 5e-11 * rows * width**2 + 3e-11 * width**3,
        is_linear=True,
    ),
    Model(
        name="lasso",
        label="Lasso",
        advice="Straight lines that drop the weakest inputs altogether.",
        parameters=(
            Parameter(
                "share",
                "Penalty share",
                "An input is dropped unless it adds about this share of the target's spread.",
                0.01,
                1e-9,
                1,
                grid=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3),
                overruled_by="alpha",
            ),
            Parameter("alpha", "Penalty", "The same in the target's own units; 0 uses the share.", 0, 0, 1e9),
        ),
        estimators={"regression": "linear_model.Lasso"},
        fixed={"max_iter": 10_000, "precompute": True},
        seconds=lambda rows, width, _: 1e-3 + 2e-10 * (rows + 10_000) * width**2,
        is_linear=True,
    ),
    Model(
        name="logistic",
        label="Logistic regression",
        advice="The usual first choice for classes; easy to explain.",
        parameters=(
            Parameter(
                "C",
                "Freedom",
                "Smaller values pull the effects towards zero.",
                1.0,
                1e-9,
                1e9,
                grid=(0.01, 0.1, 1, 10, 100),
            ),
        ),
        estimators={"classification": "linear_model.LogisticRegression"},
        fixed={"max_iter": 1000},
        seconds=lambda rows, width, _: 4e-3 + 6e-8 * rows * (width + 5),
        is_linear=True,
    ),
    Model(
        name="naive-bayes",
        label="Naive Bayes",
        advice="Weighs each input on its own; quick, but often overconfident.",
        estimators={"classification": "naive_bayes.GaussianNB"},
        seconds=lambda rows, width, _: 1e-3 + 2e-8 * rows * width,
        needs_dense=True,
    ),
    Model(
        name="tree",
        label="Decision tree",
        advice="A chain of yes-or-no questions; finds thresholds, but is jumpy.",
        parameters=(_leaf(5, 1, 5, 20, 50), _DEPTH),
        estimators={"regression": "tree.DecisionTreeRegressor", "classification": "tree.DecisionTreeClassifier"},
        seconds=lambda rows, width, _: 1e-3 + _tree_seconds(rows, width),
        is_trees=True,
        meets_ties=True,
    ),
    Model(
        name="knn",
        label="Nearest neighbours",
        advice="Copies the most similar rows; best with few inputs.",
        parameters=(
            Parameter(
                "n_neighbors",
                "Neighbours",
                "How many similar rows have a say.",
                5,
                1,
                100_000,
                True,
                (1, 3, 5, 11, 25),
                "k",
            ),
        ),
        estimators={"regression": "neighbors.KNeighborsRegressor", "classification": "neighbors.KNeighborsClassifier"},
        seconds=lambda rows, width, _: 2e-3 + 2e-11 * rows**2 * (width + 10),
        meets_ties=True,
    ),
    Model(
        name="forest",
        label="Random forest",
        advice="Averages many trees; strong with no tuning, slow on large tables.",
        parameters=(
            Parameter(
                "n_estimators", "Trees", "More trees are steadier and slower.", 100, 1, 100_000, True, alias="trees"
            ),
            _leaf(1, 1, 3, 10),
            _DEPTH,
        ),
        estimators={
            "regression": "ensemble.RandomForestRegressor",
            "classification": "ensemble.RandomForestClassifier",
        },
        seconds=lambda rows, width, settings: settings["n_estimators"] * (6e-4 + 0.7 * _tree_seconds(rows, width)),
        is_trees=True,
        meets_ties=True,
    ),
    Model(
        name="boosting",
        label="Boosting",
        advice="Builds trees that mend each other's errors; often best on large tables.",
        parameters=(
            Parameter("max_iter", "Trees", "More trees fit more closely.", 100, 1, 100_000, True, alias="trees"),
            Parameter(
                "learning_rate", "Learning rate", "How much each tree counts.", 0.1, 1e-4, 1, grid=(0.03, 0.1, 0.3)
            ),
            _leaf(20),
            _DEPTH,
        ),
        estimators={
            "regression": "ensemble.HistGradientBoostingRegressor",
            "classification": "ensemble.HistGradientBoostingClassifier",
        },
        fixed={"early_stopping": False},  # Its own random holdout would part groups and bootstrap copies.
        seconds=lambda rows, width, settings: (
            settings["max_iter"] * (min(rows, 800) * (1.5e-6 + 5e-8 * width) + 3e-9 * rows * (width + 10))
        ),
        is_trees=True,
        meets_ties=True,
        needs_dense=True,
    ),
)
