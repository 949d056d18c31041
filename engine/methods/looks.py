"""The closer looks at an estimate, which run on request. `questions/looks` computes them."""

from engine.methods.declarations import Catalogue, Method

SIDE_BY_SIDE = "compare-schemes"  # The one look that is at all the candidates.

LOOKS = Catalogue(
    "closer look",
    Method(SIDE_BY_SIDE, "Schemes side by side", "Estimates every candidate under several schemes."),
    Method("fold-curve", "Number of folds", "Shows how the estimate changes with the number of folds."),
    Method("learning-curve", "Learning curve", "Shows whether more rows would help."),
    Method("audit", "Encoding audit", "Shows what encoding the whole table first would have claimed."),
)
