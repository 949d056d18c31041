"""Running a plan's splits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.errors import UserError
from engine.fitting.threads import limited_threads
from engine.methods.models import BASELINE
from engine.methods.splits import Bootstrap, LeaveOneOut
from engine.planning.plan import Plan
from engine.progress import Progress, Watcher, unwatched
from engine.validation.cost import seconds_per_split
from engine.validation.exact_loo import ExactLeaveOneOut, baseline_predictions, obstacle
from engine.validation.loop import Workload, run_alone, run_batch
from engine.validation.naive import horizon_of, score_naive
from engine.validation.reduction import Reduction, independent_parts
from engine.validation.runners import ALL_CORES, Machines, call_limited, on_threads, run_batches
from engine.validation.scores import Scores
from engine.wording import counted

_SECONDS_PER_BATCH = 0.01
_ROWS_PER_BATCH = 200_000  # Bounds the row numbers that a batch holds.
_STAGE = "Validating"


def evaluate(plan: Plan, machines: Machines = ALL_CORES, watch: Watcher = unwatched) -> Scores:
    return _Evaluation(plan, machines, watch).run()


class _Evaluation:
    def __init__(self, plan: Plan, machines: Machines, watch: Watcher) -> None:
        self._plan, self._machines, self._watch = plan, machines, watch
        self._parts = independent_parts(plan.dataset)
        candidates = (*plan.candidates, BASELINE)
        self._reductions = [Reduction(plan, candidate, plan.recipe(candidate), self._parts) for candidate in candidates]
        self._first_split = np.full(len(plan.dataset), -1, np.int32)

    def run(self) -> Scores:
        plan, dataset, splits = self._plan, self._plan.dataset, self._plan.splits
        if isinstance(splits, LeaveOneOut):
            self._leave_one_out()
        else:
            self._loop(self._reductions, range(len(splits)))
        if isinstance(splits, Bootstrap):
            on_all_rows = call_limited(run_alone, self._workload(self._reductions), dataset.whole(splits.seed))
            for reduction, attempt in zip(self._reductions, on_all_rows):
                reduction.apparent = attempt
        *outcomes, baseline = (reduction.finish() for reduction in self._reductions)
        if all(outcome.error for outcome in outcomes):
            raise UserError(f"{outcomes[0].name} failed: {outcomes[0].error}", setting="model")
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
            naive=score_naive(plan, self._parts),
            horizon=horizon_of(plan),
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
        self._watch(Progress(_STAGE, done, len(indices)))
        for batch in run_batches(run_batch, work, batches, seconds * len(indices), self._machines):
            rows = np.concatenate(batch.tested)
            split_of_row = np.repeat(np.arange(len(batch.tested)), [len(tested) for tested in batch.tested])
            is_first = self._mark_first(rows, np.asarray(batch.indices)[split_of_row])
            for reduction, attempt in zip(reductions, batch.attempts):
                reduction.add(attempt, rows, split_of_row, is_first)
            done += len(batch.tested)
            self._watch(Progress(_STAGE, done, len(indices), self._folds_so_far))

    def _mark_first(self, rows: np.ndarray, splits: np.ndarray) -> np.ndarray:
        fresh = self._first_split[rows] < 0
        self._first_split[rows[fresh][::-1]] = splits[fresh][::-1]  # The last assignment wins.
        return self._first_split[rows] == splits

    def _folds_so_far(self) -> tuple[str, dict[str, Sequence[float]]]:
        metric, going = self._plan.study.metric or "", filter(lambda reduction: not reduction.error, self._reductions)
        return metric, {reduction.candidate.name: reduction.scores_so_far(metric) for reduction in going}

    def _leave_one_out(self) -> None:
        rows, plain = len(self._plan.dataset), []
        self._first_split[:] = np.arange(rows)
        for reduction in self._reductions:
            if reason := obstacle(self._plan.dataset, reduction.recipe):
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
                self._watch(Progress(_STAGE, min(block.stop, len(dataset)), len(dataset)))
        if delicate := np.flatnonzero(np.isnan(reduction.predictions)).tolist():
            self._loop([reduction], delicate)
        if recipe.encoded_by("loo") and not reduction.error:
            # The leak check needs real fits. A split that leaks predicts badly, so the worst is the one to try.
            for row in {0, int(np.abs(reduction.predictions - dataset.actual).argmax())}:
                (attempt,) = call_limited(run_alone, self._workload([reduction]), self._plan.splits[row])
                reduction.leak_ratio = max(reduction.leak_ratio, attempt.leak_ratio)
        return len(delicate)
