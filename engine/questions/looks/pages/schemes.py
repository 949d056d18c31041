"""Every candidate under several schemes. The sentences are worked out from the figures as they are shown."""

from collections import defaultdict
from dataclasses import astuple, dataclass, replace
from functools import cached_property

from engine.base.wording import listed
from engine.explain.run import SchemeTest
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.metrics import METRICS, Metric
from engine.methods.splits.schemes import SCHEMES, SHUFFLED_FOLDS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.focus import Focus, metric_axis, metric_cell, metric_heading, spanned
from engine.pages.standing.answer import span_words
from engine.pages.standing.compare import names_of
from engine.validation.scores import Outcome


def schemes_page(focus: Focus) -> list[Block]:
    if not (tests := focus.run.tests_under(focus.presentation.schemes)):
        return []
    grid = _Grid(focus, tests, METRICS[focus.metric or focus.result.metric.name])
    return [Text(grid.sentences()), grid.listing(), *grid.chart(), *grid.notes()]


def _within(test: SchemeTest) -> str:
    """Its name, inside a sentence."""
    return "the " * (test.scheme == "loo") + SCHEMES[test.scheme].label.lower()


@dataclass(frozen=True)
class _Grid:
    focus: Focus
    tests: list[SchemeTest]  # The study's own is first.
    metric: Metric

    @cached_property
    def _candidates(self) -> list[Outcome]:
        return [one for one in self.focus.result.ranked if one in self.focus.result.succeeded]

    def _interval(self, test: SchemeTest, outcome: Outcome) -> Interval:
        return test.interval(outcome, self.metric.name)

    def _estimates(self, test: SchemeTest) -> dict[Outcome, float]:
        found = {one: self._interval(test, one).estimate for one in self._candidates}
        return {one: estimate for one, estimate in found.items() if estimate is not None}

    @cached_property
    def _more_digits(self) -> int:
        intervals = (self._interval(test, one) for test in self.tests for one in self._candidates)
        own, best = self._estimates(self.tests[0]), self.focus.result.recommended
        pairs = [(own.get(best), own.get(one)) for one in self._beaten]  # A lead that is called clear must show.
        return max(self.metric.digits_to_tell_apart(*figures) for figures in (*map(astuple, intervals), *pairs))

    @cached_property
    def _beaten(self) -> list[Outcome]:
        result = self.focus.result
        worse = [one for one in self._candidates if result.comparison.against_best(one.id) == "worse"]
        return worse if self.metric is result.metric else []

    def _shown(self, value: float | None) -> str:
        return self.metric.show(value, self._more_digits)

    def _titles(self) -> list[str]:
        return [SCHEMES[test.scheme].label + " (yours)" * (not place) for place, test in enumerate(self.tests)]

    def listing(self) -> Listing:
        result, metric, rows = self.focus.result, self.metric, list[list[Cell]]()
        for outcome in (*self._candidates, *result.shown[len(result.outcomes) :]):
            if any(outcome.id in test.intervals for test in self.tests):
                found = [self._interval(test, outcome) for test in self.tests]
                rows.append([outcome.name, *(metric_cell(metric, one.estimate, self._more_digits) for one in found)])
                rows.append(["95% interval", *(span_words(metric, one, self._more_digits) for one in found)])
        title = f"{metric_heading(metric, self.focus.unit)} of each candidate under each scheme"
        tips = ["A model with its encoder and inputs.", *(SCHEMES[test.scheme].advice for test in self.tests)]
        return Listing(title, ["Candidate", *self._titles()], rows, tips, faint_rows=range(1, len(rows), 2))

    def chart(self) -> list[Chart]:
        series, count = [], len(self._candidates)
        for place, outcome in enumerate(self._candidates):
            found = {at: self._interval(test, outcome) for at, test in enumerate(self.tests)}
            drawn = {at: astuple(one) for at, one in found.items() if one.estimate is not None}
            if drawn:
                aside = (place - (count - 1) / 2) * min(0.22, 0.75 / count)
                ranges = spanned("ranges", list(drawn.values()))
                series.append(replace(ranges, y=[at + aside for at in drawn], label=outcome.name, colour=place))
        axes = metric_axis(self.metric, self.focus.unit), Axis(names=self._titles())
        caption = "The lines are 95% intervals."
        return [Chart("Estimates under each scheme", *axes, series, caption, is_wide=True)] if series else []

    def sentences(self) -> str:
        if not self._estimates(self.tests[0]):
            return f"No candidate has a figure for {self.metric.label} under your own scheme."
        if not any(map(self._estimates, self.tests[1:])):
            return "Only your own scheme has figures here."
        return " ".join(filter(None, (self._leak(), self._winners(), self._luck(), self._agreement())))

    def _winners(self) -> str:
        """Candidates whose figures read the same are level. A scheme that lacks one of them has no winner."""
        metric, wins = self.metric, defaultdict[tuple[Outcome, ...], list[SchemeTest]](list)
        whole = [test for test in self.tests if len(self._estimates(test)) == len(self._candidates)]
        if not (metric.direction and self._candidates[1:] and whole):
            return ""
        for test in whole:
            estimates = self._estimates(test)
            best = self._shown(max(estimates.values(), key=lambda estimate: estimate * metric.direction))
            wins[tuple(one for one, estimate in estimates.items() if self._shown(estimate) == best)].append(test)
        every = "every scheme here" if whole == self.tests else listed(map(_within, whole))
        always = [one for one in self._candidates if all(one in winners for winners in wins)]
        if len(always) == len(self._candidates):
            return f"The candidates have the same {metric.label} under {every}."
        if always:
            has = "has" if len(always) == 1 else "have"
            level = ", alone or level with another" * (len(wins) > 1)
            return f"{names_of(always)} {has} the best {metric.label} under {every}{level}."
        parts = (f"{names_of(list(winners))} under {listed(map(_within, tests))}" for winners, tests in wins.items())
        return f"The best {metric.label} depends on the scheme: {'; '.join(parts)}."

    def _luck(self) -> str:
        """Overlapping intervals say nothing of a difference on the same rows, so this comes from the paired test."""
        result = self.focus.result
        others = [one for one in self._candidates if one is not result.recommended]
        if self.metric is not result.metric or not others:
            return ""
        if not any(pair.conclusion in ("better", "worse") for pair in result.comparison.between):
            return "By your own scheme, no candidate is clearly better than another."
        if not (worse := self._beaten):
            return f"By your own scheme, {names_of([result.recommended])} is not clearly better than any other."
        beaten = "the others" if worse == others and others[1:] else names_of(worse)
        return f"By your own scheme, {names_of([result.recommended])} is clearly better than {beaten}."

    def _side(self, test: SchemeTest, outcome: Outcome) -> str:
        """On which side of its own scheme's interval this figure lies, if on either."""
        own, estimate = self._interval(self.tests[0], outcome), self._interval(test, outcome).estimate
        if estimate is None or own.low is None or own.high is None:
            return ""
        nearest = min(max(estimate, own.low), own.high)
        below, above = {-1: ("better", "worse"), 1: ("worse", "better"), 0: ("lower", "higher")}[self.metric.direction]
        return "" if self._shown(nearest) == self._shown(estimate) else above if estimate > nearest else below

    def _agreement(self) -> str:
        own, apart = self.tests[0], defaultdict[tuple[str, tuple[Outcome, ...]], list[SchemeTest]](list)
        if any(self._interval(own, one).low is None for one in self._candidates):
            return ""
        for test in self.tests[1:]:
            sides = {one: self._side(test, one) for one in self._candidates}
            for side in filter(None, dict.fromkeys(sides.values())):
                apart[side, tuple(one for one in sides if sides[one] == side)].append(test)
        if not apart:
            whose = "the same candidate's" if self._candidates[1:] else "the"
            return f"Every figure lies within {whose} interval under your own scheme."
        sentences = []
        for (side, outcomes), tests in apart.items():
            is_all = len(outcomes) == len(self._candidates) > 1
            who = "every candidate" if is_all else names_of(list(outcomes))
            scores, its = ("score", "their intervals") if outcomes[1:] and not is_all else ("scores", "its interval")
            sentences.append(f"Under {listed(map(_within, tests))}, {who} {scores} {side} than {its} under yours.")
        if not SCHEMES[own.scheme].is_random:
            sentences.append("The others hold rows out at random, which answers another question, so go by yours.")
        elif any(test.scheme == "holdout" for tests in ([own], *apart.values()) for test in tests):
            sentences.append("One holdout tests few of the rows, so it owes most to luck.")
        return " ".join(sentences)

    def _leak(self) -> str:
        """The other schemes show what such a leak costs, but the leave-one-out test can reward it."""
        ids = [id for test in self.tests if test.scheme == "loo" for id in test.leaking]
        words = f"Beware: {names_of([one for one in self._candidates if one.id in ids])} can read the target off the "
        return f"{words}codes. That fools the leave-one-out test, whose figures may then be far too good." * bool(ids)

    def notes(self) -> list[Text]:
        result, naming, notes = self.focus.result, self.focus.naming, []
        for title, test in zip(self._titles(), self.tests):
            lacking = defaultdict[str, list[Outcome]](list)
            for candidate, reason in test.gaps:
                lacking[reason].append(result.by_id[candidate])
            words = [f"By {test.settings}."] * bool(test.settings)
            if words and result.study.scheme.keeps_copies and test.scheme not in SHUFFLED_FOLDS:
                words.append("Copies of a row may fall on both sides, which flatters the figures.")
            words += [f"No figure for {names_of(outcomes)}. {reason}" for reason, outcomes in lacking.items()]
            notes += [Text(naming.in_text(" ".join(words)), "quiet", title)] * bool(words)
        if self.metric.rests_on_guesses and result.threshold is not None:
            notes.append(Text("These figures give each row its likeliest class, and do not use your cut-off.", "quiet"))
        return notes
