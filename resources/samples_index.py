"""The tables that ship with Foldwise. `samples/CREDITS.md` has their sources and licences."""

from dataclasses import dataclass
from pathlib import Path

from engine.study.history import History
from engine.study.steps import Step
from resources import FOLDER


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    file: str
    target: str
    question: str = ""  # Unless it is the usual one.
    choices: tuple[tuple[str, str | int], ...] = ()  # Of that question's options.
    labels: tuple[tuple[str, str, str], ...] = ()  # A column, what readers call it, and its unit.
    steps: tuple[Step, ...] = ()

    @property
    def path(self) -> Path:
        return FOLDER / "samples" / self.file


SAMPLES = {
    "houses": Sample(
        "Sacramento houses",
        "Predict the price of 932 homes. Data: The Sacramento Bee, through SpatialKey.",
        "sacramento.csv",
        "price",
        labels=(("price", "", "$"), ("sqft", "Floor area", "sq ft"), ("zip", "ZIP code", "")),
    ),
    "churn": Sample(
        "Customer churn", "Predict which of 5,000 telephone customers leave. Data: MLC++.", "churn.csv", "churn"
    ),
    "credit": Sample(
        "Loan applicants",
        "Predict which of 4,454 loans go bad. Data: Lluís A. Belanche Muñoz.",
        "credit.csv",
        "Status",
    ),
    "tate": Sample(
        "Tate artworks",
        "Predict the year of 4,284 artworks from their title and medium. Data: Tate.",
        "tate.csv",
        "year",
    ),
    "births": Sample(
        "Daily births",
        "Forecast 28 days of births in the United States. Data: Social Security Administration.",
        "births.csv",
        "births",
        question="forecast",
        choices=(("time", "date"), ("horizon", 28)),
    ),
    "baskets": Sample(
        "Grocery baskets",
        "Predict what 400 households spend in the next 30 days. Data: 84.51°.",
        "baskets.csv",
        "next_sum_amount",
        labels=(("next_sum_amount", "", "$"),),
        steps=(Step(history=History("household", "date", 30, ("amount", "items"), ("store",), refunds=("amount",))),),
    ),
    "jobless": Sample(
        "Time to a new job",
        "Predict how long 3,241 people take to find work. Data: US Current Population Survey.",
        "jobless.csv",
        "weeks_jobless",
        question="lasting",
        choices=(("event", "reemployed"),),
    ),
    "smokers": Sample(
        "Giving up smoking",
        "Find what quitting did to the weight of 1,566 smokers. Data: US National Center for Health Statistics.",
        "smokers.csv",
        "weight_gain",
        question="treatment-effect",
        choices=(("treatment", "quit"),),
        labels=(("weight_gain", "", "kg"), ("weight_in_1971", "", "kg")),
    ),
    "cars": Sample(
        "Motor Trend cars", "Predict the fuel use of 32 cars. Data: Henderson and Velleman, 1981.", "mtcars.csv", "mpg"
    ),
}
LISTED_SAMPLES = {name: sample for name, sample in SAMPLES.items() if name != "churn"}  # Its data is artificial.
