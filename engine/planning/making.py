"""Making a plan, and the same study's plan under other splits."""

from dataclasses import replace
from itertools import islice

from engine.methods.splits.schemes import SCHEMES
from engine.methods.splits.splitters import FEW_SPLITS, Listed
from engine.planning.completion import complete
from engine.planning.dataset import make_dataset
from engine.planning.defaults import shuffled_scheme
from engine.planning.plan import Plan
from engine.planning.recipes import list_candidates
from engine.planning.splitting import make_splits
from engine.study.choices import Scheme, Study
from engine.tables.matching import studied_table
from engine.tables.steps import apply_steps
from engine.tables.table import Table


def make_plan(original: Table, draft: Study) -> Plan:
    prepared = apply_steps(original, draft.steps)
    return plan_splits(original, prepared, complete(prepared, draft))


def plan_splits(original: Table, prepared: Table, study: Study) -> Plan:
    table = studied_table(original, prepared, study)
    dataset = make_dataset(table, study, own_rows=len(prepared))
    splits = make_splits(original, table, dataset, study)
    return Plan(original, prepared, table, study, dataset, splits, list_candidates(study))


def with_scheme(plan: Plan, scheme: Scheme) -> Plan:
    return replace(make_plan(plan.original, replace(plan.study, scheme=scheme)), candidates=plan.candidates)


def with_few_splits(plan: Plan) -> Plan:
    """Its first few splits, or k-fold where its own are single rows or bootstrap samples."""
    scheme = plan.study.scheme
    if scheme.name in ("loo", "bootstrap") or (SCHEMES[scheme.name].is_random and (scheme.folds or 0) > FEW_SPLITS):
        plan = with_scheme(plan, shuffled_scheme(plan.study))
    if len(plan.splits) <= FEW_SPLITS:
        return plan
    sides = [(split.train, split.test) for split in islice(plan.splits, FEW_SPLITS)]
    pooled = FEW_SPLITS if plan.splits.per_pass > 1 else 1
    return replace(plan, splits=Listed(len(plan.dataset), plan.study.seed, sides, pooled))
