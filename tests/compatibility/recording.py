"""The keys and types that each line of `commands.txt` gives, which is what programs rely on. Estimates may change.

`python -m tests.compatibility.recording` records the lines that are new. It never writes one again.
"""

import contextlib
import io
import json
import tempfile
from pathlib import Path
from string import Template

import pandas as pd

from main import main
from tests.support import DATA, SAMPLES

FOLDER = Path(__file__).parent
COMMANDS = (FOLDER / "commands.txt").read_text(encoding="utf-8").splitlines()
RECORD = FOLDER / "commands.jsonl"
PLACES = {"cars": SAMPLES / "mtcars.csv", "houses": SAMPLES / "sacramento.csv", "churn": SAMPLES / "churn.csv"}


def output_of(command, folder):
    """The JSON that it prints, or the columns of the table that it writes."""
    out = folder / "out.csv"
    words = [Template(word).substitute(PLACES, data=DATA, folder=folder, out=out) for word in command.split()]
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(io.StringIO()) as told:
        assert main(words) == 0, told.getvalue()
    if "--json" in words:
        return json.loads(printed.getvalue())
    table = pd.read_csv(out)
    return table.astype(object).where(table.notna(), None).to_dict("list")


def recorded():
    lines = RECORD.read_text(encoding="utf-8").splitlines() if RECORD.exists() else []
    return dict(map(json.loads, lines))


def differences(found, expected, place=""):
    """Where `found` departs from `expected`. It may have more keys, and its numbers may differ by a millionth."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            yield from differences(found.get(key, "(absent)"), value, f"{place}.{key}")
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for position, pair in enumerate(zip(found, expected)):
            yield from differences(*pair, f"{place}[{position}]")
    elif isinstance(expected, float) and isinstance(found, float | int):
        if not abs(found - expected) <= 1e-6 * max(abs(expected), 1):
            yield f"{place} is {found}, not {expected}"
    elif found != expected:
        yield f"{place} is {found!r}, not {expected!r}"


def types_of(value, place=""):
    """Each place in the value with its type, once. Any figure may be undefined, so a null has no type of its own."""
    if isinstance(value, dict):
        parts = [types_of(item, f"{place}.{key}") for key, item in value.items()]
    elif isinstance(value, list):
        parts = [types_of(item, f"{place}[]") for item in value]
    else:
        parts = []
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {place}.union([f"{place}: {kind}"] * (value is not None), *parts)


def broken_promises(found, promised):
    """A key that is gone, or has another type. What lies under a null or in an empty list cannot be seen."""
    types = types_of(found)
    for promise in promised:
        place, _, kind = promise.partition(": ")
        is_gone = place not in types and not place.endswith("[]") and f"{place.rpartition('.')[0]}: dict" in types
        if is_gone or (kind and promise not in types and any(one.startswith(f"{place}: ") for one in types)):
            yield promise


def as_line(command, output):
    """A key that has a type needs no entry of its own."""
    types = types_of(output)
    typed = {one.partition(": ")[0] for one in types if ": " in one}
    return json.dumps([command, sorted(types - typed)], separators=(",", ":")) + "\n"


if __name__ == "__main__":
    known = recorded()
    with tempfile.TemporaryDirectory() as folder, RECORD.open("a", encoding="utf-8", newline="\n") as record:
        for command in COMMANDS:
            if command not in known:
                record.write(as_line(command, output_of(command, Path(folder))))
