"""Running a plan's splits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from engine.base.errors import UserError
from engine.base.progress import Progress, Watcher, unwatched
from engine.base.wording import counted, listed
from engine.fitting.bounds import needs_bounds
from engine.fitting.threads import limited_threads
from engine.methods.models.catalogue import BASELINE
from engine.methods.splits.splitters import FEW_SPLITS, Bootstrap, LeaveOneOut, Listed
from engine.planning.plan import Plan
from engine.validation.cost import seconds_per_split
from engine.validation.exact_loo import ExactLeaveOneOut, baseline_predictions, obstacle, spans_of_others
from engine.validation.known import keep_fits, twins_in
from engine.validation.loop import Workload, run_alone, run_batch
from engine.validation.reduction import Reduction, independent_parts
from engine.validation.runners import ALL_CORES, Machines, call_limited, lanes_for, on_threads, run_batches
from engine.validation.scores import UNFINISHED, Outcome, Scores
from engine.validation.turns import glimpse_of, in_turns, is_a_wait, shares_after, turn_sizes

_SECONDS_PER_BATCH = 0.01
_ROWS_PER_BATCH = 200_000  # Bounds the row numbers that a batch holds.
_STAGE = "Validating"


def evaluate(
    plan: Plan,
    machines: Machines = ALL_CORES,
    watch: Watcher = unwatched,
    on_early: Callable[[Scores], None] | None = None,
    known: Sequence[Scores] | None = None,
) -> Scores:
    """`on_early` is given the scores so far whenever some candidates have finished and others are yet to start.

    `known` has earlier scores on this table, and is only for a plan that is just as its study says. No candidate that
    is among them is fitted again, and the fits that are made are kept.
    """
    return _Evaluation(plan, machines, watch, known).run(on_early)


class _Evaluation:
    def __init__(self, plan: Plan, machines: Machines, watch: Watcher, known: Sequence[Scores] | None) -> None:
        self._plan, self._machines, self._watch, self._known = plan, machines, watch, known
        self._parts = independent_parts(plan.dataset)
        candidates = (*plan.candidates, BASELINE)
        self._reductions = [Reduction(plan, candidate, plan.recipe(candidate), self._parts) for candidate in candidates]
        self._outcomes = {one: Outcome(one.candidate, UNFINISHED) for one in self._reductions}
        self._first_split = np.full(len(plan.dataset), -1, np.int32)
        self._stage, self._before, self._size, self._total = _STAGE, 0.0, 1.0, 1.0  # Of the turn, and of them all.

    def run(self, on_early: Callable[[Scores], None] | None) -> Scores:
        *candidates, baseline = self._reductions
        self._take_over_known(candidates, baseline)
        turns = in_turns(self._plan, [one for one in candidates if self._outcomes[one].is_unfinished])
        if self._outcomes[baseline].is_unfinished:
            turns[0].append(baseline)
            if on_early and (glimpse := glimpse_of(self._plan, turns[0])):
                self._show(glimpse)
        turns = [turn for turn in turns if turn]
        sizes = [1.0] * len(turns) if self._watch is unwatched or not turns else turn_sizes(self._plan, turns)
        for number, turn in enumerate(turns):
            if on_early and (scores := self._scores()).succeeded and (number or is_a_wait(self._plan, turn)):
                on_early(scores)
            if len(turns) > 1:
                names = listed((one.candidate.name for one in turn if one.candidate is not BASELINE), 2)
                self._stage = f"{_STAGE} {names} (step {number + 1} of {len(turns)})"
            self._before, self._size, self._total = sum(sizes[:number]), sizes[number], sum(sizes)
            self._finish(turn)
        if not (scores := self._scores()).succeeded:
            raise UserError(f"{scores.outcomes[0].name} failed: {scores.outcomes[0].error}", setting="model")
        return scores

    def _take_over_known(self, candidates: list[Reduction], baseline: Reduction) -> None:
        """Where each row has one test, the metrics that a candidate then lacked are known too."""
        plan, splits = self._plan, self._plan.splits
        can_replay = len(splits) == splits.per_pass and not isinstance(splits, Bootstrap | Listed)
        known = [old for old in self._known or () if can_replay or old.target.power == plan.dataset.target.power]
        twins: dict[Reduction, tuple[Scores, Outcome]] = {}
        for reduction in candidates:
            if found := next(twins_in(known, plan.study, reduction.candidate), None):
                old, twin = found
                twins |= {reduction: (old, twin), baseline: (old, old.baseline)}
        for reduction, (old, twin) in twins.items():
            self._first_split[:] = old.first_split
            if old.target.power != plan.dataset.target.power:
                reduction.replay(twin.predictions, old.first_split)
                twin = replace(twin, scores=(again := reduction.finish()).scores, sums=again.sums)
            self._outcomes[reduction] = replace(twin, candidate=reduction.candidate)

    def _show(self, glimpse: Plan) -> None:
        with suppress(UserError):  # The run itself says why a candidate fails.
            scores = evaluate(glimpse, Machines(jobs=1))
            scores = replace(scores, outcomes=(*scores.outcomes, scores.baseline))
            self._watch(Progress(_STAGE, 0, 1, so_far=lambda: scores))

    def _tell(self, share: float, so_far: Callable[[], Scores] | None = None) -> None:
        """That this share of the turn is done."""
        folds = self._folds_so_far if so_far else None
        self._watch(Progress(self._stage, self._before + share * self._size, self._total, folds, so_far))

    def _finish(self, reductions: list[Reduction]) -> None:
        splits = self._plan.splits
        if isinstance(splits, LeaveOneOut):
            self._leave_one_out(reductions)
        else:
            self._loop(reductions, range(len(splits)))
        if isinstance(splits, Bootstrap):
            on_all_rows = call_limited(run_alone, self._workload(reductions), self._plan.dataset.whole(splits.seed))
            for reduction, attempt in zip(reductions, on_all_rows):
                reduction.apparent = attempt
        self._outcomes |= {reduction: reduction.finish() for reduction in reductions}
        for reduction in (one for one in reductions if one.fits and not one.error):
            keep_fits(self._plan, reduction.candidate, reduction.fits)

    def _scores_so_far(self, reductions: list[Reduction], splits: int) -> Scores:
        """Of one turn, on its first splits. Only each outcome's own figures mean anything."""
        outcomes = tuple(reduction.finish() for reduction in reductions)
        first_split = np.where(self._first_split < splits, self._first_split, -1)
        measured = next((one for one in outcomes if not one.error), outcomes[0])
        return replace(self._scores(), outcomes=outcomes, baseline=measured, splits=splits, first_split=first_split)

    def _scores(self) -> Scores:
        plan, dataset, splits = self._plan, self._plan.dataset, self._plan.splits
        *outcomes, baseline = self._outcomes.values()
        ends = (splits[0].train, splits[len(splits) - 1].train)
        return Scores(
            study=plan.study,
            rows=dataset.rows,
            actual=dataset.actual,
            classes=dataset.task.classes,
            positive=dataset.task.positive,
            parts=self._parts.astype(np.int16),
            splits=len(splits),
            first_split=self._first_split,
            training_share=float(np.mean([np.count_nonzero(np.diff(train)) + 1 for train in ends])) / dataset.own,
            outcomes=tuple(outcomes),
            baseline=baseline,
            threshold=dataset.task.threshold,
            weights=dataset.target.weights,
            exposure=dataset.target.exposure,
        )

    def _workload(self, reductions: list[Reduction]) -> Workload:
        recipes, splits = tuple(reduction.recipe for reduction in reductions), self._plan.splits
        keeps = self._known is not None and not isinstance(splits, LeaveOneOut | Bootstrap)
        return Workload(self._plan.dataset, splits, recipes, kept_splits=FEW_SPLITS * keeps)

    def _loop(self, reductions: list[Reduction], indices: Sequence[int]) -> None:
        """Fit these candidates on these splits."""
        work = self._workload(reductions)
        seconds = sum(seconds_per_split(work.dataset, recipe) for recipe in work.recipes)
        # The batches depend on the study alone, so sums are added in the same order on any machine.
        size = max(min(int(_SECONDS_PER_BATCH / seconds), _ROWS_PER_BATCH // len(work.dataset)), 1)
        batches = [indices[start : start + size] for start in range(0, len(indices), size)]
        shares = shares_after(work, batches, lanes_for(work, len(batches), seconds * len(indices), self._machines))
        self._tell(0)
        for share, batch in zip(
            shares, run_batches(run_batch, work, batches, seconds * len(indices), self._machines), strict=True
        ):
            rows = np.concatenate(batch.tested)
            split_of_row = np.repeat(np.arange(len(batch.tested)), [len(tested) for tested in batch.tested])
            is_first = self._mark_first(rows, np.asarray(batch.indices)[split_of_row])
            for reduction, attempt in zip(reductions, batch.attempts):
                reduction.add(attempt, rows, split_of_row, is_first)
            is_loo = isinstance(work.splits, LeaveOneOut)
            self._tell(share, None if is_loo else partial(self._scores_so_far, reductions, batch.indices[-1] + 1))

    def _mark_first(self, rows: np.ndarray, splits: np.ndarray) -> np.ndarray:
        fresh = self._first_split[rows] < 0
        self._first_split[rows[fresh][::-1]] = splits[fresh][::-1]  # The last assignment wins.
        return self._first_split[rows] == splits

    def _folds_so_far(self) -> tuple[str, dict[str, Sequence[float]], int]:
        metric, going = self._plan.study.metric or "", filter(lambda reduction: not reduction.error, self._reductions)
        return metric, {one.candidate.name: one.scores_so_far(metric) for one in going}, len(self._plan.splits)

    def _leave_one_out(self, reductions: list[Reduction]) -> None:
        rows, plain = len(self._plan.dataset), []
        self._first_split[:] = np.arange(rows)
        for reduction in reductions:
            if given := self._plan.dataset.given.get(reduction.recipe.given):
                reduction.predictions[:] = given.predictions
            elif reason := obstacle(self._plan.dataset, reduction.recipe):
                reduction.refitted, reduction.computation = rows, f"refitted for each row, because {reason}"
                plain.append(reduction)
            else:
                reduction.refitted = self._closed_form(reduction)
                but = f" (but for {counted(reduction.refitted, 'delicate row')})" if reduction.refitted else ""
                reduction.computation = f"exact, without refitting{but}"
        if plain:
            self._loop(plain, range(rows))

    def _closed_form(self, reduction: Reduction) -> int:
        """Returns how many rows had to be refitted."""
        dataset, recipe = self._plan.dataset, reduction.recipe
        if recipe.model.is_constant:
            reduction.predictions[:] = baseline_predictions(dataset)
            return 0
        with limited_threads():
            exact = ExactLeaveOneOut(dataset, recipe)
            blocks = [slice(start, start + exact.block_rows) for start in range(0, len(dataset), exact.block_rows)]
            for block, predicted in zip(blocks, on_threads(exact.predict, blocks, self._machines.cores)):
                reduction.predictions[block] = predicted
                self._tell(min(block.stop / len(dataset), 1))
        is_held = needs_bounds(dataset, recipe, slice(None), reduction.predictions, spans_of_others)
        if delicate := np.flatnonzero(np.isnan(reduction.predictions) | is_held).tolist():
            self._loop([reduction], delicate)
        if recipe.encoded_by("loo") and not reduction.error:
            # The leak check needs real fits. A split that leaks predicts badly, so the worst is the one to try.
            for row in {0, int(np.abs(reduction.predictions - dataset.actual).argmax())}:
                (attempt,) = call_limited(run_alone, self._workload([reduction]), self._plan.splits[row])
                reduction.leak_ratio = max(reduction.leak_ratio, attempt.leak_ratio)
        return len(delicate)
