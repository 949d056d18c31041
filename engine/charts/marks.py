"""Drawing each kind of series."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap

from engine.base.wording import tally
from engine.charts.theme import Theme
from engine.pages.blocks import Series

_MARKERS = "osD^vPX"
_MOST_NUMBERED_CELLS = 12


def draw_series(axes: Axes, series: Series, theme: Theme) -> None:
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
            size, alpha = (5.5, 0.85) if len(x) < 150 else (3.2, 0.4)
            axes.plot(x, y, marker, color=colour, markersize=size, alpha=alpha, markeredgewidth=0, gid=series.label)
        case "dots":
            size, alpha = (4, 0.55) if len(x) < 60 else (2.6, 0.3)
            axes.plot(x, y, "o", color=colour, markersize=size, alpha=alpha, markeredgewidth=0)
        case "bars":
            axes.barh(y, x, min(0.68, 0.18 * len(y)), color=colour)
            if series.low:
                axes.hlines(y, series.low, series.high, color=theme.ink, linewidth=1)
        case "steps":
            rises = np.subtract(x, series.low)
            axes.barh(y, rises, 0.62, series.low, color=[theme.colour(int(rise < 0)) for rise in rises])
            axes.vlines(x[:-1], np.subtract(y[:-1], 0.31), np.add(y[1:], 0.31), color=theme.muted, linewidth=0.7)
            axes.use_sticky_edges = False
        case "spans":
            axes.barh(y, np.subtract(x, series.low), 0.62, series.low, color=colour)
            axes.plot([], [], color=colour, linewidth=6, solid_capstyle="butt", gid=series.label)
            axes.use_sticky_edges = False
        case "columns":
            left, right = np.array(column_edges(series))
            axes.bar(left + 0.05 * (right - left), y, 0.9 * (right - left), align="edge", color=colour)
        case "ranges":
            axes.hlines(y, series.low, series.high, color=colour, linewidth=2.2)
            axes.plot(x, y, marker, color=colour, markersize=7, gid=series.label)
        case "boxes":
            axes.hlines(y[0], x[0], x[4], color=colour, linewidth=1.2)
            axes.barh(y[0], x[3] - x[1], 0.4, x[1], color=colour)
            axes.vlines(x[2], y[0] - 0.2, y[0] + 0.2, color=theme.ink, linewidth=1.2)
            axes.use_sticky_edges = False
        case "matrix":
            _draw_matrix(axes, np.array(series.grid), theme)
        case "map":
            rows, columns = np.shape(series.grid)
            colours, edges = ListedColormap(map_colours(theme)), (0.5, columns + 0.5, rows - 0.5, -0.5)
            axes.imshow(series.grid, colours, vmin=0, vmax=2, aspect="auto", interpolation="nearest", extent=edges)
            axes.hlines(np.arange(rows - 1) + 0.5, 0.5, columns + 0.5, color=theme.paper, linewidth=3)


def column_edges(series: Series) -> tuple[Sequence[float], Sequence[float]]:
    half = (series.x[1] - series.x[0] if len(series.x) > 1 else 1) / 2
    return series.low or [at - half for at in series.x], series.high or [at + half for at in series.x]


def map_colours(theme: Theme) -> list[str]:
    return [theme.colour(0), theme.colour(1), theme.rule]


def _draw_matrix(axes: Axes, counts: np.ndarray, theme: Theme) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1e-300)  # By actual class, so that a rare one shows.
    edges = np.arange(len(counts) + 1) - 0.5
    shades = LinearSegmentedColormap.from_list("", [theme.rule, theme.colour(0)])
    is_small = len(counts) <= _MOST_NUMBERED_CELLS
    gap = 2 if is_small else 0
    axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, edgecolors=theme.paper, linewidth=gap)
    for (row, column), count in np.ndenumerate(counts if is_small else []):
        ink = theme.paper if shares[row, column] > 0.6 else theme.ink
        axes.text(column, row, tally(count), ha="center", va="center", color=ink, fontsize=12 if len(counts) < 5 else 8)
