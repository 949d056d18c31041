"""Drawing a Chart on a matplotlib Figure. The window and the reports both come here.

The margins and ticks are worked out here from the widths of the labels, which is far quicker than matplotlib's way.
"""

import io
import warnings
from functools import partial
from pathlib import Path

import matplotlib
import matplotlib.backends.backend_svg  # By name, or a frozen build leaves it out.
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from engine.charts.fonts import fonts_for, main_font, text_width
from engine.charts.marks import draw_series, map_colours
from engine.charts.theme import LIGHT, TYPEFACE, Theme
from engine.charts.ticks import stretched, ticks_of
from engine.pages.blocks import Axis, Chart, Series
from engine.system.files import check_output, replacing

_DATES = (-719_000, 2_932_800)  # Days from 1970, just inside the years 1 to 9999, beyond which matplotlib fails.
_JOINERS = "\u200c\u200d"  # Persian and Hindi spell with them.
_MOST_NAMES, _MOST_IN_A_LEGEND = 30, 12
# In points.
_SIZE, _TITLE_SIZE, _LINE, _PAD, _LEGEND_KEY = 8.5, 10, 13, 4, 36
_CLOSE_LINE = 10

for _bold in (False, True):
    font_manager.fontManager.addfont(main_font(_bold))
matplotlib.rcParams["text.parse_math"] = False  # A "$" in a user's name is a dollar sign.
matplotlib.rcParams["font.family"] = [TYPEFACE]
matplotlib.rcParams.update({"font.size": _SIZE, "svg.hashsalt": "foldwise"})
warnings.filterwarnings("ignore", "Glyph .* missing from font")


def draw(chart: Chart, figure: Figure, theme: Theme = LIGHT) -> Axes:
    """For the size that the figure has now."""
    # Families are only ever added, since a chart that is on screen draws itself again later.
    families = [*matplotlib.rcParams["font.family"], *fonts_for(words_of(chart))[0]]
    matplotlib.rcParams["font.family"] = list(dict.fromkeys(families))
    figure.clear()
    figure.set_facecolor(theme.paper)
    axes = _plotted(chart, figure, theme)
    width, height = 72 * figure.get_size_inches()

    def write(text: str, x: float, y: float, align: str, room: float, is_title: bool = False) -> None:
        size, weight, ink = (_TITLE_SIZE, "bold", theme.ink) if is_title else (_SIZE, "normal", theme.muted)
        text = _fitted(text, room, size, is_title)
        figure.text(x / width, y / height, text, ha=align, color=ink, fontsize=size, fontweight=weight)

    write(chart.title, 1, height - _LINE, "left", width - 2, is_title=True)
    write(chart.y.caption, 1, height - 2 * _LINE - 2, "left", width - 2)
    top, legend = height - _LINE * (2 + bool(chart.y.caption)), _legend(axes, chart, theme, width)
    is_turned = sum(text_width(name, _SIZE) + 6 for name in chart.x.names) > 0.75 * width and len(chart.x.names) > 4
    below = min(max(text_width(name, _SIZE) for name in chart.x.names), height / 4) if is_turned else _LINE
    bottom = legend + _LINE * bool(chart.x.caption) + below + 2 * _PAD
    tall = max(top - bottom, 10)

    deep = min(max(int((tall / max(len(chart.y.names), 1) - 1) // _CLOSE_LINE), 1), 3)
    up = _ticks(chart.y, axes.yaxis, tall, (0.48 if deep == 1 else 0.42) * width, is_across=False, lines=deep)
    left = max((text_width(line, _SIZE) for label in up.values() for line in label.splitlines()), default=0) + 2 * _PAD
    wide = max(width - left - 5 * _PAD, 10)
    longest = below if is_turned else wide / max(len(chart.x.names), 1) - 2
    across = _ticks(chart.x, axes.xaxis, wide, longest, is_across=not is_turned)
    middle = left + wide / 2 if text_width(chart.x.caption, _SIZE) <= wide else width / 2
    write(chart.x.caption, middle, legend + _PAD, "center", width - 2)
    axes.set_position((left / width, bottom / height, wide / width, tall / height))
    has_cells = any(series.grid for series in chart.series)
    # Matplotlib's own ticks would take half of the time that a chart does.
    for place, label in up.items():
        for number, line in enumerate(label.splitlines()):
            raised = (label.count("\n") / 2 - number) * _CLOSE_LINE
            where = offset_copy(axes.get_yaxis_transform(), figure, y=raised, units="points")
            axes.text(-_PAD / wide, place, line, transform=where, ha="right", va="center_baseline", color=theme.ink)
    for place, label in across.items():
        where, turn = axes.get_xaxis_transform(), 90 * is_turned
        axes.text(place, -_PAD / tall, label, transform=where, ha="center", va="top", rotation=turn, color=theme.ink)
    for axis, ticks, order, where in (
        (chart.x, across, 1, axes.get_xaxis_transform()),
        (chart.y, up, -1, axes.get_yaxis_transform()),
    ):
        if ticks and not (axis.names or has_cells):
            lines = np.repeat(list(ticks), 3), np.tile([0, 1, np.nan], len(ticks))
            axes.add_artist(Line2D(*lines[::order], transform=where, color=theme.rule, linewidth=0.8, zorder=0))
    return axes


def _plotted(chart: Chart, figure: Figure, theme: Theme) -> Axes:
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set_title("", y=1)  # Or matplotlib would measure everything, to place a title that is not there.
    for axis, set_scale in ((chart.x, axes.set_xscale), (chart.y, axes.set_yscale)):
        if start := axis.log_from:
            set_scale("function", functions=(partial(stretched, log_from=start), lambda at, by=start: by * np.sinh(at)))
    for series in chart.series:
        draw_series(axes, series, theme)
    if chart.x.style == "date":
        low, high = np.clip(axes.get_xlim(), *_DATES)
        axes.set_xlim(min(low, high - 1e-3), high)
    if chart.x.limits:
        axes.set_xlim(chart.x.limits)
    if chart.y.limits or chart.y.names:
        axes.set_ylim(chart.y.limits or (len(chart.y.names) - 0.5, -0.5))
    return axes


def _ticks(
    axis: Axis, drawn: DrawnAxis, length: float, longest_name: float, is_across: bool, lines: int = 1
) -> dict[float, str]:
    low, high = sorted(drawn.get_view_interval())  # Reading the limits also settles them.
    if axis.names:
        step = 1 if is_across else int(len(axis.names) * _SIZE // length) + 1
        return {at: _wrapped(axis.names[at], longest_name, lines) for at in range(0, len(axis.names), step)}
    return ticks_of(axis, low, high, lambda label: (text_width(label, _SIZE) + 12 if is_across else 17) / length)


def words_of(chart: Chart) -> str:
    axes = (text for axis in (chart.x, chart.y) for text in (axis.label, *axis.names))
    return " ".join([chart.title, chart.caption, *axes, *(series.label for series in chart.series)])


def _one_line(text: str) -> str:
    return " ".join("".join(one if one.isprintable() or one in _JOINERS else " " for one in text[:300]).split())


def _letters_within(text: str, room: float, size: float = _SIZE, bold: bool = False) -> int:
    return int(np.count_nonzero(np.cumsum([text_width(letter, size, bold) for letter in text]) <= room))


def _fitted(text: str, room: float, size: float = _SIZE, bold: bool = False) -> str:
    """On one line. Where it must be cut, it keeps both ends, since names often differ only at the last."""
    if text_width(text := _one_line(text), size, bold) <= room:
        return text
    first, last = (_letters_within(one, (room - size) / 2, size, bold) for one in (text, text[::-1]))
    return f"{text[:first].rstrip()}…{text[len(text) - last :].lstrip()}"


def _wrapped(text: str, room: float, lines: int) -> str:
    """Broken between words, on at most so many lines."""
    text = _one_line(text)
    if (
        lines == 1
        or text_width(text, _SIZE) <= room
        or (end := text.rfind(" ", 0, _letters_within(text, room) + 1)) < 1
    ):
        return _fitted(text, room)
    return f"{text[:end]}\n{_wrapped(text[end:], room, lines - 1)}"


def _legend(axes: Axes, chart: Chart, theme: Theme, width: float) -> float:
    """Returns its height."""
    entries: list[tuple[Artist, str]] = [(line, name) for line in axes.lines if (name := line.get_gid())]
    for series in chart.series:
        if series.kind == "map":
            used = np.unique(series.grid).astype(int)
            entries = [(Patch(color=map_colours(theme)[role]), ("Train", "Test", "Not used")[role]) for role in used]
    if not (entries := entries[:_MOST_IN_A_LEGEND]):
        return 0
    labels = [_fitted(name, width - _LEGEND_KEY - 10) for _, name in entries]
    needs = np.cumsum(sorted((text_width(label, _SIZE) + _LEGEND_KEY for label in labels), reverse=True))
    columns, handles = max(int(np.count_nonzero(needs <= width)), 1), [handle for handle, _ in entries]
    spacing = {"borderaxespad": 0, "handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.5, "labelspacing": 0.2}
    axes.figure.legend(
        handles, labels, loc="lower center", ncols=columns, frameon=False, labelcolor=theme.ink, **spacing
    )
    return -(-len(labels) // columns) * (_LINE + 0.5) + _PAD


def chart_height(chart: Chart) -> float:
    """What it needs on a page, in points."""
    legend_lines = sum(bool(series.label) for series in chart.series[:_MOST_IN_A_LEGEND]) // 2
    plot = max(15 * min(chart.lines, _MOST_NAMES), 70) if chart.y.names and not chart.x.names else 150
    return 70 + plot + _LINE * legend_lines


def picture(chart: Chart, form: str, dpi: int = 200) -> bytes:
    """The chart as PNG or SVG, always light, as paper is."""
    figure = Figure((9 if chart.is_wide else 5.5, max(chart_height(chart) / 72, 3.4)))
    draw(chart, figure)
    with io.BytesIO() as buffer:
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type")) if form == "svg" else None
        figure.savefig(buffer, format=form, dpi=dpi, metadata=metadata)
        return buffer.getvalue()


def save_chart(chart: Chart, path: Path) -> None:
    check_output(path, (".png", ".svg"))
    with replacing(path) as draft:
        draft.write_bytes(picture(chart, path.suffix[1:].lower()))


def warm_up() -> None:
    """Draw a first chart, which loads the fonts and takes several times as long as any other."""
    picture(Chart("Title", Axis("x"), Axis("y"), [Series("line", [0, 1], [0, 1], "line")]), "png", 50)
