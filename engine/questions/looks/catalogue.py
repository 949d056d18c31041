"""The pages that take further fits, each with the step that makes them and keeps what they find in the run."""

from dataclasses import replace
from functools import partial

from engine.base.progress import Watcher
from engine.explain.drivers import explain
from engine.explain.run import Run
from engine.methods.declarations import Method
from engine.methods.looks import LOOKS, SIDE_BY_SIDE
from engine.pages.focus import Focus
from engine.pages.page import SURE, WHY, Page
from engine.pages.why.drivers import drivers_page
from engine.planning.defaults import schemes_beside
from engine.planning.making import make_plan, with_few_splits
from engine.questions.looks.pages.look import look_page
from engine.questions.looks.pages.schemes import schemes_page
from engine.questions.looks.trials import scheme_tests, take_look
from engine.validation.runners import Machines


def _with_drivers(focus: Focus, machines: Machines, watch: Watcher) -> Run:
    run, outcome = focus.run, focus.outcome
    if outcome.is_constant or outcome.given or run.explanation(outcome):
        return run
    plan = with_few_splits(make_plan(run.original, run.result.study))
    found = explain(plan, outcome.candidate, run.result.subjects, machines, watch)
    return replace(run, explanations=(*run.explanations, found))


def _with_look(name: str, focus: Focus, machines: Machines, watch: Watcher) -> Run:
    run, outcome = focus.run, focus.outcome
    if outcome.given or run.look(name, outcome):
        return run
    look = take_look(name, make_plan(run.original, run.result.study), run.result, outcome, machines, watch)
    return replace(run, looks=(*run.looks, look))


def _with_schemes(focus: Focus, machines: Machines, watch: Watcher) -> Run:
    run, names = focus.run, schemes_beside(focus.result.study, focus.presentation.schemes)
    tests = {test.scheme: test for test in run.scheme_tests}
    if not (lacking := [name for name in names if not (name in tests and tests[name].covers(run.result))]):
        return run
    made = scheme_tests(lacking, make_plan(run.original, run.result.study), run, machines, watch)
    tests |= {test.scheme: test for test in made}
    return replace(run, scheme_tests=tuple(tests.values()))


def _look(look: Method) -> Page:
    page = Page(look.name, look.label, look.advice, group=SURE, is_slow=True, is_usual=False)
    if look.name == SIDE_BY_SIDE:
        return replace(page, make=schemes_page, prepare=_with_schemes, controls=("metric", "schemes"))
    return replace(page, make=partial(look_page, look.name), prepare=partial(_with_look, look.name), refits=True)


LOOK_PAGES = tuple(map(_look, LOOKS))
DRIVERS_PAGE = Page(
    "drivers",
    "What drives it",
    "Which inputs matter, and in which direction.",
    drivers_page,
    WHY,
    prepare=_with_drivers,
    is_slow=True,
    refits=True,
)
