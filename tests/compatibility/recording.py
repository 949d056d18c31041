"""What each line of `commands.txt` gave when it was added, which is what programs and colleagues rely on.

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
_LATER_WARNINGS = {"negative-predictions"}  # A command that was recorded without one of these may gain it.
PLACES = {"cars": SAMPLES / "mtcars.csv", "houses": SAMPLES / "sacramento.csv", "churn": SAMPLES / "churn.csv"}


def output_of(command, folder):
    """The JSON that it prints, or the columns of the table that it writes."""
    out = folder / "out.csv"
    words = [Template(word).substitute(PLACES, data=DATA, out=out) for word in command.split()]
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
    elif place == ".warnings" and any(warning["code"] in _LATER_WARNINGS for warning in found) and found != expected:
        yield from differences([one for one in found if one["code"] not in _LATER_WARNINGS], expected, place)
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for position, pair in enumerate(zip(found, expected)):
            yield from differences(*pair, f"{place}[{position}]")
    elif isinstance(expected, float) and isinstance(found, float | int):
        if not abs(found - expected) <= 1e-6 * max(abs(expected), 1):
            yield f"{place} is {found}, not {expected}"
    elif found != expected:
        yield f"{place} is {found!r}, not {expected!r}"


def as_line(value):
    rounded = json.loads(json.dumps(value), parse_float=lambda digits: float(f"{float(digits):.9g}"))
    return json.dumps(rounded, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    known = recorded()
    with tempfile.TemporaryDirectory() as folder, RECORD.open("a", encoding="utf-8", newline="\n") as record:
        for command in COMMANDS:
            if command not in known:
                record.write(as_line([command, output_of(command, Path(folder))]))
