"""From a plan to a Result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.errors import UserError
from engine.methods.splits import Bootstrap, LeaveOneOut
from engine.progress import Progress, Watcher, unwatched
from engine.study import BASELINE_CANDIDATE, Candidate
from engine.validation.cost import seconds_per_split
from engine.validation.exact_loo import ExactLeaveOneOut, baseline_predictions, obstacle
from engine.validation.loop import Job, run_alone, run_batch
from engine.validation.planning import Plan, make_recipe
from engine.validation.reduction import Reduction, independent_parts
from engine.validation.result import Result
from engine.validation.runners import Machines, call_limited, limited_threads, on_threads, run_tasks
from engine.wording import counted

_SECONDS_PER_BATCH = 0.01
_ROWS_PER_BATCH = 200_000  # Bounds the row numbers that a batch holds.
_STAGE = "Validating"


def evaluate(
    plan: Plan, candidates: Sequence[Candidate], machines: Machines | None = None, watch: Watcher = unwatched
) -> Result:
    return _Evaluation(plan, [*candidates, BASELINE_CANDIDATE], machines or Machines(), watch).run()


def make_job(plan: Plan, candidates: Sequence[Candidate]) -> Job:
    recipes = tuple(make_recipe(plan.dataset, candidate) for candidate in candidates)
    return Job(plan.dataset, plan.splits, recipes, plan.study.metric if plan.study.tune else None)


class _Evaluation:
    def __init__(self, plan: Plan, candidates: list[Candidate], machines: Machines, watch: Watcher) -> None:
        self._plan, self._candidates, self._machines, self._watch = plan, candidates, machines, watch
        self._job = make_job(plan, candidates)
        self._parts = independent_parts(plan.dataset)
        self._reductions = [Reduction(plan.dataset, plan.splits, self._parts) for _ in candidates]
        self._first_split = np.full(len(plan.dataset), -1, np.int32)

    def run(self) -> Result:
        job, dataset, splits = self._job, self._plan.dataset, self._plan.splits
        everyone = list(range(len(self._candidates)))
        computations: list[tuple[str, int | None]] = [("", None)] * len(everyone)
        if isinstance(splits, LeaveOneOut):
            computations = self._leave_one_out()
        else:
            self._loop(everyone, range(len(splits)))
        apparent = call_limited(run_alone, job, dataset.whole(splits.seed)) if isinstance(splits, Bootstrap) else None
        *outcomes, baseline = (
            self._reductions[one].finish(
                self._candidates[one], job.recipes[one], apparent[one] if apparent else None, *computations[one]
            )
            for one in everyone
        )
        if all(outcome.error for outcome in outcomes):
            raise UserError(f"{outcomes[0].name} failed: {outcomes[0].error}", setting="model")
        ends = (splits[0].train, splits[len(splits) - 1].train)
        share = float(np.mean([np.count_nonzero(np.diff(train)) + 1 for train in ends])) / dataset.own
        return Result(
            self._plan.study,
            dataset.rows,
            dataset.actual,
            dataset.classes,
            dataset.positive,
            len(splits),
            self._first_split,
            share,
            tuple(outcomes),
            baseline,
            parts=self._parts.astype(np.int16),
        )

    def _loop(self, which: list[int], indices: Sequence[int]) -> None:
        """Fit these candidates on these splits."""
        job = replace(self._job, recipes=tuple(self._job.recipes[one] for one in which))
        seconds = sum(seconds_per_split(job.dataset, recipe, bool(job.tune_for)) for recipe in job.recipes)
        # The batches depend on the study alone, so sums are added in the same order on any machine.
        size = max(min(int(_SECONDS_PER_BATCH / seconds), _ROWS_PER_BATCH // len(job.dataset)), 1)
        tasks = [indices[start : start + size] for start in range(0, len(indices), size)]
        if len(tasks) == 1 and not self._machines.scheduler:
            job = replace(job, cores=self._machines.cores if seconds > 1 else 1)
        done = 0
        self._watch(Progress(_STAGE, done, len(indices)))
        for batch in run_tasks(run_batch, job, tasks, seconds * len(indices), self._machines):
            rows = np.concatenate(batch.tested)
            split_of_row = np.repeat(np.arange(len(batch.tested)), [len(tested) for tested in batch.tested])
            is_first = self._mark_first(rows, np.asarray(batch.indices)[split_of_row])
            for one, attempt in zip(which, batch.attempts):
                self._reductions[one].add(attempt, rows, split_of_row, is_first)
            done += len(batch.tested)
            self._watch(Progress(_STAGE, done, len(indices), self._folds_so_far))

    def _mark_first(self, rows: np.ndarray, splits: np.ndarray) -> np.ndarray:
        fresh = self._first_split[rows] < 0
        self._first_split[rows[fresh][::-1]] = splits[fresh][::-1]  # The last assignment wins.
        return self._first_split[rows] == splits

    def _folds_so_far(self) -> tuple[str, dict[str, Sequence[float]]]:
        metric = self._plan.study.metric or ""
        return metric, {
            candidate.name: reduction.scores_so_far(metric).tolist()
            for candidate, reduction in zip(self._candidates, self._reductions)
            if not reduction.error
        }

    def _leave_one_out(self) -> list[tuple[str, int | None]]:
        job, rows = self._job, len(self._plan.dataset)
        self._first_split[:] = np.arange(rows)
        obstacles = [obstacle(job.dataset, recipe, bool(job.tune_for)) for recipe in job.recipes]
        computations: list[tuple[str, int | None]] = []
        for one, reason in enumerate(obstacles):
            refitted = rows if reason else self._closed_form(one)
            exact = "exact, without refitting" + (f" (but for {counted(refitted, 'delicate row')})" if refitted else "")
            computations.append((f"refitted for each row, because {reason}" if reason else exact, refitted))
        if plain := [one for one, reason in enumerate(obstacles) if reason]:
            self._loop(plain, range(rows))
        return computations

    def _closed_form(self, one: int) -> int:
        """Returns how many rows had to be refitted."""
        dataset, recipe, reduction = self._plan.dataset, self._job.recipes[one], self._reductions[one]
        if recipe.model.name == "baseline":
            reduction.predictions[:] = baseline_predictions(dataset)
            return 0
        job = replace(self._job, recipes=(recipe,))
        with limited_threads(job):
            exact = ExactLeaveOneOut(dataset, recipe)
            blocks = [slice(start, start + exact.block_rows) for start in range(0, len(dataset), exact.block_rows)]
            for block, predicted in zip(blocks, on_threads(exact.predict, blocks, self._machines.cores)):
                reduction.predictions[block] = predicted
                self._watch(Progress(_STAGE, min(block.stop, len(dataset)), len(dataset)))
        if delicate := np.flatnonzero(np.isnan(reduction.predictions)).tolist():
            self._loop([one], delicate)
        if recipe.encoded_by("loo") and not reduction.error:
            # The leak check needs real fits. A split that leaks predicts badly, so the worst is the one to try.
            for row in {0, int(np.abs(reduction.predictions - dataset.actual).argmax())}:
                (attempt,) = call_limited(run_alone, job, job.splits[row])
                reduction.leak_ratio = max(reduction.leak_ratio, attempt.leak_ratio)
        return len(delicate)
