"""What a kind of question declares. The flags and the forms are built from this, so it loads nothing heavy."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from engine.exports.formats import PAGE_FORMATS
from engine.methods.declarations import Method
from engine.methods.options import ABOUT_THE_TARGET, AFTERWARDS, Option
from engine.methods.tasks import Task, task_of
from engine.planning.defaults import DEFAULT_ENCODERS, Unfit, default_inputs
from engine.study.choices import ROW_ORDER, Study

if TYPE_CHECKING:
    from engine.planning.advice import Advice
    from engine.questions.stages import Stages


@dataclass(frozen=True)
class Export(Method):
    """A table that a run gives. Its name is its flag."""

    stem: str = ""  # Of the file that the window proposes, if that is not its name.
    page: str = ""  # That it comes from, and that has its button.


HELD_OUT = Export(
    "predictions", "Held-out predictions…", "Save each row with what was predicted while it was held out."
)


@dataclass(frozen=True)
class Offer:
    """A button beside Run, for a table that looks made for the question."""

    label: str
    # From each column's kind, the target, and the advice so far.
    suits: "Callable[[Mapping[str, str], str, Advice | None], bool]"
    fills: "Callable[[Study, Advice], Study]" = lambda study, _: study  # The roles that the advice has found.
    code: str = ""  # Of another question's warning or text, whose button leads here too.


@dataclass(frozen=True)
class Timing:
    """By when an input must be known, as the user is asked."""

    question: str = "Will you know every input at the time of predicting?"
    yes: str = "I will know {} when I predict."
    ticking: str = (  # It has a place for the column that the answers are kept under.
        'Tick what you will not know yet when you predict "{}", such as the time of arrival when you predict a delay. '
        "As inputs, such columns give a score that you can never have in use."
    )
    naming_confirms: bool = False  # Inputs that a command names need no further answer.


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    label: str  # It answers "What will you predict?".
    advice: str
    _: KW_ONLY
    home: str  # Its package, whose module `stages` has its STAGES.
    command: str  # Several may share one, which asks the first of them unless it is given a flag of another.
    description: str  # Of that command.
    title: str  # Of a report, with a place for the target.
    target_flag: str = ""  # Another name for --target.
    heading: str = ""  # Of the form of its roles and settings.
    roles: tuple[Option, ...] = ()
    settings: tuple[Option, ...] = ()
    shares: tuple[Option, ...] = ()  # Those of `methods/options.py` that have their own places in the window.
    notes: tuple[Option, ...] = ()  # What Foldwise keeps among the settings, with no flag or control.
    timing: Timing = field(default_factory=Timing)
    task: type[Task] | None = None  # Unless the target decides.
    looks: tuple[Option, ...] = ()  # Flags that ask for the page of their name.
    tables: tuple[Export, ...] = ()
    formats: Mapping[str, str] = field(default_factory=PAGE_FORMATS.copy)
    without_model: tuple[str, str] | None = None  # Why its runs have no model to keep, and what to do instead.
    offer: Offer | None = None
    takes_overrides: bool = False  # The user may put figures of their own in place of a run's.
    manual: str = "estimate"  # Its page there.
    ways: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # For a warning: a button, and the page it opens.

    @cached_property
    def stages(self) -> "Stages":
        return import_module(f"{self.home}.stages").STAGES

    @property
    def options(self) -> tuple[Option, ...]:
        return *self.roles, *self.settings, *self.shares

    def has(self, option: Option) -> bool:
        return any(own.name == option.name for own in self.options)

    @property
    def lists_inputs(self) -> bool:
        """Whether every usable column is an input by default, and the user edits that list."""
        return self.has(AFTERWARDS)

    def task_of(self, study: Study) -> type[Task]:
        return self.task or task_of(study)

    def instead_of(self, other: "Question", draft: Study, advice: "Advice | None" = None) -> Study:
        """The draft of another question as one of this, with the roles and the target's settings that both have."""
        if other is self:
            return draft
        study = Study(draft.target, steps=draft.steps, afterwards=draft.afterwards, question=self.name)
        for option in filter(other.has, self.options):
            if (option.is_role or option in ABOUT_THE_TARGET) and option.of(draft) != ROW_ORDER:
                study = option.set(study, option.of(draft))
        return self.offer.fills(study, advice) if self.offer and advice else study

    def with_known_defaults(self, draft: Study, completed: Study | None, unfit: Unfit) -> Study:
        """The draft with what is left open taken from `completed`, which is the last plan for its target."""
        known = completed or Study(encoders=DEFAULT_ENCODERS)
        scheme = draft.scheme.over(known.scheme) if draft.scheme.name in (None, known.scheme.name) else draft.scheme
        filled = {
            key: vars(draft)[key] or vars(known)[key] for key in ("task", "positive", "models", "encoders", "metric")
        }
        for key in ("roles", "settings"):
            filled[key] = tuple(sorted(dict((*vars(known)[key], *vars(draft)[key])).items()))
        study = replace(draft, scheme=scheme, **filled)
        study = study if draft.input_sets else study.with_afterwards(*known.afterwards)
        usual = (default_inputs(unfit, study),) if self.lists_inputs else known.input_sets or ((),)
        return replace(study, input_sets=draft.input_sets or usual)
