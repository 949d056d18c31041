"""What a user may choose of a study. Each option gives a flag and a control, and a question lists those that it has."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Literal

from engine.base.column_kinds import KINDS, Kind
from engine.methods.declarations import Parameter
from engine.methods.looks import LOOKS
from engine.methods.splits.schemes import SCHEME_PARAMETERS
from engine.methods.tasks import TASKS
from engine.study.choices import MOST_SEED, Study

OptionKind = Literal["column", "columns", "number", "pick", "tick", "text", "texts", "file"]


@dataclass(frozen=True)
class Option:
    """Its name is that of a field of the scheme or the study. Any other is kept among the question's own."""

    name: str
    label: str
    advice: str
    kind: OptionKind = "text"
    _: KW_ONLY
    flag: str = ""  # Where that is not its name.
    metavar: str = ""
    number: Parameter | None = None
    choices: tuple[tuple[str, Any], ...] = ()  # Each label with its value.
    holds: tuple[Kind, ...] = KINDS  # The columns that it may name.
    blank: str = "None"  # What its control calls having no value.
    values_of: str = ""  # The role among whose column's values it picks.
    is_required: bool = False  # Of a command. The window proposes a value.
    is_finer: bool = False  # The window folds it away.

    @classmethod
    def of_number(cls, number: Parameter, **details: Any) -> "Option":
        return cls(number.name, number.label, number.advice, "number", number=number, **details)

    @property
    def key(self) -> str:
        """Among a command's parsed flags."""
        return self.flag or self.name

    @property
    def is_role(self) -> bool:
        return self.kind in ("column", "columns")

    def of(self, study: Study) -> Any:
        if self.kind == "file":
            return study.scheme.companion == self.name
        value = {**dict(study.settings), **dict(study.roles), **vars(study), **vars(study.scheme)}.get(self.name)
        return value[0] if self.kind == "column" and isinstance(value, tuple) else value

    def check(self, study: Study) -> None:
        if (value := self.of(study)) is not None and (self.number or self.choices):
            choices = tuple(choice for _, choice in self.choices)
            (self.number or Parameter(self.name, self.label, self.advice, "", choices=choices)).check(value)

    def set(self, study: Study, value: Any) -> Study:
        """None leaves it open."""
        if self.kind == "file":
            return replace(study, scheme=study.scheme.setting("companion", self.name if value else None))
        if self.name in vars(study.scheme):
            return replace(study, scheme=study.scheme.setting(self.name, value))
        if self.name in vars(study):
            return replace(study, **{self.name: getattr(Study(), self.name) if value is None else value})
        place = "roles" if self.is_role else "settings"
        values = dict(getattr(study, place)) | {self.name: value and (value,) if self.kind == "column" else value}
        kept: dict[str, Any] = {place: tuple(sorted(pair for pair in values.items() if pair[1] is not None))}
        return replace(study, **kept)


_CHOICE = "NAME[:SETTING=VALUE]"
SEEDS = Parameter("seed", "Seed", "The same seed gives the same splits and result.", 0, 0, MOST_SEED, whole=True)
SEED = Option.of_number(SEEDS)
METRIC = Option("metric", "Rank by", "The metric that candidates are ranked and compared by.")
TASK = Option(
    "task",
    "Predict",
    "Whether the target is an amount or a label.",
    "pick",
    choices=tuple((task.label, name) for name, task in TASKS.items()),
)
POSITIVE = Option("positive", "Class of interest", "The class that recall and precision are about.", metavar="CLASS")
WEIGHT = Option("weight", "Weight: how much the row counts", "Each row counts this much, throughout.", "column")
EXPOSURE = Option(
    "exposure",
    "Exposure: what the target is a total over",
    "The target is a total over this much, such as years insured.",
    "column",
)
ABOUT_THE_TARGET = TASK, POSITIVE, WEIGHT, EXPOSURE, SEED

_GIVEN_ADVICE = "Predictions made elsewhere: numbers, classes, or the class of interest's probability or score."
PREDICTED = Option("given", "Prediction made elsewhere", _GIVEN_ADVICE, "columns", flag="predicted", blank="Choose…")
_INPUTS_ADVICE = "The inputs, by default all that are usable. Repeat it to compare sets."
INPUTS = Option("input_sets", "Inputs", _INPUTS_ADVICE, "texts", flag="features", metavar="A,B,A:B")
MODEL = Option("models", "Models to try", "A model to try; repeatable.", "texts", flag="model", metavar=_CHOICE)
ENCODER = Option("encoders", "Encoding", "An encoder to try; repeatable.", "texts", flag="encoder", metavar=_CHOICE)
OWN_ENCODER = Option(
    "column_encoders",
    "Encoded by",
    "That column's encoder, in every candidate; repeatable.",
    "texts",
    flag="encode",
    metavar="COL=ENCODER[:SETTING=VALUE]",
)
_AFTERWARDS_ADVICE = "Known only once the target is, so left out with whatever is computed from them."
AFTERWARDS = Option("afterwards", "Known only afterwards", _AFTERWARDS_ADVICE, "columns", flag="known_afterwards")
TUNE = Option("tune", "Tune the main settings inside each split", "Tries several values of each setting.", "tick")
_FEWEST = Parameter("min_level", "Fewest rows", "Merges categories with fewer training rows.", 0, 0, 1e9, whole=True)
LOG_TARGET = Option("log_target", "Log", "Models the log of the target; scores stay in its units.", "tick")
ABOUT_FITTING = INPUTS, AFTERWARDS, MODEL, ENCODER, OWN_ENCODER, TUNE, Option.of_number(_FEWEST), LOG_TARGET

SCHEME = Option("name", "Scheme", "How the rows are split; by default, as is recommended.", flag="scheme")
GROUP = Option("group", "Group", "Names each customer, patient or site, to be tested on new ones.", "column")
TIME = Option("time", "Time", "The column of dates or periods.", "column", holds=("date", "number"))
FOLD = Option("fold_column", "Fold", 'The column that gives each row its fold, or says "train" or "test".', "column")
SPLITS_FILES = (
    Option("splits", "A splits file…", "Your own splits, with the columns split, row and role.", "file"),
    Option("test", "A test file…", "The rows to test on.", "file", flag="test_file"),
)
ABOUT_SPLITTING = (
    SCHEME,
    *map(Option.of_number, SCHEME_PARAMETERS.values()),
    GROUP,
    Option("same_subjects", "Same subjects", "You will predict more rows of those that are in the table.", "tick"),
    TIME,
    FOLD,
    *SPLITS_FILES,
)

_finer = partial(Option, is_finer=True)
DATE = replace(TIME, label="Date", holds=("date", "number", "category"))
SERIES = Option("series", "Series", "The columns that name each store or product.", "columns", blank="Just one")
PART_OF_YEAR = _finer(
    "part_of_year",
    "Month, quarter or week",
    "Its column, where the time is only the year. --time YEAR,MONTH says the same.",
    "column",
    holds=("number", "category"),
)
PERIOD = _finer(
    "period",
    "Period",
    "The periods to combine the rows into, such as weeks of transactions.",
    "pick",
    choices=tuple((f"Each {period}", period) for period in ("hour", "day", "week", "month", "quarter", "year")),
    blank="As the dates have it",
)
COMBINE = _finer(
    "combine",
    "Rows of one period",
    "What to make of the rows of one period. With a period chosen, they are added up.",
    "pick",
    choices=(("Add them up", "sum"), ("Average them", "mean")),
    blank="There is one",
)
GAPS = _finer(
    "gaps",
    "Gaps",
    "What a period with no row means. Unless rows are added up, it is not known.",
    "pick",
    choices=(("Not known", "unknown"), ("Zeros", "zero")),
)

ABOUT_LOOKING = (
    Option("drivers", "What drives it", "Shows what drives the prediction.", "tick", flag="explain"),
    *(Option(look.name, look.label, look.advice, "tick", flag=look.name.replace("-", "_")) for look in LOOKS),
)
