"""The slower looks at an estimate, which run on request. `findings/views.py` computes them."""

from engine.methods.declarations import Catalogue, Method

VIEWS = Catalogue(
    "view",
    Method(
        name="compare-schemes", label="Schemes side by side", advice="Estimates the same candidate under every scheme."
    ),
    Method(
        name="fold-curve", label="Number of folds", advice="Shows how the estimate changes with the number of folds."
    ),
    Method(name="learning-curve", label="Learning curve", advice="Shows whether more rows would help."),
    Method(
        name="audit", label="Encoding audit", advice="Shows what encoding the whole table first would have claimed."
    ),
)
