"""A chosen model to plain JSON and back."""

from dataclasses import fields, replace
from typing import Any, get_type_hints

import msgspec
import numpy as np
import pyarrow as pa

from engine.fitting.bounds import Bounds
from engine.fitting.predictor import Estimator, Predictor
from engine.fitting.preparation import Preparation
from engine.fitting.summed import Summed
from engine.fitting.trees import Tree
from engine.methods.inputs.kinds import CalendarInput, SlopeInput, TickInput, TimeInput
from engine.methods.inputs.plain import CategoryInput, Coded, FittedInput, Input, OneHot, Unchanged
from engine.methods.inputs.text import Projection, TextInput
from engine.methods.models.blend.curves import Curves
from engine.methods.models.blend.links import Logarithmic, Odds, Plain, Shares
from engine.methods.models.blend.mixes import Mixes
from engine.methods.models.hazards.link import Hazards
from engine.stored import model_records as records
from engine.stored.conversion import DamagedError, blaming_the_file, decode, restore
from engine.study.steps import Step
from engine.tables.habits import Habits
from engine.tables.matching import Expected
from engine.tables.table import Table
from engine.tables.values.precedent import Precedent
from engine.use.chosen import Card, ChosenModel
from engine.use.contributions import Exact
from engine.use.what_if import fields_of, what_if

_INPUTS = {"number": Input, "time": TimeInput, "tick": TickInput, "slope": SlopeInput}
_INPUTS |= {"category": CategoryInput, "calendar": CalendarInput, "text": TextInput}
_LINKS = {"plain": Plain, "log": Logarithmic, "odds": Odds, "shares": Shares, "hazards": Hazards}


def model_to_json(model: ChosenModel) -> bytes:
    explainer, preparation, learnt = model.explainer, model.predictor.preparation, model.predictor.learnt
    assert isinstance(explainer, Exact) and isinstance(learnt, Estimator)
    summed = explainer.summed
    stored = {
        "card": _attributes(model.card) | {"known": _stored_known(model.card.known)},
        "inputs": [_stored_fitted(input, form, model.predictor) for input, form in preparation.inputs.items()],
        **{name: getattr(preparation, name).ravel() for name in ("means", "origins", "weights")},
        "link": {"kind": _name_of(summed.link, _LINKS), "settings": _attributes(summed.link)},
        "intercept": summed.curves.intercept,
        "slopes": summed.curves.slopes,
        "bends": [(column, *bend) for column, bend in summed.curves.bends.items()],
        "trees": summed.trees,
        "mixes": summed.mixes,
        "classes_seen": summed.classes_,
        **{name: getattr(learnt, name) for name in ("origin", "unit", "baseline")},
        "curve_means": explainer.means,
        "probe": _probe(model),
        "limits": model.predictor.bounds.target,
        "floor": model.predictor.bounds.floor,
    }
    plain = msgspec.to_builtins(stored, enc_hook=lambda array: array.tolist())
    return msgspec.json.encode(msgspec.convert(plain, records.Model))


def model_from_json(text: bytes, lookups: dict[str, Table]) -> ChosenModel:
    """Raises DamagedError unless it still predicts for its typical row what it did when it was saved."""
    stored = decode(text, records.Model)
    with blaming_the_file():
        model = restored_model(stored, lookups)
        if not np.allclose(_probe(model), stored.probe, rtol=1e-7, atol=1e-12):
            raise DamagedError
    return model


def _probe(model: ChosenModel) -> np.ndarray:
    return what_if(model, {field.name: field.typical for field in fields_of(model.card)}, None).row.predicted.ravel()


def _attributes(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _name_of(value: object, kinds: dict[str, Any]) -> str:
    return next(name for name, kind in kinds.items() if type(value) is kind)


def _stored_known(known: Expected) -> dict[str, Any]:
    """Its lookups are tables, and are stored beside it."""
    columns = [_attributes(one) | {"name": name} for name, one in known.columns.items()]
    stored = _attributes(known) | {"columns": columns, "before": known.before and _stored_known(known.before)}
    del stored["lookups"]
    return stored


def _stored_input(input: Input) -> dict[str, Any]:
    own = {name: _stored_input(part) if isinstance(part, Input) else part for name, part in _attributes(input).items()}
    return own | {"kind": _name_of(input, _INPUTS)}


def _stored_fitted(input: Input, form: FittedInput, predictor: Predictor) -> dict[str, Any]:
    sparse, bounds = predictor.preparation.sparse, predictor.bounds
    stored = vars(form) | {"input": _stored_input(input), "width": form.width}
    stored["sparse_weights"] = sparse[input][1] if input in sparse else None
    return stored | {"span": bounds.spans.get(input), "rise": bounds.rises.get(input)}


def restored_model(stored: records.Model, lookups: dict[str, Table]) -> ChosenModel:
    card = _restored_card(stored.card, lookups)
    dense, sparse = dict[Input, FittedInput](), {}
    entries = {_restored_input(entry.input): entry for entry in stored.inputs}
    for input, entry in entries.items():
        if entry.terms is not None:
            loadings = np.reshape(entry.loadings or [], (-1, entry.width))
            dense[input] = Projection(np.array(entry.terms, int), np.array(entry.rarities), loadings)
        elif entry.line_of_level is None:
            dense[input] = Unchanged() if entry.codes is None else Coded(np.array(entry.codes))
        elif entry.sparse_weights is None:
            dense[input] = OneHot(np.array(entry.line_of_level), entry.width)
        else:
            sparse[input] = OneHot(np.array(entry.line_of_level), entry.width), np.array(entry.sparse_weights)
    scaling = (np.reshape(values, (-1, 1)) for values in (stored.means, stored.origins, stored.weights))
    bends = {column: (np.array(knots), np.array(heights)) for column, knots, heights in stored.bends}
    summed = Summed(
        msgspec.convert(stored.link.settings, _LINKS[stored.link.kind]),
        Curves(np.array(stored.intercept), np.array(stored.slopes), bends),
        restore(stored.trees, tuple[Tree, ...], _array),
        np.array(stored.classes_seen, int),
        restore(stored.mixes, Mixes, _array) if stored.mixes else None,
    )
    learnt = Estimator(card.candidate.model.name, summed, stored.origin, stored.unit, np.array(stored.baseline))
    spans = {input: entry.span for input, entry in entries.items() if entry.span}
    rises = {input: entry.rise for input, entry in entries.items() if entry.rise is not None}
    bounds = Bounds(spans, rises, stored.limits, stored.floor)
    predictor = Predictor(card.task, Preparation(dense, sparse, *scaling), learnt, bounds)
    return ChosenModel(card, Exact(predictor, summed, np.array(stored.curve_means)))


def _array(values: Any) -> np.ndarray:
    return np.array(values, None if values else int)


def _restored_card(stored: records.Card, lookups: dict[str, Table]) -> Card:
    kinds = {name: kind for name, kind in get_type_hints(Card).items() if kind is not Expected}
    plain = {name: restore(getattr(stored, name), kind, _array) for name, kind in kinds.items()}
    return Card(**plain, known=_restored_known(stored.known, lookups))


def _restored_known(stored: records.Known, lookups: dict[str, Table]) -> Expected:
    columns = {}
    for one in stored.columns:
        levels = None if one.levels is None else pa.array(one.levels, pa.string())
        low, high = (np.nan if end is None else end for end in (one.low, one.high))
        columns[one.name] = Precedent(one.kind, restore(one.habits, Habits), levels, low, high, one.stands_alone)
    known = Expected(stored.file, columns, restore(stored.steps, tuple[Step, ...]), stored.checksum, stored.encoding)
    return (
        replace(known, before=_restored_known(stored.before, lookups))
        if stored.before
        else replace(known, lookups=lookups)
    )


def _restored_input(stored: records.Input) -> Input:
    kind, known = _INPUTS[stored.kind], tuple(pa.array(labels, pa.string()) for labels in stored.known)
    own: dict[str, Any] = msgspec.structs.asdict(stored) | {
        "sources": tuple(stored.sources),
        "known": known,
        "keys": np.array(stored.keys),
    }
    own |= {name: _restored_input(own[name]) for name in ("number", "category") if own[name]}
    return kind(**{field.name: own[field.name] for field in fields(kind)})
