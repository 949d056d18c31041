"""What is known of a file before it is read, because an earlier one had the same columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.base.errors import UserError
from engine.base.wording import name_key, quoted, unused_name
from engine.tables.options import Matches
from engine.tables.table import Table
from engine.tables.values.precedent import Precedent, precedents


@dataclass(frozen=True)
class Like:
    precedents: Mapping[str, Precedent] = field(default_factory=dict)  # By the key of the name.
    matches: Matches = ()

    @classmethod
    def of(cls, first: Table, matches: Matches) -> "Like":
        known = {name_key(name): found for name, found in precedents(first, list(first.columns)).items()}
        return cls(known, tuple((first.column(old).name, new) for old, new in matches))

    def renamed(self, names: list[str]) -> tuple[list[str], list[str]]:
        """The names, with each matched column called as in the earlier file, and a note for each."""
        taken = set(map(name_key, names))
        if absent := [new for _, new in self.matches if name_key(new) not in taken]:
            raise UserError(f"The new file has no column {quoted(absent)} to match.", f"It has {quoted(names, 20)}.")
        old_names = {name_key(new): old for old, new in self.matches}
        claimed = set(map(name_key, old_names.values()))
        if len(old_names) < len(self.matches) or len(claimed) < len(self.matches):
            raise UserError("A column is matched twice.", "Match each one once.")
        taken |= claimed
        renamed = [
            old_names.get(key) or (unused_name(name, taken) if key in claimed else name)
            for name, key in zip(names, map(name_key, names))
        ]
        return renamed, [f'"{new}" was taken for "{old}".' for old, new in self.matches]


NOTHING_KNOWN = Like()
