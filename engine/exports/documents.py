"""The parts that every JSON document is made of."""

from collections.abc import Iterable
from typing import Any

import msgspec

from engine.findings.warning import StudyWarning

Json = dict[str, Any]


def keys_of(value: object, *names: str) -> Json:
    return {name: getattr(value, name) for name in names}


def warning_documents(warnings: Iterable[StudyWarning]) -> list[Json]:
    return [{"code": warning.code, "message": str(warning)} for warning in warnings]


def as_plain(document: Json) -> Json:
    """With lists for arrays, an object for each interval, and null for a figure that is undefined."""
    return msgspec.json.decode(msgspec.json.encode(document, enc_hook=lambda array: array.tolist()))
