"""Settling a study of a treatment: its arms, its groups, its inputs and its folds."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.special import chdtrc

from engine.base.errors import UserError
from engine.base.wording import counted, name_key, name_words
from engine.findings.uncertainty.gaps import Arms
from engine.methods.models.catalogue import BASELINE
from engine.methods.splits.splitters import GivenFolds, group_folds
from engine.methods.tasks import Classes, Target, task_of
from engine.planning.completion import checked_inputs, with_target
from engine.planning.dataset import Dataset, make_dataset
from engine.planning.defaults import DEFAULT_ENCODERS, default_inputs
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe, list_candidates, make_recipe
from engine.questions.effect import AIM, EXPLAINED, LINEAR, PLANNED, RANDOMISED, SUSPECTS, TREATMENT_EFFECT
from engine.questions.effect.treatment.reading import arms_of, marked, with_treatment
from engine.questions.effect.treatment.screening import FEWEST_UNITS, Screening
from engine.study.choices import Choice, Scheme, Study
from engine.tables.roles import unfit_columns
from engine.tables.table import Table, number_column

_FEWEST_ROWS = 5  # On each side.
_SMALL = 200  # Rows.
_UNWELCOME = {"churn", "churned", "attrition", "left", "cancelled", "canceled", "default", "defaulted", "fraud", "cost"}
_UNWELCOME |= {"costs", "death", "died", "dead", "mortality", "errors", "defects", "complaints", "delay", "pain"}
_UNWELCOME |= {"arrest", "arrested", "relapse", "readmitted", "failed", "failure", "accidents", "bad", "unemployed"}


@dataclass(frozen=True)
class TreatmentPlan(Plan):
    """Its table has the treatment as 1 and 0."""

    splits: GivenFolds
    arms: Arms

    @property
    def of_treatment(self) -> Dataset:
        """The same rows and inputs, to predict who was treated."""
        target = Target(
            self.arms.is_treated.astype(int), Classes(("untreated", "treated"), 1), self.dataset.target.weights
        )
        return replace(self.dataset, target=target)

    @property
    def recipes(self) -> tuple[Recipe, Recipe]:
        """For the target, and for who was treated."""
        own = replace(self.candidates[0], inputs=tuple(self.dataset.inputs))
        other = replace(own, model=Choice(Classes.linear_model)) if own.inputs and LINEAR.of(self.study) else own
        return self.recipe(own), make_recipe(self.of_treatment, self.study, other)


def complete_treatment(table: Table, draft: Study) -> Study:
    study = with_treatment(table, with_target(table, draft))
    afterwards = tuple(dict.fromkeys(table.column(name, "afterwards").name for name in study.afterwards))
    group = study.scheme.group and table.column(study.scheme.group, "group").name
    if group == study.target:
        raise UserError("The target cannot also be the group.", setting="group")
    study, sides = replace(study, afterwards=afterwards, scheme=Scheme(group=group)), marked(table, study)
    if not group:
        taken = {*map(name_key, (study.target, *study.input_columns, *afterwards, *study.counting_columns))}
        free = [one for one in table.columns if name_key(one.name) not in taken]
        study = replace(study, scheme=Scheme(group=Screening(sides, *arms_of(sides, study)).group(free)))
    rows, arms = arms_of(sides, study)
    _require_enough(study, arms)
    if study.input_sets[1:]:
        raise UserError("An effect takes one set of inputs.", "Name them all in one list.", "features")
    if study.input_sets:
        inputs = checked_inputs(table, study, study.input_sets[0])
    else:
        usual = list(chain(*default_inputs(unfit := unfit_columns(table), study)))
        suspects = Screening(sides, rows, arms).suspects(usual, bool(RANDOMISED.of(study)))
        study = SUSPECTS.set(study.with_afterwards(*suspects), tuple(chain(*suspects.items())) or None)
        inputs = default_inputs(unfit, study)
    study = PLANNED.set(study, PLANNED.of(study) or 0) if RANDOMISED.of(study) else study
    task, folds = task_of(study), min(10 if len(rows) < _SMALL else 5, *arms.unit_counts())
    model = Choice(task.linear_model) if LINEAR.of(study) else task.default_models()[-1]
    words = f"cross-fitting in {folds} folds" + f', each of whole "{study.scheme.group}"' * bool(study.scheme.group)
    return replace(
        AIM.set(study, AIM.of(study) or _usual_aim(study)),
        input_sets=(inputs,),
        models=(model if inputs else BASELINE.model,),
        encoders=DEFAULT_ENCODERS,
        metric=task.loss,
        scheme=Scheme(TREATMENT_EFFECT.name, folds, group=study.scheme.group, words=words),
    )


def suspects_of(study: Study) -> dict[str, str]:
    """With the reasons, which are kept in turn with the names."""
    kept, doubted = SUSPECTS.of(study) or (), set(study.afterwards) - set(EXPLAINED.of(study) or ())
    return {name: reason for name, reason in zip(kept[::2], kept[1::2]) if name in doubted}


def _usual_aim(study: Study) -> str:
    is_unwelcome = bool(_UNWELCOME.intersection(name_words(f"{study.target} {study.positive or ''}")))
    is_turned = name_key(study.positive or "") in ("no", "false", "0")
    return "lower" if is_unwelcome != is_turned else "raise"


def _require_enough(study: Study, arms: Arms) -> None:
    for side, is_own, units in zip(("untreated", "treated"), (~arms.is_treated, arms.is_treated), arms.unit_counts()):
        if (rows := int(is_own.sum())) < _FEWEST_ROWS:
            message = f"It takes at least {_FEWEST_ROWS} rows on each side, and there {'is' if rows == 1 else 'are'} "
            raise UserError(f"{message}{counted(rows, f'{side} row')}.", setting="treatment")
        if units < FEWEST_UNITS:
            message = f'The {side} rows are of only {units} "{study.scheme.group}", so the effect cannot be told from '
            remedy = f"It takes {FEWEST_UNITS} on each side. If you have their past, ask by the date instead (--since)."
            raise UserError(f"{message}whatever else sets them apart.", remedy, "group")


def plan_treatment(original: Table, prepared: Table, study: Study) -> TreatmentPlan:
    table, fitted = marked(prepared, study), study
    rows, arms = arms_of(table, study)
    if study.input_columns and not RANDOMISED.of(study) and (shares := _shares_of_groups(arms)) is not None:
        values = np.full(len(table), np.nan)
        values[rows] = shares
        table = table.with_columns([number_column("share treated in the group", values)])
        fitted = study.with_inputs(table.names[-1])
    dataset, folds = make_dataset(table, fitted, len(table)), study.scheme.folds or 0
    splits = GivenFolds(
        len(rows), study.seed, group_folds(arms.units, arms.is_treated.astype(int), folds, study.seed), folds
    )
    return TreatmentPlan(original, prepared, table, study, dataset, splits, list_candidates(study), arms)


def _shares_of_groups(arms: Arms) -> np.ndarray | None:
    """Where some groups treat more of their rows than others, that share stands in for whatever makes them."""
    sizes, treated, share = np.bincount(arms.units), np.bincount(arms.units, arms.is_treated), arms.is_treated.mean()
    is_mixed = (treated > 0) & (treated < sizes)
    surprise = np.sum((treated - share * sizes) ** 2 / sizes) / (share * (1 - share))
    is_telling = sizes[is_mixed].sum() > sizes.sum() / 2 and chdtrc(len(sizes) - 1, surprise) < 0.01
    return (treated / sizes)[arms.units] if is_telling else None
