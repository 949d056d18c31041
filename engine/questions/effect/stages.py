"""The stages that both kinds of effect share."""

from abc import abstractmethod
from typing import Any

from engine.exports.documents import Json
from engine.pages.blocks import Block, Listing
from engine.pages.focus import Focus
from engine.pages.standing.runs import study_facts
from engine.questions.effect.pages.words import amounts_of
from engine.questions.stages import Stages


class EffectStages(Stages):
    is_scored = False

    @abstractmethod
    def listing(self, focus: Any, /) -> Listing:
        """The effect beside the plain difference."""

    def figures(self, focus: Focus) -> list[Block]:
        return [self.listing(focus)]

    def score(self, focus: Any) -> str:
        effect = focus.result.effect
        return f"Effect {amounts_of(focus).change(effect.estimate)}" if effect else "Cannot tell"

    def facts(self, focus: Any) -> dict[str, str]:
        result, amounts = focus.result, amounts_of(focus)
        return study_facts(focus) | {
            "Effect": amounts.with_interval(result.effect) if result.effect else "Cannot tell",
            "Effect on": "every row" if result.on == "all" else "the treated",
            "Plain difference": amounts.change(result.raw),
            "Warnings": str(len(result.warnings)),
        }

    def document(self, focus: Any) -> Json:
        result = focus.result
        limits = vars(result.effect) if result.effect else dict.fromkeys(("estimate", "low", "high"))
        return {"effect": {**limits, "on": result.on, "without": result.without}, "raw": result.raw}
