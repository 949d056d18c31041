"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import inspect
import typing
from pathlib import Path

import pytest

from engine.methods.models.catalogue import MODELS
from engine.methods.tasks import TASKS
from gui.worker import requests
from gui.worker.model_handlers import ModelHandlers

ROOT = Path(__file__).parent.parent
SOURCES = [path for package in ("engine", "gui") for path in sorted((ROOT / package).rglob("*.py"))]
# The declarations themselves, and a format that is frozen with the names of its day.
EXEMPT = {"catalogue.py", "tasks.py", "format_1.py"}


def last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def conditions(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            yield node.test
        elif isinstance(node, ast.BoolOp) and ast.unparse(node.values[-1]) != "None":  # That only spells "none".
            yield from node.values[:-1] if isinstance(node.op, ast.Or) else node.values
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            yield node.operand


def offences(code):
    tree, names = ast.parse(code), {*MODELS.names, *TASKS, "numbers", "classes"}
    tests = [node for node in ast.walk(tree) if isinstance(node, ast.Compare | ast.MatchValue)]
    found = [node for test in tests for node in ast.walk(test) if getattr(node, "value", None) in names]
    found += [node for node in conditions(tree) if last_name(node) in ("classes", "positive")]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and last_name(node.func) == "isinstance"]
    found += [call for call in calls if last_name(call.args[1]) in ("Numbers", "Classes")]
    return [node.lineno for node in found]


def test_no_code_outside_a_declaration_tests_a_models_name_or_the_task():
    found = {path.name: offences(path.read_text(encoding="utf-8")) for path in SOURCES if path.name not in EXEMPT}
    assert {name: lines for name, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    "code",
    ['model.name in ("ridge", "x")', "a if result.classes else b", 'task == "regression"', "isinstance(task, Classes)"],
)
def test_that_check_sees_one(code):
    assert offences(code) == [1]


def test_every_request_has_a_handler_that_gives_the_reply_it_promises():
    handlers = inspect.getattr_static(ModelHandlers, "handle").dispatcher.registry
    kinds = [kind for kind in vars(requests).values() if inspect.isclass(kind) and issubclass(kind, requests.Request)]
    for kind in (kind for kind in kinds if not kind.__subclasses__()):
        (promised,) = typing.get_args(kind.__orig_bases__[0])
        given = handlers[kind].__annotations__["return"]
        assert promised in (given, typing.ForwardRef(given.__name__))
