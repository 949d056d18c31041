"""The order in which people list labels: <25 before 25-29, Monday before Tuesday, low before high."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import with_numbers_by_size

_MOST_LABELS = 2_000
_MONTHS = "january, february, march, april, may, june, july, august, september, october, november, december"
_DAYS = "monday, tuesday, wednesday, thursday, friday, saturday, sunday"
_SCALES = [
    *([name[:size] for name in names.split(", ")] for names in (_MONTHS, _DAYS) for size in (None, 3)),
    *(
        names.split(", ")
        for names in (
            "none, very low, low, medium, moderate, high, very high",
            "very small, small, medium, large, very large",
            "xxs, xs, s, m, l, xl, xxl",
            "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
            "never, rarely, seldom, sometimes, often, usually, always",
            "strongly disagree, disagree, neutral, neither agree nor disagree, agree, strongly agree",
            "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
        )
    ),
]
_BAND = re.compile(
    r"\s*(?:(?P<below><|≤|under|below|less than|up to)|(?P<above>>|≥|over|above|more than))?[=\s(\[$€£]*"
    r"(?P<number>-?inf\b|\d{4}-\d\d-\d\d|-?\d{1,3}(?:,\d{3})+(?!\d|[)\]])|-?\d+(?:\.\d+)?)(?P<scale>[km]\b)?(?P<rest>.*)",
    re.DOTALL,
)
_SCALE_SIZES = {None: 1, "k": 1e3, "m": 1e6}


def natural_ranks(levels: pa.Array) -> tuple[np.ndarray, bool]:
    """Each label's place, and whether the labels have an order of their own beyond the alphabet's."""
    if len(levels) > _MOST_LABELS:
        return pc.rank(pc.utf8_lower(levels), tiebreaker="first").to_numpy().astype(float) - 1, False
    labels = [label.casefold() for label in levels.to_pylist()]
    firsts, is_ordered = _own_order(labels)
    order = sorted(range(len(labels)), key=lambda at: (firsts[at], with_numbers_by_size(labels[at])))
    return np.argsort(order).astype(float), is_ordered


def _own_order(labels: list[str]) -> tuple[list[tuple[float, int]], bool]:
    """One stray, such as "unknown", goes last."""
    bands, enough = list(map(_BAND.fullmatch, labels)), max(len(labels) - 1, 2)
    if sum(map(bool, bands)) >= enough:
        has_bands = any(band and (band["below"] or band["above"] or band["rest"]) for band in bands)
        return [_start_of(band) if band else (np.inf, 0) for band in bands], has_bands
    for scale in _SCALES:
        if sum(label in scale for label in labels) >= enough:
            return [(scale.index(label) if label in scale else np.inf, 0) for label in labels], True
    return [(0, 0)] * len(labels), False


def _start_of(band: re.Match[str]) -> tuple[float, int]:
    number = float(re.sub(r",|(?<=\d)-", "", band["number"])) * _SCALE_SIZES[band["scale"]]
    if not band["scale"] and (upper := re.match(r"\s*(?:-|–|to)\s*[$€£]?[\d.]+([km])\b", band["rest"])):
        number *= _SCALE_SIZES[upper[1]] if number < 1_000 else 1  # As in 10-20k.
    return number, bool(band["above"]) - bool(band["below"])
