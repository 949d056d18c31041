"""Effects and their intervals, in the target's units."""

from dataclasses import astuple, dataclass

from engine.base.wording import figure, more_digits_to_part, percent
from engine.findings.uncertainty.gaps import Gap
from engine.pages.blocks import Axis, Number
from engine.pages.naming import NO_UNIT, Unit


@dataclass(frozen=True)
class Amounts:
    unit: Unit = NO_UNIT
    is_share: bool = False

    def level(self, value: float) -> str:
        return percent(value, 1) if self.is_share else self.unit.value(value)

    def size(self, value: float | None, more_digits: int = 0) -> str:
        if self.is_share:
            return f"{figure(value and 100 * value, 2 + more_digits)} points"
        return self.unit.gap(value, 3 + more_digits)

    def change(self, value: float, more_digits: int = 0) -> str:
        return "+" * (value > 0) + "-" * (value < 0) + self.size(abs(value), more_digits)

    def spelt(self, gap: Gap, is_signed: bool = True) -> tuple[str, str]:
        """The estimate, and its limits. Without signs, it is a size whose direction the sentence gives."""
        gap = gap if is_signed or gap.estimate >= 0 else gap.scaled(-1)
        more, show = min(more_digits_to_part(astuple(gap), self.size), 3), self.change if is_signed else self.size
        estimate, low, high = (show(value, more) for value in astuple(gap))
        return estimate, f"{low.removesuffix(' points')} to {high.removesuffix(' points')}"

    def with_interval(self, gap: Gap, is_signed: bool = True) -> str:
        return "{} (95% interval {})".format(*self.spelt(gap, is_signed))

    def cell(self, value: float) -> Number:
        return Number(value, self.change(value), self.is_share or self.unit.is_fraction)

    def cells(self, gap: Gap) -> list[Number | str]:
        return [self.cell(gap.estimate), self.spelt(gap)[1]]

    def axis(self, label: str) -> Axis:
        is_share = self.is_share or self.unit.is_fraction
        return Axis(label if is_share else self.unit.heading(label), style="share" if is_share else "number")
