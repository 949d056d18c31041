"""Child processes that never outlive their parent."""

import multiprocessing
import os
import signal
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Spawn is the only start method on Windows, and the only safe one beside Qt or threads.
SPAWN = multiprocessing.get_context("spawn")


def follow_parent() -> None:
    """Call first in a child: it then leaves Ctrl-C to its parent, and exits when the parent does."""
    from engine.system.quiet import silence_libraries  # Deferred, for the window's start-up.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence_libraries()
    parent = multiprocessing.parent_process()

    def wait_and_exit() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def kill_processes(pool: "ProcessPoolExecutor") -> None:
    for process in multiprocessing.active_children():
        if process.pid in (pool._processes or ()):  # Python 3.11 has no public way to stop running work.
            process.kill()
    pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
