"""Turn columns of answers and categories into features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing, natural_order
from dimred.io.raw import Raw, as_words, check_dense_size, distinct
from dimred.numerics.arrays import Array, Indices, dense
from dimred.preprocessing.dataset import NO_LABEL
from dimred.preprocessing.log import Log
from dimred.preprocessing.settings import DatasetSpec

MAX_CATEGORIES = 1000


def answer_key(answer: str) -> str:
    """Answers that differ only in case and spacing are the same."""
    return " ".join(answer.casefold().replace("_", " ").split())


def with_ordered(raw: Raw, spec: DatasetSpec, log: Log) -> Raw:
    """Answers become their rank, from 1. An empty one, or one of `missing_codes`, is a missing value."""
    ranks, ordered = {}, spec.ordered or {}
    codes = spec.missing_codes if isinstance(spec.missing_codes, tuple) else ()
    no_answer = [*NO_LABEL, *(code if isinstance(code, str) else f"{code:g}" for code in codes)]
    for name, levels in ordered.items():
        rank_of = {answer_key(word): np.nan for word in no_answer}
        rank_of |= {answer_key(level): rank for rank, level in enumerate(levels, start=1)}
        answers = as_words(raw.metadata[name]).tolist()
        found = {answer: rank_of.get(answer_key(answer)) for answer in dict.fromkeys(answers)}
        if unknown := [answer for answer, rank in found.items() if rank is None]:
            raise UserError(
                f"ordered: column {name} has the answer {unknown[0]!r} (first in row "
                f"{answers.index(unknown[0]) + 1}), which is not among its levels. Add it there, or to "
                "missing_codes if it means no answer."
            )
        ranks[name] = np.array([found[answer] for answer in answers], float)
    if ordered:
        log.step(f"Ordered answers were numbered from 1 upwards ({listing(ordered)}).")
    return _appended(raw, ranks, ordered)


def learn_categories(raw: Raw, names: Sequence[str], rows: Indices) -> dict[str, tuple[str, ...]]:
    """Per column, the categories that get an indicator. Of two, the second is enough."""
    categories = {}
    for name in names:
        found = sorted(set(_categories(raw, name)[rows].tolist()), key=natural_order)
        if len(found) > MAX_CATEGORIES:
            raise UserError(
                f"categorical: {name} has {len(found):,} different values, and at most {MAX_CATEGORIES:,} "
                "can be encoded. Remove it from categorical."
            )
        categories[name] = tuple(found[1:] if len(found) == 2 else found)
    return categories


def with_indicators(raw: Raw, categories: Mapping[str, Sequence[str]], log: Log) -> Raw:
    """A category that was not learned is 0 in all its variable's indicators."""
    indicators: dict[str, Array] = {}
    for name, known in categories.items():
        cells = _categories(raw, name)
        indicators |= {f"{name}={category}": cells == category for category in known}
    if categories:
        log.step(f"Categories were encoded as 0/1 indicators ({listing(categories)}).")
    return _appended(raw, indicators, categories)


def _categories(raw: Raw, name: str) -> Array:
    """A missing value is a category of its own."""
    return np.array(["NA" if cell in NO_LABEL else cell for cell in as_words(raw.metadata[name])], object)


def _appended(raw: Raw, features: Mapping[str, Array], sources: Iterable[str]) -> Raw:
    """The columns that the features were made from are no longer metadata."""
    if not features:
        return raw
    (n, d), names, gone = raw.X.shape, distinct([*raw.names, *features]), set(sources)
    check_dense_size(n, len(names), "Encode fewer columns.")
    return replace(
        raw,
        X=np.column_stack([dense(raw.X).astype(float), *features.values()]),
        columns=names,
        metadata={name: column for name, column in raw.metadata.items() if name not in gone},
        not_features={name: reason for name, reason in raw.not_features.items() if name not in gone},
        place=lambda row, j: raw.locate(row, j) if j < d else f"row {row + 1}, column {names[j]}",
    )
