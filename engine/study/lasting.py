"""How a table records times of which some have not ended, and the words for those times."""

from dataclasses import dataclass

from engine.base.wording import clock, name_words

# How many of each unit are in a year, as people round it.
UNITS = {"second": 0, "minute": 0, "hour": 0, "day": 365, "week": 52, "month": 12, "quarter": 4, "year": 1}
_VERBS = {
    ("leave", "leaving"): "churn churned attrition attrited exit exited left leave leaving quit termination terminated",
    ("cancel", "cancelling"): "cancel cancelled canceled cancellation",
    ("die", "dying"): "death dead died deceased",
    ("fail", "failing"): "fail failed failure",
    ("are paid", "being paid"): "paid settled",
    ("are closed", "being closed"): "close closed resolved",
    ("are sold", "being sold"): "sold",
    ("are arrested", "being arrested"): "arrest arrested",
    ("relapse", "relapsing"): "relapse relapsed recur recurred recurrence",
    ("find work", "finding work"): "reemployed",
}
_WELCOME = "are paid", "are closed", "are sold", "find work"
ENDING_WORDS = {word for words in _VERBS.values() for word in words.split()} | {"event", "end", "ended", "finished"}
OPEN_WORDS = {"censored", "alive", "living", "active", "open", "ongoing", "current", "unpaid", "survived", "retained"}
OPEN_WORDS |= {"stayed", "pending", "running"}
YES_WORDS, NO_WORDS = {"yes", "true", "1", "y", "t", "ja", "oui", "si"}, {"no", "false", "0", "n", "f", "nein", "non"}


@dataclass(frozen=True)
class Lasting:
    target: str = ""  # How long each row has lasted or, with a start, the date that it ended.
    event: str | None = None  # Whether it has ended.
    start: str | None = None
    ended: str | None = None  # The value of the event that says so. With none, any value does.
    as_of: str | None = None  # The day that the table stands at, in ISO form.
    within: float = 0.0  # The horizon.
    unit: str = ""

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.target, self.event, self.start) if name]

    def length(self, length: float) -> str:
        """Such as "a year" or "26 weeks"; a bare number if the unit is not known."""
        number = f"{length:,.0f}" if length >= 100 else f"{length:.3g}"
        if self.unit == "second":
            return clock(length)
        if length and (year := UNITS.get(self.unit)) and not length % year:
            return "a year" if length == year else f"{length / year:,.0f} years"
        return f"{number} {self.unit}{'s' * (number != '1')}" if self.unit else number

    def span(self, length: float) -> str:
        """The same, for a sentence."""
        return self.length(length) + f' unit{"s" * (length != 1)} of "{self.target}"' * (not self.unit)

    @property
    def heading(self) -> str:
        """Over bare lengths."""
        return f"{self.unit.capitalize()}s since the start" if self.unit else self.target

    @property
    def _verbs(self) -> tuple[str, str]:
        is_affirmed = self.ended is None or self.ended.casefold() in YES_WORDS
        words = set(name_words(self.event or self.target if is_affirmed else self.ended or ""))
        found = (verbs for verbs, own in _VERBS.items() if words & set(own.split()) and not words & {"no", "not"})
        return next(found, ("end", "ending"))

    @property
    def verb(self) -> str:
        """What rows do when they end."""
        return self._verbs[0]

    @property
    def extremes(self) -> tuple[str, str]:
        """What to call the rows that end soonest, and latest."""
        return ("quickest", "slowest") if self.verb in _WELCOME else ("riskiest", "safest")

    @property
    def ending(self) -> str:
        """Such as "leaving within a year"."""
        return f"{self._verbs[1]} within {self.span(self.within)}"

    @property
    def rule(self) -> str:
        """When a row counts as ended."""
        return f'"{self.event}" is "{self.ended}"' if self.ended else f'"{self.event or self.target}" is filled in'
