"""What the user is warned of."""

from dataclasses import dataclass, field

from engine.study import Study


@dataclass(frozen=True)
class StudyWarning:
    code: str
    message: str
    remedy: str = ""
    # What the message says, by name. Candidates are given by id.
    values: dict[str, float | str | list[str]] = field(default_factory=dict)
    action: str = ""  # The label of a button that applies `fixed`.
    fixed: Study | None = None

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()
