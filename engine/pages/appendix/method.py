"""The method, with each thing said once under its own heading."""

from collections.abc import Iterator

from engine.base.wording import counted, listed, spelt
from engine.findings.result import Result
from engine.methods.models.catalogue import deviance_power, model_of
from engine.methods.splits.schemes import describe_scheme, is_assessment
from engine.pages.blocks import Block, Text
from engine.pages.data.encoding_words import encoders_of, encodings_in_words
from engine.pages.focus import Focus
from engine.study.choices import Study

_PAIRED = "comparisons are paired, with Holm's adjustment."


def method_page(focus: Focus) -> list[Block]:
    result = focus.result
    topics = (_of_forecasts if result.backtests else _of_given if is_assessment(result.study) else _of_fits)(result)
    versions = listed(f"{name} {version}" for name, version in result.versions.items())
    topics["To repeat it"] = f"The seed was {result.study.seed}; the versions were {versions}."
    return [Text(focus.naming.in_text(words), label=topic) for topic, words in topics.items() if words]


def _of_given(result: Result) -> dict[str, str]:
    units = f'"{name}"' if (name := result.study.scheme.group or result.study.scheme.time) else "the rows"
    return {
        "Test": "The predictions were made elsewhere, and each was set against its row's outcome. Nothing was fitted.",
        "Counting": " ".join(_counting_words(result.study)),
        "Intervals": f"They come from a jackknife over {units}; {_PAIRED}",
    }


def _of_fits(result: Result) -> dict[str, str]:
    study = result.study
    candidates = counted(sum(not outcome.is_unfinished for outcome in result.outcomes), "candidate")
    test = f"{candidates} and a baseline were tested on the same splits by {describe_scheme(study.scheme)}. "
    test += "Encoding, the filling of missing numbers with the mean, and scaling were learnt from each split's "
    test += "training rows alone."
    if study.tune:
        test += " Settings were tuned by 3-fold validation inside those rows."
    if result.naive:
        test += " The last known values come from the same rows, so they look as far ahead."
    return {
        "Test": test,
        "Models": _model_words(result),
        "Categories": encodings_in_words(
            {one.name: encoders_of(result, one) for one in result.succeeded if one.encoders}
        ),
        "Counting": " ".join(_counting_words(study)),
        "Estimates": "They pool the held-out predictions of each pass through the table, and average the passes.",
        "Intervals": "They come from a jackknife over the held-out errors, widened to allow for the luck of the fit; "
        + _PAIRED,
    }


def _of_forecasts(result: Result) -> dict[str, str]:
    return {
        "Test": f"Each model forecast {counted(result.study.scheme.horizon or 0, 'period')} ahead from each of "
        f"{counted(result.splits, 'past date')}, fitted afresh on what was known then, and so did the naive ones.",
        "Holidays and inputs": "Their effects and those of long seasons were estimated from the same periods, taken "
        "out before a model was fitted, and put back afterwards.",
        "Models": _model_words(result),
        "Ranges": "Each comes from the series' own past errors at that distance, scaled by the backtests; those of a "
        "backtest were scaled only by errors known at its date.",
        "Intervals": "Those of the errors come from a jackknife over stretches of time or, with few backtests of many "
        "series, over the series; comparisons are paired.",
    }


def _model_words(result: Result) -> str:
    return " ".join(filter(None, dict.fromkeys(model_of(outcome.candidate).method for outcome in result.succeeded)))


def _counting_words(study: Study) -> Iterator[str]:
    if study.weight:
        yield f'Rows count by "{study.weight}" throughout.'
    if study.exposure:
        yield f'The target is a total over "{study.exposure}", so each model, and the baseline, predicts a rate.'
    if power := deviance_power(study):
        yield f"The deviance is Tweedie's with the power {spelt(power)}, where 1 is Poisson's and 2 is Gamma's."
