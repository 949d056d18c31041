"""Which encoder each column has, and what an encoded table says of itself."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from engine.base.wording import listed, percent, quoted, spelt
from engine.explain.encoded import Encoded, EncodedColumn
from engine.findings.result import Result
from engine.methods.inputs.encoders import ENCODERS, SAFE_FOR, settled
from engine.study.choices import Choice
from engine.validation.scores import Outcome

_NEW_ROWS = "These rows' targets played no part in their codes, so they are safe for scoring a model."


def encoders_of(result: Result, outcome: Outcome) -> dict[str, Choice]:
    """Each input's, with its settings."""
    asked = {name: result.study.encoder_for((name,), outcome.candidate.encoder) for name in outcome.encoders}
    return {name: settled(asked[name], kind) for name, kind in outcome.encoders.items()}


def encodings_in_words(uses: Mapping[str, Mapping[str, Choice]]) -> str:
    """`uses` has each candidate's encoder for each column. Candidates are named only where they differ."""
    users: dict[tuple[str, Choice], list[str]] = defaultdict(list)
    for name, encoders in uses.items():
        for use in encoders.items():
            users[use].append(name)
    columns: dict[tuple[Choice, str], list[str]] = defaultdict(list)
    for (column, encoder), names in users.items():
        is_shared = len(names) == sum(column in encoders for encoders in uses.values())
        columns[encoder, "" if is_shared else f", in {listed(names, 3)}"].append(column)
    return " ".join(
        f"{_named(encoder, dict(encoder.parameters))} for {quoted(names, 4)}{by_whom}."
        for (encoder, by_whom), names in sorted(columns.items(), key=lambda entry: bool(entry[0][1]))
    )


def _by_encoder(encoders: Mapping[str, Choice]) -> dict[Choice, list[str]]:
    columns: dict[Choice, list[str]] = defaultdict(list)
    for name, encoder in encoders.items():
        columns[encoder].append(name)
    return columns


def _named(encoder: Choice, settings: Mapping[str, float | str | bool]) -> str:
    method, values = ENCODERS[encoder.name], {name: spelt(value) for name, value in settings.items()}
    if encoder.name == "target" and values.get("smoothing") == "0":
        values["smoothing"] = "estimated"
    words = ", ".join(f"{method.parameter(name).label.lower()} {value}" for name, value in values.items())
    return f"{method.label} encoding" + f" ({words})" * bool(words)


def contents_of(encoded: Encoded) -> list[str]:
    """Every encoder with all its settings, the seed, what any noise did, and what the codes are safe for."""
    used = _by_encoder({one.input.name: one.encoder for one in encoded.columns})
    settings = [f"{_named(one, ENCODERS.settings(one))} for {quoted(names, 50)}." for one, names in used.items()]
    riskiest = next(name for name in SAFE_FOR if name in {encoder.name for encoder in used})
    return [
        " ".join([*settings, f"The seed is {encoded.plan.study.seed}."]),
        *_noise_words(encoded),
        _NEW_ROWS if encoded.is_new else SAFE_FOR[riskiest],
        *_departures(encoded),
    ]


def _noise_words(encoded: Encoded) -> list[str]:
    noisy = [one for one in encoded.columns if one.has_noise]
    if not noisy or encoded.is_new:
        return ["Noise is only for the rows that the codes are learnt from, so these have none."] * bool(noisy)
    moves = listed((f'{percent(_largest_move(one))} in "{one.input.name}"' for one in noisy), 50)
    return [f"The codes hold noise: each was multiplied by a random factor, which moved it by up to {moves}."]


def _largest_move(column: EncodedColumn) -> float:
    is_moved = column.noiseless != 0
    return float(np.abs(column.lines[is_moved] / column.noiseless[is_moved] - 1).max(initial=0))


def _departures(encoded: Encoded) -> list[str]:
    study = encoded.plan.study
    steps = ["models the log of the target"] * study.log_target + ["merges rare categories"] * bool(study.min_level)
    return [f"The study {listed(steps)}, which these codes do not."] * bool(steps)


def record_of(encoded: Encoded) -> list[str]:
    """What is saved with the table."""
    plan, used = encoded.plan, dict.fromkeys(one.encoder.name for one in encoded.columns)
    learnt = f'The codes were learnt from {len(plan.dataset):,} rows of "{plan.whole.source.label}", '
    learnt += f'for the target "{plan.source.names[0]}".'
    counting = [f'Each row counts by its "{name}".' for name in plan.study.counting_columns]
    methods = [f"{ENCODERS[name].label} encoding: {ENCODERS[name].advice}" for name in used]
    return [*contents_of(encoded), " ".join([learnt, *counting]), *methods]


def key_words(encoded: Encoded) -> str:
    same = 'The sheet "Codes" gives the code of each category. Give new rows those.'
    if encoded.is_new or not any(one.encoder.name in ("loo", "target") for one in encoded.columns):
        return same
    noise = ", and has noise" * any(one.has_noise for one in encoded.columns)
    return f"{same} A row of the data differs from them, most in a small category: it leaves its own target out{noise}."
