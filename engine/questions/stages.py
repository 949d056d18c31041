"""What a kind of question does at each stage. `workflow.py` asks these in turn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from engine.base.progress import Watcher
from engine.base.wording import counted
from engine.explain.run import Run
from engine.exports.documents import Json
from engine.findings.result import Result
from engine.methods.splits.schemes import describe_scheme
from engine.pages.appendix.method import method_page
from engine.pages.appendix.provenance import data_page
from engine.pages.blocks import Block, Listing, Report, Text
from engine.pages.catalogue import DATA, RUNS, own_metrics
from engine.pages.data.preview import Preview
from engine.pages.focus import Focus
from engine.pages.page import GROUPS, SURE, Page
from engine.pages.standing.compare import differences
from engine.pages.standing.runs import named_score, run_facts
from engine.pages.summary.reliance import Reliance
from engine.planning.plan import Plan
from engine.stored import records
from engine.study.choices import Study
from engine.study.presentation import Override, Presentation
from engine.tables.table import Table
from engine.validation.runners import Machines

Sheets = dict[str, Listing | Table]


class Stages(ABC):
    run: type[Run] = Run
    record: type[records.Run] = records.Run  # How that is stored.
    is_scored = True  # Its answer is how good some predictions are.
    # For each export that the question declares, from a Focus.
    tables: ClassVar[dict[str, Callable[[Any], Table]]] = {}

    @abstractmethod
    def complete(self, prepared: Table, draft: Study, /) -> Study:
        """With every choice made, and every name spelt as in the table."""

    @abstractmethod
    def plan(self, original: Table, prepared: Table, study: Study, /) -> Plan: ...

    @abstractmethod
    def preview(self, plan: Any, /) -> Preview: ...

    @abstractmethod
    def seconds(self, plan: Any, cores: int, is_timed: bool) -> float:
        """Timing takes about a second, and makes the figure much surer."""

    @abstractmethod
    def test(
        self,
        plan: Any,
        machines: Machines,
        watch: Watcher,
        on_early: Callable[[Result], None] | None,
        known: Sequence[Result],
    ) -> Result:
        """`on_early` may be given the result so far, while some candidates have yet to finish.

        `known` has results on the same table, whose work need not be done again.
        """

    def kept(self, original: Table, result: Any, earlier: Iterable[Any]) -> Run:
        """`earlier` has the project's runs of this question on other tables, the newest first."""
        return self.run(original, result)

    # What is said of a run

    @abstractmethod
    def headline(self, focus: Any, /) -> str: ...

    @abstractmethod
    def reliance(self, focus: Any, /) -> Reliance: ...

    @abstractmethod
    def opening(self, focus: Any, /) -> list[Block]:
        """The answer and its warnings, which stand above the first page."""

    @abstractmethod
    def own_pages(self, study: Study) -> list[Page]: ...

    @abstractmethod
    def own_sections(self, study: Study) -> list[Page]:
        """The summary is first."""

    @abstractmethod
    def method(self, result: Any, /) -> dict[str, str]:
        """How the test was made, by topic."""

    @abstractmethod
    def sheets(self, focus: Any, report: Report) -> Sheets:
        """Those of a workbook, beside the report itself."""

    def in_terminal(self, focus: Any) -> list[Block]:
        return [*self.opening(focus), Text(f"Tested by {describe_scheme(focus.result.study.scheme)}.")]

    def so_far(self, focus: Any) -> list[Block]:
        """While other candidates are still being tested."""
        return self.opening(focus)

    def document(self, focus: Any) -> Json:
        """The keys of the JSON that only this question has."""
        return {}

    def score(self, focus: Any) -> str:
        """The one figure that a run is listed by."""
        return named_score(focus)

    def facts(self, focus: Any) -> dict[str, str]:
        """To set beside those of another run."""
        return run_facts(focus)

    def figures(self, focus: Any) -> list[Block]:
        """Those that open the details."""
        return [own_metrics(focus), *differences(focus.result)]

    def size(self, run: Any) -> str:
        return counted(run.result.row_count, "row")

    def series(self, run: Any) -> list[tuple[str, int]]:
        """The names and numbers of the series that its pages can be about, if there are several."""
        return []

    def write(self, focus: Focus, path: Path) -> list[str]:
        """A report in a form that only this question declares. Returns notes for the user."""
        raise NotImplementedError(path.suffix)

    def overridden(self, focus: Any, *changes: Override) -> Presentation:
        """For a question that takes overrides. It refuses those that cannot be met."""
        raise NotImplementedError

    def overridden_by(self, focus: Any, path: Path) -> Presentation:
        """The same, with those of a file."""
        raise NotImplementedError

    # The same for every question

    def pages(self, study: Study) -> dict[str, Page]:
        details = Page(
            "details", "Details", "Every metric and difference, the data and the method.", self._details, SURE
        )
        pages = sorted([*self.own_pages(study), RUNS, details], key=lambda page: GROUPS.index(page.group))
        return {page.name: page for page in pages}

    def sections(self, study: Study) -> list[Page]:
        method = Page("method", "Appendix: the method", "How the test was made.", self._method)
        return [*self.own_sections(study), DATA, method]

    def _method(self, focus: Focus) -> list[Block]:
        return method_page(focus, self.method(focus.result))

    def _details(self, focus: Focus) -> list[Block]:
        return [
            *self.figures(focus),
            Text("The data", "heading"),
            *data_page(focus),
            Text("Method", "heading"),
            *self._method(focus),
        ]
