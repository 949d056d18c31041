"""Timing, memory and the table that the benchmarks print."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
from threadpoolctl import threadpool_limits

from engine.system.processes import SPAWN


def timed(work, repeats=3):
    """The best of a few runs, and what the work returned."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        best = min(best, time.perf_counter() - start)
    return best, answer


def on_one_thread(work, *arguments):
    """What it returns, and its CPU seconds."""
    start = time.process_time()
    with threadpool_limits(1):
        return work(*arguments), time.process_time() - start


def memory_in_use():
    """Of this process and its children. Pages that they share are counted once where the system can tell."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        try:
            info = process.memory_full_info()
            total += getattr(info, "pss", info.rss)
        except psutil.Error:
            continue
    return total


def _peak(prepare, arguments):
    work = prepare(*arguments)
    before = peak = memory_in_use()
    running = ThreadPoolExecutor(1).submit(work)
    while not running.done():
        peak = max(peak, memory_in_use())
        time.sleep(0.002)
    running.result()
    for child in multiprocessing.active_children():  # Idle pools would hold this process open.
        child.terminate()
    return before / 1e6, (peak - before) / 1e6


def megabytes(prepare, *arguments):
    """In a fresh process: the memory after `prepare(*arguments)`, and the peak that the work it returns adds."""
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(_peak, prepare, arguments).result()


def heading(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|", flush=True)


def line(*cells):
    print(
        "| "
        + " | ".join(f"{cell:,.{3 if cell < 10 else 0}f}" if isinstance(cell, float) else str(cell) for cell in cells)
        + " |",
        flush=True,
    )


def ratio(value):
    return f"{value:,.{2 if value < 10 else 0}f}×"
