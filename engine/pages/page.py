"""A page of a result, or a section of a report. Free of heavy imports, for the window."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

from engine.base.progress import Watcher
from engine.methods.declarations import Method
from engine.pages.blocks import Block
from engine.study.presentation import Presentation

if TYPE_CHECKING:
    from engine.explain.run import Run
    from engine.pages.focus import Focus
    from engine.validation.runners import Machines

GROUPS = GOOD, ERRS, WHY, SURE = "How good", "Where it errs", "Why", "How sure"
CAUSES = "causes"  # The code of a text that leads to the question of what a change would do.


def _nothing(_: object) -> list[Block]:
    return []


@dataclass(frozen=True)
class Page(Method):
    make: Callable[[Any], list[Block]] = _nothing  # From a Focus.
    group: str = GOOD
    _: KW_ONLY
    # Whatever takes fitting is done here, and kept in the run.
    prepare: "Callable[[Focus, Machines, Watcher], Run] | None" = None
    is_slow: bool = False
    refits: bool = False  # Its candidate, so one that was made elsewhere cannot have it.
    opens: bool = False  # The answer stands above it.
    is_usual: bool = True  # A report has it unless it is unticked.
    controls: tuple[str, ...] = ("candidate",)  # What the window lets the user vary.

    @property
    def listed(self) -> "Page":
        """For the window, which never loads what makes it."""
        return replace(self, make=_nothing, prepare=None)


def ticked(sections: Iterable[Page], presentation: Presentation) -> list[Page]:
    """The ticks may have been made for another kind of report, so none at all means the first."""
    sections, ticks = list(sections), dict(presentation.sections)
    return [section for section in sections if ticks.get(section.name, section.is_usual)] or sections[:1]
