"""Drawing a Chart on a matplotlib Figure. The window and the reports both come here."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import matplotlib.backends.backend_svg  # By name, or a frozen build leaves it out.
import numpy as np
from matplotlib import dates, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.axis import XAxis
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from engine.charts.fonts import fonts_for
from engine.charts.theme import LIGHT, Theme
from engine.files import check_output, replacing
from engine.pages.blocks import Axis, Chart, Series
from engine.wording import clock, shortened

_MARKERS = "osD^vP"
_CLOCK_STEPS = (1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_DATES = (-719_000, 2_932_800)  # Days from 1970, just inside the years 1 to 9999, beyond which matplotlib fails.
_JOINERS = "\u200c\u200d"  # Persian and Hindi spell with them.
_MOST_NAMES = 30
_MOST_NUMBERED_CELLS = 12
_POINTS_PER_DIGIT = 5.6

matplotlib.rcParams["text.parse_math"] = False  # A "$" in a user's name is a dollar sign.
matplotlib.rcParams["font.family"] = ["DejaVu Sans"]
matplotlib.rcParams.update({"font.size": 8.5, "svg.hashsalt": "foldwise"})
warnings.filterwarnings("ignore", "Glyph .* missing from font|(constrained_layout|.*Tight layout) not applied")


def draw(chart: Chart, figure: Figure, theme: Theme = LIGHT) -> Axes:
    # Families are only ever added, since a chart that is on screen draws itself again later.
    families = [*matplotlib.rcParams["font.family"], *fonts_for(words_of(chart))[0]]
    matplotlib.rcParams["font.family"] = list(dict.fromkeys(families))
    figure.clear()
    figure.set_facecolor(theme.paper)
    axes = figure.add_subplot(facecolor=theme.paper)
    figure.suptitle(_label(chart.title, 54), x=0.01, ha="left", color=theme.ink, fontsize=9.5, fontweight="bold")
    axes.tick_params(colors=theme.muted, labelcolor=theme.ink, length=0, pad=4)
    axes.spines[:].set_visible(False)
    axes.set_axisbelow(True)
    for series in chart.series:
        _draw_series(axes, series, theme)
    is_grid = any(series.grid for series in chart.series)
    for axis, drawn in ((chart.x, axes.xaxis), (chart.y, axes.yaxis)):
        _dress(axis, drawn, theme, is_grid)
    if chart.x.limits:
        axes.set_xlim(chart.x.limits)
    if chart.y.limits or chart.y.names:
        axes.set_ylim(chart.y.limits or (len(chart.y.names) - 0.5, -0.5))
    if len(chart.x.names) > 4:
        axes.tick_params(axis="x", labelrotation=90)
    _legend(axes, chart, theme)
    return axes


def words_of(chart: Chart) -> str:
    axes = (text for axis in (chart.x, chart.y) for text in (axis.label, *axis.names))
    return " ".join([chart.title, chart.caption, *axes, *(series.label for series in chart.series)])


def _label(text: str, most: int) -> str:
    return shortened("".join(letter if letter.isprintable() or letter in _JOINERS else " " for letter in text), most)


def _draw_series(axes: Axes, series: Series, theme: Theme) -> None:
    x, y, colour = series.x, series.y, theme.colour(series.colour)
    marker = _MARKERS[series.colour % len(_MARKERS)]  # Shape as well as colour tells candidates apart.
    if series.kind in ("line", "curve") and series.low:
        axes.fill_between(x, series.low, series.high, color=colour, alpha=0.2, linewidth=0)
        if len(x) == 1:  # A band of one point has no width.
            axes.vlines(x, series.low, series.high, color=colour, alpha=0.15, linewidth=14)
    match series.kind:
        case "line":
            axes.plot(x, y, color=colour, marker=marker, markersize=4, linewidth=1.5, gid=series.label)
        case "curve":
            axes.plot(x, y, color=colour, linewidth=1.8, gid=series.label)
        case "trace":
            width, layer = 1.1 if len(x) < 400 else 0.7, 1.5 if series.colour == -2 else 2.5
            axes.plot(x, y, color=colour, linewidth=width, zorder=layer, gid=series.label)
        case "guide":
            axes.plot(x, y, color=theme.muted, linewidth=1, linestyle="--")
        case "points":
            size, alpha = (5, 0.8) if len(x) < 150 else (3.2, 0.4)
            axes.plot(x, y, marker, color=colour, markersize=size, alpha=alpha, markeredgewidth=0, gid=series.label)
        case "bars":
            axes.barh(y, x, min(0.68, 0.14 * len(y)), color=colour)
            if series.low:
                axes.hlines(y, series.low, series.high, color=theme.ink, linewidth=1)
        case "steps":
            rises = np.subtract(x, series.low)
            axes.barh(y, rises, 0.62, series.low, color=[theme.colour(int(rise < 0)) for rise in rises])
            axes.vlines(x[:-1], np.subtract(y[:-1], 0.31), np.add(y[1:], 0.31), color=theme.muted, linewidth=0.7)
            axes.use_sticky_edges = False
        case "columns":
            axes.bar(x, y, 0.9 * (x[1] - x[0] if len(x) > 1 else 1), color=colour)
        case "ranges":
            axes.hlines(y, series.low, series.high, color=colour, linewidth=2.2)
            axes.plot(x, y, marker, color=colour, markersize=7)
        case "boxes":
            axes.hlines(y[0], x[0], x[4], color=colour, linewidth=1.2)
            axes.barh(y[0], x[3] - x[1], 0.4, x[1], color=colour)
            axes.vlines(x[2], y[0] - 0.2, y[0] + 0.2, color=theme.ink, linewidth=1.2)
            axes.use_sticky_edges = False
        case "matrix":
            _draw_matrix(axes, np.array(series.grid), theme)
        case "map":
            rows, columns = np.shape(series.grid)
            colours, edges = ListedColormap(_map_colours(theme)), (0.5, columns + 0.5, rows - 0.5, -0.5)
            axes.imshow(series.grid, colours, vmin=0, vmax=2, aspect="auto", interpolation="nearest", extent=edges)
            axes.hlines(np.arange(rows - 1) + 0.5, 0.5, columns + 0.5, color=theme.paper, linewidth=3)


def _map_colours(theme: Theme) -> list[str]:
    return [theme.colour(0), theme.colour(1), theme.rule]


def _draw_matrix(axes: Axes, counts: np.ndarray, theme: Theme) -> None:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)  # By actual class, so that a rare one shows.
    edges = np.arange(len(counts) + 1) - 0.5
    shades = LinearSegmentedColormap.from_list("", [theme.rule, theme.colour(0)])
    is_small = len(counts) <= _MOST_NUMBERED_CELLS
    gap = 2 if is_small else 0
    axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, edgecolors=theme.paper, linewidth=gap)
    for (row, column), count in np.ndenumerate(counts if is_small else []):
        ink = theme.paper if shares[row, column] > 0.6 else theme.ink
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=ink, fontsize=12 if len(counts) < 5 else 8)


class _Spaced(ticker.MaxNLocator):
    """It drops every other tick while their labels would run together."""

    def __call__(self) -> Sequence[float]:
        ticks, axis = super().__call__(), self.axis
        if not isinstance(axis, XAxis):
            return ticks
        points_per_unit = axis.axes.bbox.width * 72 / axis.axes.figure.dpi / np.ptp(axis.get_view_interval())
        widest = _POINTS_PER_DIGIT * max(len(axis.get_major_formatter()(tick)) for tick in ticks)
        while len(ticks) > 3 and (ticks[1] - ticks[0]) * points_per_unit < widest:
            ticks = ticks[round(ticks[0] / (ticks[1] - ticks[0])) % 2 :: 2]
        return ticks


def _dress(axis: Axis, drawn: DrawnAxis, theme: Theme, is_grid: bool) -> None:
    drawn.set_label_text(_label(axis.label, 58 if isinstance(drawn, XAxis) else 36), color=theme.ink, alpha=0.75)
    if axis.names:
        step, letters = len(axis.names) // _MOST_NAMES + 1, 16 if isinstance(drawn, XAxis) else 34
        drawn.set_ticks(range(0, len(axis.names), step), [_label(name, letters) for name in axis.names[::step]])
        return
    if not is_grid:
        drawn.grid(True, color=theme.rule, linewidth=0.8)
    if axis.style == "duration":
        span = np.ptp(drawn.get_view_interval())
        step = next((step for step in _CLOCK_STEPS if span <= 5 * step), 3600 * round(span / 5 / 3600))
        drawn.set_major_locator(ticker.MultipleLocator(step))
        drawn.set_major_formatter(ticker.FuncFormatter(lambda value, _: clock(value)))
        return
    if axis.style == "date":
        low, high = np.clip(drawn.get_view_interval(), *_DATES)
        axes = drawn.axes
        (axes.set_xlim if isinstance(drawn, XAxis) else axes.set_ylim)(min(low, high - 1e-3), high)
        locator = dates.AutoDateLocator(minticks=3, maxticks=6)
        drawn.set_major_locator(locator)
        drawn.set_major_formatter(dates.ConciseDateFormatter(locator))
        return
    is_count, commas = axis.style in ("count", "year"), "" if axis.style == "year" else ","
    most, fewest = 10 if is_count and axis.limits else 5, 2 if is_count else 3
    drawn.set_major_locator(_Spaced(most, integer=is_count, steps=[1, 2, 5, 10], min_n_ticks=fewest))
    scale, unit = (100, "%") if axis.style == "share" else (1, "")
    drawn.set_major_formatter(
        ticker.FuncFormatter(lambda value, _: f"{round(value * scale, 12) + 0.0:{commas}.12g}{unit}")
    )


def _legend(axes: Axes, chart: Chart, theme: Theme) -> None:
    entries: list[tuple[Artist, str]] = [(line, name) for line in axes.lines if (name := line.get_gid())]
    for series in chart.series:
        if series.kind == "map":
            used = np.unique(series.grid).astype(int)
            entries = [(Patch(color=_map_colours(theme)[role]), ("Train", "Test", "Not used")[role]) for role in used]
    if entries:
        labels = [_label(name, 34) for _, name in entries[:12]]
        columns = max(1, min(4, 52 * len(labels[:4]) // sum(sorted(len(label) + 5 for label in labels)[-4:])))
        handles, ink = [handle for handle, _ in entries[:12]], theme.ink
        axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, labelcolor=ink)


def chart_inches(chart: Chart) -> tuple[float, float]:
    """The size that a chart needs on a page."""
    legend_lines = sum(bool(series.label) for series in chart.series) // 3
    if chart.is_wide:
        return 10.0, 3.6
    return 4.8, max(3.1, 1.0 + 0.19 * min(len(chart.y.names), _MOST_NAMES)) + 0.15 * min(legend_lines, 4)


def picture(chart: Chart, form: str, dpi: int = 200, inches: tuple[float, float] | None = None) -> bytes:
    """The chart as PNG or SVG, always light, as paper is."""
    figure = Figure(inches or chart_inches(chart), layout="constrained")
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
