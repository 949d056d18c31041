"""Closer looks at the estimate: other schemes, fold counts and sample sizes, and the encoding done wrongly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from engine.base.errors import UserError
from engine.base.progress import Watcher, in_parts
from engine.base.wording import duration, percent, quoted
from engine.explain.run import Look, Point, Run, SchemeTest, span_of
from engine.findings.checks.leakage import reading_their_codes
from engine.findings.result import Result
from engine.findings.uncertainty.intervals import Interval, intervals
from engine.methods.inputs.codes import Training
from engine.methods.inputs.plain import Input
from engine.methods.looks import LOOKS
from engine.methods.models.catalogue import model_of
from engine.methods.splits.schemes import SCHEMES, describe_scheme
from engine.methods.splits.splitters import Thinned
from engine.planning.defaults import shuffled_scheme
from engine.planning.making import with_few_splits, with_scheme
from engine.planning.plan import Plan
from engine.study.choices import Choice, Scheme
from engine.validation.cost import total_seconds
from engine.validation.evaluation import evaluate
from engine.validation.pace import measured_pace
from engine.validation.runners import Machines
from engine.validation.scores import Outcome, Scores

_LONGEST_ASIDE = 40  # Seconds of work that one scheme may take in a side-by-side look.
_FEW_REPEATS = 10


def scheme_tests(names: Sequence[str], plan: Plan, run: Run, machines: Machines, watch: Watcher) -> list[SchemeTest]:
    """Every candidate that the run finished, under the schemes of these names."""
    result, stored = run.result, {test.scheme: test for test in run.scheme_tests}
    plan = replace(plan, candidates=[outcome.candidate for outcome in result.succeeded])
    tests, to_make = {}, {}
    for name in names:
        if name == result.study.scheme.name:
            tests[name] = _tested(result, lambda outcome: result.verdicts[outcome.id].intervals, {})
            continue
        try:
            scheme = Scheme(name, keeps_copies=result.study.scheme.keeps_copies)
            own, gaps = _affordable(with_scheme(plan, scheme), machines.cores)
        except UserError as error:
            own, gaps = replace(plan, candidates=[]), dict.fromkeys((one.id for one in plan.candidates), error.message)
        settings = describe_scheme(own.study.scheme) if own.candidates else ""
        tests[name] = SchemeTest(name, settings, {}, tuple(gaps.items())).keeping(stored.get(name))
        if lacking := [one for one in own.candidates if one.id not in tests[name].intervals]:
            to_make[name] = replace(own, candidates=lacking)
    sizes = [total_seconds(own, machines.cores, measured_pace) for own in to_make.values()]
    for (name, own), part in zip(to_make.items(), in_parts(watch, sizes, [SCHEMES[name].label for name in to_make])):
        gaps = dict(tests[name].gaps)
        try:
            scores = evaluate(own, machines, part)
            gaps |= {one.id: one.error for one in scores.outcomes if one.error}
            tests[name] = _tested(scores, partial(intervals, scores), gaps).keeping(tests[name])
        except UserError as error:
            gaps |= dict.fromkeys((one.id for one in own.candidates), error.message)
            tests[name] = replace(tests[name], gaps=tuple(gaps.items()))
    return [test.keeping(stored.get(name)) for name, test in tests.items()]


def _tested(scores: Scores, figures: Callable[[Outcome], dict[str, Interval]], gaps: dict[str, str]) -> SchemeTest:
    found, scheme = {one.id: figures(one) for one in (*scores.succeeded, scores.baseline)}, scores.study.scheme
    leaking = tuple(outcome.id for outcome in reading_their_codes(scores))
    return SchemeTest(scheme.name or "", describe_scheme(scheme), found, tuple(gaps.items()), leaking)


def _affordable(plan: Plan, cores: int) -> tuple[Plan, dict[str, str]]:
    """With fewer repeats or, under leave-one-out, without its slowest candidates. Also why each of those is gone."""
    scheme, gaps = plan.study.scheme, {}
    if scheme.repeats not in (None, 1) and total_seconds(plan, cores=1) > _LONGEST_ASIDE:
        return with_scheme(plan, replace(scheme, repeats=_FEW_REPEATS)), {}
    seconds = {one: total_seconds(replace(plan, candidates=[one]), cores=1) for one in plan.candidates}
    while scheme.name == "loo" and sum(seconds.values()) > _LONGEST_ASIDE:
        slowest = max(seconds, key=seconds.__getitem__)
        time = duration(seconds.pop(slowest) / cores)
        gaps[slowest.id] = f"It would take about {time}. To have it, choose that scheme for a run."
    return replace(plan, candidates=list(seconds)), gaps


def take_look(name: str, plan: Plan, result: Result, outcome: Outcome, machines: Machines, watch: Watcher) -> Look:
    trials = _Trials(replace(plan, candidates=[outcome.candidate]), result, outcome, name, machines, watch)
    summary, points = _MAKERS[name](trials)
    return Look(name, outcome.id, result.metric.name, summary, tuple(points))


@dataclass(frozen=True)
class _Trials:
    """Tries one candidate of a result under other plans."""

    plan: Plan
    result: Result
    outcome: Outcome
    look: str
    machines: Machines
    watch: Watcher

    def measure(self, plans: Sequence[tuple[str, float, Plan]], at_own_size: bool = False) -> list[Point]:
        """The intervals are for a fit on the whole table, or with `at_own_size` for one on each plan's rows."""
        points, sizes = [], [total_seconds(plan, self.machines.cores) for _, _, plan in plans]
        watchers = in_parts(self.watch, sizes, [LOOKS[self.look].label] * len(plans))
        for (label, position, plan), watch in zip(plans, watchers):
            scores = evaluate(plan, self.machines, watch)
            scores = replace(scores, training_share=1.0) if at_own_size else scores
            points.append(_point(label, position, intervals(scores, scores.top)[self.result.metric.name]))
        return points

    def own_point(self, label: str, position: float) -> Point:
        return _point(label, position, self.result.interval(self.outcome, self.result.metric.name))


def _point(label: str, position: float, interval: Interval) -> Point:
    return Point(label, position, interval.estimate, interval.low, interval.high)


def _fold_curve(trials: _Trials) -> tuple[str, list[Point]]:
    own = trials.plan.study.scheme
    plan = trials.plan if own.folds else with_scheme(trials.plan, shuffled_scheme(trials.plan.study))
    dataset, scheme = plan.dataset, plan.study.scheme
    most = int(dataset.groups.max()) + 1 if dataset.groups is not None else len(dataset)
    if dataset.time_rank is not None:
        most = int(dataset.time_rank.max()) // (1 + (own.gap or 0))
    counts = sorted({min(folds, max(most, 2)) for folds in (2, 3, 5, 10, 20)})
    plans = [(f"{folds} folds", folds, with_scheme(plan, replace(scheme, folds=folds))) for folds in counts]
    points = trials.measure(plans)
    span = span_of(points, trials.result.metric)
    return f"From {counts[0]} to {counts[-1]} folds, {span}. Fewer folds train on fewer rows.", points


def _learning_curve(trials: _Trials) -> tuple[str, list[Point]]:
    plan, candidate, metric = with_few_splits(trials.plan), trials.outcome.candidate, trials.result.metric
    rows = sum(len(split.train) for split in plan.splits) / len(plan.splits)
    fewest = max(8, model_of(candidate).rows_needed(candidate.model) + 2)
    shares = [share for share in (0.1, 0.25, 0.5, 0.75) if share * rows >= fewest] + [1.0]
    thinned = {share: Thinned(len(plan.dataset), plan.study.seed, plan.splits, share) for share in shares}
    plans = [(f"{round(at * rows):,} rows", round(at * rows), replace(plan, splits=thinned[at])) for at in shares]
    points = trials.measure(plans, at_own_size=True)
    half, whole = (points[shares.index(share)].estimate if share in shares else None for share in (0.5, 1.0))
    if not half or whole is None:
        return "There are too few rows to tell whether more would help.", points
    gain = (whole - half) * metric.direction / abs(half)
    change = f"going from half the training rows to all of them took the {metric.label} "
    change += f"from {metric.show(half)} to {metric.show(whole)}"
    if gain > 0.02:
        return f"More rows would probably help: {change}, {percent(gain)} better.", points
    return f"More rows would probably help little: {change}.", points


def _audit(trials: _Trials) -> tuple[str, list[Point]]:
    """The same model and the same encoder, inside each split and on the whole table first."""
    candidate, metric = trials.outcome.candidate, trials.result.metric
    recipe = trials.plan.recipe(candidate)
    audited = [input for input, encoder in recipe.inputs if encoder]
    if not audited:
        return "This candidate has no categories among its inputs, so encoding cannot flatter it.", []
    used = {encoder for _, encoder in recipe.inputs if encoder}
    encoder = next((encoder for _, encoder in recipe.inputs if encoder and encoder.name == "loo"), Choice("loo"))
    alike = replace(trials.plan.study, column_encoders=())
    plan = replace(trials.plan, study=alike, candidates=[replace(candidate, encoder=encoder)])
    honest = "Codes from inside each split (honest)"
    leaky = "Codes from the whole table first", 1, _encoded_first(plan, audited, encoder)
    if used == {encoder}:
        points, further = [trials.own_point(honest, 0), *trials.measure([leaky])], ""
    else:
        own = trials.own_point("Your own encoding (honest)", 2)
        points = [*trials.measure([(honest, 0, plan), leaky]), own]
        further = f" Your own encoding, also inside each split, gives {metric.show(own.estimate)}."
    inside, outside = (metric.show(point.estimate) for point in points[:2])
    summary = f"With leave-one-out codes for {quoted((input.name for input in audited), 4)}, encoding the whole table "
    summary += (
        f"first would have claimed {metric.label} {outside}; the same codes from inside each split give {inside}."
    )
    return summary + further, points


def _encoded_first(plan: Plan, audited: list[Input], encoder: Choice) -> Plan:
    dataset, values, stand_ins = plan.dataset, dict(plan.dataset.values), {}
    for input in audited:
        everything = Training(dataset.encoder_lines, plan.study.seed, weights=dataset.target.sizes_of(slice(None)))
        _, lines = input.fit(values[input], encoder, everything)
        assert lines is not None
        stand_ins[input] = [Input(input.name, input.sources) for _ in lines]
        values |= zip(stand_ins[input], lines)
    inputs = {key: [new for old in made for new in stand_ins.get(old, [old])] for key, made in dataset.inputs.items()}
    return replace(plan, dataset=replace(dataset, inputs=inputs, values=values))


_MAKERS: dict[str, Callable[[_Trials], tuple[str, list[Point]]]] = {
    "fold-curve": _fold_curve,
    "learning-curve": _learning_curve,
    "audit": _audit,
}
