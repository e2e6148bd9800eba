"""Which metadata columns look like a batch effect in a map."""

import re
from collections.abc import Iterator

import numpy as np

from dimred.advice.associations import Association, Covariate
from dimred.advice.inspection import Inspector
from dimred.advice.wording import shares_explained
from dimred.common.parameters import resolve
from dimred.numerics.arrays import Matrix
from dimred.preprocessing.settings import SpaceSettings
from dimred.store.runs import Run

STRONG = 0.25
"""The share of a component's variance from which a metadata column is pointed out."""
NESTED = 0.8
"""A column refines the label, or the label the column, if it removes this share of the errors of a guess."""
_TECHNICAL = re.compile(
    r"\b(batch(es)?|plate|lane|run|flow ?cell|chip|slide|well|lot|cent(er|re)|lab|instrument|machine"
    r"|scanner|operator|protocol|chemistry|library|date|donor|replicate|orig ident)\b"
)
_SUBJECT = re.compile(
    r"\b(\w*type|class|label|cluster|group|leiden|louvain|annotation|species|tissue|condition|treatment"
    r"|diagnosis|disease|sex|gender|age)s?\b"
)
"""Names that say what a sample is, and not how it was measured."""


def batch_warnings(inspector: Inspector, run: Run) -> Iterator[str]:
    """A technical column always counts, also as the label. Others count unless they restate the label."""
    covariates, label = inspector.covariates, inspector.data.label
    strongest: dict[str, Association] = {}
    for found in sorted(inspector.associations(run), key=lambda found: -found.explained):
        if found.explained >= STRONG:
            strongest.setdefault(found.column, found)
    technical = [name for name in strongest if _TECHNICAL.search(_words(name))]
    unclear = [
        name
        for name in strongest
        if name not in (*technical, label)
        and covariates[name].categories  # a quantity is far more often a measurement than a batch
        and not _SUBJECT.search(_words(name))
        and not (
            label in covariates and _restates(covariates[name], covariates[label], inspector.places(run))
        )
    ]

    def shares(names: list[str]) -> str:
        return shares_explained(run, [strongest[name] for name in names])

    if technical:
        first = technical[0]
        remedy = f"To correct it, set batch: {first}" + " and choose another label" * (first == label)
        confounded = (
            label in covariates and first != label and _predicts(covariates[first], covariates[label])
        )
        if first == inspector.data.batch:
            remedy = "It remains after the correction"
        elif confounded:
            remedy = f"It cannot be told apart from the label, {label}"
        elif not covariates[first].categories:
            remedy = "See associations.csv"
        elif resolve(SpaceSettings, {"distance": inspector.results.space(run).distance}).why_no_batch:
            remedy = "It cannot be corrected under this distance"
        yield f"This looks like a batch effect: {shares(technical)}. {remedy}."
    if unclear:
        yield f"Among the metadata, {shares(unclear)}. If such a column is technical, this is a batch effect."


def _words(name: str) -> str:
    """`SeqRun_2` as `seq run`."""
    return re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _restates(column: Covariate, label: Covariate, Y: Matrix) -> bool:
    """Whether one refines the other, or the column explains little within the label's classes."""
    if not label.categories:
        return False
    within = Y - Y.mean(axis=0, dtype=float)
    means = np.array(
        [np.bincount(label.values, each) / np.bincount(label.values) for each in within[label.rows].T]
    )
    within[label.rows] -= means.T[label.values]
    return _predicts(column, label) or _predicts(label, column) or column.explained(within).max() < STRONG


def _predicts(given: Covariate, guessed: Covariate) -> bool:
    """By Goodman and Kruskal's λ, among the rows that have both."""
    if not (given.categories and guessed.categories):
        return False
    _, in_given, in_guessed = np.intersect1d(given.rows, guessed.rows, return_indices=True)
    pairs, counts = np.unique(
        np.c_[given.values[in_given], guessed.values[in_guessed]], axis=0, return_counts=True
    )
    hits = np.zeros(given.categories)
    np.maximum.at(hits, pairs[:, 0], counts)
    blind = np.bincount(guessed.values[in_guessed], minlength=1).max()
    return bool(hits.sum() - blind > NESTED * (len(in_given) - blind))
