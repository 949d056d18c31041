"""Fonts for users' text. DejaVu comes with matplotlib and covers Latin, Greek and Cyrillic; CJK is the system's."""

import functools
import logging
from pathlib import Path

from matplotlib import font_manager, get_data_path

_CJK_FAMILIES = (
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "MS Gothic", "SimSun"),
    *("Arial Unicode MS", "Hiragino Sans GB", "Apple SD Gothic Neo", "PingFang SC"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Noto Sans CJK JP", "Noto Sans CJK SC"),
)
_MOST_FALLBACKS = 3

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # A fallback without a bold face is no news.


def main_font(bold: bool = False) -> Path:
    return Path(get_data_path()) / "fonts" / "ttf" / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@functools.cache
def fallback_fonts() -> dict[str, Path]:
    """The installed CJK families, each with its file."""
    by_lightness = sorted(font_manager.fontManager.ttflist, key=lambda font: font.weight in (400, "normal"))
    installed = {font.name: Path(font.fname) for font in by_lightness}
    found = [family for family in _CJK_FAMILIES if family in installed and installed[family].is_file()]
    return {family: installed[family] for family in found[:_MOST_FALLBACKS]}
