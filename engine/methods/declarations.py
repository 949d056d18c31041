"""What every encoder, scheme, model and metric declares about itself. Forms, flags and reports all read this."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, TypeVar

from engine.base.errors import UserError
from engine.base.wording import listed, spelt
from engine.study.choices import Choice, Setting


@dataclass(frozen=True)
class Parameter:
    """A setting of a method: a number from `low` to `high`, or one of `choices`."""

    name: str
    label: str
    advice: str
    default: Setting
    low: float = 0
    high: float = 0
    _: KW_ONLY
    whole: bool = False
    choices: tuple[str | bool, ...] = ()
    grid: tuple[Setting, ...] = ()  # What tuning tries.
    alias: str = ""
    overruled_by: str = ""  # Another parameter which, when set, makes this one idle.

    def parse(self, text: str) -> Setting:
        """Raises ValueError if it needs a number and this is none."""
        if self.choices:
            return {spelt(choice): choice for choice in self.choices}.get(text.strip().lower(), text)
        return float(text)

    def check(self, value: Setting) -> Any:
        if value in self.choices:
            return value
        is_in_range = not self.choices and not isinstance(value, str) and self.low <= value <= self.high
        if is_in_range and not (self.whole and float(value) % 1):
            return int(value) if self.whole else float(value)
        numbers = f"a {'whole ' if self.whole else ''}number from {self.low:g} to {self.high:g}"
        allowed = " or ".join(map(spelt, self.choices)) or numbers
        raise UserError(f"{self.label} ({self.name}) must be {allowed}, not {spelt(value)}.", setting=self.name)


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    advice: str
    parameters: tuple[Parameter, ...] = field(default=(), kw_only=True)

    def parameter(self, name: str) -> Parameter:
        for parameter in self.parameters:
            if name.lower() in (parameter.name.lower(), parameter.alias or None):
                return parameter
        remedy = f"It has {listed(p.name for p in self.parameters)}." if self.parameters else "It has none."
        raise UserError(f'{self.name} has no setting "{name}".', remedy)

    def settings(self, choice: Choice) -> dict[str, Any]:
        """Every parameter's value, checked."""
        values = {parameter.name: parameter.default for parameter in self.parameters} | dict(choice.parameters)
        return {name: self.parameter(name).check(value) for name, value in values.items()}

    def unlike(self, taken: Sequence[Choice]) -> Choice:
        """With the first value that tuning would try and none of these has, if there is one."""
        tried = [self.settings(choice) for choice in taken]
        others = (Choice(self.name, ((one.name, value),)) for one in self.parameters for value in one.grid)
        return next((choice for choice in others if self.settings(choice) not in tried), Choice(self.name))

    def describe(self, choice: Choice, noun: str = "") -> str:
        settings = [f"{self.parameter(name).label.lower()} {spelt(value)}" for name, value in choice.parameters]
        return f"{self.label} {noun}".strip() + f" ({', '.join(settings)})" * bool(settings)


M = TypeVar("M", bound=Any)  # Whatever has a name.


class Catalogue(Generic[M]):
    def __init__(self, noun: str, *methods: M) -> None:
        self.noun = noun
        self._methods = {method.name: method for method in methods}

    def __iter__(self) -> Iterator[M]:
        return iter(self._methods.values())

    def __getitem__(self, name: str | None) -> M:
        if name not in self._methods:
            remedy = f"The choices are {listed(self.names, 20)}."
            raise UserError(f'There is no {self.noun} "{name}".', remedy, self.noun)
        return self._methods[name]

    @property
    def names(self) -> list[str]:
        return list(self._methods)

    def settings(self, choice: Choice) -> dict[str, Any]:
        return self[choice.name].settings(choice)

    def describe(self, choice: Choice, noun: str = "") -> str:
        return self[choice.name].describe(choice, noun)
