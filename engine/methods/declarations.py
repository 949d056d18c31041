"""What every encoder, scheme, model and metric declares about itself. Forms, flags and reports all read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from engine.errors import UserError
from engine.study import Choice
from engine.wording import listed


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    advice: str
    default: float
    low: float
    high: float
    whole: bool = False
    grid: tuple[float, ...] = ()  # What tuning tries.
    alias: str = ""
    overruled_by: str = ""  # Another parameter which, when set, makes this one idle.

    def check(self, value: float) -> Any:
        if not self.low <= value <= self.high or (self.whole and value != int(value)):
            number = "a whole number" if self.whole else "a number"
            message = f"{self.label} ({self.name}) must be {number} from {self.low:g} to {self.high:g}, not {value:g}."
            raise UserError(message, setting=self.name)
        return int(value) if self.whole else float(value)


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    label: str
    advice: str
    parameters: tuple[Parameter, ...] = ()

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

    def describe(self, choice: Choice) -> str:
        settings = ", ".join(f"{self.parameter(name).label.lower()} {value:g}" for name, value in choice.parameters)
        return f"{self.label} ({settings})" if settings else self.label


M = TypeVar("M", bound=Method)


class Catalogue(Generic[M]):
    def __init__(self, noun: str, *methods: M) -> None:
        self.noun = noun
        self._methods = {method.name: method for method in methods}

    def __iter__(self) -> Iterator[M]:
        return iter(self._methods.values())

    def __getitem__(self, name: str | None) -> M:
        if name not in self._methods:
            raise UserError(
                f'There is no {self.noun} "{name}".', f"The choices are {listed(self.names, 20)}.", self.noun
            )
        return self._methods[name]

    @property
    def names(self) -> list[str]:
        return list(self._methods)

    def settings(self, choice: Choice) -> dict[str, Any]:
        return self[choice.name].settings(choice)

    def describe(self, choice: Choice) -> str:
        return self[choice.name].describe(choice)
