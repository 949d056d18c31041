"""The colours of charts. The series are Okabe and Ito's, which colour-blind readers can tell apart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    muted: str
    faint: str
    rule: str
    series: tuple[str, ...]

    def colour(self, number: int) -> str:
        return {-1: self.muted, -2: self.faint}.get(number) or self.series[number % len(self.series)]


LIGHT = Theme(
    "#ffffff",
    "#1c2430",
    "#737c88",
    "#c3c9d1",
    "#e3e7ec",
    ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
)
DARK = Theme(
    "#23272e",
    "#e6e9ee",
    "#98a1ad",
    "#565e6a",
    "#3a404a",
    ("#56b4e9", "#e69f00", "#2fc59b", "#cc79a7", "#f0e442", "#f07f3c"),
)
