"""Which release and libraries a result was made with."""

import platform
from functools import cache
from importlib import metadata

from engine import __version__
from engine.findings.result import Result

OF_ROW_MODELS = ("scikit-learn", "lightgbm")


@cache
def versions_of(names: tuple[str, ...]) -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", *names)}
    return {"Foldwise": __version__, "Python": platform.python_version(), **libraries}


def is_current(result: Result) -> bool:
    """Whether its rows were predicted with what is here now, which would give the same figures again."""
    return not result.is_earlier and result.versions == versions_of(OF_ROW_MODELS)
