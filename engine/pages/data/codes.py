"""One column's encoding laid open: each category's rows, mean and code, and the arithmetic of one row."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.wording import counted, figure, shortened
from engine.explain.encoded import Encoded, EncodedColumn, LevelCode
from engine.methods.inputs.codes import estimated_smoothing
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.inputs.plain import Coded
from engine.pages.blocks import Cell, Listing, Number, Text
from engine.pages.focus import count_cell

_MOST_LEVELS = 2_000


def _exact(value: float) -> str:
    """With digits enough to check by hand."""
    text = figure(value, max(6, math.floor(math.log10(abs(value) or 1)) + 1))
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def _term(value: float) -> str:
    return f"({_exact(value)})" if value < 0 else _exact(value)


@dataclass(frozen=True)
class ColumnCodes:
    """Of several classes, it follows the class of interest."""

    encoded: Encoded
    column: EncodedColumn

    @cached_property
    def _line(self) -> int:
        return self.encoded.plan.dataset.task.positive if len(self.encoded.training.targets) > 1 else 0

    @cached_property
    def _targets(self) -> np.ndarray:
        return self.encoded.training.targets[self._line]

    @cached_property
    def _weights(self) -> np.ndarray:
        weights = self.encoded.training.weights
        return np.ones(len(self._targets)) if weights is None else weights

    @property
    def _prior(self) -> float:
        return float(self.encoded.training.prior[self._line, 0])

    def _code(self, lines: np.ndarray, place: int) -> float:
        return float(lines[self._line if len(lines) > 1 else 0, place])

    def levels(self) -> Listing:
        """The largest first."""
        column, plan, counts, rows = self.column, self.encoded.plan, self.column.counts, list[list[Cell]]()
        sums, sizes = (np.bincount(column.learnt_levels, one) for one in (self._targets * self._weights, self._weights))
        for level in np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_LEVELS)].tolist():
            mean, code = sums[level] / sizes[level], self._of_level(level)
            shown = "its own column" if code is None else Number(code, _exact(code))
            rows.append([self._label(level), count_cell(int(counts[level])), Number(mean, _exact(mean)), shown])
        task, per = plan.dataset.task, f" per {plan.study.exposure}" * bool(plan.study.exposure)
        mean = f"Mean {plan.source.names[0]}{per}" if task.has_units else f'Share of "{task.positive_label}"'
        header = {
            "Category": f'Of "{column.input.name}".',
            "Rows": "Those that the codes are learnt from.",
            shortened(mean, 24): f"{mean}, in those rows.",
            "Code": "What a new row gets. A row that was learnt from leaves its own target out of a target encoding.",
        }
        count = int(np.count_nonzero(counts))
        title = f"The largest {len(rows):,} of " * (len(rows) < count) + counted(count, "category", "categories")
        return Listing(title, list(header), rows, list(header.values()), keys=range(len(rows)))

    def _of_level(self, level: int) -> float | None:
        return self._code(self.column.fitted.codes, level) if isinstance(self.column.fitted, Coded) else None

    def _label(self, level: int) -> str:
        return self.column.input.label(int(self.column.input.keys[level]))

    def arithmetic(self, row: int) -> list[Text]:
        """For a row of the exported table: what is done, and then the sum."""
        words, *working = self._arithmetic(row)
        if self.column.encoder.name != "onehot" and self.column.names[1:]:
            words = Text(f'{words} Each class has its own code, and this is "{self.column.names[self._line]}".')
        return [words, *working]

    def _arithmetic(self, row: int) -> list[Text]:
        column, rows, level = self.column, self.encoded.rows, int(self.column.levels[row])
        name, code = f"Row {rows.sheet_rows[row]:,}", _exact(self._code(column.lines, row))
        if level == column.input.size or not column.counts[level]:
            got = "0 in every column" if column.encoder.name == "onehot" else f"the code for any other, {code}"
            return [Text(f"{name} has a category that no learnt row has, so it gets {got}.")]
        opening, count = f'{name} is in "{shortened(self._label(level))}"', int(column.counts[level])
        is_own = column.learnt_levels == level
        learnt = [] if self.encoded.is_new else np.flatnonzero(self.encoded.plan.dataset.rows == row).tolist()
        match column.encoder.name:
            case "onehot":
                return [Text(f'{opening}, so it has 1 in "{column.names[level]}", and 0 for the other categories.')]
            case "ordinal":
                return [Text(f"{opening}. The categories are numbered in order from 0, and that one is {code}.")]
            case "frequency":
                words = f"{opening}, which has {count:,} of the {counted(len(is_own), 'row')}{self._weighted}."
                return [Text(words), Text(f"{_exact(self._weights[is_own].sum())} ÷ {len(is_own):,} = {code}", "lead")]
            case _ if not learnt:
                words = "Its own target was not learnt from, so it gets that category's code"
                return [Text(f"{opening}. {words}, {code}.")]
            case "loo":
                return self._left_out(opening, is_own, learnt[0], row)
        return self._crossed(opening, is_own, learnt[0], code)

    @property
    def _weighted(self) -> str:
        return ", each counted by its weight, with 1 for an average row" * (self.encoded.training.weights is not None)

    def _sum_words(self, rows: np.ndarray) -> tuple[str, float, float]:
        """Also their sum and their size."""
        plan, total = self.encoded.plan, float((self._targets * self._weights)[rows].sum())
        task, per = plan.dataset.task, f" per {plan.study.exposure}" * bool(plan.study.exposure)
        what = f'"{plan.source.names[0]}"{per}' if task.has_units else f'"{task.positive_label}", as 1 or 0,'
        words = f"{what} sums to {_exact(total)} over {counted(int(rows.sum()), 'row')}{self._weighted}"
        return words, total, float(self._weights[rows].sum())

    def _smoothed(self, top: str, bottom: str, smoothing: float) -> tuple[str, str]:
        """The words for any smoothing, and the fraction."""
        if not smoothing:
            return "", f"({top}) ÷ ({bottom})"
        pull, prior = _exact(smoothing), self._prior
        words = f" Smoothing adds {pull} rows' worth of the overall mean, {_exact(prior)}."
        return words, f"({top} + {pull} × {_term(prior)}) ÷ ({bottom} + {pull})"

    def _left_out(self, opening: str, is_own: np.ndarray, place: int, row: int) -> list[Text]:
        column, (summed, total, size), weight = self.column, self._sum_words(is_own), float(self._weights[place])
        plain, code = (self._code(lines, row) for lines in (column.noiseless, column.lines))
        if is_own.sum() == 1:
            words, working = f"{opening}, which has no other row, so it gets the overall mean.", _exact(plain)
        else:
            own = _term(self._targets[place]) + f" × {_exact(weight)}" * (weight != 1)
            sides = f"{_exact(total)} − {own}", f"{_exact(size)} − {_exact(weight)}"
            smoothed, fraction = self._smoothed(*sides, ENCODERS.settings(column.encoder)["smoothing"])
            words = f"{opening}, where {summed}. Take off its own {_exact(self._targets[place])}, and divide by the "
            words, working = f"{words}other rows.{smoothed}", f"{fraction} = {_exact(plain)}"
        if code != plain:
            words += " Noise then multiplies it by a random factor."
            working += f", × {_exact(code / plain)} = {_exact(code)}"
        return [Text(words), Text(working, "lead")]

    def _crossed(self, opening: str, is_own: np.ndarray, place: int, code: str) -> list[Text]:
        column, training, settings = self.column, self.encoded.training, ENCODERS.settings(self.column.encoder)
        folds, smoothing = training.folds(settings["folds"]), settings["smoothing"]
        if not smoothing:
            smoothing = float(estimated_smoothing(column.learnt_levels, column.input.size + 1, training)[self._line, 0])
        summed, total, size = self._sum_words(is_own & (folds != folds[place]))
        smoothed, fraction = self._smoothed(_exact(total), _exact(size), smoothing)
        words = f"{opening}, and in inner fold {folds[place] + 1} of {settings['folds']}. "
        words += f"In that category's other folds, {summed}.{smoothed}"
        return [Text(words), Text(f"{fraction} = {code}", "lead")]


def codes_listing(codes: Iterable[LevelCode]) -> Listing:
    """Every column's, as one candidate has them."""
    rows: list[list[Cell]] = []
    for level in codes:
        code = "0 or 1" if level.code is None else Number(level.code, figure(level.code, 4))
        rows.append([level.input, level.label, code, count_cell(level.rows), level.encoder])
    return Listing("", ["Column", "Category", "Code", "Rows", "Encoder"], rows)
