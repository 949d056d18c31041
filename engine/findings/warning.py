"""What the user is warned of."""

from dataclasses import dataclass, field

from engine.study.choices import Study

MOST_ASKED = 5  # Columns.


@dataclass(frozen=True)
class StudyWarning:
    code: str
    message: str
    remedy: str = ""
    # What the message says, by name. Candidates are given by id.
    values: dict[str, float | str | list[str]] = field(default_factory=dict)
    action: str = ""  # The label of a button that applies `fixed`.
    fixed: Study | None = None
    flag: str = ""  # That carries out the remedy, for a terminal.

    @property
    def asks_about(self) -> list[str]:
        """The columns that it doubts only for as long as they may be unknown when predicting."""
        columns = self.values.get("columns")
        is_a_question = self.code in ("target-leak", "target-parts") and "formula" not in self.values
        return columns[:MOST_ASKED] if is_a_question and isinstance(columns, list) else []

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()
