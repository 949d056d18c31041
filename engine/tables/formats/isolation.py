"""Running a reader that may abort, or swallow all memory, in a process of its own."""

import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import psutil

from engine.system.processes import SPAWN, follow_parent

T = TypeVar("T")


def run_isolated(function: Callable[..., T], arguments: tuple[Any, ...], most_bytes: int) -> T:
    """Raises MemoryError if the child grows past `most_bytes` or dies."""
    receiver, sender = SPAWN.Pipe(duplex=False)
    child = SPAWN.Process(target=_answer, args=(sender, function, arguments), daemon=True)
    child.start()
    sender.close()
    try:
        while not receiver.poll(0.02):
            with suppress(psutil.Error):
                if psutil.Process(child.pid).memory_info().rss > most_bytes:
                    raise MemoryError
        answer = receiver.recv()
    except (EOFError, BrokenPipeError) as error:
        raise MemoryError from error
    finally:
        child.kill()
        child.join()
        receiver.close()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(sender: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    follow_parent()
    # An allocator's dying words would stand beside the one plain message.
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        sender.send(function(*arguments))
    except Exception as error:
        sender.send(error)
