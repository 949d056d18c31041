"""The colours of the window, reports and charts. Colour-blind readers can tell the series apart (Okabe and Ito)."""

from dataclasses import dataclass

TYPEFACE = "Noto Sans"


@dataclass(frozen=True)
class Theme:
    paper: str
    panel: str
    ink: str
    muted: str
    faint: str
    rule: str
    series: tuple[str, ...]

    @property
    def accent(self) -> str:
        return self.series[0]

    def colour(self, number: int) -> str:
        return {-1: self.muted, -2: self.faint}.get(number) or self.series[number % len(self.series)]


LIGHT = Theme(
    paper="#ffffff",
    panel="#f3f5f8",
    ink="#1c2430",
    muted="#626b77",
    faint="#c3c9d1",
    rule="#e3e7ec",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
)
DARK = Theme(
    paper="#1d2127",
    panel="#272c34",
    ink="#e6e9ee",
    muted="#a0a9b5",
    faint="#565e6a",
    rule="#363c46",
    series=("#56b4e9", "#e69f00", "#2fc59b", "#cc79a7", "#f0e442", "#f07f3c"),
)
# On paper: the edge and the tint of a box of each tone.
TONES = {"good": ("#007a59", "#e8f6f1"), "caution": ("#a86a00", "#fdf4e0"), "bad": ("#b83e12", "#fcebe4")}
