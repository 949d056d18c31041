"""Fonts for users' text. Noto Sans has Latin, Greek and Cyrillic; others are found by their letters."""

import functools
import logging
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

from engine.charts.theme import TYPEFACE
from resources import FOLDER

_WIDE_RANGING = "DejaVu Sans"  # It comes with matplotlib, and has Hebrew, Arabic and many signs.
# Tried first, after those that Foldwise brings. Any other that is installed follows.
_PREFERRED = (
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "MS Gothic", "SimSun", "Nirmala UI", "Leelawadee UI", "Ebrima"),
    *("Arial Unicode MS", "Hiragino Sans GB", "Apple SD Gothic Neo", "PingFang SC"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Noto Sans CJK JP", "Noto Sans CJK SC"),
)

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # A fallback without a bold face is no news.


def main_font(bold: bool = False) -> Path:
    return FOLDER / "fonts" / ("NotoSans-Bold.ttf" if bold else "NotoSans-Regular.ttf")


def text_width(text: str, size: float, bold: bool = False) -> float:
    """Close enough for laying a chart out, and far quicker than setting the text."""
    return size * sum(_letter_width(letter, bold) for letter in text)


@functools.cache
def _letter_width(letter: str, bold: bool) -> float:
    font = _opened(main_font(bold))
    if font.get_char_index(ord(letter)):
        return font.load_char(ord(letter), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
    return 0 if unicodedata.combining(letter) else 1 if unicodedata.east_asian_width(letter) in "WF" else 0.65


@functools.cache
def _opened(file: Path) -> FT2Font:
    return FT2Font(str(file))


def fonts_for(text: Iterable[str]) -> tuple[dict[str, Path], list[str]]:
    """The further families that this text needs, each with its file, and the letters that no font has."""
    lacking = {letter for letter in set(text) if not letter.isascii() and unicodedata.category(letter)[0] not in "CZ"}
    lacking -= _letters(main_font()) if lacking else set()
    needed = {}
    for family, file in _families().items() if lacking else ():
        if found := lacking & _letters(file):
            needed[family], lacking = file, lacking - found
        if not lacking:
            break
    return needed, sorted(lacking)


@functools.cache
def _families() -> dict[str, Path]:
    """In the order to try them in."""
    manager, own = font_manager.fontManager, sorted((FOLDER / "fonts").glob("*.ttf"))
    # Matplotlib lists the system's fonts once, and never hears of those that are installed later.
    unlisted = set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}
    for file in (*sorted(unlisted), *map(str, own)):
        with suppress(OSError, RuntimeError):
            manager.addfont(file)
    upright = [font for font in manager.ttflist if font.style == "normal" and Path(font.fname).is_file()]
    # Matplotlib's own others are for formulas, or draw a box for every letter.
    usable = [font for font in upright if not Path(font.fname).is_relative_to(get_data_path())]
    files = {font.name: Path(font.fname) for font in sorted(usable, key=lambda font: font.weight in (400, "normal"))}
    files[_WIDE_RANGING] = Path(get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
    first = [_WIDE_RANGING, *(FT2Font(str(file)).family_name for file in own), *_PREFERRED]
    others = sorted(files, key=lambda family: ("Sans" not in family, family))
    return {
        family: files[family]
        for family in (*first, *others)
        if family in files and "Emoji" not in family and family != TYPEFACE
    }


@functools.lru_cache(maxsize=16)
def _letters(file: Path) -> frozenset[str]:
    with suppress(OSError, RuntimeError):
        return frozenset(map(chr, FT2Font(str(file)).get_charmap()))
    return frozenset()
