"""From the text of a formula to a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from engine.base.errors import UserError

MOST_LETTERS = 8_192
MOST_DEPTH = 64

# As in Excel, a sign binds tighter than a power, and powers are taken from the left.
_GRAMMAR = r"""
?start: _EQUALS? comparison
?comparison: joining ((COMPARE | equals) joining)* -> chain
equals: _EQUALS
?joining: sum (AMPERSAND sum)* -> chain
?sum: product (SIGN product)* -> chain
?product: power (TIMES power)* -> chain
?power: signed (CARET signed)* -> chain
?signed: SIGN signed -> sign | share
?share: share PERCENT -> percent | atom
?atom: NUMBER -> number
    | TEXT -> text
    | BRACKETED -> bracketed
    | NAME -> name
    | NAME "(" (comparison (SEPARATOR comparison)*)? ")" -> call
    | "(" comparison ")" -> brackets
_EQUALS: "="
COMPARE: "<=" | ">=" | "<>" | "<" | ">"
AMPERSAND: "&"
SIGN: "+" | "-"
TIMES: "*" | "/"
CARET: "^"
PERCENT: "%"
SEPARATOR: "," | ";"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
TEXT: /"(?:[^"]|"")*"/s
BRACKETED: /\[@\[[^\]]*\]\]|\[(?:[^\]]|\]\])*\]/s
NAME: /[^\W\d][\w.]*/
%ignore /\s+/
"""
_STRAYS = {
    '"': "This text has no closing quote.",
    "[": "This column's name has no closing bracket.",
    "'": 'Text goes in double quotes, as in "EU".',
    "“": 'Text goes in straight quotes, as in "EU".',
    "!": 'For "is not", write <>.',
    ":": "A formula works on one row at a time, so it takes no ranges.",
    "$": "Name a column, as in [price], and not a cell.",
}


class FormulaError(UserError):
    """It knows which letters of the formula are at fault."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message, setting="steps")
        self.start, self.end = start, end


@dataclass(frozen=True)
class Node:
    kind: str  # number, text, column, word (a name with no brackets), call or chain.
    value: Any  # For a call its function, and for a chain the operators between its parts.
    start: int
    end: int
    parts: tuple["Node", ...] = ()
    depth: int = 0

    def error(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def parse(formula: str) -> Node:
    import lark  # Deferred: most studies have no formula.

    if len(formula) > MOST_LETTERS:
        message = f"The formula has {len(formula):,} characters, past the limit of {MOST_LETTERS:,}."
        raise FormulaError(message, MOST_LETTERS, len(formula))
    if formula.strip() in ("", "="):
        raise FormulaError("The formula is empty.", 0, 0)
    try:
        tree = _parser().parse(formula)
    except lark.UnexpectedCharacters as error:
        letter, at = error.char, error.pos_in_stream or 0
        raise FormulaError(_STRAYS.get(letter, f'"{letter}" has no meaning in a formula.'), at, at + 1) from None
    except lark.UnexpectedToken as error:
        raise _unexpected(formula, error.token) from None
    marks = list(re.finditer(r'"[^"]*"|\[(?:[^\]]|\]\])*\]|([,;])', formula))
    if {mark[1] for mark in marks} >= {",", ";"}:
        comma = next(mark for mark in marks if mark[1] == ",")
        raise FormulaError("Write decimals with a point, and keep to one mark between values.", *comma.span())
    return tree


def _unexpected(formula: str, token: Any) -> FormulaError:
    if token.type == "$END":
        end, is_open = len(formula.rstrip()), formula.count("(") > formula.count(")")
        is_cut = formula.rstrip()[-1] in "+-*/^&=<>,;("
        return FormulaError(
            "A bracket is not closed." if is_open and not is_cut else "A value is missing.", end - 1, end
        )
    hint = ""
    if token.type in ("NAME", "NUMBER"):
        hint = " A column's name that has spaces or signs goes in square brackets, as in [unit price]."
    elif token.type == "SEPARATOR":
        hint = " Write numbers as 1234.5, and leave no value of a function empty."
    return FormulaError(f'"{token}" is not expected here.{hint}', token.start_pos, token.end_pos)


def _nested(kind: str, value: Any, start: int, end: int, parts: list[Node]) -> Node:
    depth = 1 + max((part.depth for part in parts), default=0)
    if depth > MOST_DEPTH:
        raise FormulaError(f"The formula is nested more than {MOST_DEPTH} deep. Make it in several steps.", start, end)
    return Node(kind, value, start, end, tuple(parts), depth)


class _Builder:
    """The parser calls these as it goes, so a long formula needs no recursion."""

    def number(self, parts: list[Any]) -> Node:
        return Node("number", float(parts[0]), parts[0].start_pos, parts[0].end_pos)

    def text(self, parts: list[Any]) -> Node:
        return Node("text", parts[0][1:-1].replace('""', '"'), parts[0].start_pos, parts[0].end_pos)

    def bracketed(self, parts: list[Any]) -> Node:
        (token,) = parts
        name = token[3:-2] if token.startswith("[@[") else token[1:-1]
        return Node("column", name.replace("]]", "]"), token.start_pos, token.end_pos)

    def name(self, parts: list[Any]) -> Node:
        return Node("word", str(parts[0]), parts[0].start_pos, parts[0].end_pos)

    def call(self, parts: list[Any]) -> Node:
        name, *arguments = parts
        return _nested("call", str(name), name.start_pos, name.end_pos, arguments[::2])

    def brackets(self, parts: list[Node]) -> Node:
        return _nested("chain", (), parts[0].start, parts[0].end, parts)

    def equals(self, _: list[Any]) -> str:
        return "="

    def chain(self, parts: list[Any]) -> Node:
        if len(parts) == 1:
            return parts[0]
        return _nested("chain", tuple(map(str, parts[1::2])), parts[0].start, parts[-1].end, parts[::2])

    def sign(self, parts: list[Any]) -> Node:
        sign, part = parts
        factor = Node("number", float(f"{sign}1"), sign.start_pos, sign.end_pos)
        return _nested("chain", ("*",), sign.start_pos, part.end, [factor, part])

    def percent(self, parts: list[Any]) -> Node:
        part, sign = parts
        return _nested("chain", ("/",), part.start, sign.end_pos, [part, Node("number", 100.0, part.end, part.end)])


@cache
def _parser() -> Any:
    import lark

    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())  # type: ignore[arg-type]
