"""Today's way: what would be done without the model, and how the model compares with it."""

from dataclasses import dataclass

from engine.base.wording import percent
from engine.findings.result import Result
from engine.findings.uncertainty.comparison import Conclusion
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.metrics import METRICS
from engine.pages.focus import Focus
from engine.pages.summary.reliance import GRAVE, SERIOUS, Caution
from engine.validation.scores import Outcome

TODAY = "Compared with today's way"
_WORTH_HAVING = 0.2  # Over a blind guess.
_SURENESS: dict[Conclusion | None, str] = {
    "too uncertain to tell": "The difference may be luck.",
    "as good": "The difference is too small to matter.",
}


@dataclass(frozen=True)
class Yardstick:
    outcome: Outcome
    words: str  # What one does, as in "guessing the average".
    conclusion: Conclusion | None  # Of the model against it.

    @property
    def opening(self) -> str:
        return self.words[0].upper() + self.words[1:]

    def sureness(self, result: Result, metric: str, own: Interval, theirs: float) -> str:
        """Of the figure shown. The conclusion is by the study's own measure, so any other must bear it out."""
        if self.conclusion not in ("better", "worse"):
            return _SURENESS.get(self.conclusion, "")
        direction = METRICS[metric].direction if metric in METRICS.names else 1
        side = direction if self.conclusion == "better" else -direction
        limit = own.low if side > 0 else own.high
        if metric == result.metric.name or (limit is not None and (limit - theirs) * side > 0):
            return "The difference is more than luck."
        return f"This figure alone proves no difference, but by the measure that leads it is clearly {self.conclusion}."


def yardstick(focus: Focus) -> Yardstick:
    """Predictions that the user already has, or else the last known value, or else a blind guess."""
    result, own = focus.result, focus.outcome
    given = [one for one in result.succeeded if one.given and one is not own]
    others = given or [one for one in result.naive if one is not own]
    return against(focus, max(others, key=result.merit, default=result.baseline))


def against(focus: Focus, other: Outcome) -> Yardstick:
    pair = focus.result.comparison.of(focus.outcome.id, other.id)
    return Yardstick(other, focus.naming.in_text(_words(focus.result, other)), pair.conclusion if pair else None)


def by_average_miss(focus: Focus, today: Yardstick) -> tuple[Yardstick, float]:
    """With its miss. Where the target mostly grows with a size, nobody would guess the average: they use a rate."""
    for warning in (one for one in focus.result.warnings if one.code == "mostly-size" and today.outcome.is_constant):
        miss, sizes = warning.values.get("error"), warning.values.get("columns")
        if isinstance(miss, float) and isinstance(sizes, list):
            return Yardstick(today.outcome, f'one flat rate for each unit of "{focus.called(sizes[0])}"', None), miss
    return today, today.outcome.estimate("mae") or 0.0


def _words(result: Result, outcome: Outcome) -> str:
    if outcome.given:
        return f'using "{outcome.name}"'
    if outcome in result.naive:
        return f'the simple rule "{outcome.name.lower()}"'
    return result.baseline_words if result.task.has_units else "guessing"


def lead_words(lead: float) -> tuple[str, str]:
    """How much smaller an error is, as a figure and the word that follows it."""
    return percent(abs(lead)), "smaller" if lead >= 0 else "larger"


def doubts_of_size(lead: float, today: Yardstick) -> list[Caution]:
    """A lead can be certain and still too small to act on. `lead` is the share of the misses that is avoided."""
    if today.conclusion not in (None, "better") or lead >= (_WORTH_HAVING if today.outcome.is_constant else 0):
        return []
    how = f"only {percent(lead)} less than" if lead >= 0.005 else "no less than"
    return [
        Caution(SERIOUS, f"It misses {how} {today.words}, so trust it for groups of rows more than for single ones.")
    ]


def doubts_of_worth(focus: Focus, today: Yardstick) -> list[Caution]:
    result, own, blind = focus.result, focus.outcome, against(focus, focus.result.baseline)
    if own.is_constant:
        return [Caution(GRAVE, "This is the blind guess itself, and uses nothing that is known of a row.")]
    doubts = []
    if blind.conclusion != "better":
        ranks = own is result.recommended and any(
            "lowest" in one.values for one in result.warnings if one.code == "no-better-than-baseline"
        )
        use = " Use it to tell groups of rows apart, not to predict single ones." * ranks
        use += " That is about predicting, and not about whether any input has an effect." * (
            not own.given and not ranks
        )
        doubts.append(Caution(SERIOUS if ranks else GRAVE, f"It is not clearly better than {blind.words}.{use}"))
    if today.outcome is not blind.outcome and today.conclusion == "worse":
        doubts.append(Caution(GRAVE, f"It is clearly worse than {today.words}."))
    elif today.outcome is not blind.outcome and today.conclusion != "better":
        doubts.append(Caution(SERIOUS, f"It is not clearly better than {today.words}."))
    pair = result.comparison.of(own.id, result.recommended.id)
    if pair and pair.conclusion == "worse" and result.recommended is not today.outcome:
        doubts.append(Caution(SERIOUS, "Another of the models that were tried is clearly better."))
    if result.metric.name in result.verdicts[own.id].rough:
        doubts.append(Caution(SERIOUS, "A few rows carry the error that it is judged by, so its lead is uncertain."))
    return doubts
