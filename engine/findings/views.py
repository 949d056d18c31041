"""Views of the estimate itself: other schemes, fold counts and sample sizes, and the encoding done wrongly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.findings.assessment import plan_study
from engine.findings.intervals import intervals
from engine.methods.codes import Training, fit_codes
from engine.methods.metrics import Metric
from engine.methods.schemes import SCHEMES
from engine.methods.splits import Listed, Thinned
from engine.methods.views import VIEWS
from engine.progress import Progress, Watcher, unwatched
from engine.study import Candidate, Choice, Scheme, Study
from engine.tables.table import Table
from engine.validation.cost import total_seconds
from engine.validation.evaluation import evaluate
from engine.validation.inputs import Input
from engine.validation.planning import Plan, make_recipe
from engine.validation.result import Outcome, Point, Result, View
from engine.validation.runners import Machines
from engine.wording import duration, name_key, percent, quoted, unused_name

_FEW_SPLITS = 10
_LONGEST_ASIDE = 120  # Seconds of work that one scheme may take in a side-by-side view.


def with_view(
    table: Table,
    result: Result,
    name: str,
    outcome: Outcome,
    machines: Machines | None = None,
    watch: Watcher = unwatched,
) -> Result:
    """The result with this view of this candidate among its views."""
    if any((view.name, view.candidate) == (name, outcome.name) for view in result.views):
        return result
    bench = _Bench(table, result, outcome, VIEWS[name].label, machines, watch)
    summary, points = _MAKERS[name](bench)
    return replace(result, views=(*result.views, View(name, outcome.name, bench.metric.name, summary, tuple(points))))


def plan_few_splits(table: Table, study: Study) -> Plan:
    """The study's first few splits, or k-fold where its own are single rows or bootstrap samples."""
    if study.scheme.name in ("loo", "bootstrap") or (
        SCHEMES[study.scheme.name].is_random and (study.scheme.folds or 0) > _FEW_SPLITS
    ):
        study = replace(study, scheme=Scheme("stratified" if study.positive else "kfold"))
    plan = plan_study(table, study)
    if len(plan.splits) <= _FEW_SPLITS:
        return plan
    sides = [(plan.splits[index].train, plan.splits[index].test) for index in range(_FEW_SPLITS)]
    return replace(
        plan, splits=Listed(len(plan.dataset), study.seed, sides, _FEW_SPLITS if plan.splits.per_pass > 1 else 1)
    )


@dataclass(frozen=True)
class _Bench:
    table: Table
    result: Result
    outcome: Outcome
    stage: str
    machines: Machines | None
    watch: Watcher

    @property
    def candidate(self) -> Candidate:
        return self.outcome.candidate

    @property
    def metric(self) -> Metric:
        return self.result.metric

    def plan(self, scheme: Scheme) -> Plan:
        return plan_study(self.table, replace(self.result.study, scheme=scheme))

    def measure(self, plans: Sequence[tuple[str, float, Plan]], at_own_size: bool = False) -> list[Point]:
        """The intervals are for a fit on the whole table, or with `at_own_size` for one on each plan's rows."""
        points = []
        for number, (label, position, plan) in enumerate(plans):

            def watch(progress: Progress, number: int = number) -> None:
                self.watch(Progress(self.stage, 100 * number + 100 * progress.done // progress.total, 100 * len(plans)))

            result = evaluate(plan, [self.candidate], self.machines, watch)
            result = replace(result, training_share=1.0) if at_own_size else result
            points.append(self.point(label, position, result, result.best))
        return points

    def point(self, label: str, position: float, result: Result, outcome: Outcome) -> Point:
        interval = intervals(result, outcome)[self.metric.name]
        return Point(label, position, interval.estimate, interval.low, interval.high)

    def span(self, points: list[Point]) -> str:
        estimates = [point.estimate for point in points if point.estimate is not None] or [float("nan")]
        return f"{self.metric.label} runs from {self.metric.show(min(estimates))} to {self.metric.show(max(estimates))}"


def _compare_schemes(bench: _Bench) -> tuple[str, list[Point]]:
    own = bench.result.study.scheme
    plans: list[tuple[str, float, Plan]] = []
    left_out = ""
    for method in SCHEMES:
        if method.name != own.name and method.is_random:
            plan = bench.plan(Scheme(method.name))
            seconds = total_seconds(
                plan.dataset, plan.splits, [make_recipe(plan.dataset, bench.candidate)], plan.study.tune, 1
            )
            if seconds > _LONGEST_ASIDE and plan.study.scheme.repeats not in (None, 1):
                plan = bench.plan(Scheme(method.name, repeats=10))
            elif seconds > _LONGEST_ASIDE and method.name == "loo":
                left_out = f" Leave-one-out is not shown: it would take about {duration(seconds)}."
                continue
            plans.append((method.label, float(len(plans) + 1), plan))
    points = [bench.point(f"{SCHEMES[own.name].label} (yours)", 0, bench.result, bench.outcome), *bench.measure(plans)]
    return f"Across the schemes, the estimated {bench.span(points)}.{left_out}", points


def _fold_curve(bench: _Bench) -> tuple[str, list[Point]]:
    own = bench.result.study.scheme
    scheme = own if own.folds else Scheme("stratified" if bench.result.classes else "kfold")
    dataset = bench.plan(scheme).dataset
    most = int(dataset.groups.max()) + 1 if dataset.groups is not None else len(dataset)
    if dataset.time_rank is not None:
        most = int(dataset.time_rank.max()) // (1 + (own.gap or 0))
    counts = sorted({min(folds, max(most, 2)) for folds in (2, 3, 5, 10, 20)})
    points = bench.measure([(f"{folds} folds", folds, bench.plan(replace(scheme, folds=folds))) for folds in counts])
    return (
        f"From {counts[0]} to {counts[-1]} folds, the estimated {bench.span(points)}. Fewer folds train on fewer rows.",
        points,
    )


def _learning_curve(bench: _Bench) -> tuple[str, list[Point]]:
    plan = plan_few_splits(bench.table, bench.result.study)
    rows = sum(len(split.train) for split in plan.splits) / len(plan.splits)
    fewest = max(8, dict(bench.candidate.model.parameters).get("n_neighbors", 0) + 2)
    shares = [share for share in (0.1, 0.25, 0.5, 0.75) if share * rows >= fewest] + [1.0]
    thinned = [
        replace(plan, splits=Thinned(len(plan.dataset), plan.study.seed, plan.splits, share)) for share in shares
    ]
    points = bench.measure(
        [(f"{round(share * rows):,} rows", round(share * rows), one) for share, one in zip(shares, thinned)],
        at_own_size=True,
    )
    half, whole = (points[shares.index(share)].estimate if share in shares else None for share in (0.5, 1.0))
    if not half or whole is None:
        return "There are too few rows to tell whether more would help.", points
    gain = (whole - half) * bench.metric.direction / abs(half)
    change = (
        f"going from half the training rows to all of them took the {bench.metric.label} "
        f"from {bench.metric.show(half)} to {bench.metric.show(whole)}"
    )
    if gain > 0.02:
        return f"More rows would probably help: {change}, {percent(gain)} better.", points
    return f"More rows would probably help little: {change}.", points


def _audit(bench: _Bench) -> tuple[str, list[Point]]:
    """The same model and the same encoder, inside each split and on the whole table first."""
    plan, metric = bench.plan(bench.result.study.scheme), bench.metric
    recipe = make_recipe(plan.dataset, bench.candidate)
    audited = [one for one, encoder in recipe.inputs if encoder]
    if not audited:
        return "This candidate has no categories among its inputs, so encoding cannot flatter it.", []
    is_own = recipe.encoded_by("loo") == audited
    encoder = bench.candidate.encoder if bench.candidate.encoder.name == "loo" else Choice("loo")
    candidate = replace(bench.candidate, encoder=encoder)
    honest = bench.result if is_own else evaluate(plan, [candidate], bench.machines, bench.watch)
    leaky = evaluate(_encoded_first(plan, audited, encoder), [candidate], bench.machines, bench.watch)
    points = [
        bench.point("Codes from inside each split (honest)", 0, honest, bench.outcome if is_own else honest.best),
        bench.point("Codes from the whole table first", 1, leaky, leaky.best),
    ]
    inside, outside = (metric.show(point.estimate) for point in points)
    summary = (
        f"With leave-one-out codes for {quoted((one.name for one in audited), 4)}, encoding the whole table first "
        f"would have claimed {metric.label} {outside}; the same codes from inside each split give {inside}."
    )
    if is_own:
        return summary, points
    own = bench.point("Your own encoding (honest)", 2, bench.result, bench.outcome)
    return f"{summary} Your own encoding, also inside each split, gives {metric.show(own.estimate)}.", [*points, own]


def _encoded_first(plan: Plan, audited: list[Input], encoder: Choice) -> Plan:
    dataset = plan.dataset
    training, taken = Training(dataset.targets, plan.study.seed), set(map(name_key, dataset.values))
    values, stand_ins = dict(dataset.values), {}
    for one in audited:
        lines = fit_codes(encoder, one.name, values[one.name], one.size, training).of_training_rows
        stand_ins[one] = [Input(unused_name(f"{one.name} code", taken)) for _ in lines]
        values |= {stand_in.name: line for stand_in, line in zip(stand_ins[one], lines)}
    inputs = {
        feature: [new for one in old for new in stand_ins.get(one, [one])] for feature, old in dataset.inputs.items()
    }
    return replace(plan, dataset=replace(dataset, inputs=inputs, values=values))


_MAKERS: dict[str, Callable[[_Bench], tuple[str, list[Point]]]] = {
    "compare-schemes": _compare_schemes,
    "fold-curve": _fold_curve,
    "learning-curve": _learning_curve,
    "audit": _audit,
}
