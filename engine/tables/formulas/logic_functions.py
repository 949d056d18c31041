"""The functions that test and choose. A condition on a blank number is neither true nor false."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.tables.formulas.conversions import as_logical, as_text
from engine.tables.formulas.operands import Operand, common_kind, constant
from engine.tables.formulas.operators import compared

_EVERY_ROW = np.ones(1, bool)


def _alike(options: Sequence[Operand]) -> list[Operand]:
    """As one kind: text if any is, and otherwise numbers unless they agree."""
    kinds = {option.kind for option in options if not option.is_nothing}
    if "text" in kinds or not kinds:
        return _as_one_list_of_texts(options)
    kind = common_kind(kinds)
    nothing = Operand(kind, np.full(1, np.nan), worded=_EVERY_ROW)
    return [nothing.made_from([one]) if one.is_nothing else replace(one, kind=kind) for one in options]


def _as_one_list_of_texts(options: Sequence[Operand]) -> list[Operand]:
    parts = list(map(as_text, options))
    texts, starts = pa.concat_arrays([part.texts for part in parts]), np.cumsum([0, *(len(p.texts) for p in parts)])
    numbers = np.concatenate([np.full(len(p.texts), np.nan) if p.numbers is None else p.numbers for p in parts])
    return [
        replace(
            part,
            values=part.values + start,
            texts=texts,
            numbers=numbers,
            worded=_EVERY_ROW if part.numbers is None else option.worded,
        )
        for option, part, start in zip(options, parts, starts)
    ]


def choose(condition: Operand, if_true: Operand, if_false: Operand | None = None) -> Operand:
    condition = as_logical(condition)
    yes, no, blank = _alike([if_true, if_false or constant(False), constant("")])
    holds, is_unknown = condition.values == 1, condition.blanks
    values = np.where(holds, yes.values, no.values)
    values = np.where(is_unknown, blank.values, values) if is_unknown.any() else values

    def picked(mask: str) -> np.ndarray:
        own, other = getattr(yes, mask), getattr(no, mask)
        return np.where(holds, own, other) & ~is_unknown if own.any() or other.any() else np.zeros(1, bool)

    errors, guessed, worded = map(picked, ("errors", "guessed", "worded"))
    return Operand(yes.kind, values, yes.texts, yes.numbers, errors, guessed, worded).made_from([condition])


def first_that_holds(*pairs: Operand, otherwise: Operand | None = None) -> Operand:
    """With no match it is Excel's #N/A."""
    result = otherwise or (constant("") if pairs[0].is_earlier else constant("").failing(_EVERY_ROW))
    for condition, value in reversed(list(zip(pairs[::2], pairs[1::2]))):
        result = choose(condition, value, result)
    return result


def switch(value: Operand, *cases: Operand) -> Operand:
    pairs = [
        part for case, result in zip(cases[::2], cases[1::2]) for part in (compared(np.equal, value, case), result)
    ]
    return first_that_holds(*pairs, otherwise=cases[-1] if len(cases) % 2 else None)


def if_error(value: Operand, otherwise: Operand) -> Operand:
    has_none = value.errors | (value.is_earlier and value.kind != "text" and value.blanks)
    return choose(Operand("logical", 1.0 * has_none), otherwise, value)


def _settled_by(settling: float, *conditions: Operand) -> Operand:
    """One false settles AND, and one true settles OR, whatever is blank beside it."""
    tests = list(map(as_logical, conditions))
    is_settled = functools.reduce(np.logical_or, (test.values == settling for test in tests))
    otherwise = functools.reduce(np.maximum, (0 * test.values for test in tests)) + 1 - settling
    result = Operand("logical", np.where(is_settled, settling, otherwise)).made_from(tests)
    is_sure = functools.reduce(np.logical_or, ((test.values == settling) & ~test.guessed for test in tests))
    return replace(result, guessed=result.guessed & ~is_sure) if result.guessed.any() else result


every, some = functools.partial(_settled_by, 0.0), functools.partial(_settled_by, 1.0)


def negation(condition: Operand) -> Operand:
    return replace(test := as_logical(condition), values=1 - test.values)


def is_blank(value: Operand) -> Operand:
    return Operand("logical", 1.0 * (value.blanks & ~value.errors))


def is_number(value: Operand) -> Operand:
    if value.kind == "text" and value.numbers is not None:
        is_one = ~np.isnan(value.numbers)[value.values]
    else:
        is_one = ~value.blanks & (value.kind not in ("text", "logical"))
    return Operand("logical", 1.0 * (is_one & ~value.errors))


def is_error(value: Operand) -> Operand:
    return Operand("logical", 1.0 * value.errors)
