"""The parts of a page. The window and every form of report draw the same ones in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from engine.findings.warning import StudyWarning
from engine.study.presentation import Override

_LONG_NAME = 28


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["lead", "heading", "body", "item", "quiet"] = "body"
    label: str = ""  # In bold, before the text.
    code: str = ""  # The window sets a button below it, to the question that is offered for this.

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True)
class KeyFigures:
    figures: Sequence[tuple[str, str]]  # Each with what it means.


@dataclass(frozen=True)
class Callout:
    tone: Literal["good", "caution", "bad"]
    title: str
    points: Sequence[str]


@dataclass(frozen=True)
class Ask:
    """Whether these columns are known in time. Only the window and the terminal can be answered."""

    text: str
    columns: tuple[str, ...]
    is_confirmed: bool
    flags: str = "If so, add --known-beforehand {0}. If not, add --known-afterwards {0}."  # For a terminal.


@dataclass(frozen=True)
class Number:
    """A cell that a spreadsheet holds as a number, and a page as `text`."""

    value: float | None
    text: str
    is_share: bool = False

    def __str__(self) -> str:
        return self.text


Cell = str | Number


@dataclass(frozen=True)
class Figure:
    """One that the user may replace."""

    override: Override
    words: str  # What it is for, and what the model says.
    is_share: bool = False


@dataclass(frozen=True)
class Listing:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    tips: Sequence[str] = ()  # For each heading.
    keys: Sequence[int] = ()  # What each row stands for, where the user can pick one. Rows that sum up have none.
    bold_row: int | None = None
    faint_rows: Sequence[int] = ()  # Each says more of a row above it.
    figures: Sequence[Figure] = ()  # For each row.

    @property
    def is_sortable(self) -> bool:
        return not self.faint_rows and len(self.keys) in (0, len(self.rows))

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Number) for row in self.rows)


@dataclass(frozen=True)
class Reply:
    """What the user can say of part of a chart. It adds an entry to one of the study's lists, or takes one away."""

    label: str
    option: str
    entry: str
    is_withdrawal: bool = False


@dataclass(frozen=True)
class Stretches:
    """The periods along a chart, of which the user can pick a run."""

    places: Sequence[float]
    names: Sequence[str]
    through: str  # What stands between the first name and the last, in an entry.
    reply: Reply  # Its label has a place for the periods, and its entry is what follows them.

    def reply_to(self, *ends: float) -> Reply | None:
        half = (self.places[-1] - self.places[0]) / max(len(self.places) - 1, 1) / 2
        if max(ends) < self.places[0] - half or min(ends) > self.places[-1] + half:
            return None
        names = dict.fromkeys(self.names[int(np.abs(np.subtract(self.places, end)).argmin())] for end in sorted(ends))
        label, entry = self.reply.label.format(" to ".join(names)), self.through.join(names) + self.reply.entry
        return replace(self.reply, label=label, entry=entry)


Kind = Literal[
    "line", "curve", "trace", "guide", "points", "dots", "bars", "steps", "spans", "columns", "ranges", "boxes",
    "matrix", "map",
]  # fmt: skip


@dataclass(frozen=True)
class Series:
    """`ranges`, `boxes` and `bars` run across, at the heights `y`, as `steps` and `spans` do, from `low` to `x`.

    `columns` may have their edges in `low` and `high`.
    A `trace` is a thin curve, and `dots` are the splits behind a range. A `matrix` or `map` has its cells in `grid`.
    """

    kind: Kind
    x: Sequence[float] = ()
    y: Sequence[float] = ()
    label: str = ""
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    grid: Sequence[Sequence[float]] = ()
    colour: int = 0  # -1 is the muted colour of the baseline, and -2 a fainter one.
    candidate: str = ""  # Its id, where each point is one of its splits.
    splits: Sequence[int] = ()  # Those, counted from 0.
    replies: Sequence[Sequence[Reply]] = ()  # For each point.


@dataclass(frozen=True)
class Axis:
    label: str = ""
    names: Sequence[str] = ()  # For an axis of categories, at 0, 1, 2 and so on.
    style: Literal["number", "share", "count", "year", "date", "duration"] = "number"
    limits: tuple[float, float] | None = None
    log_from: float | None = None  # It is logarithmic. Below this size it is even, so that it can reach zero.
    hint: str = ""  # On how to read it.

    @property
    def caption(self) -> str:
        return ", ".join(filter(None, (self.label, self.hint, "log scale" * bool(self.log_from))))


@dataclass(frozen=True)
class Placement:
    """Where each tested row lies along one axis. With `edges`, a selection takes whole bars or cells."""

    values: np.ndarray
    edges: np.ndarray | None = None

    def within(self, low: float, high: float, slack: float) -> np.ndarray:
        if self.edges is None:
            return (self.values >= low - slack) & (self.values <= high + slack)
        first, last = self.edges.searchsorted([low, high], side="right")
        bins = self.edges[:-1].searchsorted(self.values, side="right")
        return (bins >= first) & (bins <= last) & (self.values == self.values)


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    caption: str = ""
    rows_x: Placement | None = None
    rows_y: Placement | None = None
    is_wide: bool = field(default=False, kw_only=True)  # It takes a page's whole width.
    stretches: Stretches | None = field(default=None, kw_only=True)

    @property
    def has_rows(self) -> bool:
        return bool(self.rows_x or self.rows_y)

    @property
    def has_splits(self) -> bool:
        return any(series.splits for series in self.series)

    @property
    def grouped(self) -> list[Series]:
        """Those that stand together at each name, and are told apart by the legend."""
        return [series for series in self.series if series.label and self.y.names and series.kind != "spans"]

    @property
    def lines(self) -> float:
        """The height that its names need, in lines of text. A long one takes two, and dots lie beneath a range."""
        needs_two = self.has_splits or any(len(name) > _LONG_NAME for name in self.y.names)
        return len(self.y.names) * max(0.7 * (len(self.grouped) + 1), 1.7 if needs_two else 1)

    def rows_in(
        self, x: tuple[float, float], y: tuple[float, float], slack: tuple[float, float] = (0, 0)
    ) -> np.ndarray:
        """Positions among the tested rows of those in a rectangle."""
        sides = zip((self.rows_x, self.rows_y), (x, y), slack)
        inside = [placement.within(min(span), max(span), give) for placement, span, give in sides if placement]
        return (inside[0] & inside[-1]).nonzero()[0]


Block = Text | KeyFigures | Callout | Ask | StudyWarning | Listing | Chart


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    question: str  # Unless it is the title; and whose choice the candidate is, unless it is the recommended one.
    byline: str
    note: str
    sections: Sequence[Section]
    author: str = ""
    logo: bytes = b""

    def has(self, name: str) -> bool:
        return any(section.name == name for section in self.sections)


def rows_of_blocks(blocks: Sequence[Block], longest_name: int = 100) -> list[list[Block]]:
    """The blocks in order, with neighbouring charts paired to stand side by side unless their names are too long."""

    def can_share(block: Block) -> bool:
        return isinstance(block, Chart) and not block.is_wide and all(len(one) <= longest_name for one in block.y.names)

    rows: list[list[Block]] = []
    for block in blocks:
        if rows and len(rows[-1]) == 1 and can_share(block) and can_share(rows[-1][0]):
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows


def charts_in(blocks: Sequence[Block]) -> list[Chart]:
    return [block for block in blocks if isinstance(block, Chart)]
