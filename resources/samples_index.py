"""The tables that ship with Foldwise. `samples/CREDITS.md` has their sources and licences."""

from dataclasses import dataclass
from pathlib import Path

from resources import FOLDER


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    file: str
    target: str

    @property
    def path(self) -> Path:
        return FOLDER / "samples" / self.file


SAMPLES = {
    "houses": Sample(
        "Sacramento houses",
        "Predict the price of 932 homes. Data: The Sacramento Bee, through SpatialKey.",
        "sacramento.csv",
        "price",
    ),
    "churn": Sample(
        "Customer churn", "Predict which of 5,000 telephone customers leave. Data: MLC++.", "churn.csv", "churn"
    ),
    "cars": Sample(
        "Motor Trend cars", "Predict the fuel use of 32 cars. Data: Henderson and Velleman, 1981.", "mtcars.csv", "mpg"
    ),
}
