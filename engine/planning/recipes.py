"""A study's candidates, and for each the recipe that a fit follows."""

import itertools
from dataclasses import dataclass, fields, replace

from engine.base.wording import counted, unused_name
from engine.methods.inputs.encoders import ENCODERS, pools_lone_levels
from engine.methods.inputs.kinds import PLAIN_INPUTS
from engine.methods.inputs.plain import Input
from engine.methods.inputs.text import TextInput
from engine.methods.models.catalogue import GIVEN, MODELS, Model, model_for
from engine.methods.tasks import Numbers
from engine.planning.dataset import Dataset
from engine.study.choices import Candidate, Choice, Sources, Study

# The fields of a Study that are spent before any fit, or that a recipe lists in more detail.
_SPENT = {"target", "task", "positive", "input_sets", "models", "encoders", "scheme", "seed", "metric", "steps"}
_SPENT |= {"same_subjects", "afterwards", "given", "column_encoders", "question", "roles", "settings"}
# What every shortcut can do. Each adds what else it accepts, and anything more is left to the plain loop.
PLAIN_NEEDS = frozenset({Numbers, *PLAIN_INPUTS, "onehot", "log_target"})


@dataclass(frozen=True)
class Recipe:
    choice: Choice  # Of model.
    inputs: tuple[tuple[Input, Choice | None], ...] = ()  # Each with its encoder, if it takes one.
    width: int = 0  # The most lines that the model is given.
    tune_for: str | None = None  # The metric.
    # All else that a fit must heed: the task, kinds of input, encoders and their settings, and the study's options.
    needs: frozenset[object] = frozenset()
    given: str = ""  # The column that holds its predictions, if nothing is fitted.
    pooled: frozenset[Input] = frozenset()  # The categories whose levels of one row count as unseen.
    is_earlier: bool = False  # It is fitted as up to Foldwise 1.9: with its codes, and with no bounds.

    @property
    def model(self) -> Model:
        return model_for(self.choice)

    @property
    def penalty(self) -> float | None:
        """Ridge's penalty, 0 for least squares, and None for a model that sums of products cannot fit."""
        return self.model.penalty(self.model.settings(self.choice)) if self.model.penalty else None

    @property
    def is_arithmetic(self) -> bool:
        """Whether fitting it takes no more than sums."""
        return bool(self.given) or self.model.is_constant or self.model.penalty is not None

    @property
    def is_slow(self) -> bool:
        """Whether fitting it takes much longer than predicting."""
        return not self.is_arithmetic or bool(self.tune_for) or TextInput in self.needs

    def as_earlier(self) -> "Recipe":
        return replace(self, pooled=frozenset(), is_earlier=True)

    def encoded_by(self, name: str) -> list[Input]:
        return [input for input, encoder in self.inputs if encoder and encoder.name == name]


def list_candidates(study: Study) -> list[Candidate]:
    candidates, taken = list[Candidate](), set[str]()
    combinations = itertools.product(enumerate(study.input_sets, 1), study.models, study.encoders)
    for (number, inputs), model, encoder in combinations:
        encoding = f" with {ENCODERS.describe(encoder, 'encoding').lower()}" * (len(study.encoders) > 1)
        which = f", {_describe_inputs(inputs, number)}" * (len(study.input_sets) > 1)
        name = unused_name(MODELS.describe(model) + encoding + which, taken)
        candidates.append(Candidate(str(len(candidates) + 1), name, model, encoder, inputs))
    for name in study.given:
        candidates.append(Candidate(str(len(candidates) + 1), unused_name(name, taken), GIVEN, inputs=((name,),)))
    return candidates


def _describe_inputs(inputs: tuple[Sources, ...], number: int) -> str:
    names = " + ".join(map(":".join, inputs))
    return names if len(names) <= 30 else f"set {number} ({counted(len(inputs), 'input')})"


def make_recipe(dataset: Dataset, study: Study, candidate: Candidate) -> Recipe:
    if candidate.model == GIVEN:
        return Recipe(GIVEN, needs=frozenset({GIVEN}), given=candidate.columns[0])
    model, inputs = MODELS[candidate.model.name], {}
    for sources in () if model.is_constant else candidate.inputs:
        for input in dataset.inputs[sources]:
            values, asked = dataset.values[input][: dataset.own], study.encoder_for(sources, candidate.encoder)
            inputs[input] = input.encoder_for(values, asked, model.is_linear, study.min_level)
    options = {field.name for field in fields(study) if getattr(study, field.name) != field.default} - _SPENT
    needs: set[object] = {type(dataset.task), *map(type, inputs), *options}
    for encoder in filter(None, inputs.values()):
        needs |= {encoder.name, *(f"{encoder.name}:{name}" for name, value in encoder.parameters if value)}
    pooled = frozenset(
        input for input, encoder in inputs.items() if encoder and _is_pooled(dataset, input, encoder, model.is_linear)
    )
    if pooled:
        needs.add("pooling")
    if not any(inputs.values()):
        needs.discard("min_level")
    if model.is_constant:
        needs.discard("tune")
    width = sum(input.width(encoder, len(dataset.encoder_lines)) for input, encoder in inputs.items())
    tune_for = study.metric if "tune" in needs else None
    return Recipe(candidate.model, tuple(inputs.items()), width, tune_for, frozenset(needs), pooled=pooled)


def _is_pooled(dataset: Dataset, input: Input, encoder: Choice, is_linear: bool) -> bool:
    sizes = dataset.level_sizes(input)
    return pools_lone_levels(encoder, is_linear, int((sizes == 1).sum()), int((sizes == 2).sum()), dataset.own)
