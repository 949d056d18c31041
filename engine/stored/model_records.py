"""A chosen model, as it is stored. The rules of `records.py` hold here too."""

from typing import Literal

from msgspec import field

from engine.stored.records import Candidate, Habits, Interval, Kind, Number, Record, Step, Study

Vector = list[float]
Matrix = list[Vector]


class Precedent(Record):
    name: str
    kind: Kind
    habits: Habits
    levels: list[str] | None
    low: Number
    high: Number
    stands_alone: bool


class Known(Record):
    file: str
    checksum: str
    encoding: str | None
    columns: list[Precedent]
    steps: list[Step]
    before: "Known | None" = None


class Reference(Record):
    name: str
    rows: int
    missing: int
    typical: float | str | None
    span: tuple[float, float] | None
    edges: Vector
    labels: list[str]
    counts: list[int]
    loners: int
    weight: float


class Mean(Record):
    value: float
    error: float
    spread: float


class Promise(Record):
    loss: Interval
    losses: Mean
    bias: Mean
    rows_per_group: float


class Tree(Record):
    score: int
    lines: list[int]
    cuts: Vector
    left: list[int]
    right: list[int]
    values: Vector
    rows: list[int]


class Mixes(Record):
    columns: list[int]
    lowest: Vector
    highest: Vector
    centres: Vector
    spreads: Vector
    weights: Matrix


class Growth(Record):
    most: float
    power: float
    dispersion: float
    of_the_fit: float


class Ranges(Record):
    level: float
    columns: list[Reference]
    trees: list[Tree]
    is_relative: bool
    centres: Vector
    below: Vector
    above: Vector
    least: Number
    is_share: bool
    growth: Growth | None = None
    offset: Number = None
    often_zero_below: Number = None


class Card(Record):
    candidate: Candidate
    study: Study
    classes: list[str]
    positive: int
    date: str
    rows: int
    known: Known
    references: list[Reference]
    unseen: list[tuple[str, list[int]]]
    promise: Promise
    intervals: dict[str, Interval]
    ranges: Ranges | None
    decimals: int
    is_duration: bool
    threshold: Number = None
    unweighted_promise: Promise | None = None
    unweighted_intervals: dict[str, Interval] = field(default_factory=dict)
    total_misses: tuple[float, ...] = ()


class Input(Record):
    kind: Literal["number", "time", "tick", "slope", "category", "calendar", "text"]
    name: str
    sources: list[str]
    unit: Number = None
    cycle: Number = None
    known: tuple[list[str], ...] = ()
    keys: tuple[int, ...] = ()
    is_month: bool = False
    number: "Input | None" = None
    category: "Input | None" = None
    level: int = 0
    separator: str = ""


class FittedInput(Record):
    input: Input
    width: int
    codes: Matrix | None = None
    line_of_level: list[int] | None = None
    sparse_weights: Vector | None = None
    terms: list[int] | None = None
    rarities: Vector | None = None
    loadings: Matrix | None = None
    span: tuple[float, float] | None = None  # Without one it is never held back.
    rise: Number = None


class Link(Record):
    kind: Literal["plain", "log", "odds", "shares", "hazards"]
    settings: dict[str, Number | Vector]


class Model(Record):
    card: Card
    inputs: list[FittedInput]
    means: Vector
    origins: Vector
    weights: Vector
    link: Link
    intercept: Vector
    slopes: Matrix
    bends: list[tuple[int, Vector, Matrix]]
    trees: list[Tree]
    classes_seen: list[int]
    origin: float
    unit: float
    baseline: Vector | float
    curve_means: Matrix
    probe: Vector  # What it predicts for its typical row.
    limits: tuple[float, float] | None = None
    floor: Number = None
    mixes: Mixes | None = None  # Further lines for the trees, after those of the inputs.
