"""What the rows themselves say of the other columns: which came afterwards, and which name the units of treatment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.wording import name_words
from engine.findings.uncertainty.gaps import Arms
from engine.methods.measures import ranks_of, spread_sample
from engine.planning.series import level_numbers
from engine.questions.effect.treatment.likeness import beyond_chance, leanings
from engine.questions.effect.treatment.lines import Lines
from engine.tables.roles import SUBJECT_WORDS, is_label, looks_like_codes
from engine.tables.table import Column, Table

FEWEST_UNITS = 3  # On each side.
RESTATES = "it only repeats who was treated"
FOLLOWS = "only treated rows vary in it"
DIFFERS = "it differs between the groups by more than chance"
_LATER_WORDS = {"after", "afterwards", "post", "posttest", "later", "followup"}  # Last in a name, unlike "post code".
_MOST_SAMPLED = 20_000
_ALL_BUT_GIVEN = 0.97


@dataclass(frozen=True, eq=False)
class Screening:
    table: Table
    rows: np.ndarray
    arms: Arms

    @cached_property
    def _sample(self) -> np.ndarray:
        return np.random.default_rng(0).permutation(spread_sample(len(self.rows), _MOST_SAMPLED))

    def whole_levels(self, column: Column) -> tuple[int, int] | None:
        """How many are untreated and treated, if no level has rows of both kinds and chance cannot explain that."""
        if column.kind == "text" or not 2 <= column.distinct + bool(column.missing) <= len(self.rows) / 1.5:
            return None
        levels, share = level_numbers(column, self.rows), self.arms.is_treated.mean()
        sizes, treated = np.bincount(levels), np.bincount(levels, self.arms.is_treated)
        if ((treated > 0) & (treated < sizes)).any():
            return None
        odds = np.logaddexp(sizes * np.log(share), sizes * np.log(1 - share))[sizes > 0].sum()
        return (int(np.sum(sizes > treated)), int(np.sum(treated > 0))) if odds < np.log(1e-4) else None

    def is_a_rule(self, column: Column) -> bool:
        """Whether all the rows above some amount are on one side."""
        if column.levels is not None or column.missing or looks_like_codes(column) or _names_subjects(column):
            return False
        untreated, treated = (column.values[self.rows][self.arms.is_treated == side] for side in (False, True))
        return bool(untreated.max() < treated.min() or treated.max() < untreated.min())

    def group(self, columns: Sequence[Column]) -> str | None:
        """The largest units that were treated whole, such as stores; or else subjects that have several rows."""
        whole = {
            column.name: (sum(counts), column.levels is None)
            for column in columns
            if (counts := self.whole_levels(column)) and min(counts) >= FEWEST_UNITS and not self.is_a_rule(column)
        }
        subjects = (
            one.name
            for one in columns
            if _names_subjects(one)
            and is_label(one)
            and not one.missing
            and 10 <= one.distinct <= len(self.table) / 1.5
        )
        return min(whole, key=whole.__getitem__) if whole else next(subjects, None)

    def suspects(self, names: Sequence[str], is_randomised: bool) -> dict[str, str]:
        """Those that seem to have been settled only afterwards, each with the reason."""
        found = {name: reason for name in names if (reason := self._reason(self.table.column(name)))}
        found |= dict.fromkeys(self._parts([name for name in names if name not in found]), "the target is made of it")
        if is_randomised:
            found |= dict.fromkeys(self._changed([name for name in names if name not in found]), DIFFERS)
        return found

    def _reason(self, column: Column) -> str | None:
        if column.kind == "text":
            return None
        if self.whole_levels(column) == (1, 1):
            return RESTATES
        levels, is_treated = level_numbers(column, self.rows), self.arms.is_treated
        usual = levels[~is_treated]
        if len(usual) >= 10 and not np.ptp(usual) and np.mean(levels[is_treated] != usual[0]) >= 0.5:
            return FOLLOWS
        own, target = levels[self._sample], self.arms.outcomes[self._sample]
        if max(_decides(own, target), _decides(target, own)) >= _ALL_BUT_GIVEN and len(own) >= 30:
            return "it says what the target was"
        return "its name says that it came later" if _LATER_WORDS.intersection(name_words(column.name)[-1:]) else None

    def _parts(self, names: Sequence[str]) -> Iterator[str]:
        """Numbers that add up to the target, as the weights before and after do to a change in weight."""
        columns = [
            one for one in map(self.table.column, names) if one.kind == "number" and one.missing < len(self.table) / 10
        ]
        lines = np.reshape([one.values[self.rows[self._sample]] for one in columns], (-1, len(self._sample))).T
        is_whole = ~np.isnan(lines).any(axis=1)
        lines, target = lines[is_whole], self.arms.outcomes[self._sample][is_whole]
        if not columns or len(lines) < 3 * len(columns) + 10 or not np.ptp(target):
            return
        lines, target = (
            (lines - lines.mean(axis=0)) / (lines.std(axis=0) + 1e-300),
            (target - target.mean()) / target.std(),
        )
        slopes = np.linalg.lstsq(lines, target)[0]
        if np.var(target - lines @ slopes) < 1e-6:
            yield from (one.name for one, slope in zip(columns, slopes) if abs(slope) > 1e-3)

    def _changed(self, names: Sequence[str]) -> list[str]:
        """If most of the inputs differ, it is likelier that chance did not decide than that they were all changed."""
        lines = Lines.of(self.table, names, self.rows)
        is_odd = beyond_chance(leanings(self.arms, lines.scores[self.rows]), len(lines.names))
        odd = list(dict.fromkeys(name for (name, _), own in zip(lines.names, is_odd) if own))
        return [] if len(odd) >= max(3, len(names) / 2) else odd


def _names_subjects(column: Column) -> bool:
    return (name_words(column.name) or [""])[-1] in SUBJECT_WORDS


def _decides(cause: np.ndarray, other: np.ndarray) -> float:
    """Chatterjee's coefficient, which is 1 where the second is a function of the first. The rows are shuffled."""
    ranks = ranks_of(other)[np.argsort(cause, kind="stable")]
    ordered = np.sort(ranks)
    by_chance = 2 * np.mean(ordered * (2 * np.arange(len(ranks)) + 1 - len(ranks))) / len(ranks)
    return float(1 - np.abs(np.diff(ranks)).mean() / by_chance) if by_chance > 1e-12 else 0.0
