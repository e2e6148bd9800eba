"""Scoring an embedding. Our times include the work on the data, which the pipeline shares among runs."""

from functools import partial

from benchmarks.case import OURS, Case, Output, Program, agrees
from benchmarks.data import cached, fashion, fashion_labels, rows
from benchmarks.maps import ours
from dimred.numerics.arrays import Indices, Matrix

SHARED = ("trustworthiness", "continuity", "distance_correlation", "stress", "silhouette")


@cached
def fashion_map(n: int) -> Matrix:
    return ours(fashion(n), "tsne")["embedding"]


def our_trustworthiness(X: Matrix, Y: Matrix) -> Output:
    from dimred.metrics import trustworthiness

    return {"trustworthiness": trustworthiness(X, Y, n_neighbors=10)}


def sklearn_trustworthiness(X: Matrix, Y: Matrix) -> Output:
    from sklearn.manifold import trustworthiness

    return {"trustworthiness": trustworthiness(X, Y, n_neighbors=10)}


def our_scores(X: Matrix, Y: Matrix, labels: Indices, **settings: int) -> Output:
    """All of them, of which those that ZADU also has are shown."""
    from dimred.common.parameters import resolve
    from dimred.metrics.scorer import Scorer
    from dimred.metrics.settings import ScoreSettings

    columns = Scorer(X, labels, settings=resolve(ScoreSettings, settings)).score(Y).columns
    return {name: columns[name] for name in SHARED}


def zadu_scores(X: Matrix, Y: Matrix, labels: Indices) -> Output:
    from zadu import ZADU

    measures = [
        {"id": "tnc", "params": {"k": 10}},
        {"id": "srho"},
        {"id": "sn_stress"},
        {"id": "ivm", "params": {"measure": "silhouette"}},
    ]
    values = [value for scores in ZADU(measures, X).measure(Y, labels) for value in scores.values()]
    return dict(zip(SHARED, values, strict=True))


def fit_tsne(X: Matrix, Y: Matrix, labels: Indices) -> Output:
    ours(X, "tsne")
    return {}


CASES = [
    Case(
        "trustworthiness",
        "Trustworthiness, 10,000",
        rows(10_000, fashion, fashion_map),
        (Program(OURS, our_trustworthiness), Program("scikit-learn", sklearn_trustworthiness)),
        speedup=10,
        bars=(agrees("trustworthiness", "scikit-learn", 1e-6),),
    ),
    Case(
        "scores-10k",
        "All scores, 10,000",
        rows(10_000, fashion, fashion_map, fashion_labels),
        (
            Program(OURS, our_scores),
            Program("ZADU", zadu_scores, warm_up=200),
            Program("dimred, without sampling", partial(our_scores, sample=10_000), 3000, compared=False),
        ),
        speedup=5,
        bars=tuple(agrees(name, "ZADU", 0.02) for name in SHARED),
        compiles=True,
    ),
    Case(
        "scores-70k",
        "All scores, 70,000",
        rows(70_000, fashion, fashion_map, fashion_labels),
        (Program(OURS, our_scores), Program("dimred's t-SNE fit", fit_tsne)),
        speedup=1,
    ),
]
