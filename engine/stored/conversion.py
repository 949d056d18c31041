"""Between stored bytes, records and the values in memory."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
import numpy as np

from engine.stored.upgrades import upgraded
from engine.system.sources import UnreachableError

T = TypeVar("T")
Loader = Callable[[str], np.ndarray]
_UNKNOWN = re.compile(r"(?:Object contains unknown field|Invalid enum value) (.*?)(?: - at .*)?$")


class DamagedError(Exception):
    """The bytes are at fault. Any exception but this and the next is a fault of ours."""


class NewerError(Exception):
    """The file holds something that this release does not know, which the message names."""


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Only around a library's call on stored bytes, which may raise all manner of things."""
    try:
        yield
    except (MemoryError, UnreachableError):
        raise
    except Exception as error:
        if isinstance(error, msgspec.ValidationError) and (unknown := _UNKNOWN.match(str(error))):
            raise NewerError(f"this one does not know {unknown[1]}") from error
        raise DamagedError from error


def decode(text: bytes, record: type[T]) -> T:
    with blaming_the_file():
        return msgspec.convert(json.loads(text, object_hook=upgraded), record)


def encode(value: Any, record: type, store: Callable[[np.ndarray], str] = np.ndarray.item) -> bytes:
    """Fails for a field that the record lacks, so that nothing is left out of a file unnoticed."""
    plain = msgspec.to_builtins(value, enc_hook=lambda item: store(item) if item.ndim else item.item())
    return msgspec.json.encode(msgspec.convert(plain, record))


def restore(record: Any, kind: type[T], load: Loader = np.asarray) -> T:
    return msgspec.convert(msgspec.to_builtins(record), kind, dec_hook=lambda _, name: load(name))
