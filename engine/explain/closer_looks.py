"""Closer looks at the estimate: other schemes, fold counts and sample sizes, and the encoding done wrongly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.explain.run import Look, Point
from engine.findings.intervals import Interval, intervals
from engine.findings.result import Result
from engine.methods.codes import Training
from engine.methods.inputs import Input
from engine.methods.looks import LOOKS
from engine.methods.models import model_of
from engine.methods.schemes import SCHEMES, describe_scheme
from engine.methods.splits import Thinned
from engine.planning.defaults import shuffled_scheme
from engine.planning.making import with_few_splits, with_scheme
from engine.planning.plan import Plan
from engine.progress import Progress, Watcher
from engine.study import Choice, Scheme
from engine.validation.cost import total_seconds
from engine.validation.evaluation import evaluate
from engine.validation.runners import Machines
from engine.validation.scores import Outcome
from engine.wording import duration, percent, quoted

_LONGEST_ASIDE = 120  # Seconds of work that one scheme may take in a side-by-side look.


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
        points = []
        for number, (label, position, plan) in enumerate(plans):

            def watch(progress: Progress, number: int = number) -> None:
                done = 100 * number + 100 * progress.done // progress.total
                self.watch(Progress(LOOKS[self.look].label, done, 100 * len(plans)))

            scores = evaluate(plan, self.machines, watch)
            scores = replace(scores, training_share=1.0) if at_own_size else scores
            points.append(_point(label, position, intervals(scores, scores.best)[self.result.metric.name]))
        return points

    def own_point(self, label: str, position: float) -> Point:
        return _point(label, position, self.result.interval(self.outcome, self.result.metric.name))

    def span(self, points: list[Point]) -> str:
        metric, estimates = self.result.metric, [point.estimate for point in points if point.estimate is not None]
        lowest, highest = min(estimates, default=None), max(estimates, default=None)
        return f"the estimated {metric.label} runs from {metric.show(lowest)} to {metric.show(highest)}"


def _point(label: str, position: float, interval: Interval) -> Point:
    return Point(label, position, interval.estimate, interval.low, interval.high)


def _compare_schemes(trials: _Trials) -> tuple[str, list[Point]]:
    own, left_out = SCHEMES[trials.plan.study.scheme.name], ""
    plans: list[tuple[str, float, Plan]] = []
    for method in SCHEMES:
        if method is not own and method.is_random:
            plan = with_scheme(trials.plan, Scheme(method.name))
            seconds = total_seconds(plan, cores=1)
            if seconds > _LONGEST_ASIDE and plan.study.scheme.repeats not in (None, 1):
                plan = with_scheme(plan, Scheme(method.name, repeats=10))
            elif seconds > _LONGEST_ASIDE and method.name == "loo":
                left_out = f" Leave-one-out is not shown: it would take about {duration(seconds)}."
                continue
            plans.append((method.label, float(len(plans) + 1), plan))
    points = [trials.own_point(f"{own.label} (yours)", 0), *trials.measure(plans)]
    schemes = (plan.study.scheme for plan in (trials.plan, *(plan for _, _, plan in plans)))
    points = [replace(point, detail=describe_scheme(scheme)) for point, scheme in zip(points, schemes)]
    return f"Across the schemes, {trials.span(points)}.{left_out}", points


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
    return f"From {counts[0]} to {counts[-1]} folds, {trials.span(points)}. Fewer folds train on fewer rows.", points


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
    encoder = candidate.encoder if candidate.encoder.name == "loo" else Choice("loo")
    plan = replace(trials.plan, candidates=[replace(candidate, encoder=encoder)])
    honest = "Codes from inside each split (honest)"
    leaky = "Codes from the whole table first", 1, _encoded_first(plan, audited, encoder)
    if recipe.encoded_by("loo") == audited:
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
    "compare-schemes": _compare_schemes,
    "fold-curve": _fold_curve,
    "learning-curve": _learning_curve,
    "audit": _audit,
}
