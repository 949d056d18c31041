"""What an effect stores beyond what any run does."""

from typing import Literal

from engine.stored import records
from engine.stored.records import Array, Record


class Gap(Record):
    estimate: float
    low: float
    high: float


class EffectResult(records.Result, kw_only=True):
    effect: Gap | None
    on: Literal["all", "treated"]
    raw: float
    without: float


class Fits(Record):
    chance: Array
    untreated: Array
    treated: Array


class Likeness(Record):
    column: str
    label: str
    treated: float
    untreated: float
    before: float
    after: float | None
    is_noticeable: bool
    is_beyond_chance: bool


class Sensitivity(Record):
    to_erase: float
    to_blur: float
    strongest: str
    its_strength: float


class Band(Record):
    rows: int
    found: Gap


class Trait(Record):
    column: str
    label: str
    most: float
    least: float


class Policy(Record):
    rows: int
    net: Gap


class Gains(Record):
    values: Array
    spread: Gap | None
    is_ranked: bool
    bands: list[Band]
    traits: list[Trait]
    everyone: Policy | None
    chosen: Policy | None


class TreatmentResult(EffectResult, kw_only=True):
    is_treated: Array
    fits: Fits
    is_covered: Array
    plain: Gap
    is_by_chance: bool
    likeness: list[Likeness]
    sensitivity: Sensitivity | None
    gains: Gains


class TreatmentRecord(records.Run):
    result: TreatmentResult


class Placebo(Record):
    label: str
    gap: float


class LaunchResult(EffectResult, kw_only=True):
    times: Array
    labels: list[str]
    unit: str
    is_dated: bool
    happened: Array
    expected: Array
    start: int
    treated: list[str]
    peers: list[tuple[str, float]]
    is_relative: bool
    window: int
    past_tests: list[Placebo]
    series_tests: list[Placebo]
    freedom: float


class LaunchRecord(records.Run):
    result: LaunchResult
