"""The checks that run with every study. Each yields a Finding: one sentence and its remedy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.findings.comparison import compare
from engine.findings.intervals import FEWEST_FIRM_ROWS, Evidence, is_rough
from engine.findings.structure import find_copies, find_drift, find_giveaways, find_subjects
from engine.methods.metrics import METRICS
from engine.methods.schemes import SCHEMES
from engine.methods.splits import LeaveOneOut
from engine.study import Choice, Scheme, Study
from engine.validation.planning import Plan
from engine.validation.result import Finding, Result
from engine.validation.target import Target
from engine.wording import counted, listed, percent, quoted

LEAK_THRESHOLD = 2.0
_MANY_CANDIDATES = 5


def run_checks(plan: Plan, result: Result) -> tuple[Finding, ...]:
    """The gravest first."""
    checks = (
        _failures,
        _not_converged,
        _target_leak,
        _loo_leak,
        _duplicates,
        _dependence,
        _baseline,
        _classes,
        _unseen,
        _unstable,
        _caveats,
    )
    return tuple(finding for check in checks for finding in check(plan, result))


def _target(result: Result) -> Target:
    return Target(result.actual, result.classes, result.positive)


def _without(study: Study, names: list[str]) -> Study:
    sets = (tuple(feature for feature in features if not set(feature) & set(names)) for features in study.feature_sets)
    return replace(study, feature_sets=tuple(sets))


def _failures(_: Plan, result: Result) -> Iterator[Finding]:
    for outcome in result.outcomes:
        if outcome.error:
            yield Finding("candidate-failed", f"{outcome.name} failed: {outcome.error}")


def _not_converged(_: Plan, result: Result) -> Iterator[Finding]:
    if stuck := [outcome.name for outcome in result.succeeded if not outcome.converged]:
        yield Finding(
            "not-converged",
            f"The fit of {listed(stuck, 4)} stopped before it had converged, so its figures are for an unfinished fit.",
            "Raise its penalty, or leave out inputs that nearly repeat each other.",
        )


def _target_leak(plan: Plan, result: Result) -> Iterator[Finding]:
    study = plan.study
    for name in find_giveaways([plan.table.column(name) for name in study.input_columns], result.rows, _target(result)):
        yield Finding(
            "target-leak",
            f'"{name}" alone predicts "{study.target}" almost perfectly, so it may give the answer away.',
            "Leave it out unless it is really known before the outcome is.",
            "Leave it out",
            _without(study, [name]),
        )


def _loo_leak(plan: Plan, result: Result) -> Iterator[Finding]:
    if leaking := [outcome.name for outcome in result.succeeded if outcome.leak_ratio > LEAK_THRESHOLD]:
        encoders = tuple(dict.fromkeys((*plan.study.encoders, Choice("target"))))
        yield Finding(
            "loo-leak",
            f"{listed(leaking, 4)} can read the target off the leave-one-out codes in training, "
            f"which fails on new rows.",
            "Use the cross-fitted target encoder.",
            "Add the safe encoder",
            replace(plan.study, encoders=encoders),
        )


def _duplicates(plan: Plan, result: Result) -> Iterator[Finding]:
    copy_of = find_copies(plan.table, result.rows)
    if copy_of is None:
        return
    exposed = np.bincount(copy_of)[copy_of] > 1
    if not isinstance(plan.splits, LeaveOneOut):
        exposed[:] = False
        for index in range(min(len(plan.splits), 10)):
            split = plan.splits[index]
            exposed[split.test] |= np.isin(copy_of[split.test], copy_of[split.train])
    if exposed.any():
        examples = listed(plan.table.sheet_rows[result.rows[copy_of == copy_of[exposed.argmax()]]], 3)
        yield Finding(
            "duplicate-rows",
            f"{counted(int(exposed.sum()), 'tested row')} had an exact copy among the training rows "
            f"(rows {examples}, for one), which flatters the score.",
            "Remove the copies, or group the folds by whatever they share.",
        )


def _dependence(plan: Plan, result: Result) -> Iterator[Finding]:
    study = plan.study
    if not SCHEMES[study.scheme.name].is_random:
        return
    if group := find_subjects(plan.table, result.rows, _target(result), study.target):
        yield Finding(
            "grouped-rows",
            f'Rows with the same "{group}" are alike and fall on both sides of a split, '
            f"so the score holds only for ones already seen.",
            f'To predict new ones, group the folds by "{group}".',
            "Group the folds",
            replace(study, scheme=Scheme("group", group=group)),
        )
    if time := find_drift(plan.table, result.rows, _target(result), study.target):
        yield Finding(
            "time-order",
            f'"{study.target}" drifts over "{time}", and random splits let the model see the future.',
            "To forecast, test in time order.",
            "Test in time order",
            replace(study, scheme=Scheme("time", time=time)),
        )


def _baseline(_: Plan, result: Result) -> Iterator[Finding]:
    differences = compare(result).against_baseline
    if differences and all(one.verdict != "better" for one in differences):
        guess = "the usual share of each class" if result.classes else "the mean"
        yield Finding(
            "no-better-than-baseline",
            f"No candidate is clearly better than always guessing {guess}.",
            "Look for more telling inputs, or more rows.",
        )


def _classes(plan: Plan, result: Result) -> Iterator[Finding]:
    if not result.classes:
        return
    counts = np.bincount(result.actual)
    folds = 5 if isinstance(plan.splits, LeaveOneOut) or plan.splits.per_pass == 1 else plan.splits.per_pass
    if rare := [
        f'"{label}" ({counted(int(count), "row")})' for label, count in zip(result.classes, counts) if count < folds
    ]:
        yield Finding(
            "rare-class",
            f"Too few rows of class {listed(rare, 4)} for every split to train and test on it, "
            f"so its figures are unreliable.",
            "Merge it with another class, use fewer folds, or collect more rows.",
        )
    if counts.max() >= 0.8 * counts.sum():
        yield Finding(
            "imbalance",
            f'{percent(counts.max() / counts.sum())} of the rows are "{result.classes[counts.argmax()]}", '
            f"so accuracy looks good even for a blind guess.",
            "Judge by recall, precision and AUC.",
        )


def _unseen(plan: Plan, result: Result) -> Iterator[Finding]:
    dataset, splits = plan.dataset, plan.splits
    names = list(dict.fromkeys(name for outcome in result.succeeded for name in outcome.encoders))
    # Enough splits to test a few thousand rows.
    tried = [] if isinstance(splits, LeaveOneOut) else [splits[0]]
    if tried:
        tried += [splits[index] for index in range(1, min(len(splits), 20, 3_000 // len(tried[0].test)))]
    shares = {}
    for name in names:
        levels = dataset.values[name]
        size = levels.max() + 1
        unseen = [np.bincount(levels[split.train], minlength=size)[levels[split.test]] == 0 for split in tried]
        shares[name] = float(np.mean(np.concatenate(unseen) if tried else np.bincount(levels)[levels] == 1))
    if often := [name for name in names if shares[name] >= 0.05]:
        yield Finding(
            "unseen-categories",
            f"Up to {percent(max(shares.values()))} of the tested rows have a category "
            f"of {quoted(often, 4)} that training never saw.",
            "Those rows get an average code; merge rare categories, or leave the column out.",
        )


def _unstable(_: Plan, result: Result) -> Iterator[Finding]:
    best, name = result.best, "accuracy" if result.classes else "rmse"
    folds = best.figures[name].folds
    if folds is None or len(folds) < 3:
        return
    if (
        folds.std(ddof=1) > (0.15 if result.classes else 0.5 * folds.mean())
        and np.ptp(folds) > 1e-9 * result.actual.std()
    ):
        show = METRICS[name].show
        yield Finding(
            "unstable",
            f"The {METRICS[name].label} of {best.name} swings from {show(folds.min())} "
            f"to {show(folds.max())} between splits.",
            "Go by the interval, and look at the worst-predicted rows for outliers.",
        )


def _caveats(_: Plan, result: Result) -> Iterator[Finding]:
    if len(result.succeeded) >= _MANY_CANDIDATES:
        yield Finding(
            "winner-optimistic",
            f"The best of {len(result.succeeded)} candidates was partly lucky, so its score is optimistic.",
            "Confirm it on rows that played no part in the choice.",
        )
    if is_rough(result):
        parts = Evidence.of(result).parts
        cause = (
            counted(len(result.actual), "row")
            if len(result.actual) < FEWEST_FIRM_ROWS
            else counted(parts, "independent test case")
        )
        yield Finding(
            "rough-interval", f"With only {cause}, the intervals are rough.", "Treat them as a guide, not a promise."
        )
    if result.classes and result.study.scheme.name == "loo":
        yield Finding(
            "pooled-auc",
            "Under leave-one-out the AUC is pessimistic, "
            "because holding a row out always makes its own class rarer in training.",
            "Use stratified k-fold for the AUC.",
        )
