"""What has been fitted on a table already, so that it need not be again."""

import io
import pickle
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from engine.fitting.predictor import Predictor
from engine.planning.plan import Plan
from engine.planning.recipes import list_candidates
from engine.study.choices import Candidate, Study
from engine.tables.table import Table
from engine.validation.scores import Outcome, Scores

S = TypeVar("S", bound=Scores)

_LARGEST_FIT = 16_000_000  # Bytes.
_MOST_CANDIDATES = 4

_fits: WeakKeyDictionary[Table, dict[Hashable, dict[int, bytes]]] = WeakKeyDictionary()


def fits_key(study: Study, candidate: Candidate) -> Hashable:
    """All that its fits depend on, beside the table. A field of a study counts unless it is blanked here."""
    encoders = tuple(study.encoder_for(sources, candidate.encoder) for sources in candidate.inputs)
    rest = replace(study, input_sets=(), models=(), encoders=(), column_encoders=(), afterwards=(), same_subjects=False)
    return candidate.model, candidate.inputs, encoders, rest if study.tune else replace(rest, metric=None)


def share_fits(one: Study, other: Study) -> bool:
    ours, theirs = ({fits_key(study, candidate) for candidate in list_candidates(study)} for study in (one, other))
    return not ours.isdisjoint(theirs)


def twins_in(earlier: Iterable[S], study: Study, candidate: Candidate) -> Iterator[tuple[S, Outcome]]:
    """The outcomes that had the same fits as this candidate, among scores on the same table."""
    key = fits_key(study, candidate)
    return ((old, one) for old in earlier for one in old.succeeded if fits_key(old.study, one.candidate) == key)


class _TooLargeError(Exception):
    pass


class _SmallFile(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > _LARGEST_FIT:
            raise _TooLargeError
        return super().write(data)


def packed(predictor: Predictor) -> bytes | None:
    """Unless it is too large to keep, as a forest soon is. A live booster would also hold on to its buffers."""
    with suppress(_TooLargeError):
        pickle.dump(predictor, file := _SmallFile(), pickle.HIGHEST_PROTOCOL)
        return file.getvalue()
    return None


def keep_fits(plan: Plan, candidate: Candidate, by_split: dict[int, bytes]) -> None:
    """In this process alone, and only for the latest candidates."""
    kept = _fits.setdefault(plan.original, {})
    kept[_kept_as(plan, candidate)] = by_split
    for key in list(kept)[:-_MOST_CANDIDATES]:
        del kept[key]


def kept_fits(plan: Plan, candidate: Candidate) -> dict[int, bytes]:
    return _fits.get(plan.original, {}).get(_kept_as(plan, candidate), {})


def _kept_as(plan: Plan, candidate: Candidate) -> Hashable:
    """A kept fit finds its inputs by their names, which other candidates' columns can change."""
    names = tuple(input.name for sources in candidate.inputs for input in plan.dataset.inputs[sources])
    return fits_key(plan.study, candidate), names
