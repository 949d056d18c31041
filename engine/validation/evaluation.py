"""Running a plan's splits."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.progress import Progress, Watcher, unwatched
from engine.base.wording import counted, listed
from engine.fitting.bounds import needs_bounds
from engine.fitting.threads import limited_threads
from engine.methods.models.catalogue import BASELINE
from engine.methods.splits.splitters import Bootstrap, LeaveOneOut
from engine.planning.plan import Plan
from engine.validation.cost import seconds_on_all_splits, seconds_per_split
from engine.validation.exact_loo import ExactLeaveOneOut, baseline_predictions, obstacle, spans_of_others
from engine.validation.loop import Workload, run_alone, run_batch
from engine.validation.reduction import Reduction, independent_parts
from engine.validation.runners import ALL_CORES, Machines, call_limited, on_threads, run_batches
from engine.validation.scores import UNFINISHED, Outcome, Scores

_SECONDS_PER_BATCH = 0.01
_ROWS_PER_BATCH = 200_000  # Bounds the row numbers that a batch holds.
_QUICK_SECONDS = 1.0
_STAGE = "Validating"


def evaluate(
    plan: Plan,
    machines: Machines = ALL_CORES,
    watch: Watcher = unwatched,
    on_early: Callable[[Scores], None] | None = None,
) -> Scores:
    """`on_early` is given the scores so far whenever some candidates have finished and others are yet to start."""
    return _Evaluation(plan, machines, watch).run(on_early)


class _Evaluation:
    def __init__(self, plan: Plan, machines: Machines, watch: Watcher) -> None:
        self._plan, self._machines, self._watch = plan, machines, watch
        self._parts = independent_parts(plan.dataset)
        candidates = (*plan.candidates, BASELINE)
        self._reductions = [Reduction(plan, candidate, plan.recipe(candidate), self._parts) for candidate in candidates]
        self._outcomes = {one: Outcome(one.candidate, UNFINISHED) for one in self._reductions}
        self._first_split = np.full(len(plan.dataset), -1, np.int32)
        self._stage = _STAGE

    def run(self, on_early: Callable[[Scores], None] | None) -> Scores:
        turns = self._turns()
        for number, turn in enumerate(turns, 1):
            if len(turns) > 1:
                names = listed((one.candidate.name for one in turn if one.candidate is not BASELINE), 2)
                self._stage = f"{_STAGE} {names} (step {number} of {len(turns)})"
            self._finish(turn)
            if on_early and number < len(turns) and (scores := self._scores()).succeeded:
                on_early(scores)
        if not (scores := self._scores()).succeeded:
            raise UserError(f"{scores.outcomes[0].name} failed: {scores.outcomes[0].error}", setting="model")
        return scores

    def _turns(self) -> list[list[Reduction]]:
        """The quick candidates together, where they share their matrices; then the others, the quickest first."""
        *candidates, baseline = self._reductions
        seconds = {one: seconds_on_all_splits(self._plan, one.recipe) for one in candidates}
        quick = [one for one in candidates if seconds[one] <= max(_QUICK_SECONDS, min(seconds.values()))]
        slow = sorted((one for one in candidates if one not in quick), key=seconds.__getitem__)
        return [[*quick, baseline], *([one] for one in slow)]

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
        return Workload(self._plan.dataset, self._plan.splits, tuple(reduction.recipe for reduction in reductions))

    def _loop(self, reductions: list[Reduction], indices: Sequence[int]) -> None:
        """Fit these candidates on these splits."""
        work = self._workload(reductions)
        seconds = sum(seconds_per_split(work.dataset, recipe) for recipe in work.recipes)
        # The batches depend on the study alone, so sums are added in the same order on any machine.
        size = max(min(int(_SECONDS_PER_BATCH / seconds), _ROWS_PER_BATCH // len(work.dataset)), 1)
        batches = [indices[start : start + size] for start in range(0, len(indices), size)]
        if len(batches) == 1 and seconds > 1 and not self._machines.scheduler:
            work = replace(work, cores=self._machines.cores)
        done = 0
        self._watch(Progress(self._stage, done, len(indices)))
        for batch in run_batches(run_batch, work, batches, seconds * len(indices), self._machines):
            rows = np.concatenate(batch.tested)
            split_of_row = np.repeat(np.arange(len(batch.tested)), [len(tested) for tested in batch.tested])
            is_first = self._mark_first(rows, np.asarray(batch.indices)[split_of_row])
            for reduction, attempt in zip(reductions, batch.attempts):
                reduction.add(attempt, rows, split_of_row, is_first)
            done += len(batch.tested)
            self._watch(Progress(self._stage, done, len(indices), self._folds_so_far))

    def _mark_first(self, rows: np.ndarray, splits: np.ndarray) -> np.ndarray:
        fresh = self._first_split[rows] < 0
        self._first_split[rows[fresh][::-1]] = splits[fresh][::-1]  # The last assignment wins.
        return self._first_split[rows] == splits

    def _folds_so_far(self) -> tuple[str, dict[str, Sequence[float]]]:
        metric, going = self._plan.study.metric or "", filter(lambda reduction: not reduction.error, self._reductions)
        return metric, {reduction.candidate.name: reduction.scores_so_far(metric) for reduction in going}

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
                self._watch(Progress(self._stage, min(block.stop, len(dataset)), len(dataset)))
        is_held = needs_bounds(dataset, recipe, slice(None), reduction.predictions, spans_of_others)
        if delicate := np.flatnonzero(np.isnan(reduction.predictions) | is_held).tolist():
            self._loop([reduction], delicate)
        if recipe.encoded_by("loo") and not reduction.error:
            # The leak check needs real fits. A split that leaks predicts badly, so the worst is the one to try.
            for row in {0, int(np.abs(reduction.predictions - dataset.actual).argmax())}:
                (attempt,) = call_limited(run_alone, self._workload([reduction]), self._plan.splits[row])
                reduction.leak_ratio = max(reduction.leak_ratio, attempt.leak_ratio)
        return len(delicate)
