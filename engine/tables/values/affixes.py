"""What stands beside a number: a scale such as k, a side of the ledger such as DR, and a unit."""

import re
from dataclasses import dataclass

from engine.tables.values.numbers import is_currency

_SIZES = {
    1e3: ("thousands", "k K thousand Tsd"),
    1e6: ("millions", "M m mn Mn MM mln Mio million Million"),
    1e9: ("billions", "B b bn Bn BN Mrd billion Billion"),
}
SCALES = {word: size for size, (_, words) in _SIZES.items() for word in words.split()}
_JOINED_CURRENCY = re.compile(rf"^({'|'.join(SCALES)})\.?(?=[$€£¥₹])")
_SAME_UNITS = {"eur": "€", "usd": "$", "us$": "$", "gbp": "£", "inr": "₹", "jpy": "¥"}


@dataclass(frozen=True)
class Affix:
    scale: str  # A word that may be one; "m" may also be metres.
    side: str  # "DR", "CR" or none.
    unit: str
    is_spaced: bool

    @classmethod
    def parse(cls, text: str) -> "Affix":
        currency, gap, after = text.split("\t")
        words = f"{currency} {_JOINED_CURRENCY.sub(lambda found: found[1] + ' ', after)}".split()
        side = next((word for word in words if word.upper().rstrip(".") in ("DR", "CR")), "")
        scale = next((word for word in words if word.rstrip(".") in SCALES), "")
        unit = " ".join(word for word in words if word not in (side, scale))
        if unit and not is_currency(unit):  # "5 m long" has no scale.
            scale, unit = "", " ".join(word for word in words if word != side)
        return cls(scale.rstrip("."), side.upper().rstrip("."), unit, " " in gap)


def are_scales(affixes: list[Affix]) -> bool:
    """Whether a column's k and M are thousands and millions, and not kelvin, metres or the letter of a seat."""
    scaled = [affix for affix in affixes if affix.scale]
    if len({SCALES[affix.scale] for affix in scaled}) > 1 or any(affix.unit for affix in scaled):
        return True
    doubtful = ("m", "b", "B", "MM")
    return any(affix.scale not in doubtful and not (affix.is_spaced and affix.scale in ("K", "M")) for affix in scaled)


def negative_side(sides: set[str]) -> str:
    """Of DR and CR together it is DR. One that stands beside bare amounts marks the exceptions, which are negative."""
    if "DR" in sides:
        return "DR"
    return "CR" if sides == {"CR", ""} else ""


def scale_words(scale: str) -> str:
    return f'"{scale}" as {_SIZES[SCALES[scale]][0]}'


def unit_key(unit: str) -> str:
    """What two spellings of one unit share."""
    key = unit.rstrip(".")
    key = key if len(key) < 3 and key.lower() not in ("kg", "lb") else key.lower()  # MW is not mW.
    key = key.removesuffix("s") if len(key) > 2 and key not in _SAME_UNITS else key
    return _SAME_UNITS.get(key, key)
