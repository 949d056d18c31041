"""Holding the libraries' own threads in check."""

import functools
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

from engine.planning.recipes import Recipe
from engine.system.processes import usable_cores

_PHYSICAL_CORES = min(psutil.cpu_count(logical=False) or usable_cores(), usable_cores())
# Without this, scikit-learn counts them by starting PowerShell in each process, and prints a traceback if it may not.
os.environ.setdefault("OMP_NUM_THREADS", str(_PHYSICAL_CORES))


def limited_threads(recipes: Sequence[Recipe] = (), cores: int = 1) -> AbstractContextManager[Any]:
    """One BLAS thread avoids oversubscription, and makes the rounding the same wherever a split runs.

    It serves small sums too: a woken BLAS thread spins on long after them, and takes a core from whatever follows.
    """
    if not all(recipe.is_arithmetic for recipe in recipes):
        importlib.import_module("sklearn")  # Its thread pools must be loaded to be limited.
    may_thread = all(recipe.model.threads != "none" for recipe in recipes)
    openmp = min(cores, _PHYSICAL_CORES) if may_thread else 1
    return _controller("sklearn" in sys.modules).limit(limits={"blas": 1, "openmp": openmp})


@functools.cache
def _controller(_with_sklearn: bool) -> ThreadpoolController:
    return ThreadpoolController()
