"""Where batches run: here, on threads, in a pool of processes or on a cluster. Results always come back in order."""

import functools
import importlib
import itertools
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from engine.base.errors import UserError
from engine.fitting.threads import limited_threads
from engine.methods.models.catalogue import MODELS
from engine.methods.tasks import TASKS
from engine.system.leftovers import temporary_folder
from engine.system.processes import SPAWN, follow_parent, kill_processes, usable_cores
from engine.validation.cluster import on_cluster
from engine.validation.cost import working_width
from engine.validation.loop import Workload

T = TypeVar("T")

_WORTH_THREADS = 0.02  # Seconds of work.
_WORTH_A_WARM_POOL = 0.2
_WORTH_A_COLD_POOL = 5.0
_CELLS_FOR_A_CORE = 25_000_000  # With larger matrices, fewer splits are fitted at once.
_MOST_PROCESSES = 61  # Windows allows no more.


@dataclass(frozen=True)
class Machines:
    """What a run may use. Never part of a study, because it changes no result."""

    jobs: int | None = None
    scheduler: str | None = None

    @property
    def cores(self) -> int:
        return min(self.jobs or _MOST_PROCESSES, usable_cores(), _MOST_PROCESSES)


ALL_CORES = Machines()


def lanes_for(work: Workload, batches: int, seconds: float, machines: Machines) -> int:
    """How many batches run at once on this computer. `seconds` is the expected work in all."""
    cells = len(work.dataset) * max(map(working_width, work.recipes), default=0)
    lanes = min(machines.cores, batches, max(machines.cores * _CELLS_FOR_A_CORE // (cells + 1), 1))
    if _suits_threads(work):
        return lanes if seconds > _WORTH_THREADS else 1
    return lanes if seconds > (_WORTH_A_WARM_POOL if _pool.cache_info().currsize else _WORTH_A_COLD_POOL) else 1


def _suits_threads(work: Workload) -> bool:
    """Estimators mostly hold the GIL."""
    return all(recipe.is_arithmetic for recipe in work.recipes) and len(work.dataset) > 1_000


def run_batches(
    function: Callable[[Workload, Any], T], work: Workload, batches: Sequence[Any], seconds: float, machines: Machines
) -> Iterator[T]:
    if machines.scheduler:
        with on_cluster(functools.partial(call_limited, function), work, machines.scheduler) as (submit, threads):
            yield from in_order(submit, batches, 4 * max(threads, 1))
        return
    lanes = lanes_for(work, len(batches), seconds, machines)
    if lanes == 1 and seconds > len(batches):
        work = replace(work, cores=machines.cores)
    if lanes > 1 and not _suits_threads(work):
        yield from _on_processes(function, work, batches, lanes)
    else:
        with limited_threads(work.recipes, work.cores):
            yield from on_threads(functools.partial(function, work), batches, lanes)


def where_models_are_loaded(work: Callable[[], T]) -> T:
    """For a short piece of work, which would take longer to load them here than to be done in the pool."""
    return _pool().submit(work).result() if _pool.cache_info().currsize and "lightgbm" not in sys.modules else work()


def in_order(submit: Callable[[Any], "Future[T]"], batches: Sequence[Any], ahead: int) -> Iterator[T]:
    """Only a few batches are under way at once, so that finished ones cannot pile up in memory."""
    remaining = iter(batches)
    pending = deque(map(submit, itertools.islice(remaining, ahead)))
    while pending:
        finished = pending.popleft().result()
        pending.extend(map(submit, itertools.islice(remaining, 1)))
        yield finished


def call_limited(function: Callable[[Workload, Any], T], work: Workload, batch: Any) -> T:
    with limited_threads(work.recipes, work.cores):
        return function(work, batch)


def on_threads(function: Callable[[Any], T], batches: Sequence[Any], cores: int) -> Iterator[T]:
    if min(cores, len(batches)) <= 1:
        yield from map(function, batches)
        return
    with ThreadPoolExecutor(cores) as threads:
        yield from in_order(lambda batch: threads.submit(function, batch), batches, 2 * cores)


@functools.cache
def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(ALL_CORES.cores, SPAWN, _start_process)


def _start_process() -> None:
    follow_parent()
    load_models()


def load_models() -> None:
    """But for those of forecasts, which most users never need."""
    for model, task in itertools.product(MODELS, TASKS.values()):
        if task.predicts in model.estimators:
            model.imported(task.predicts)


def warm_up(*modules: str) -> list["Future[None]"]:
    """Start the pool ahead of need, and load these in it. More processes start when a run calls for them."""
    cores = ALL_CORES.cores
    return [_pool().submit(_load, modules) for _ in range(min(cores, 4))] if cores > 1 else []


def _load(modules: tuple[str, ...]) -> None:
    for name in modules:
        importlib.import_module(name)


def _on_processes(
    function: Callable[[Workload, Any], T], work: Workload, batches: Sequence[Any], cores: int
) -> Iterator[T]:
    with temporary_folder() as folder:
        path = Path(folder) / "work"
        try:
            with path.open("wb") as file:
                pickle.dump(work, file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            message = f'The rows cannot be handed to the other cores through "{path.parent.parent}": {error.strerror}.'
            raise UserError(message, "Free some space on that disk, or use one core (--jobs 1).") from error
        ahead = 2 * cores if cores == ALL_CORES.cores else cores
        try:
            yield from in_order(lambda batch: _pool().submit(_call_in_pool, function, path, batch), batches, ahead)
        except BaseException as error:
            _stop_pool()
            if isinstance(error, BrokenProcessPool):
                message = "A process that was fitting models stopped, perhaps for lack of memory."
                raise UserError(message, "Run again, with fewer cores, rows or inputs.") from error
            raise


def _stop_pool() -> None:
    pool = _pool()
    _pool.cache_clear()
    kill_processes(pool)


@functools.lru_cache(maxsize=1)
def _load_work(path: Path) -> Workload:
    with path.open("rb") as file:
        return pickle.load(file)


def _call_in_pool(function: Callable[[Workload, Any], Any], path: Path, batch: Any) -> Any:
    return call_limited(function, _load_work(path), batch)
