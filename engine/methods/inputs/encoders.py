"""The ways of turning categories into numbers. `codes.py` computes them."""

from collections.abc import Sequence

from engine.methods.declarations import Catalogue, Method, Parameter
from engine.study.choices import Choice

MOST_ONEHOT_LEVELS = 12
CROSS_FITTING_FOLDS = 5
_ALMOST_ALL = 0.9
_FEWEST_LONE_ROWS = 20
_LONE_IF_NAMED, _LONE_IF_SHRUNK = 0.03, 0.8  # Shares of the rows.

_SMOOTHING = "Rows' worth of the overall mean added to each category."
_LOO_PARAMETERS = (
    Parameter("smoothing", "Smoothing", _SMOOTHING, default=0, low=0, high=1e6, grid=(0, 5, 20)),
    Parameter(
        "sigma", "Noise", "Each training code is multiplied by a random factor around 1, with this spread.", 0, 0, 10
    ),
)

ENCODERS = Catalogue(
    "encoder",
    Method(
        "auto",
        "Tailored",
        "One-hot for a few categories; otherwise a target encoding that is safe for the model.",
        parameters=_LOO_PARAMETERS,
    ),
    Method(
        "loo",
        "Leave-one-out",
        "The mean target of the category's other rows; for linear models only.",
        parameters=_LOO_PARAMETERS,
    ),
    Method(
        "target",
        "Cross-fitted target",
        "The category's smoothed mean target, learnt from other folds; safe for any model.",
        parameters=(
            Parameter(
                "smoothing", "Smoothing", "Rows' worth of the overall mean; 0 estimates it from the data.", 0, 0, 1e6
            ),
            Parameter(
                "folds",
                "Inner folds",
                "How many folds the codes are cross-fitted in.",
                CROSS_FITTING_FOLDS,
                2,
                100,
                whole=True,
            ),
        ),
    ),
    Method("onehot", "One-hot", "A yes-or-no column for each category."),
    Method("ordinal", "Ordinal", "Numbers the categories alphabetically; suits trees."),
    Method("frequency", "Frequency", "How common the category is; ignores the target."),
)


# What an exported table may be used for, from the riskiest encoder to the safest.
_ANY_MODEL = "These codes do not use the target, so they are safe for any model."
SAFE_FOR = {
    "loo": "Leave-one-out codes are safe for fitting a linear model. A tree, forest or boosting can read the target "
    "off them, and a score measured on this file is too good. For those, export the cross-fitted form.",
    "target": "Cross-fitted codes are safe for fitting any model. A score measured on this file alone is still a "
    "little too good, because every code has seen other rows' targets; Foldwise's own estimate has not.",
    **dict.fromkeys(("onehot", "ordinal", "frequency"), _ANY_MODEL),
}


def resolve_encoder(encoder: Choice, model_is_linear: bool, level_counts: Sequence[int]) -> Choice:
    """The encoder for one column. `auto` looks only at the sizes of the categories, never at a target."""
    if encoder.name != "auto":
        return encoder
    if len(level_counts) <= MOST_ONEHOT_LEVELS:
        return settled(encoder, "onehot")
    # Where one level almost fills a column, its codes vary mostly with each row's own target.
    return settled(
        encoder, "loo" if model_is_linear and max(level_counts) < _ALMOST_ALL * sum(level_counts) else "target"
    )


def settled(encoder: Choice, name: str) -> Choice:
    """As the encoder of this name, with the settings that it has too."""
    own = {parameter.name for parameter in ENCODERS[name].parameters}
    return Choice(name, tuple(setting for setting in encoder.parameters if setting[0] in own))


def pools_lone_levels(encoder: Choice, model_is_linear: bool, singles: int, pairs: int, rows: int) -> bool:
    """Whether the levels that have one row in the whole table count as unseen. `pairs` are those that have two.

    Only a pair can test what a model makes of meeting such a level again. Where they are too few, it must make nothing.
    """
    is_smoothed = encoder.name == "loo" and bool(dict(encoder.parameters).get("smoothing"))
    # What a model has learnt from larger levels holds for a shrunk code too, unless it read their targets off them.
    if encoder.name == "target" or (is_smoothed and model_is_linear):
        return singles >= max(_FEWEST_LONE_ROWS, _LONE_IF_SHRUNK * rows)
    # The other encoders give them all one code anyway.
    tells_them_apart = is_smoothed or encoder.name in ("onehot", "ordinal")
    return tells_them_apart and singles - pairs >= max(_FEWEST_LONE_ROWS, _LONE_IF_NAMED * rows)
