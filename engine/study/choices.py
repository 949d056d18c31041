"""Everything that the user chose, as frozen values.

A field left at None or empty is Foldwise's to choose; `planning` fills those in.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from engine.base.wording import name_key, spelt
from engine.study.history import History
from engine.study.lasting import Lasting
from engine.study.steps import Step, history_in

MOST_SEED = 2**31 - 1

Setting = float | str | bool
Sources = tuple[str, ...]  # The column behind an input, or the columns of an interaction.
ROW_ORDER = "(row order)"  # It stands for the time column of a table that has none.


@dataclass(frozen=True)
class Choice:
    """A model or an encoder, with only the parameters that were set."""

    name: str
    parameters: tuple[tuple[str, Setting], ...] = ()

    def with_parameters(self, **values: Setting) -> "Choice":
        return Choice(self.name, tuple(sorted({**dict(self.parameters), **values}.items())))

    def __str__(self) -> str:
        settings = ",".join(f"{name}={spelt(value)}" for name, value in self.parameters)
        return f"{self.name}:{settings}" if settings else self.name


@dataclass(frozen=True)
class Scheme:
    name: str | None = None
    folds: int | None = None
    repeats: int | None = None
    test_size: float | None = None
    gap: int | None = None
    group: str | None = None
    time: str | None = None
    fold_column: str | None = None
    companion: str | None = None  # What the table's companion file holds, such as "splits" or "test".
    keeps_copies: bool | None = None  # Rows that are copies of each other stay in one fold.
    words: str | None = None  # What it is, where a question has a test of its own.

    @property
    def is_by_row_order(self) -> bool:
        return self.time == ROW_ORDER

    def setting(self, name: str, value: Any) -> "Scheme":
        return replace(self, **{name: value})

    def over(self, defaults: "Scheme") -> "Scheme":
        return replace(defaults, **{name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True)
class Candidate:
    id: str  # Its number in the study or, for a yardstick, a word.
    name: str
    model: Choice
    encoder: Choice = Choice("auto")
    inputs: tuple[Sources, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(chain(*self.inputs)))


@dataclass(frozen=True)
class Study:
    target: str = ""
    task: str | None = None
    positive: str | None = None
    input_sets: tuple[tuple[Sources, ...], ...] = ()
    models: tuple[Choice, ...] = ()
    encoders: tuple[Choice, ...] = ()
    column_encoders: tuple[tuple[str, Choice], ...] = ()  # Each takes the place of a candidate's own, for one column.
    scheme: Scheme = field(default_factory=Scheme)
    seed: int = 0
    metric: str | None = None  # What candidates are ranked and compared by.
    tune: bool = False
    steps: tuple[Step, ...] = ()
    min_level: int = 0
    log_target: bool = False
    same_subjects: bool = False  # The user will predict more rows of the customers, or stores, in the table.
    afterwards: tuple[str, ...] = ()  # Columns that are known only once the target is.
    given: tuple[str, ...] = ()  # Columns of predictions made elsewhere, each a candidate as it stands.
    weight: str | None = None  # The column that says how much each row counts.
    exposure: str | None = None  # The target is a total over this much of something, such as years insured.
    question: str = ""  # Its name, unless it is the usual one.
    # What only that question declares.
    roles: tuple[tuple[str, tuple[str, ...]], ...] = ()
    settings: tuple[tuple[str, int | Setting | tuple[str, ...]], ...] = ()

    def without(self, names: Collection[str]) -> "Study":
        """The study with no input that reads these columns."""
        sets = (tuple(filter(set(names).isdisjoint, inputs)) for inputs in self.input_sets)
        return replace(self, input_sets=tuple(sets))

    def own_encoder(self, column: str) -> Choice | None:
        return next((one for name, one in self.column_encoders if name_key(name) == name_key(column)), None)

    def encoder_for(self, sources: Sources, otherwise: Choice) -> Choice:
        """An interaction is a category of its own, so it follows neither of its columns."""
        return otherwise if sources[1:] else self.own_encoder(sources[0]) or otherwise

    def encoding(self, column: str, encoder: Choice | None) -> "Study":
        """The study with this encoder for the column or, with none, the same as for the others."""
        encoders = dict(self.column_encoders) | {column: encoder}
        return replace(self, column_encoders=tuple((name, one) for name, one in encoders.items() if one))

    @property
    def input_columns(self) -> list[str]:
        return list(dict.fromkeys(name for sources in chain(*self.input_sets) for name in sources))

    @property
    def history(self) -> History | None:
        return history_in(self.steps)

    @property
    def lasting(self) -> Lasting | None:
        """If the target is a time that some rows have not finished."""
        own: dict[str, Any] = {name: columns[0] for name, columns in self.roles if columns} | dict(self.settings)
        if "event" not in own and "start" not in own:
            return None
        named = {name: own[name] for name in ("event", "start", "as_of", "within", "unit") if name in own}
        return Lasting(self.target, ended=self.positive, **named)

    @property
    def treatment(self) -> str | None:
        """The column that says which rows got what the study is about."""
        return next(iter(dict(self.roles).get("treatment", ())), None)

    @property
    def foreseen(self) -> str:
        """The column that every input must be known before."""
        return self.treatment or self.target

    @property
    def outcome_columns(self) -> list[str]:
        """Those that say what happened to a row."""
        return self.lasting.columns if self.lasting else [self.target]

    @property
    def steps_for_new_rows(self) -> tuple[Step, ...]:
        """A row to predict is never filtered out, unless that decides what a summary counts."""
        return tuple(step for at, step in enumerate(self.steps) if at < self._last_summary or not step.drops_rows)

    @property
    def steps_left_for_checks(self) -> tuple[Step, ...]:
        """The others. A model is checked only on the kind of row that it was tested on."""
        return tuple(step for step in self.steps[self._last_summary :] if step.drops_rows)

    @property
    def _last_summary(self) -> int:
        return max((at for at, step in enumerate(self.steps) if step.makes_rows), default=0)

    def derived_from(self, *names: str) -> set[str]:
        """The keys of these columns, and of those that are computed from them, however indirectly."""
        keys = set(map(name_key, names))
        for step in self.steps:
            keys |= {name_key(name) for name, sources in step.made.items() if keys & set(map(name_key, sources))}
        return keys

    @property
    def derived_from_target(self) -> set[str]:
        """A sum's column gives it away through its mean too."""
        measures = (measure for step in self.steps if step.summary for measure in step.summary.measures)
        summed = [one.column for one in measures if one.column and name_key(one.name) == name_key(self.target)]
        return self.derived_from(self.target, *summed) - {name_key(self.target)}

    @property
    def barred_inputs(self) -> dict[str, str]:
        """Why a column, by its key, cannot be an input."""
        barred = dict.fromkeys(self.derived_from(*self.afterwards), "it is computed from what is known only afterwards")
        barred |= dict.fromkeys(map(name_key, self.afterwards), "it is known only afterwards")
        if self.history:
            barred |= dict.fromkeys(self.derived_from(*self.history.outcomes), "it is what happened next")
            barred |= {name_key(self.history.customer): "it names the customer"}
        if self.lasting and self.lasting.event:
            barred |= dict.fromkeys(self.derived_from(self.lasting.event), "it says whether the row has ended")
        if self.treatment:
            barred |= dict.fromkeys(self.derived_from(self.treatment), "it is computed from the treatment")
            barred |= {name_key(self.treatment): "it is the treatment"}
        return barred | dict.fromkeys(self.derived_from_target, "it is computed from the target")

    def with_inputs(self, *names: str) -> "Study":
        """The study with these columns in every set of inputs, unless they are barred."""
        added = [(name,) for name in names if name != self.target and name_key(name) not in self.barred_inputs]
        return replace(self, input_sets=tuple(tuple(dict.fromkeys((*old, *added))) for old in self.input_sets))

    def with_afterwards(self, *names: str) -> "Study":
        study = replace(self, afterwards=tuple(dict.fromkeys((*self.afterwards, *names))))
        return study.without([name for name in self.input_columns if name_key(name) in study.barred_inputs])

    def with_scheme(self, scheme: Scheme) -> "Study":
        """A group's name tells nothing about a new group, so it is no input for as long as it groups the folds."""
        study, before = replace(self, scheme=scheme), self.scheme.group
        if scheme.group == before:
            return study
        return study.with_inputs(*filter(None, [before])).without([scheme.group or ""])

    @property
    def splitting_columns(self) -> list[str]:
        scheme = self.scheme
        names = scheme.group, scheme.time, scheme.fold_column, *chain(*dict(self.roles).values())
        return [name for name in names if name and name != ROW_ORDER]

    @property
    def counting_columns(self) -> list[str]:
        return [name for name in (self.weight, self.exposure) if name]

    @property
    def required_columns(self) -> list[str]:
        """A row that lacks one of these is left out, as is one with no outcome."""
        names = *self.splitting_columns, *self.given, *self.counting_columns
        return [name for name in names if not (self.lasting and name in self.lasting.columns)]
