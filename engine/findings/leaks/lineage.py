"""What the preparation steps tie to the target."""

from collections.abc import Iterator

from engine.base.wording import name_key
from engine.study.choices import Study
from engine.study.steps import Derivation, Step
from engine.tables.formulas.syntax import Node, parse


def derivations_of(study: Study) -> dict[str, Derivation]:
    return {name_key(step.derivation.name): step.derivation for step in study.steps if step.derivation}


def target_sources(study: Study) -> list[str]:
    """The columns that a computed target is made of, if the inputs hold enough of them to give it away.

    A rate's divisor is its size, which is known beforehand, so only what is divided counts.
    """
    derivations, inputs = derivations_of(study), set(map(name_key, study.input_columns))

    def held(name: str) -> list[str]:
        own = [name] if study.derived_from(name) & inputs else []
        derivation = derivations.get(name_key(name))
        if derivation is None:
            return own
        parts = [held(part) for part in _outcome_parts(derivation)]
        return [*own, *(source for part in parts for source in part)] if all(parts) else own

    return [name for name in dict.fromkeys(held(study.target)) if name != study.target]


def _outcome_parts(derivation: Derivation) -> tuple[str, ...]:
    divided = set(_undivided_names(parse(derivation.text)))
    return tuple(name for name in derivation.columns if name_key(name) in divided) or derivation.columns


def _undivided_names(node: Node) -> Iterator[str]:
    """Not those of a divisor, even where it is first checked for zero."""
    divisors = {name_key(str(one.value)) for chain in node.walk() for part in _divisors(chain) for one in part.walk()}
    names = (name_key(one.value) for one in node.walk() if one.kind in ("column", "word"))
    return (name.removeprefix("@") for name in names if name not in divisors)


def _divisors(node: Node) -> list[Node]:
    return [part for sign, part in zip(node.value, node.parts[1:]) if sign == "/"] if node.kind == "chain" else []


def selects_by_target(study: Study, step: Step) -> bool:
    """Whether it reads the target, what the target is the log or the rate of, or a column computed from those."""
    derivations, name = derivations_of(study), study.target
    while (derivation := derivations.get(name_key(name))) and len(_outcome_parts(derivation)) == 1:
        name = _outcome_parts(derivation)[0]
    event = [study.lasting.event] if study.lasting and study.lasting.event else []
    return bool(study.derived_from(name, *event).intersection(map(name_key, step.columns)))
