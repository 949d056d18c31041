"""Bringing the steps that a release before 2.0.0 saved under today's rules, for whatever is run next."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import listed
from engine.study.choices import Study
from engine.study.steps import Step
from engine.tables.formulas.computing import columns_named, picks_numbers
from engine.tables.formulas.syntax import Node, parse
from engine.tables.steps import apply_steps
from engine.tables.table import SECONDS_PER_DAY, Table


def with_todays_steps(table: Table, study: Study) -> tuple[Study, list[str]]:
    """With a note if that changes the table. A step that today's rules refuse keeps its own."""
    if not any(step.is_earlier for step in study.steps):
        return study, []
    steps, changed = [], []
    for step in study.steps:
        before = apply_steps(table, [step], is_replay=True)
        try:
            today = _today(table, step) if step.is_earlier else step
            table = apply_steps(table, [today])
        except UserError:
            today, table = step, before
        steps.append(today)
        changed += [today] * (not _are_the_same(before, table))
    note = (
        f"This release has mended rules, by which these steps give another table than they did: {listed(changed, 4)}."
    )
    return replace(study, steps=tuple(steps)), [f"{note} Stored runs and models keep theirs."] * bool(changed)


def _today(table: Table, step: Step) -> Step:
    if not (derivation := step.derivation):
        return replace(step, is_earlier=False)
    text = _in_seconds(table, derivation.text)
    return Step(derivation=replace(derivation, text=text, picks_numbers=picks_numbers(table, text)))


def _in_seconds(table: Table, formula: str) -> str:
    """A time was its seconds, and stays so, unless it was given straight to a function that wants a time."""
    tree = parse(formula)
    as_times = {call.parts[0] for call in tree.walk() if _wants_a_time(call)}
    times = [node for node, column in columns_named(table, tree) if column.is_duration and node not in as_times]
    for node in sorted(times, key=lambda node: -node.start):
        formula = f"{formula[: node.start]}({formula[node.start : node.end]}*{SECONDS_PER_DAY}){formula[node.end :]}"
    return formula


def _wants_a_time(node: Node) -> bool:
    name = node.value.upper() if node.kind == "call" else ""
    return name in ("HOUR", "MINUTE", "SECOND") or (name == "TEXT" and "h" in str(node.parts[-1].value).lower())


def _are_the_same(first: Table, second: Table) -> bool:
    return len(first) == len(second) and all(
        one.kind == other.kind
        and np.allclose(one.values, other.values, 1e-12, 1e-12, True)
        and one.labels == other.labels
        for one, other in zip(first.columns, second.columns)
        if one is not other
    )
