"""The closer looks at an estimate, which run on request. `explain/closer_looks.py` computes them."""

from engine.methods.declarations import Catalogue, Method

LOOKS = Catalogue(
    "closer look",
    Method("compare-schemes", "Schemes side by side", "Estimates the same candidate under every scheme."),
    Method("fold-curve", "Number of folds", "Shows how the estimate changes with the number of folds."),
    Method("learning-curve", "Learning curve", "Shows whether more rows would help."),
    Method("audit", "Encoding audit", "Shows what encoding the whole table first would have claimed."),
)
