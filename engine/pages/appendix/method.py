"""The method, with each thing said once under its own heading."""

from collections.abc import Iterator

from engine.base.wording import listed, spelt
from engine.findings.result import Result
from engine.methods.models.catalogue import deviance_power, model_of
from engine.pages.blocks import Block, Text
from engine.pages.focus import Focus
from engine.study.choices import Study

PAIRED = "comparisons are paired, with Holm's adjustment."


def method_page(focus: Focus, topics: dict[str, str]) -> list[Block]:
    result = focus.result
    versions = listed(f"{name} {version}" for name, version in result.versions.items())
    topics["To repeat it"] = f"The seed was {result.study.seed}; the versions were {versions}."
    return [Text(focus.naming.in_text(words), label=topic) for topic, words in topics.items() if words]


def model_words(result: Result) -> str:
    return " ".join(filter(None, dict.fromkeys(model_of(outcome.candidate).method for outcome in result.succeeded)))


def counting_words(study: Study) -> Iterator[str]:
    if study.weight:
        yield f'Rows count by "{study.weight}" throughout.'
    if study.exposure:
        yield f'The target is a total over "{study.exposure}", so each model, and the baseline, predicts a rate.'
    if power := deviance_power(study):
        yield f"The deviance is Tweedie's with the power {spelt(power)}, where 1 is Poisson's and 2 is Gamma's."
