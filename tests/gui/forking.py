"""Workers that are forked from one process which has loaded their libraries, so that no test waits for those again.

Each is still a process of its own, which a test may kill. Where there is no fork, they are spawned as usual.
"""

import importlib
import multiprocessing
import os

from engine.validation import runners
from gui.worker import server

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()


def context():
    found = multiprocessing.get_context("forkserver")
    found.set_forkserver_preload(["tests.gui.preloaded"])
    return found


def serve(environment, modules, *arguments):
    """With the test's own environment, on one core, and without the PDF that a worker readies while it is idle."""
    os.environ.update(environment)
    for name in modules:
        importlib.import_module(name)
    runners.usable_cores = lambda: 1
    importlib.import_module("engine.exports.writers").warm_up_reports = lambda: None
    server.serve(*arguments)
