"""What readers are told that columns and candidates are called, and the units that amounts are written in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from engine.base.wording import clock, figure
from engine.findings.warning import StudyWarning
from engine.study.choices import Study
from engine.study.presentation import Presentation
from engine.tables.habits import DURATION
from engine.tables.table import Table
from engine.tables.values.numbers import is_currency


@dataclass(frozen=True)
class Unit:
    sign: str = ""
    is_fraction: bool = False  # The file wrote 12%, which is held as 0.12.
    is_duration: bool = False

    def around(self, number: str) -> str:
        if not self.sign or self.sign == "%" or number == "n/a":
            return number + self.sign * (number != "n/a")
        if is_currency(self.sign) and not self.sign[-1].isalpha() and not self.sign.endswith("."):
            return "-" * number.startswith("-") + self.sign + number.removeprefix("-")
        return f"{number}\N{NO-BREAK SPACE}{self.sign}"

    def value(self, amount: float | None, digits: int = 3) -> str:
        if amount is not None and self.is_duration:  # Below ten seconds, whole ones are too coarse.
            return clock(amount) if abs(amount) >= 10 else f"{figure(amount, digits)} seconds"
        return self.around(figure(amount and amount * (100 if self.is_fraction else 1), digits))

    def gap(self, amount: float | None, digits: int = 3) -> str:
        """The distance between two values."""
        return replace(self, sign="points" if self.sign == "%" else self.sign).value(amount, digits)

    def heading(self, text: str) -> str:
        """Over bare numbers."""
        return f"{text} ({self.sign})" if self.sign and not self.is_fraction else text


@dataclass(frozen=True)
class Naming:
    """As it comes, it changes nothing, which is what JSON needs."""

    presentation: Presentation = field(default_factory=Presentation)
    unit_as_read: Callable[[str], str] = lambda _: ""
    study: Study = field(default_factory=Study)

    def called(self, column: str) -> str:
        return self.presentation.called(column, self.study)

    def unit(self, column: str) -> Unit:
        if (read := self.unit_as_read(column)) in ("%", DURATION):
            return Unit("%", is_fraction=True) if read == "%" else Unit(is_duration=True)
        return Unit(self.presentation.label(column).unit or read)

    def heading(self, column: str, before: str = "") -> str:
        return self.unit(column).heading(f"{before} {self.called(column)}".strip())

    def in_text(self, text: str) -> str:
        """For a sentence that was made without it, and quotes its columns."""
        names = {f'"{one.column}"': f'"{one.name}"' for one in self.presentation.labels if one.name}
        if self.study.target == self.study.positive:
            names.pop(f'"{self.study.target}"', None)  # It may be the class that is meant.
        return re.sub("|".join(map(re.escape, names)), lambda found: names[found[0]], text) if names else text

    def warning(self, warning: StudyWarning) -> StudyWarning:
        return replace(warning, message=self.in_text(warning.message), remedy=self.in_text(warning.remedy))


PLAIN, NO_UNIT = Naming(), Unit()


def naming_for(table: Table, presentation: Presentation, study: Study) -> Naming:
    return Naming(presentation, lambda name: table.column(name).habits.unit if table.has(name) else "", study)
