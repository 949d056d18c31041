"""What a study found. It is judged once, and pages, reports and projects only read it."""

from dataclasses import dataclass, field
from functools import cached_property

from engine.base.errors import UserError
from engine.base.wording import name_key, quoted
from engine.findings.leaks.rests_on import TOP_TENTH, RestsOn
from engine.findings.uncertainty.comparison import Comparison
from engine.findings.uncertainty.intervals import Interval
from engine.findings.uncertainty.tenths import TopTenth
from engine.findings.warning import StudyWarning
from engine.methods.scoring.metrics import METRICS, Metric
from engine.validation.scores import Outcome, Scores


@dataclass(frozen=True)
class Verdict:
    """What can be said of one candidate on its own."""

    intervals: dict[str, Interval]
    rough: tuple[str, ...]  # The metrics that a few rows carry.
    top_tenth: TopTenth | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Scores):
    verdicts: dict[str, Verdict]  # By candidate.
    comparison: Comparison
    subjects: str | None = None  # The column whose subjects had rows on both sides of a split.
    is_duration: bool = False  # The target is seconds that were written as h:mm:ss.
    rests_on: tuple[RestsOn, ...] = ()  # For each set of inputs with which some candidate beats the baseline.
    warnings: tuple[StudyWarning, ...] = ()
    notes: tuple[str, ...] = ()
    is_earlier: bool = False  # Its candidates were fitted as up to Foldwise 1.9, and are again when they are used.
    date: str = ""  # Of the run, in ISO form.
    time: str = ""  # Of day, by the user's clock.
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def when(self) -> str:
        return f"{self.date} {self.time}".strip()

    @cached_property
    def metric(self) -> Metric:
        return METRICS[self.comparison.metric]

    @cached_property
    def recommended(self) -> Outcome:
        return self.by_id[self.comparison.recommended]

    @property
    def fitted(self) -> list[Outcome]:
        """Those that can predict new rows."""
        return [outcome for outcome in self.succeeded if not outcome.given]

    @property
    def best_fitted(self) -> Outcome | None:
        return self.recommended if self.recommended in self.fitted else max(self.fitted, key=self.merit, default=None)

    @property
    def shown(self) -> list[Outcome]:
        """The candidates, and the baseline unless it is one of them."""
        has_baseline = any(outcome.is_constant for outcome in self.outcomes)
        return list(self.outcomes) if has_baseline else [*self.outcomes, self.baseline]

    @property
    def usable(self) -> list[Outcome]:
        """Those that pages and reports can be about."""
        return self.shown

    @property
    def scored(self) -> list[Outcome]:
        """Those that are shown and did not fail, and the naive forecasts."""
        return [outcome for outcome in (*self.shown, *self.naive) if not outcome.error]

    @property
    def ranked(self) -> list[Outcome]:
        """The recommended one, the other candidates by merit, and then the yardsticks."""
        outcomes = [
            *sorted(self.outcomes, key=self.merit, reverse=True),
            *self.naive,
            *self.shown[len(self.outcomes) :],
        ]
        return sorted(outcomes, key=lambda outcome: outcome is not self.recommended)

    def interval(self, outcome: Outcome, metric: str) -> Interval:
        return self.verdicts[outcome.id].intervals.get(metric, Interval(None))

    def beats_baseline(self, outcome: Outcome) -> bool:
        pair = self.comparison.of(outcome.id, self.baseline.id)
        return pair is not None and pair.conclusion == "better"

    def foundation(self, outcome: Outcome) -> RestsOn | None:
        """What this candidate's score rests on, if that was worked out."""
        own = (one for one in self.rests_on if list(one.inputs) == outcome.candidate.columns)
        return next(own, None) if outcome in self.fitted and not outcome.is_constant else None

    def with_and_without(self, outcome: Outcome, metric: str) -> tuple[float | None, float | None]:
        """Its figure, and an estimate of that figure without the columns that it rests on."""

        def figure(one: Outcome) -> float | None:
            tenth = self.verdicts[one.id].top_tenth
            return tenth.found.estimate if metric == TOP_TENTH and tenth else one.estimate(metric)

        found, own, blind = self.foundation(outcome), figure(outcome), figure(self.baseline)
        if found is None or own is None or blind is None:
            return own, None
        return own, found.estimate_without(self, outcome, metric, own, blind)

    def has_warning(self, code: str) -> bool:
        return any(warning.code == code for warning in self.warnings)

    def rival(self, name: str) -> Outcome:
        """A candidate or a naive forecast."""
        named = (outcome for outcome in self.naive if name_key(name) in (name_key(outcome.name), outcome.id))
        return next(named, None) or self.outcome(name)

    def outcome(self, name: str | None) -> Outcome:
        """The candidate with this name, number or model, or the one that is recommended."""
        if name is None:
            return self.recommended
        for number, outcome in enumerate(self.usable, 1):
            if name_key(name) in (name_key(outcome.name), str(number), str(outcome.candidate.model)):
                if outcome.error:
                    raise UserError(f"{outcome.name} failed: {outcome.error}")
                return outcome
        names = quoted(outcome.name for outcome in self.usable)
        raise UserError(f'There is no candidate "{name}".', f"They are {names}.")
