"""Collecting concurrent work in the order that it was asked for."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def in_order(submit: Callable[[Any], "Future[T]"], batches: Iterable[Any], ahead: int) -> Iterator[T]:
    """Only a few batches are under way at once, so that finished ones cannot pile up in memory."""
    remaining = iter(batches)
    pending = deque(map(submit, itertools.islice(remaining, ahead)))
    while pending:
        finished = pending.popleft().result()
        pending.extend(map(submit, itertools.islice(remaining, 1)))
        yield finished
