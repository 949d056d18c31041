"""A text as the numbers of its terms: its words, and the runs of three and four letters within them.

A term's number is a checksum, so nothing is learnt here, and a stored model holds no word.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from engine.tables.words import words_in

TERM_NUMBERS = 2**21


@dataclass(frozen=True, eq=False, slots=True)
class Document:
    terms: np.ndarray
    counts: np.ndarray  # The log of each, plus 1.


def _number(term: str) -> int:
    return zlib.crc32(term.encode("utf-8", "replace")) % TERM_NUMBERS


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    parts = (padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1))
    return _number(f"\t{word}"), *map(_number, parts)


@lru_cache(maxsize=20_000)
def document_of(text: str, separator: str) -> Document:
    """An answer in a list is one term, with no parts."""
    words = words_in(text, separator)
    terms = list(map(_number, words)) if separator else [term for word in words for term in _terms_of(word)]
    distinct, counts = np.unique(np.array(terms, np.int32), return_counts=True)
    return Document(distinct, np.float32(1) + np.log(counts * (not separator) + bool(separator), dtype=np.float32))


def distinct_documents(documents: np.ndarray) -> tuple[list[Document], np.ndarray]:
    """And each row's place among them."""
    places: dict[Document, int] = {}
    rows = [places.setdefault(document, len(places)) for document in documents.tolist()]
    return list(places), np.array(rows, np.intp)


def term_matrix(documents: Sequence[Document], known: np.ndarray) -> Any:
    """A row for each document, and a column for each of the known terms."""
    from scipy import sparse  # Deferred: most studies never need it.

    column_of = np.full(TERM_NUMBERS, -1, np.int32)
    column_of[known] = np.arange(len(known))
    columns = column_of[np.concatenate([document.terms for document in documents])]
    counts, is_known = np.concatenate([document.counts for document in documents]).astype(float), columns >= 0
    starts = np.append(0, np.cumsum(is_known))[np.cumsum([0, *(len(document.terms) for document in documents)])]
    return sparse.csr_matrix((counts[is_known], columns[is_known], starts), (len(documents), len(known)))
