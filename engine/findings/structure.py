"""Signs in a table that its rows are not interchangeable, or that a column knows too much."""

import numpy as np

from engine.tables.roles import is_whole, reason_to_leave_out
from engine.tables.table import Column, Table
from engine.validation.target import Target
from engine.wording import name_words

_SAMPLE = 2_000
_SUBJECTS = {"subject", "patient", "customer", "client", "user", "person", "participant", "student", "pupil", "member"}
_SUBJECTS |= {"employee", "household", "account", "device", "animal", "respondent", "player", "id", "pid", "uid"}
_TIMES = {"year", "date", "time", "timestamp", "period", "week", "day", "month", "quarter"}
_NOT_WHEN_OBSERVED = {"birth", "born", "dob", "built", "founded"}


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 0 to 1, shared by ties."""
    _, tie, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[tie]


def _target_lines(target: Target, rows: np.ndarray) -> np.ndarray:
    """The target as centred lines of numbers: an indicator for each class, or its values with outliers tamed."""
    values = target.values[rows]
    if not target.classes:  # Ranking a whole large table would take as long as validating on it.
        values = (
            _ranks(values)
            if len(values) <= _SAMPLE
            else np.clip(values, *np.quantile(values[_spread_sample(len(values))], [0.02, 0.98]))
        )
    lines = (values == np.arange(len(target.classes))[:, None]).astype(float) if target.classes else values[None]
    return lines - lines.mean(axis=1, keepdims=True)


def _explained(levels: np.ndarray, lines: np.ndarray) -> float:
    """The share of the target's variation that the other rows of each level explain."""
    others = np.bincount(levels)[levels] - 1
    residual = sum(
        np.sum((line - (np.bincount(levels, line)[levels] - line) / np.maximum(others, 1)) ** 2) for line in lines
    )
    total = float(np.sum(lines**2))
    return 1 - residual / total if total else 0.0


def _spread_sample(size: int) -> np.ndarray:
    return np.arange(size) if size <= _SAMPLE else np.random.default_rng(0).choice(size, _SAMPLE, replace=False)


def find_giveaways(columns: list[Column], rows: np.ndarray, target: Target) -> list[str]:
    """The columns that predict the target almost perfectly on their own."""
    sample = _spread_sample(len(rows))
    if len(sample) < 12:
        return []
    lines = _target_lines(target, sample)
    return [
        column.name
        for column in columns
        if _gives_away(column, column.values[rows[sample]], lines, bool(target.classes))
    ]


def _gives_away(column: Column, values: np.ndarray, lines: np.ndarray, has_classes: bool) -> bool:
    if column.levels is not None:
        return _explained(np.unique(values, return_inverse=True)[1], lines) >= 0.97
    known = ~np.isnan(values)
    if not known.all() and _explained(known.astype(int), lines) >= 0.97:
        return True  # Such as a leaving date, which only those who left have.
    if known.sum() < max(12, len(values) / 2):
        return False
    ranks, lines = _ranks(values[known]), lines[:, known]
    if has_classes:  # Sorted by this column, the classes fall into a few unbroken runs.
        _, tie = np.unique(ranks, return_inverse=True)
        classes = lines.argmax(axis=0)
        counts = np.zeros((tie.max() + 1, len(lines)))
        np.add.at(counts, (tie, classes), 1)
        changes = np.count_nonzero(np.diff(counts.argmax(axis=1))) + (counts.sum(axis=1) - counts.max(axis=1)).sum()
        minority = len(classes) - np.bincount(classes).max()
        return bool(minority >= 5 and changes <= len(lines) - 1 + 0.02 * minority)
    return bool(ranks.std() > 0 and lines[0].std() > 0 and np.corrcoef(ranks, lines[0])[0, 1] ** 2 >= 0.98)


def find_subjects(table: Table, rows: np.ndarray, target: Target, target_name: str) -> str | None:
    """A column that names who or what each row is about, where the rows of one subject are alike."""
    lines = None
    for column in table.columns:
        words = name_words(column.name)
        is_named = bool(words) and (
            words[-1] in _SUBJECTS or (words[0] in _SUBJECTS and words[-1] in ("name", "no", "number", "code"))
        )
        is_label = column.kind == "category" or (column.kind == "number" and is_named and is_whole(column.values))
        if column.name == target_name or not is_label or (column.levels is not None and len(column.levels) < 10):
            continue
        if column.missing > len(table) / 20:
            continue
        levels = (
            column.values[rows] + 1
            if column.levels is not None
            else np.unique(column.values[rows], return_inverse=True)[1]
        )
        subjects = np.count_nonzero(np.bincount(levels))
        if subjects < 10 or not 1.5 <= len(rows) / subjects <= (1_000 if is_named else 25):
            continue
        if lines is None:
            lines = _target_lines(target, np.arange(len(rows)))
        if _explained(levels, lines) >= (0.05 if is_named else 0.7):
            return column.name
    return None


def find_drift(table: Table, rows: np.ndarray, target: Target, target_name: str) -> str | None:
    """A column of times over which the target's level changes."""
    sample = _spread_sample(len(rows))
    for column in table.columns:
        words = set(name_words(column.name))
        is_time = column.kind == "date" or (
            column.kind == "number" and len(words) == 1 and words <= _TIMES - {"month", "quarter", "time"}
        )
        if not is_time or column.name == target_name or words & _NOT_WHEN_OBSERVED or column.missing > len(table) / 20:
            continue
        known = sample[~np.isnan(column.values[rows[sample]])]
        if len(known) >= 30 and column.distinct >= (8 if column.kind == "number" else 6):
            periods = (_ranks(column.values[rows[known]]) * 6).astype(int)
            if _explained(periods, _target_lines(target, known)) >= max(0.05, 10 / len(known)):
                return column.name
    return None


def find_copies(table: Table, rows: np.ndarray) -> np.ndarray | None:
    """A number for each row that its copies share, if there are more copies than chance explains. Ids are ignored."""
    columns = [column for column in table.columns if not reason_to_leave_out(column)]

    def fingerprints(shuffle: bool) -> np.ndarray:
        random, mixed = np.random.default_rng(0), np.zeros(len(rows), np.uint64)
        for column in columns:
            values = column.values if len(rows) == len(table) else column.values[rows]
            bits = values.view(np.uint64) if column.levels is None else values.astype(np.uint64)
            mixed ^= random.permutation(bits) if shuffle else bits
            mixed ^= mixed >> np.uint64(31)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        return mixed

    def repeats(mixed: np.ndarray) -> int:
        ordered = np.sort(mixed)
        return int(np.count_nonzero(ordered[1:] == ordered[:-1]))

    mixed = fingerprints(shuffle=False)
    copies = repeats(mixed)
    if copies < max(2, len(rows) / 200) or copies < 5 * repeats(fingerprints(shuffle=True)):
        return None
    return np.unique(mixed, return_inverse=True)[1]
