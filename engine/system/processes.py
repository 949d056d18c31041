"""Child processes that never outlive their parent."""

import multiprocessing
import os
import signal
import threading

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


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
