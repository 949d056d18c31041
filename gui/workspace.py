"""What the user has open, and the rules for editing a study by mouse. No Qt here."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from engine.base.wording import listed, name_key
from engine.methods.models.catalogue import MODELS
from engine.methods.options import INPUTS, SCHEME, Option
from engine.methods.tasks import TASKS
from engine.planning.defaults import shuffled_scheme
from engine.questions import question_of
from engine.study.choices import Scheme, Study
from engine.study.presentation import Presentation
from engine.study.steps import Step
from engine.use.history import Check, Pick

_USUAL_ROLES = {"predict": "predict", "input": "input", "ignore": "ignore", "afterwards": "known only afterwards"}
_OF_ANY = "predict", "ignore"
_SCHEME_OF = {"group": "group", "time": "time", "fold": "custom"}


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
    stamp: str | None = None  # Of the project, as this window last read or wrote it.

    @property
    def files(self) -> set[str]:
        return {self.table, self.model, *(name for run in self.runs for name in (run.table, run.result))}

    @property
    def has_model(self) -> bool:
        return bool(self.pick or self.model)


def _own_roles(study: Study) -> dict[str, Option]:
    return {one.name.removesuffix("_column"): one for one in question_of(study).options if one.is_role}


def roles_for(study: Study) -> dict[str, str]:
    """With the label of each."""
    usual = {role: label for role, label in _USUAL_ROLES.items() if question_of(study).has(INPUTS) or role in _OF_ANY}
    return usual | {role: option.label.lower() for role, option in _own_roles(study).items()}


def _holders(option: Option, study: Study) -> tuple[str, ...]:
    return tuple(filter(None, [option.of(study)] if option.kind == "column" else option.of(study) or ()))


def roles_in(study: Study) -> dict[str, str]:
    """By column, for all but those that are ignored. `study` has its defaults filled in."""
    roles = dict.fromkeys(study.input_columns, "input") | dict.fromkeys(study.afterwards, "afterwards")
    own = {name: role for role, option in _own_roles(study).items() for name in _holders(option, study)}
    return roles | own | {study.target: "predict"}


def with_role(draft: Study, shown: Study, name: str, role: str) -> Study:
    """`shown` is the draft with its defaults filled in; only what the edit touches stops being a default."""
    before, own = roles_in(shown).get(name, "ignore"), _own_roles(draft)
    schemes = _SCHEME_OF if question_of(draft).has(SCHEME) else {}
    if role == before:
        return draft
    if before == "predict":
        draft = replace(draft, target="")
    elif before in schemes:
        draft = replace(draft, scheme=shuffled_scheme(shown))
    elif option := own.get(before):
        others = tuple(other for other in _holders(option, shown) if other != name)
        draft = option.set(draft, others if option.kind == "columns" else None)
    draft = replace(draft, afterwards=tuple(other for other in draft.afterwards if other != name))
    if role == "predict":
        anything = {task.predicts for task in TASKS.values()}
        suit_any = all(anything <= MODELS[model.name].estimators.keys() for model in draft.models)
        draft = replace(draft, target=name, task=None, positive=None, metric=None, log_target=False)
        draft = replace(draft, exposure=None) if shown.target else draft  # It belongs to one target.
        draft = draft if suit_any else replace(draft, models=())
    elif role == "afterwards":
        return draft.with_afterwards(name)
    elif role == "input":
        first, *rest = shown.input_sets
        return replace(draft, input_sets=((*(other for other in first if other != (name,)), (name,)), *rest))
    elif role in schemes:
        draft = draft.with_scheme(Scheme(schemes[role]).setting(own[role].name, name))
        if role == "time":
            return draft.with_inputs(name)
    elif option := own.get(role):
        draft = option.set(draft, (*_holders(option, shown), name) if option.kind == "columns" else name)
    return (replace(draft, input_sets=shown.input_sets) if role == "ignore" else draft).without({name})


def with_afterwards(draft: Study, names: Collection[str]) -> Study:
    """Exactly these columns are known only afterwards; those that no longer are become inputs again."""
    freed = [name for name in draft.afterwards if name not in names]
    return replace(draft, afterwards=()).with_inputs(*freed).with_afterwards(*names)


def with_step(study: Study, step: Step, position: int | None = None, inputs: Collection[str] | None = None) -> Study:
    """At the end, or in place of another. Its new `inputs` join the others, as they would by default."""
    position = len(study.steps) if position is None else position
    before = {name for old in study.steps[position : position + 1] for name in old.made}
    study = replace(study, steps=(*study.steps[:position], step, *study.steps[position + 1 :]))
    if step.history:  # Its rows and its columns are all new, so nothing that was chosen for the old ones holds.
        is_kept = study.target in step.made or bool(study.steps[position + 1 :])
        return Study(study.target if is_kept else "", steps=study.steps, seed=study.seed)
    if step.summary and study.target not in (*step.summary.by, *step.made):
        measures = (one.name for one in step.summary.measures if one.column == study.target)
        if target := next(measures, None):
            study = replace(study, target=target, task=None, positive=None, metric=None)
    if step.unpivot and study.target in ("", *step.unpivot.columns):
        study = replace(study, target=step.unpivot.values_to, task=None, positive=None, metric=None)
    if step.summary and len(step.summary.by) == 1 and not step.summary.periods:
        study = study.without(step.summary.by)  # It now names the rows.
    new = [name for name in (step.made if inputs is None else inputs) if name not in before and name != study.target]
    if study.input_sets and question_of(study).lists_inputs:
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
        kept = "seed", "encoders", "column_encoders", "scheme", "input_sets", "question", "roles", "settings"
        study = Study(**{name: getattr(study, name) for name in kept})
    study = replace(study, column_encoders=tuple(pair for pair in study.column_encoders if pair[0] in known))
    study = replace(study, afterwards=tuple(name for name in study.afterwards if name in known))
    study = replace(study, given=tuple(name for name in study.given if name in known))
    weight, exposure = (name if name in known else None for name in (study.weight, study.exposure))
    study = replace(study, weight=weight, exposure=exposure).without(set(study.input_columns) - known)
    study = replace(study, steps=tuple(steps), roles=tuple(pair for pair in study.roles if known.issuperset(pair[1])))
    study = study if known.issuperset(study.splitting_columns) else replace(study, scheme=Scheme())
    return (
        replace(study, input_sets=tuple(filter(None, study.input_sets))) if question_of(study).lists_inputs else study
    )
