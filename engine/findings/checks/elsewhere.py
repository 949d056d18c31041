"""What cannot be known of predictions that were made elsewhere."""

from collections.abc import Iterator

from engine.base.wording import quoted
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.planning.plan import Plan


def made_elsewhere(_: Plan, result: Result) -> Iterator[StudyWarning]:
    if not (given := [outcome for outcome in result.succeeded if outcome.given]):
        return
    names = quoted(outcome.name for outcome in given)
    message = (
        f"Foldwise cannot know whether {names} {'was' if len(given) == 1 else 'were'} made without seeing the answers."
    )
    remedy = "If these rows helped to build it, its figures are too good."
    yield StudyWarning("made-elsewhere", message, remedy, {"candidates": [outcome.id for outcome in given]})
    for outcome in given:
        values: dict[str, float | str | list[str]] = {"candidates": [outcome.id]}
        if outcome.given == "score":
            message = f'"{outcome.name}" is not from 0 to 1, so it is judged only on how it ranks the rows.'
            yield StudyWarning("score-only", message, "Where a page speaks of its chance, read its percentile.", values)
        if (result.interval(outcome, "auc").high or 1) < 0.5:
            message = f'The higher "{outcome.name}" is, the less likely "{result.study.positive}" is.'
            yield StudyWarning("reversed-score", message, "Make the other class the class of interest.", values)
