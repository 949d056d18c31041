"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
from pathlib import Path

import pytest

from engine.methods.models.catalogue import MODELS
from engine.methods.tasks import TASKS
from engine.questions import QUESTIONS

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


def test_no_shared_code_spells_a_questions_name():
    """import-linter sees only imports. The migrations keep the names of their day, and Help lists its pages."""
    names = {question.name for question in QUESTIONS if question.name}
    homes = [ROOT.joinpath(*question.home.split(".")) for question in QUESTIONS]
    shared = [
        path
        for path in SOURCES
        if not any(map(path.is_relative_to, homes)) and path.name not in ("upgrades.py", "help.py")
    ]
    trees = {path.name: ast.parse(path.read_text(encoding="utf-8")) for path in shared}
    spelt = [
        name
        for name, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert shared and spelt == []
