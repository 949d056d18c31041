"""Where batches run: here, on threads, in a pool of processes or on a cluster. Results always come back in order."""

import functools
import importlib
import multiprocessing
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from engine.errors import UserError
from engine.processes import SPAWN, follow_parent, usable_cores
from engine.validation.loop import Job
from engine.validation.ordering import in_order

T = TypeVar("T")

_WORTH_THREADS = 0.02  # Seconds of work.
_WORTH_A_WARM_POOL = 0.2
_WORTH_A_COLD_POOL = 5.0
_MOST_PROCESSES = 61  # Windows allows no more.


@dataclass(frozen=True)
class Machines:
    """What a run may use. Never part of a study, because it changes no result."""

    jobs: int | None = None
    scheduler: str | None = None

    @property
    def cores(self) -> int:
        return min(self.jobs or _MOST_PROCESSES, usable_cores(), _MOST_PROCESSES)


def is_all_numpy(job: Job) -> bool:
    """Whether the work is array arithmetic, which threads can share; scikit-learn's models mostly hold the GIL."""
    return all(recipe.model.name == "baseline" or recipe.penalty is not None for recipe in job.recipes)


def run_tasks(
    function: Callable[[Job, Any], T], job: Job, tasks: Sequence[Any], seconds: float, machines: Machines
) -> Iterator[T]:
    """`seconds` is the expected work in all."""
    cores = min(machines.cores, len(tasks))
    if machines.scheduler:
        from engine.validation.cluster import run_on_cluster  # Deferred: an optional extra.

        yield from run_on_cluster(functools.partial(call_limited, function), job, tasks, machines.scheduler)
    elif cores > 1 and is_all_numpy(job) and len(job.dataset) > 1_000 and seconds > _WORTH_THREADS:
        with limited_threads(job):
            yield from on_threads(functools.partial(function, job), tasks, cores)
    elif cores > 1 and seconds > (_WORTH_A_WARM_POOL if _pool.cache_info().currsize else _WORTH_A_COLD_POOL):
        yield from _on_processes(function, job, tasks, cores)
    else:
        with limited_threads(job):
            yield from (function(job, task) for task in tasks)


def limited_threads(job: Job) -> AbstractContextManager[Any]:
    """One BLAS thread avoids oversubscription, and makes the rounding the same wherever a split runs."""
    if not is_all_numpy(job):
        importlib.import_module("sklearn")  # Its thread pools must be loaded to be limited.
    may_thread = all(recipe.model.name != "knn" for recipe in job.recipes)  # Threads could reorder tied neighbours.
    return _controller("sklearn" in sys.modules).limit(limits={"blas": 1, "openmp": job.cores if may_thread else 1})


def one_blas_thread() -> AbstractContextManager[Any]:
    """For small sums: a woken BLAS thread spins on long after them, and takes a core from whatever follows."""
    return _controller("sklearn" in sys.modules).limit(limits={"blas": 1})


@functools.cache
def _controller(_with_sklearn: bool) -> ThreadpoolController:
    return ThreadpoolController()


def call_limited(function: Callable[[Job, Any], T], job: Job, task: Any) -> T:
    with limited_threads(job):
        return function(job, task)


def on_threads(function: Callable[[Any], T], tasks: Sequence[Any], cores: int) -> Iterator[T]:
    if min(cores, len(tasks)) == 1:
        yield from map(function, tasks)
        return
    with ThreadPoolExecutor(cores) as threads:
        yield from in_order(lambda task: threads.submit(function, task), tasks, 2 * cores)


@functools.cache
def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(Machines().cores, SPAWN, _start_process)


def _start_process() -> None:
    follow_parent()
    load_models()


def load_models() -> None:
    for module in ("ensemble", "linear_model", "neighbors"):
        importlib.import_module(f"sklearn.{module}")


def warm_up() -> list["Future[int]"]:
    """Start the pool ahead of need. More processes than these start when a run calls for them."""
    cores = Machines().cores
    return [_pool().submit(int) for _ in range(min(cores, 4))] if cores > 1 else []


def _on_processes(function: Callable[[Job, Any], T], job: Job, tasks: Sequence[Any], cores: int) -> Iterator[T]:
    with tempfile.TemporaryDirectory(prefix="foldwise-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "job"
        with path.open("wb") as file:
            pickle.dump(job, file, pickle.HIGHEST_PROTOCOL)
        ahead = 2 * cores if cores == Machines().cores else cores
        try:
            yield from in_order(lambda task: _pool().submit(_call_in_pool, function, path, task), tasks, ahead)
        except BaseException as error:
            _stop_pool()
            if isinstance(error, BrokenProcessPool):
                message = "A process that was fitting models stopped, perhaps for lack of memory."
                raise UserError(message, "Run again, with fewer cores, rows or inputs.") from error
            raise


def _stop_pool() -> None:
    pool = _pool()
    _pool.cache_clear()
    for process in multiprocessing.active_children():
        if process.pid in (pool._processes or ()):  # Python 3.11 has no public way to stop running tasks.
            process.kill()
    pool.shutdown(cancel_futures=True)


@functools.lru_cache(maxsize=1)
def _load_job(path: Path) -> Job:
    with path.open("rb") as file:
        return pickle.load(file)


def _call_in_pool(function: Callable[[Job, Any], Any], path: Path, task: Any) -> Any:
    return call_limited(function, _load_job(path), task)
