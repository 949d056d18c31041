"""The ways of splitting rows into training and test. `splits.py` generates them."""

from dataclasses import dataclass

from engine.base.wording import counted, percent
from engine.methods.declarations import Catalogue, Method, Parameter
from engine.study.choices import Scheme


@dataclass(frozen=True, kw_only=True)
class SchemeMethod(Method):
    column: str = ""  # The field of Scheme that names the column it needs.

    @property
    def is_random(self) -> bool:
        """Whether it treats rows as interchangeable."""
        return not self.column


def _folds(default: int, low: int = 2) -> Parameter:
    return Parameter("folds", "Folds", "How many parts the rows are tested in.", default, low, 1_000_000, whole=True)


def _repeats(default: int) -> Parameter:
    return Parameter("repeats", "Repeats", "How many times the rows are drawn afresh.", default, 1, 100_000, whole=True)


_TEST_SIZE = Parameter("test_size", "Test share", "The share of rows that is held out.", 0.2, 0.001, 0.999)
_GAP = Parameter("gap", "Gap", "How many time points to skip between training and test.", 0, 0, 10_000_000, whole=True)

SCHEMES = Catalogue(
    "scheme",
    SchemeMethod(
        "kfold", "K-fold", "Tests every row once, in turn; the usual choice.", parameters=(_folds(10), _repeats(1))
    ),
    SchemeMethod(
        "stratified",
        "Stratified k-fold",
        "K-fold with the same mix of the target in every fold; best for classes.",
        parameters=(_folds(10), _repeats(1)),
    ),
    SchemeMethod(
        "holdout",
        "Holdout",
        "One test on rows set aside; quick, but a matter of luck on a small table.",
        parameters=(_TEST_SIZE,),
    ),
    SchemeMethod(
        "subsampling",
        "Random subsampling",
        "Many holdouts; shows how much a single one can vary.",
        parameters=(_TEST_SIZE, _repeats(500)),
    ),
    SchemeMethod("loo", "Leave-one-out test", "Tests one row at a time; instant for least squares and ridge."),
    SchemeMethod(
        "bootstrap",
        "Bootstrap",
        "Trains on rows drawn with replacement and tests on the rest; steady on small tables.",
        parameters=(_repeats(200),),
    ),
    SchemeMethod(
        "group",
        "Group k-fold",
        "Keeps each customer, patient or site on one side; for predicting new ones.",
        parameters=(_folds(10),),
        column="group",
    ),
    SchemeMethod(
        "time",
        "Time order",
        "Trains on the past and tests on what follows; for later rows whose inputs you will know.",
        parameters=(_folds(5, low=1), _GAP),
        column="time",
    ),
    SchemeMethod("custom", "Your own splits", "Uses your fold column, splits file or test file.", column="fold_column"),
)
RANDOM_SCHEMES = Catalogue("scheme", *(method for method in SCHEMES if method.is_random))
SHUFFLED_FOLDS = ("kfold", "stratified")  # They alone can keep the copies of a row together.
# Where two schemes share a parameter, the later has the wider range.
SCHEME_PARAMETERS = {parameter.name: parameter for method in SCHEMES for parameter in method.parameters}


def describe_scheme(scheme: Scheme) -> str:
    """A completed scheme as a noun phrase."""
    repeated = f", repeated {scheme.repeats} times" if (scheme.repeats or 1) > 1 else ""
    repeated += ", with copies of a row in one fold" * bool(scheme.keeps_copies)
    own = {"splits": "the splits in your file", "test": "your test file"}
    order = "the rows" if scheme.is_by_row_order else f'"{scheme.time}"'
    if scheme.words:
        return scheme.words
    return {
        "kfold": f"{scheme.folds}-fold cross-validation{repeated}",
        "stratified": f"stratified {scheme.folds}-fold cross-validation{repeated}",
        "holdout": f"one holdout of {percent(scheme.test_size)} of the rows",
        "subsampling": f"{counted(scheme.repeats or 0, 'random holdout')} of {percent(scheme.test_size)} of the rows",
        "loo": "leave-one-out cross-validation",
        "bootstrap": counted(scheme.repeats or 0, "bootstrap sample"),
        "group": f'{scheme.folds}-fold cross-validation grouped by "{scheme.group}"',
        "time": f"{counted(scheme.folds or 0, 'forward test')} in the order of {order}"
        + (f", with a gap of {scheme.gap}" if scheme.gap else ""),
        "custom": own.get(scheme.companion or "", f'the folds in "{scheme.fold_column}"'),
    }[scheme.name or ""]
