"""What the user has open, and the rules for editing a study by mouse. No Qt here."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from engine.base.wording import listed, name_key
from engine.methods.models.catalogue import MODELS
from engine.methods.tasks import TASKS
from engine.planning.defaults import shuffled_scheme
from engine.study.choices import FORECAST, Scheme, Study
from engine.study.presentation import Presentation
from engine.study.steps import Step
from engine.use.history import Check, Pick

Role = Literal["predict", "input", "ignore", "afterwards", "given", "weight", "exposure", "group", "time", "fold"]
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
    named |= dict.fromkeys(study.scheme.series or (), "group")
    named |= {study.weight: "weight", study.exposure: "exposure"}
    named[study.target] = "predict"
    return named.get(name, "input" if name in (study.input_columns if inputs is None else inputs) else "ignore")


def with_role(draft: Study, shown: Study, name: str, role: Role) -> Study:
    """`shown` is the draft with its defaults filled in; only what the edit touches stops being a default."""
    before = role_of(shown, name)
    if role == before:
        return draft
    if before == "predict":
        draft = replace(draft, target="")
    elif before in _SPLITTING and shown.scheme.is_forecast:
        others = tuple(other for other in shown.scheme.series or () if other != name)
        draft = draft.with_scheme(replace(draft.scheme, series=others) if before == "group" else Scheme())
    elif before in _SPLITTING:
        draft = replace(draft, scheme=shuffled_scheme(shown))
    if {role, before} & {"weight", "exposure"}:
        weight, exposure = (
            name if role == key else None if before == key else getattr(draft, key) for key in ("weight", "exposure")
        )
        draft = replace(draft, weight=weight, exposure=exposure)
    draft = replace(draft, afterwards=tuple(other for other in draft.afterwards if other != name))
    draft = replace(draft, given=(*(other for other in draft.given if other != name), *[name] * (role == "given")))
    if role == "predict":
        anything = {task.predicts for task in TASKS.values()}
        suit_any = all(anything <= MODELS[model.name].estimators.keys() for model in draft.models)
        draft = replace(draft, target=name, task=None, positive=None, metric=None, log_target=False)
        draft = replace(draft, exposure=None) if shown.target else draft  # It belongs to one target.
        draft = draft if suit_any else replace(draft, models=())
    elif role in ("time", "group") and draft.scheme.is_forecast:
        scheme = replace(draft.scheme, time=name) if role == "time" else replace(draft.scheme, series=(name,))
        return draft.with_scheme(scheme).without({name})
    elif role in _SPLITTING:
        scheme_name, column = _SPLITTING[role]
        draft = draft.with_scheme(Scheme(scheme_name).setting(column, name))
    if role == "afterwards":
        return draft.with_afterwards(name)
    if role == "time":
        return draft.with_inputs(name)
    if role == "input":
        first, *rest = shown.input_sets
        return replace(draft, input_sets=((*(other for other in first if other != (name,)), (name,)), *rest))
    return (replace(draft, input_sets=shown.input_sets) if role == "ignore" else draft).without({name})


def as_forecast(draft: Study) -> Study:
    time = None if draft.scheme.is_by_row_order else draft.scheme.time
    return draft if draft.scheme.is_forecast else draft.with_scheme(Scheme(FORECAST, time=time))


def with_afterwards(draft: Study, names: Collection[str]) -> Study:
    """Exactly these columns are known only afterwards; those that no longer are become inputs again."""
    freed = [name for name in draft.afterwards if name not in names]
    return replace(draft, afterwards=()).with_inputs(*freed).with_afterwards(*names)


def with_step(study: Study, step: Step, position: int | None = None, inputs: Collection[str] | None = None) -> Study:
    """At the end, or in place of another. Its new `inputs` join the others, as they would by default."""
    position = len(study.steps) if position is None else position
    before = {name for old in study.steps[position : position + 1] for name in old.made}
    study = replace(study, steps=(*study.steps[:position], step, *study.steps[position + 1 :]))
    if step.summary and study.target not in (*step.summary.by, *step.made):
        measures = (one.name for one in step.summary.measures if one.column == study.target)
        if target := next(measures, None):
            study = replace(study, target=target, task=None, positive=None, metric=None)
    if step.summary and len(step.summary.by) == 1 and not step.summary.periods:
        study = study.without(step.summary.by)  # It now names the rows.
    new = [name for name in (step.made if inputs is None else inputs) if name not in before and name != study.target]
    if study.input_sets and not study.scheme.is_forecast:
        first, *rest = study.input_sets
        added = ((name,) for name in new if name_key(name) not in study.barred_inputs)
        return replace(study, input_sets=((*first, *added), *rest))
    return study


def with_steps_swapped(study: Study, upper: int, columns: Collection[str]) -> Study | None:
    """That step and the next; None if either would then lack its columns."""
    steps = list(study.steps)
    if not 0 <= upper < len(steps) - 1:
        return None
    steps[upper : upper + 2] = steps[upper + 1], steps[upper]
    swapped = replace(study, steps=tuple(steps))
    return swapped if fitted_to(swapped, columns).steps == swapped.steps else None


def lost_steps(asked: Study, fitted: Study) -> list[str]:
    """A sentence that names them, if there are any."""
    lost = [step for step in asked.steps if step not in fitted.steps]
    return [f"Removed, for lack of a column: {listed(lost, 4)}. Undo brings it back."] if lost else []


def fitted_to(study: Study, columns: Collection[str]) -> Study:
    """The study without whatever names a column that the table, or an earlier step, does not provide."""
    known, steps = set(columns), []
    for step in study.steps:
        if set(map(name_key, known)).issuperset(map(name_key, step.columns)):
            steps.append(step)
            known = set(step.names_after(known))
    if study.target not in known:
        kept = "seed", "encoders", "column_encoders", "scheme", "input_sets"
        study = Study(**{name: getattr(study, name) for name in kept})
    study = replace(study, column_encoders=tuple(pair for pair in study.column_encoders if pair[0] in known))
    study = replace(study, afterwards=tuple(name for name in study.afterwards if name in known))
    study = replace(study, given=tuple(name for name in study.given if name in known))
    weight, exposure = (name if name in known else None for name in (study.weight, study.exposure))
    study = replace(study, weight=weight, exposure=exposure).without(set(study.input_columns) - known)
    scheme = study.scheme if known.issuperset(study.splitting_columns) else Scheme()
    if study.scheme.is_forecast:  # It needs no input.
        return replace(study, steps=tuple(steps)).with_scheme(scheme)
    return replace(study, steps=tuple(steps), scheme=scheme, input_sets=tuple(filter(None, study.input_sets)))
