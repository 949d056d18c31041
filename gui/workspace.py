"""What the user has open, and the rules for editing a study by mouse. No Qt here."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from engine.methods.models import MODELS
from engine.methods.tasks import TASKS
from engine.planning.defaults import shuffled_scheme
from engine.study import Presentation, Scheme, Step, Study
from engine.use.history import Check, Pick
from engine.wording import name_key

Role = Literal["predict", "input", "ignore", "afterwards", "given", "group", "time", "fold"]
ROLES: tuple[Role, ...] = get_args(Role)
_SPLITTING = {"group": ("group", "group"), "time": ("time", "time"), "fold": ("custom", "fold_column")}


@dataclass(frozen=True)
class KeptRun:
    """Tables and results are files in the scratch folder, so that a new worker can take over from a killed one."""

    table: str
    result: str
    draft: Study
    study: Study


@dataclass(frozen=True)
class Workspace:
    table: str = ""
    study: Study = field(default_factory=Study)
    runs: tuple[KeptRun, ...] = ()
    presentation: Presentation = field(default_factory=Presentation)
    project: str = ""  # Where it was last saved.
    pick: Pick | None = None
    model: str = ""  # The file of the chosen model, if it is plain.
    checks: tuple[Check, ...] = ()

    @property
    def files(self) -> set[str]:
        return {self.table, self.model, *(name for run in self.runs for name in (run.table, run.result))}

    @property
    def has_model(self) -> bool:
        return bool(self.pick or self.model)


def role_of(study: Study, name: str, inputs: Collection[str] | None = None) -> Role:
    """`study` has its defaults filled in. Pass its `inputs` when asking about many columns."""
    named: dict[str | None, Role] = dict.fromkeys(study.afterwards, "afterwards")
    named |= dict.fromkeys(study.given, "given")
    named |= {study.scheme.fold_column: "fold", study.scheme.time: "time", study.scheme.group: "group"}
    named[study.target] = "predict"
    return named.get(name, "input" if name in (study.input_columns if inputs is None else inputs) else "ignore")


def with_role(draft: Study, shown: Study, name: str, role: Role) -> Study:
    """`shown` is the draft with its defaults filled in; only what the edit touches stops being a default."""
    before = role_of(shown, name)
    if role == before:
        return draft
    if before == "predict":
        draft = replace(draft, target="")
    elif before in _SPLITTING:
        draft = replace(draft, scheme=shuffled_scheme(shown))
    draft = replace(draft, afterwards=tuple(other for other in draft.afterwards if other != name))
    draft = replace(draft, given=(*(other for other in draft.given if other != name), *[name] * (role == "given")))
    if role == "predict":
        anything = {task.predicts for task in TASKS.values()}
        suit_any = all(anything <= MODELS[model.name].estimators.keys() for model in draft.models)
        draft = replace(draft, target=name, task=None, positive=None, metric=None, log_target=False)
        draft = draft if suit_any else replace(draft, models=())
    elif role in _SPLITTING:
        scheme, column = _SPLITTING[role]
        draft = draft.with_scheme(Scheme(scheme).setting(column, name))
    if role == "afterwards":
        return draft.with_afterwards(name)
    if role == "time":
        return draft.with_inputs(name)
    if role == "input":
        first, *rest = shown.input_sets
        return replace(draft, input_sets=((*(other for other in first if other != (name,)), (name,)), *rest))
    return (replace(draft, input_sets=shown.input_sets) if role == "ignore" else draft).without({name})


def with_afterwards(draft: Study, names: Collection[str]) -> Study:
    """Exactly these columns are known only afterwards; those that no longer are become inputs again."""
    freed = [name for name in draft.afterwards if name not in names]
    return replace(draft, afterwards=()).with_inputs(*freed).with_afterwards(*names)


def with_step(study: Study, step: Step) -> Study:
    """A new column joins the inputs, as it would by default, unless it comes from the target or from hindsight."""
    study = replace(study, steps=(*study.steps, step))
    if step.derivation and study.input_sets and name_key(step.derivation.name) not in study.barred_inputs:
        first, *rest = study.input_sets
        return replace(study, input_sets=((*first, (step.derivation.name,)), *rest))
    return study


def fitted_to(study: Study, columns: Collection[str]) -> Study:
    """The study without whatever names a column that the table, or an earlier step, does not provide."""
    known, steps = set(columns), []
    for step in study.steps:
        if known.issuperset(step.columns):
            steps.append(step)
            known.update([step.derivation.name] if step.derivation else [])
    if study.target not in known:
        study = Study(seed=study.seed, encoders=study.encoders, scheme=study.scheme, input_sets=study.input_sets)
    study = replace(study, afterwards=tuple(name for name in study.afterwards if name in known))
    study = replace(study, given=tuple(name for name in study.given if name in known))
    study = study.without(set(study.input_columns) - known)
    scheme = study.scheme if known.issuperset(study.splitting_columns) else Scheme()
    return replace(study, steps=tuple(steps), scheme=scheme, input_sets=tuple(filter(None, study.input_sets)))
