"""A chart as plain shapes and words, which a PDF and a web page both draw as vectors with real text."""

import functools
import pickle
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Transform

from engine.charts.drawing import draw
from engine.charts.fonts import text_width
from engine.charts.values import values_of
from engine.pages.blocks import Chart

Points = list[list[float]]  # In points, from the top left corner.


@dataclass(frozen=True)
class Outline:
    parts: list[Points]
    fill: str | None
    stroke: str | None
    width: float
    is_dashed: bool
    opacity: float


@dataclass(frozen=True)
class Dots:
    centres: Points
    radius: float
    fill: str
    opacity: float


@dataclass(frozen=True)
class Words:
    text: str
    x: float  # Of the start of the baseline.
    y: float
    width: float
    held_at: float  # Where it stays put if another font sets it wider: 0 is its start, and 1 its end.
    size: float
    is_bold: bool
    colour: str
    angle: float


@dataclass(frozen=True)
class Sketch:
    width: float
    height: float
    shapes: list[Outline | Dots | Words] = field(default_factory=list)
    values: list[tuple[float, float, str]] = field(default_factory=list)  # What to say of each point, on hover.


def sketch(chart: Chart, width: float, height: float) -> Sketch:
    # A preview asks for the same charts again and again. A Chart holds lists, so its bytes are the key.
    return _sketch(pickle.dumps(replace(chart, rows_x=None, rows_y=None)), round(width), round(height))


@functools.lru_cache(maxsize=64)
def _sketch(pickled: bytes, width: int, height: int) -> Sketch:
    chart = pickle.loads(pickled)
    figure = Figure((width / 72, height / 72), dpi=72, frameon=False)
    found = Sketch(width, height)
    axes = draw(chart, figure)
    figure.draw(_Recorder(found))
    values = values_of(chart)
    places = axes.transData.transform(np.reshape([(one.x, one.y) for one in values], (-1, 2))).tolist()
    found.values.extend((round(x, 1), round(height - y, 1), one.text) for (x, y), one in zip(places, values))
    return found


class _Recorder(RendererBase):
    def __init__(self, sketch: Sketch) -> None:
        super().__init__()
        self._sketch = sketch

    def flipy(self) -> bool:
        return True

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._sketch.width, self._sketch.height

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return text_width(s, size, prop.get_weight() == "bold"), 0.94 * size, 0.24 * size

    def _flipped(self, points: Any) -> Points:
        return (np.multiply(points, [1, -1]) + np.array([0, self._sketch.height])).round(2).tolist()

    def _outline(self, gc: GraphicsContextBase, parts: list[Points], face: Any) -> None:
        edge, is_dashed = gc.get_rgb(), gc.get_dashes()[1] is not None
        fill = to_hex(face[:3]) if face is not None and (len(face) < 4 or face[3]) else None
        stroke = to_hex(edge[:3]) if gc.get_linewidth() and edge[3] else None
        if parts and (fill or stroke):
            self._sketch.shapes.append(Outline(parts, fill, stroke, gc.get_linewidth(), is_dashed, _opacity(gc, face)))

    def draw_path(self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        lines = path.cleaned(transform, remove_nans=True)
        codes, corners = np.asarray(lines.codes), np.asarray(lines.vertices)
        is_drawn = np.isin(codes, (Path.MOVETO, Path.LINETO))
        parts = np.split(corners[is_drawn], np.flatnonzero(codes[is_drawn] == Path.MOVETO))  # A gap stays one.
        self._outline(gc, [self._flipped(part) for part in parts if len(part) > 1], rgbFace)

    def draw_markers(  # type: ignore[override]
        self, gc: GraphicsContextBase, marker: Path, sizing: Transform, path: Path, trans: Transform, face: Any = None
    ) -> None:
        shape, centres = sizing.transform(marker.vertices), trans.transform(path.vertices)
        centres = centres[np.isfinite(centres).all(axis=1)]
        if face is None or not shape.any():
            return
        if np.any(marker.codes == Path.CURVE4):
            radius = round(float(shape.max()) + gc.get_linewidth() / 2, 2)
            self._sketch.shapes.append(Dots(self._flipped(centres), radius, to_hex(face[:3]), _opacity(gc, face)))
        else:
            self._outline(gc, [self._flipped(centre + shape) for centre in centres], face)

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = False, mtext: Any = None
    ) -> None:
        size, is_bold, colour = prop.get_size_in_points(), prop.get_weight() == "bold", to_hex(gc.get_rgb())
        held_at = 1 if angle else {"left": 0, "center": 0.5, "right": 1}[mtext.get_horizontalalignment()]
        self._sketch.shapes.append(Words(s, x, y, text_width(s, size, is_bold), held_at, size, is_bold, colour, angle))


def _opacity(gc: GraphicsContextBase, face: Any) -> float:
    return float(face[3] if face is not None and len(face) > 3 and face[3] else gc.get_alpha())
