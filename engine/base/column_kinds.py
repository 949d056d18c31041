"""What a column can hold."""

from typing import Literal, get_args

Kind = Literal["number", "category", "date", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
